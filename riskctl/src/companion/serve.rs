//! `riskctl companion serve`: the companion's end of the link.

use crate::terminal::{say, warn};
use anyhow::ensure;
use parking_lot::Mutex;
use riskd::companion::{Channel, Pairings, Sample};
use riskd::sensors::{Event, Sensors};
use riskd::{Paths, settings};
use std::collections::VecDeque;
use std::net::{SocketAddr, TcpListener, TcpStream};

use std::sync::{Arc, Weak};
use std::time::Duration;

/// Three seconds. Older readings are no use to a handheld.
const MOST_WAITING: usize = 160;
const MOST_CONNECTIONS: usize = 64;
/// So that one stranger cannot take them all.
const MOST_FROM_ONE_ADDRESS: usize = 4;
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
    connections: Mutex<Vec<SocketAddr>>,
}

pub fn run(listener: &TcpListener, paths: &Paths) -> anyhow::Result<()> {
    let config = settings::installed(paths)?;
    let handhelds = Arc::<Mutex<Vec<_>>>::default();
    let shared = Arc::clone(&handhelds);
    let sensors = Sensors::start((&config.sensors).into(), move |event| {
        hand_out(event, &shared.lock())
    })?;
    let server = &Server {
        paths: paths.clone(),
        sensors,
        handhelds,
        connections: Mutex::default(),
    };
    say!(
        "Serving on port {}. Paired handhelds: {}.",
        listener.local_addr()?.port(),
        Pairings::of_handhelds(paths)?.all.len()
    )?;
    std::thread::scope(|scope| {
        for (stream, from) in std::iter::repeat_with(|| listener.accept()).flatten() {
            let mut open = server.connections.lock();
            let from_there = open.iter().filter(|other| other.ip() == from.ip()).count();
            if open.len() < MOST_CONNECTIONS && from_there < MOST_FROM_ONE_ADDRESS {
                open.push(from);
                scope.spawn(move || server.attend(stream, from));
            }
        }
    });
    Ok(())
}

fn hand_out(event: Event, handhelds: &[Weak<Waiting>]) {
    match event {
        Event::Changed { status, .. } => drop(say!("{status}")),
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
    fn attend(&self, stream: TcpStream, from: SocketAddr) {
        let waiting = Arc::default();
        let ended = self.converse(stream, &waiting);
        self.connections.lock().retain(|open| *open != from);
        // Strangers are not logged: anyone could fill the card with that.
        if let (Err(error), 1..) = (ended, Arc::weak_count(&waiting)) {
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
