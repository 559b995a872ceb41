//! Prints what it costs to judge a companion, on an hour of a simulated walk.

use signals::companion::Pair;
use signals::simulated::worn;
use std::time::Instant;

const SECONDS: f64 = 3600.0;

fn main() {
    let [own, other] = [0, 1].map(|place| worn(1, 0, place, SECONDS));
    let (mut pair, mut highest, start) = (Pair::default(), 0.0, Instant::now());
    for (own, other) in own.iter().zip(&other) {
        pair.own(own, own.t_s);
        pair.other(other, own.t_s);
        highest = pair.doubt().max(highest);
    }
    let each_ms = 1e3 * start.elapsed().as_secs_f64() / SECONDS;
    println!("{each_ms:.2} ms for each second of readings; the highest doubt was {highest:.2}");
}
