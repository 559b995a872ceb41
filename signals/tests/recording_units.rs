//! A simulated walk is read the same, whatever its columns are called and measured in.
#![cfg(test)]

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use signals::recording::{Reader, read_motion};
use signals::simulated;

/// A column's name, with `*` for the axis, and how many of its units make one of ours.
type Spelling = (&'static str, f64);

const DEGREES: f64 = 180.0 / std::f64::consts::PI;
const TIMES: &[Spelling] = &[
    ("Time (s)", 1.0),
    ("t_ms", 1e3),
    ("Time [µs]", 1e6),
    ("time", 1.0),
    ("timestamp", 1e3),
    ("timestamp", 1e9),
];
const ACCELS: &[Spelling] = &[
    ("Acceleration * (m/s²)", 9.80665),
    ("acc_*_mg", 1e3),
    ("accel_*", 1.0),
    ("Accel*", 9.80665),
];
const GYROS: &[Spelling] = &[
    ("Gyroscope * (°/s)", DEGREES),
    ("w* [rad/s]", 1.0),
    ("gyro_*", 1.0),
    ("*_gyro", DEGREES),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn names_units_and_order_make_no_difference(
        person in 0..100u64,
        (time, accel, gyro) in (select(TIMES), select(ACCELS), select(GYROS)),
        order in Just(Vec::from_iter(0..7usize)).prop_shuffle(),
    ) {
        let line = |cells: Vec<String>| {
            order.iter().map(|at| cells[*at].as_str()).collect::<Vec<_>>().join(";") + "\n"
        };
        let axes = |(name, _): Spelling| ["x", "y", "z"].map(|axis| name.replace('*', axis));
        let scaled = |values: [f32; 3], (_, unit): Spelling| {
            values.map(|value| (f64::from(value) * unit).to_string())
        };
        let walk: Vec<_> = simulated::walk(person, 0).take(150).collect();
        let mut text = line([&[time.0.into()][..], &axes(accel), &axes(gyro)].concat());
        for reading in &walk {
            let (motion, t) = (reading.motion.unwrap(), (reading.t_s * time.1).to_string());
            let (a, g) = (scaled(motion.accel_g, accel), scaled(motion.gyro_rads, gyro));
            text += &line([&[t][..], &a, &g].concat());
        }

        let read = read_motion(&mut text.as_bytes()).unwrap();
        prop_assert_eq!(read.len(), walk.len());
        for (read, written) in read.iter().zip(&walk) {
            prop_assert!((read.t_s - written.t_s).abs() < 1e-9);
            let [read, written] = [read, written].map(|each| each.motion.unwrap());
            let [read, written] = [read, written].map(|m| [m.accel_g, m.gyro_rads].concat());
            prop_assert!(read.iter().zip(written).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }

    #[test]
    fn no_values_cost_a_row_while_units_are_settled(
        rows in prop::collection::vec((any::<f64>(), [prop::num::f32::ANY; 7]), 0..20),
    ) {
        let mut text = String::from("time,ax,ay,az,gx,gy,gz,pressure\n");
        for (time, values) in &rows {
            text += &format!("{time:e},{}\n", values.map(|value| value.to_string()).join(","));
        }
        let read: Result<Vec<_>, _> = Reader::new(text.as_bytes()).unwrap().collect();
        prop_assert_eq!(read.unwrap().len(), rows.len());
    }
}

#[test]
fn degrees_behind_a_quiet_start_are_not_taken_for_radians() {
    let quiet = (0..4000).map(|row| format!("{row}e-2,0,0,1,0,0,0\n"));
    let text = format!(
        "t_s,ax_g,ay_g,az_g,gx,gy,gz\n{}40,0,0,1,90,0,0",
        quiet.collect::<String>()
    );
    let error = read_motion(&mut text.as_bytes()).unwrap_err().to_string();
    assert!(
        error.starts_with("line 4002: the unit of the rate"),
        "{error}"
    );
}
