//! The life of one sensor's thread: sleep, work, fail, retry.

use super::Event;
use super::error::Error;
use protocol::status::{SensorState, SensorStatus};
use signals::Reading;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

/// Failed polls in a row that lose a sensor. One glitch on the bus must not lock a screen.
const MISSES_TO_LOSE: u32 = 5;

/// What the daemon wants of its sensors.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    Sleep,
    Work,
    Stop,
}

/// What the daemon and the sensors' threads share. The lock is never held across I/O.
pub struct Control {
    demand: Mutex<Demand>,
    changed: Condvar,
    sink: Box<dyn Fn(Event) + Send + Sync>,
    epoch: Instant,
}

impl Control {
    pub fn new(sink: impl Fn(Event) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            demand: Mutex::new(Demand::Sleep),
            changed: Condvar::new(),
            sink: Box::new(sink),
            epoch: Instant::now(),
        })
    }

    pub fn demand(&self, demand: Demand) {
        // It is repeated after every batch of readings, which must not wake the other sensors.
        if std::mem::replace(&mut *lock(&self.demand), demand) != demand {
            self.changed.notify_all();
        }
    }

    /// Waits at most `patience` for a demand other than `current`, and gives the one in force.
    fn outlast(&self, current: Demand, patience: Duration) -> Demand {
        *self
            .changed
            .wait_timeout_while(lock(&self.demand), patience, |demand| *demand == current)
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }

    fn current(&self) -> Demand {
        *lock(&self.demand)
    }

    fn send(&self, event: Event) {
        if self.current() != Demand::Stop {
            (self.sink)(event);
        }
    }
}

/// Locks a value that a driver's panic cannot leave half written.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens a device and reads it until it fails or is no longer wanted.
pub type Driver = Box<dyn FnMut(&Supervisor) -> Result<(), Error> + Send>;

/// A source of readings that comes and goes on its own.
pub struct Sensor {
    pub name: &'static str,
    pub judges: bool,
    pub device: PathBuf,
    pub driver: Driver,
}

impl Sensor {
    pub fn spawn(self, control: Arc<Control>) -> io::Result<()> {
        let supervisor = Supervisor {
            control,
            judges: self.judges,
            status: RefCell::new(SensorStatus {
                name: self.name.into(),
                state: SensorState::Asleep,
                detail: self.device.display().to_string(),
            }),
            device: self.device,
            has_worked: Cell::new(false),
            retry: Cell::new(FIRST_RETRY),
            last_beat: Cell::new(Instant::now()),
        };
        thread::Builder::new()
            .name(self.name.into())
            .spawn(move || supervisor.supervise(self.driver))
            .map(drop)
    }
}

/// Runs a driver, and is its way to the daemon.
pub struct Supervisor {
    control: Arc<Control>,
    judges: bool,
    device: PathBuf,
    status: RefCell<SensorStatus>,
    has_worked: Cell<bool>,
    retry: Cell<Duration>,
    last_beat: Cell<Instant>,
}

impl Supervisor {
    fn supervise(&self, mut driver: Driver) {
        self.announce();
        while self.wait_until_awake() {
            self.last_beat.set(Instant::now());
            let outcome = catch_unwind(AssertUnwindSafe(|| driver(self)));
            if let Err(error) = outcome.unwrap_or(Err(Error::Panicked)) {
                self.failed(&error);
                let retry = self.retry.get();
                self.retry.set(LONGEST_RETRY.min(retry * 2));
                self.control.outlast(Demand::Work, retry);
            }
        }
    }

    /// Seconds on the clock that all of the Sense HAT's readings share.
    pub fn now_s(&self) -> f64 {
        self.control.epoch.elapsed().as_secs_f64()
    }

    /// Blocks while the sensors are asleep. False means stop for good.
    pub fn wait_until_awake(&self) -> bool {
        let mut demand = self.control.current();
        // A lost sensor stays lost through sleep, or every waking would report the loss anew.
        if demand == Demand::Sleep && self.state() == SensorState::Working {
            self.report(SensorState::Asleep, None);
        }
        while demand == Demand::Sleep {
            demand = self.control.outlast(Demand::Sleep, Duration::MAX);
        }
        demand == Demand::Work
    }

    /// Waits until `period` after the last beat. False, at once, if readings are not wanted.
    pub fn beat(&self, period: Duration) -> bool {
        let left = period.saturating_sub(self.last_beat.get().elapsed());
        let demand = self.control.outlast(Demand::Work, left);
        self.last_beat.set(Instant::now());
        demand == Demand::Work
    }

    /// Calls `read` every `period` for as long as readings are wanted and it gives them.
    pub fn poll(
        &self,
        period: Duration,
        mut read: impl FnMut() -> Result<Vec<Reading>, Error>,
    ) -> Result<(), Error> {
        let mut misses = 0;
        while self.beat(period) {
            match read() {
                Ok(readings) => {
                    misses = 0;
                    self.working(None);
                    self.deliver(readings);
                }
                Err(error) if error.may_pass() && misses + 1 < MISSES_TO_LOSE => misses += 1,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn deliver(&self, readings: Vec<Reading>) {
        if !readings.is_empty() {
            self.control.send(Event::Readings(readings));
        }
    }

    /// Says that the sensor works, perhaps in spite of some trouble.
    pub fn working(&self, trouble: Option<&Error>) {
        self.has_worked.set(true);
        self.retry.set(FIRST_RETRY);
        self.report(SensorState::Working, trouble);
    }

    /// Says that the sensor does not work. The first cause stands until it works again.
    pub fn failed(&self, error: &Error) {
        let state = if self.has_worked.get() {
            SensorState::Lost
        } else {
            SensorState::Absent
        };
        if state != self.state() {
            self.report(state, Some(error));
        }
    }

    fn state(&self) -> SensorState {
        self.status.borrow().state
    }

    fn report(&self, state: SensorState, trouble: Option<&Error>) {
        let device = self.device.display();
        let status = SensorStatus {
            state,
            detail: trouble.map_or_else(|| device.to_string(), |why| format!("{device}: {why}")),
            ..self.status.borrow().clone()
        };
        if self.status.replace(status.clone()) != status {
            self.announce();
        }
    }

    fn announce(&self) {
        self.control.send(Event::Changed {
            status: self.status.borrow().clone(),
            judges: self.judges,
        });
    }
}
