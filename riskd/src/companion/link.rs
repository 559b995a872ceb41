//! The handheld's end: a thread that keeps asking the companion for its readings.

use super::{Channel, Pairing, Sample};
use policy::Heard;
use protocol::status::{COMPANION, SensorState, SensorStatus};
use signals::Reading;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const ASK_EVERY: Duration = Duration::from_secs(1);
/// A later answer counts as none, or else delaying it would quietly switch the signal off.
const FRESH: Duration = Duration::from_secs(2);
/// After this many failures in a row it is tried seldom, for the battery's sake.
const EAGER_TRIES: u32 = 60;
const SELDOM: Duration = Duration::from_secs(15);

/// The clock on which both devices' readings arrive.
pub fn now_s() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// Dropping it ends the thread.
pub struct Link {
    pub pairing: Pairing,
    _stop: mpsc::Sender<()>,
}

struct Connection {
    channel: Channel,
    quickest: Duration,
}

impl Link {
    /// `tell` gets the outcome of every try.
    pub fn start(
        pairing: Pairing,
        tell: impl Fn(Heard, SensorStatus) + Send + 'static,
    ) -> std::io::Result<Self> {
        let ((_stop, stopped), peer) = (mpsc::channel(), pairing.clone());
        let follow = move || {
            let (mut connection, mut failures, mut last_s, mut pause) =
                (None, 0, now_s(), Duration::ZERO);
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let began = Instant::now();
                let answer = ask(&mut connection, &peer);
                let (state, detail) = match &answer {
                    Ok(_) => (SensorState::Working, peer.address.clone()),
                    Err(error) => (SensorState::Lost, format!("{}: {error:#}", peer.address)),
                };
                failures = if answer.is_ok() { 0 } else { failures + 1 };
                let ((readings, on_way), at_s) = (answer.unwrap_or_default(), now_s());
                let heard = Heard {
                    readings,
                    arrived_s: at_s - on_way.as_secs_f64(),
                    waited_s: at_s - last_s,
                };
                if stopped.try_recv() == Err(mpsc::TryRecvError::Empty) {
                    tell(
                        heard,
                        SensorStatus {
                            name: COMPANION.into(),
                            state,
                            detail,
                        },
                    );
                }
                let every = if failures < EAGER_TRIES {
                    ASK_EVERY
                } else {
                    SELDOM
                };
                (last_s, pause) = (at_s, every.saturating_sub(began.elapsed()));
            }
        };
        std::thread::Builder::new()
            .name(COMPANION.into())
            .spawn(follow)?;
        Ok(Self { pairing, _stop })
    }
}

/// The readings, and the least time that they can have been on their way.
fn ask(kept: &mut Option<Connection>, peer: &Pairing) -> anyhow::Result<(Vec<Reading>, Duration)> {
    let Connection {
        mut channel,
        quickest,
    } = match kept.take() {
        Some(connection) => connection,
        None => Connection {
            channel: Channel::connect(&peer.address, Some(&peer.key))?,
            quickest: FRESH,
        },
    };
    let asked = Instant::now();
    channel.send(&())?;
    let samples: Vec<Sample> = channel.receive()?;
    let round_trip = asked.elapsed();
    let quickest = quickest.min(round_trip);
    *kept = Some(Connection { channel, quickest });
    anyhow::ensure!(round_trip <= FRESH, "its readings come too late");
    Ok((
        samples.into_iter().map(Reading::from).collect(),
        quickest / 2,
    ))
}
