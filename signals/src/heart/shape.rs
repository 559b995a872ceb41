//! The typical beat of a trace. Places count samples of a cleaned wave, 4 ms each.

use super::filter::{RATE_HZ, Wave};
use super::median;
use ndarray::{Array1, Array2, ArrayView1, Axis};

/// The values in a shape.
pub const WIDTH: usize = 99;
/// Half of a QRS complex.
const QRS: i32 = 16;
/// A shape runs from 240 ms before the R peak to 420 ms after it.
const BEFORE: i32 = 60;
const AFTER: i32 = 106;
/// The T wave comes later in a slower beat: by this power of the interval, from the usual one.
const STRETCH: f64 = 0.4;
const USUAL_INTERVAL_S: f64 = 0.85;
/// Heights beyond this share of a beat's norm count by their root, lest the R peak be all.
const KNEE: f64 = 0.03;

/// The beats' places to a fraction of a sample: where each best fits the median QRS complex.
pub fn aligned(wave: &Wave, peaks: &[usize]) -> Vec<f64> {
    let offsets = Vec::from_iter((-QRS..=QRS).map(f64::from));
    let whole = within(wave, peaks.iter().map(|at| *at as f64), 2 * QRS, 2 * QRS);
    (0..2).fold(whole, |places, _| {
        let complex = centred(medians(&cut(wave, &places, &offsets)));
        let refined = places.iter().map(|place| {
            let wide = (-QRS * 3 / 2..=QRS * 3 / 2).map(|by| wave.at(place + f64::from(by)));
            let wide = Array1::from_iter(wide);
            let fits = wide.windows(offsets.len()).into_iter();
            place + summit(&fits.map(|part| part.dot(&complex)).collect())
        });
        refined.collect()
    })
}

/// The typical beat with the wave's sign multiplied by `sign`, and how well the beats agree with
/// it, as their median correlation.
pub fn typical(wave: &Wave, places: &[f64], interval_s: f64, sign: f64) -> (Vec<f32>, f64) {
    let stretch = (interval_s / USUAL_INTERVAL_S).powf(STRETCH);
    let complex = cut(wave, places, &Vec::from_iter((-QRS..=QRS).map(f64::from)));
    let r_peak = summit(&(medians(&complex) * sign));
    let r_peaks = places.iter().map(|place| place + r_peak);
    let places = within(wave, r_peaks, BEFORE, (RATE_HZ / 2.0) as i32);

    let head = (-BEFORE..-QRS).step_by(2).chain(-QRS..QRS).map(f64::from);
    let tail = (0..AFTER - QRS).step_by(2);
    let tail = tail.map(|by| f64::from(QRS) + f64::from(by) * stretch);
    let mut beats = cut(wave, &places, &Vec::from_iter(head.chain(tail))) * sign;
    for mut beat in beats.rows_mut() {
        beat -= beat.mean().unwrap_or_default();
    }
    let middle = medians(&beats);
    let agreement = median(
        beats
            .rows()
            .into_iter()
            .map(|beat| beat.dot(&middle) / (norm(beat) * norm(middle.view()))),
    );

    // A mean is less noisy than a median, once odd beats count for little.
    let misfits = (&beats - &middle).pow2().sum_axis(Axis(1));
    let usual = median(misfits.iter().copied()).max(f64::MIN_POSITIVE);
    let mean = unit((misfits / usual + 1.0).powi(-2).dot(&beats));
    let soft = mean.mapv(|height| height.signum() * ((height.abs() + KNEE).sqrt() - KNEE.sqrt()));
    let shape = unit(soft).into_iter().map(|height| height as f32);
    (shape.collect(), agreement)
}

/// Those that have so much of the wave on each side.
fn within(wave: &Wave, places: impl Iterator<Item = f64>, before: i32, after: i32) -> Vec<f64> {
    let inside = f64::from(before)..wave.values.len() as f64 - f64::from(after);
    places.filter(|place| inside.contains(place)).collect()
}

/// A row for each place.
fn cut(wave: &Wave, places: &[f64], offsets: &[f64]) -> Array2<f64> {
    let places = ArrayView1::from(places).insert_axis(Axis(1));
    (&places + &ArrayView1::from(offsets)).mapv(|place| wave.at(place))
}

fn medians(rows: &Array2<f64>) -> Array1<f64> {
    let columns = rows.columns().into_iter();
    columns.map(|all| median(all.iter().copied())).collect()
}

/// How far the highest value is from the middle one, by a parabola through it and its neighbours.
fn summit(values: &Array1<f64>) -> f64 {
    let highest = values.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    let at = highest.map_or(0, |(at, _)| at);
    let fraction = match [at.wrapping_sub(1), at, at + 1].map(|at| values.get(at)) {
        [Some(a), Some(b), Some(c)] if a + c < 2.0 * b => 0.5 * (a - c) / (a - 2.0 * b + c),
        _ => 0.0,
    };
    at as f64 + fraction - (values.len() / 2) as f64
}

fn centred(values: Array1<f64>) -> Array1<f64> {
    &values - values.mean().unwrap_or_default()
}

fn norm(values: ArrayView1<f64>) -> f64 {
    values.dot(&values).sqrt().max(1e-100)
}

fn unit(values: Array1<f64>) -> Array1<f64> {
    &values / norm(values.view())
}
