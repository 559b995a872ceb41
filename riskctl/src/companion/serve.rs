//! `riskctl companion serve`: the companion's end of the link.

use crate::terminal::{say, warn};
use anyhow::ensure;
use parking_lot::Mutex;
use riskd::companion::{Channel, Pairings, Sample};
use riskd::sensors::{Event, Sensors};
use riskd::{Paths, settings};
use std::collections::VecDeque;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// Three seconds. Older readings are no use to a handheld.
const MOST_WAITING: usize = 160;
const MOST_CONNECTIONS: usize = 64;
/// The sensors stay awake this long after a handheld has gone, since it mostly comes straight back.
const LINGER: Duration = Duration::from_secs(60);
/// Well over the handheld's pauses.
const PATIENCE: Duration = Duration::from_secs(10);

/// The readings that one handheld has not asked for yet.
type Waiting = Mutex<VecDeque<Sample>>;

struct Server {
    paths: Paths,
    sensors: Sensors,
    handhelds: Arc<Mutex<Vec<Weak<Waiting>>>>,
    connections: AtomicUsize,
}

pub fn run(listener: &TcpListener, paths: &Paths) -> anyhow::Result<()> {
    let config = settings::parse(&settings::read_text(&paths.config())?, &paths.config())?;
    let handhelds = Arc::<Mutex<Vec<_>>>::default();
    let shared = Arc::clone(&handhelds);
    let sensors = Sensors::start((&config.sensors).into(), move |event| {
        hand_out(event, &shared.lock())
    })?;
    let server = &Server {
        paths: paths.clone(),
        sensors,
        handhelds,
        connections: AtomicUsize::new(0),
    };
    say!(
        "Serving on port {}. Paired handhelds: {}.",
        listener.local_addr()?.port(),
        Pairings::of_handhelds(paths)?.all.len()
    )?;
    std::thread::scope(|scope| {
        for stream in listener.incoming().flatten() {
            if server.connections.load(Ordering::Relaxed) < MOST_CONNECTIONS {
                server.connections.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move || server.attend(stream));
            }
        }
    });
    Ok(())
}

fn hand_out(event: Event, handhelds: &[Weak<Waiting>]) {
    match event {
        Event::Changed { status, .. } => drop(say!(
            "{} is {}: {}",
            status.name,
            status.state,
            status.detail
        )),
        Event::Readings(readings) => {
            for waiting in handhelds.iter().filter_map(Weak::upgrade) {
                let mut waiting = waiting.lock();
                waiting.extend(readings.iter().copied().map(Sample::from));
                let stale = waiting.len().saturating_sub(MOST_WAITING);
                waiting.drain(..stale);
            }
        }
    }
}

impl Server {
    fn attend(&self, stream: TcpStream) {
        let (waiting, from) = (Arc::default(), stream.peer_addr());
        let ended = self.converse(stream, &waiting);
        self.connections.fetch_sub(1, Ordering::Relaxed);
        // Strangers are not logged: anyone could fill the card with that.
        if let (Ok(from), Err(error), 1..) = (from, ended, Arc::weak_count(&waiting)) {
            warn(&format!("{}: {error:#}", from.ip().to_canonical()));
            std::thread::sleep(LINGER);
            drop(waiting);
            let mut handhelds = self.handhelds.lock();
            handhelds.retain(|waiting| waiting.strong_count() > 0);
            self.sensors.set_awake(!handhelds.is_empty());
        }
    }

    fn converse(&self, stream: TcpStream, waiting: &Arc<Waiting>) -> anyhow::Result<()> {
        let paired = Pairings::of_handhelds(&self.paths)?.all;
        let (mut channel, key) =
            Channel::accept(stream, paired.iter().map(|pairing| Some(&pairing.key)))?;
        // A greeting can be replayed, but not the question that follows it.
        channel.receive::<()>()?;
        channel.patience = PATIENCE;
        let mut handhelds = self.handhelds.lock();
        handhelds.push(Arc::downgrade(waiting));
        self.sensors.set_awake(true);
        drop(handhelds);
        loop {
            let paired = Pairings::of_handhelds(&self.paths)?.all;
            ensure!(
                paired.iter().any(|pairing| Some(&pairing.key) == key),
                "it has been unpaired"
            );
            let samples = std::mem::take(&mut *waiting.lock());
            channel.send(&samples)?;
            channel.receive::<()>()?;
        }
    }
}
