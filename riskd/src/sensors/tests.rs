//! The sensors as the daemon sees them.

use super::chip::Chip;
use super::lsm9ds1::{INERTIAL, Sample};
use super::simulated_chip::SimulatedChip;
use super::*;
use nix::sys::stat::Mode;
use protocol::status::SensorState::{self, Absent, Asleep, Lost, Working};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);

struct Bench {
    sensors: Sensors,
    events: Receiver<Event>,
    readings: Vec<Reading>,
}

impl Bench {
    fn new(sensors: Vec<Sensor>) -> Self {
        let (sender, events) = mpsc::sync_channel(0);
        let control = Control::new(move |event| drop(sender.send(event)));
        let count = sensors.len();
        for sensor in sensors {
            sensor.spawn(Arc::clone(&control)).unwrap();
        }
        let mut bench = Self {
            sensors: Sensors(control),
            events,
            readings: Vec::new(),
        };
        for _ in 0..count {
            bench.expect(Asleep);
        }
        bench.sensors.set_awake(true);
        bench
    }

    fn playing(path: &Path, speed: f64) -> Self {
        Self::new(vec![playback::sensor(path.into(), speed)])
    }

    fn step(&mut self) -> Option<SensorStatus> {
        match self.events.recv_timeout(PATIENCE).unwrap() {
            Event::Readings(readings) => self.readings.extend(readings),
            Event::Changed { status, .. } => return Some(status),
        }
        None
    }

    /// Checks the next change of status, and gives its detail.
    #[track_caller]
    fn expect(&mut self, state: SensorState) -> String {
        let status = std::iter::repeat_with(|| self.step())
            .flatten()
            .next()
            .unwrap();
        assert_eq!(status.state, state, "{}", status.detail);
        status.detail
    }

    fn expect_readings(&mut self, total: usize) {
        while self.readings.len() < total {
            assert_eq!(self.step(), None);
        }
    }

    /// Stops the sensors, and gives what they sent until their threads ended.
    fn stop(self) -> Vec<Event> {
        drop(self.sensors);
        let next = || match self.events.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("a thread is still running"),
            outcome => outcome.ok(),
        };
        std::iter::from_fn(next).collect()
    }
}

fn recording(rows: u32) -> String {
    let row = |row| {
        let (t_s, noise) = (f64::from(row) / 50.0, f64::from(row % 2) / 1000.0);
        format!("{t_s},{noise},0,1,{noise},0,0\n")
    };
    let rows: String = (0..rows).map(row).collect();
    format!("t_s,ax_g,ay_g,az_g,gx_rads,gy_rads,gz_rads\n{rows}")
}

fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("device");
    (folder, path)
}

fn pipe() -> (tempfile::TempDir, PathBuf) {
    let (folder, path) = scratch();
    nix::unistd::mkfifo(&path, Mode::S_IRWXU).unwrap();
    (folder, path)
}

#[test]
fn without_a_sense_hat_every_sensor_is_absent() {
    let (_folder, i2c_bus) = scratch();
    let settings = Settings {
        i2c_bus,
        recording: None,
        speed: 1.0,
    };
    let mut bench = Bench::new(settings.sensors());
    for _ in 0..3 {
        bench.expect(Absent);
    }
    assert!(bench.stop().is_empty());
}

#[test]
fn a_chip_works_sleeps_is_lost_and_returns() {
    let chip = SimulatedChip::inertial();
    let (device, moved) = (chip.clone(), chip.clone());
    let mut bench = Bench::new(vec![Sensor {
        driver: Box::new(move |supervisor| {
            let chip = Chip::start(device.clone(), &INERTIAL)?;
            motion::drive(chip, &motion::LatestField::default(), supervisor)
        }),
        ..motion::sensor("simulated".into(), motion::LatestField::default())
    }]);
    let (_running, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let (accel_g, gyro_rads) = ([0.0, 0.0, 1.0], [0.0; 3]);
        while ended.recv_timeout(Duration::from_millis(42)) == Err(RecvTimeoutError::Timeout) {
            moved.feel(Sample { accel_g, gyro_rads }, 5);
        }
    });

    bench.expect(Working);
    bench.expect_readings(10);
    assert!((bench.readings[9].motion.unwrap().accel_g[2] - 1.0).abs() < 0.01);
    bench.sensors.set_awake(false);
    bench.expect(Asleep);
    assert!(!chip.state().is_powered());

    chip.state().unplugged = true;
    bench.sensors.set_awake(true);
    assert!(bench.expect(Lost).contains("LSM9DS1"));
    chip.state().unplugged = false;
    bench.expect(Working);
    chip.state().jammed = Some((0..=0x7F, 0xFF));
    assert!(bench.expect(Lost).contains("answers only 0xff"));
    chip.state().jammed = None;
    bench.expect(Working);
    chip.state().jammed = Some((0x29..=0x29, 0x7F));
    assert!(bench.expect(Lost).contains("accelerometer is saturated"));
    chip.state().jammed = None;
    bench.expect(Working);
    chip.state().noisy = false;
    assert!(bench.expect(Lost).contains("no new data"));
    bench.stop();
}

#[test]
fn a_glitch_is_ridden_out_and_a_panic_is_contained() {
    let mut polls = 0;
    let mut bench = Bench::new(vec![Sensor {
        name: "flaky",
        judges: false,
        device: "simulated".into(),
        driver: Box::new(move |supervisor| {
            supervisor.poll(Duration::from_millis(1), || {
                polls += 1;
                match polls {
                    2..=5 => Err(INERTIAL.bus_error("glitch")),
                    7 => panic!("a driver's bug"),
                    _ => Ok(Vec::new()),
                }
            })
        }),
    }]);
    bench.expect(Working);
    assert!(bench.expect(Lost).contains("panicked"));
    bench.expect(Working);
}

#[test]
fn a_file_is_awaited_played_once_at_its_speed_and_lost_once() {
    let (folder, path) = scratch();
    let mut bench = Bench::playing(&path, 20.0);
    bench.expect(Absent);
    fs::write(folder.path().join("new"), recording(500)).unwrap();
    fs::rename(folder.path().join("new"), &path).unwrap();
    let written = Instant::now();
    bench.expect(Working);
    assert!(bench.expect(Lost).contains("ended"));
    assert!(written.elapsed() > Duration::from_millis(450));
    assert_eq!(bench.readings.len(), 500);

    for awake in [false, true] {
        bench.sensors.set_awake(awake);
        assert!(
            bench
                .events
                .recv_timeout(Duration::from_millis(100))
                .is_err()
        );
    }
}

#[test]
fn sleep_pauses_a_recording_and_loses_nothing() {
    let (_folder, path) = scratch();
    fs::write(&path, recording(500)).unwrap();
    let mut bench = Bench::playing(&path, 1000.0);
    bench.expect(Working);
    bench.sensors.set_awake(false);
    bench.expect(Asleep);
    assert!(bench.readings.len() < 500);
    bench.sensors.set_awake(true);
    bench.expect(Working);
    bench.expect(Lost);
    assert_eq!(bench.readings.len(), 500);
}

#[test]
fn a_malformed_file_is_explained() {
    let (_folder, path) = scratch();
    fs::write(&path, recording(3) + "0.06,x,0,1,0,0,0\n").unwrap();
    let mut bench = Bench::playing(&path, 1000.0);
    bench.expect(Working);
    assert!(bench.expect(Lost).contains("malformed"));
    assert_eq!(bench.readings.len(), 3);
}

#[test]
fn a_pipe_plays_one_recording_after_another() {
    let (_folder, path) = pipe();
    let mut bench = Bench::playing(&path, 1000.0);
    bench.expect(Working);
    fs::write(&path, recording(70)).unwrap();
    fs::write(&path, recording(70)).unwrap();
    bench.expect_readings(140);
    fs::write(&path, recording(7)).unwrap();
    bench.expect_readings(147);
    assert_eq!(bench.readings[146].t_s, 0.12);
    assert!(bench.stop().is_empty());
}

#[test]
fn a_pipe_outlives_a_malformed_recording() {
    let (_folder, path) = pipe();
    let mut bench = Bench::playing(&path, 1000.0);
    bench.expect(Working);
    fs::write(&path, "not a recording\n").unwrap();
    assert!(bench.expect(Working).contains("malformed"));
    fs::write(&path, recording(7)).unwrap();
    assert!(!bench.expect(Working).contains("malformed"));
    bench.expect_readings(7);
}

#[test]
fn a_stalled_writer_delays_neither_sleep_nor_the_end() {
    let (_folder, path) = pipe();
    let mut bench = Bench::playing(&path, 1000.0);
    bench.expect(Working);
    let mut writer = File::create(&path).unwrap();
    writer.write_all(recording(60).as_bytes()).unwrap();
    bench.expect_readings(50);
    bench.sensors.set_awake(false);
    bench.expect(Asleep);
    assert!(bench.stop().is_empty());
}
