//! Recordings as people save them.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::recording::{Error, MAX_LINE_LEN, Reader, Writer, read_motion};
use signals::{Motion, Reading, Surroundings};
use std::io::{self, Read};

const HEADER: &str = "t_s,ax_g,ay_g,az_g,gx_rads,gy_rads,gz_rads\n";
const ROW: &str = "0.5,0.1,-0.2,1,4,5,6e-1\n";

fn the_row() -> Reading {
    let motion = Motion {
        accel_g: [0.1, -0.2, 1.0],
        gyro_rads: [4.0, 5.0, 0.6],
        ..Motion::default()
    };
    Reading {
        t_s: 0.5,
        motion: Some(motion),
        surroundings: None,
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Reading>, Error> {
    Reader::new(bytes.as_ref())?.collect()
}

fn motion(text: &str) -> Result<Vec<Reading>, Error> {
    read_motion(&mut text.as_bytes())
}

fn at_rate(hz: f64) -> String {
    let rows = (0..50).map(|row| format!("{:.3},0,0,1,0,0,0\n", f64::from(row) / hz));
    HEADER.to_owned() + &rows.collect::<String>()
}

#[test]
fn every_way_of_saving_gives_the_same_reading() {
    let plain = format!("{HEADER}{ROW}");
    for text in [
        plain.clone(),
        plain.trim_end().into(),
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', ",,\n"),
        plain.replace(',', "\t"),
        plain.replace(',', " , "),
        plain.replace(',', ";").replace('.', ","),
        plain.to_uppercase(),
        format!("# {HEADER}# a comment\n{ROW}"),
        format!("{},roll,pitch,yaw\n{},1,2,", HEADER.trim(), ROW.trim()),
        "t,ax,ay,az,gx,gy,gz\nms,mg,mg,mg,rad/s,rad/s,rad/s\n500,100,-200,1000,4,5,0.6".into(),
        format!("A walk; \"Monday\n\n{HEADER}\n,,,\n{ROW}\n"),
        format!("{HEADER}\"0,5\",\"0,1\",-0.2,1,4,5,0.6"),
        "note,gz_rads,gy_rads,gx_rads,az_g,ay_g,ax_g,t_s\n\"a, b\",0.6,5,4,1,-0.2,0.1,0.5".into(),
    ] {
        assert_eq!(read(&text).unwrap(), [the_row()], "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{plain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf16).unwrap(), [the_row()]);
}

#[test]
fn recordings_can_be_joined_end_to_end() {
    let first = format!("{HEADER}{ROW}");
    let second = first.replace(',', ";");
    assert_eq!(
        read(format!("{first}\u{feff}{second}")).unwrap(),
        [the_row(); 2]
    );
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        (String::new(), "no header with a time"),
        (ROW.into(), "no header with a time"),
        ("ax_g,ay_g,az_g\n".into(), "line 1: the header has no t_s"),
        ("title\nt_s,ax_g\n".into(), "line 2: the header has no ay_g"),
        (
            format!("{HEADER}46:20.5,0,0,1,0,0,0"),
            "line 2: t_s is \"46:20.5\"",
        ),
        (format!("{HEADER}inf,0,0,1,0,0,0"), "line 2: t_s is \"inf\""),
        (format!("AX_G,{HEADER}"), "line 1: the header has two ax_g"),
        (
            format!("{HEADER}\r\n\r\n{ROW}1,0,0,1,0"),
            "line 5: gy_rads has no value",
        ),
        (format!("{HEADER},0,0,1,0,0,0"), "line 2: t_s has no value"),
        (
            format!("{HEADER}#N/A,0,0,1,0,0,0"),
            "line 2: t_s is \"#N/A\"",
        ),
        (
            format!("{HEADER}\"1,000.5\",0,0,1,0,0,0"),
            "line 2: t_s is \"1,000.5\"",
        ),
        (
            format!("{HEADER}0,5,0,0,1,0,0,0"),
            "line 2: more values than",
        ),
    ] {
        let error = read(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text:?} gave {error}");
    }
}

#[test]
fn motion_is_read_from_20_hz_and_across_gaps() {
    for hz in [20.0, 50.0, 400.0] {
        let text = at_rate(hz) + "900,0,0,1,0,0,0\n";
        assert_eq!(motion(&text).unwrap().len(), 51);
    }
}

#[test]
fn what_motion_cannot_use_is_delivered_and_its_cause_is_named() {
    let rows = |header: &str, row: fn(u32) -> String| {
        let rows: Vec<_> = (0..50).map(row).collect();
        format!("{}\n{}", header.trim(), rows.join("\n"))
    };
    for (text, cause) in [
        (at_rate(10.0), "line 12: rows are 0.100 s apart"),
        (
            rows(HEADER, |n| format!("{},0,0,1,0,0,0", n / 20)),
            "share their times",
        ),
        (
            rows(HEADER, |n| format!("-{n},0,0,1,0,0,0")),
            "runs backwards",
        ),
        (
            rows("t_s,ax,ay,az", |n| format!("{n},0,0,1")),
            "needs the gyroscope",
        ),
        (
            rows("t_s,pressure", |n| format!("{n},990")),
            "needs the accelerometer",
        ),
        (
            rows(HEADER, |n| format!("{n},,,,,,")),
            "no row has readings",
        ),
        (
            rows(&HEADER.replace("t_s", "time"), |n| {
                format!("{n}0,0,0,1,0,0,0")
            }),
            "unit of the time",
        ),
        (
            rows(&HEADER.replace("_g", ""), |n| format!("{n}e-2,0,0,4,0,0,0")),
            "unit of the acceleration",
        ),
        (
            rows(&HEADER.replace("_rads", ""), |n| {
                format!("{n}e-2,{},0,1,{},0,0", n % 2, n % 2 * 15)
            }),
            "unit of the rate of turn",
        ),
    ] {
        assert_eq!(read(&text).unwrap().len(), 50, "{text}");
        let error = motion(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_slow_sense_hat_log_keeps_every_value() {
    let readings = read(
        "ROW_ID,temp_cpu,temp_p,temp_h,humidity,pressure,pitch,roll,yaw,mag_x,mag_y,mag_z,\
         accel_x,accel_y,accel_z,gyro_x,gyro_y,gyro_z,reset,time_stamp\n\
         1,40,21,22,50,990,10,20,30,4,5,6,0.002,0,0,0.1,0,0,0,1970-01-01 23:59:55\n\
         2,40,21,22,50,990,10,20,30,4,5,6,0.002,0,0,0.3,0,0,0,1970-01-02 00:00:05\n",
    );
    let expected = Reading {
        t_s: 86_405.0,
        motion: Some(Motion {
            accel_g: [0.002, 0.0, 0.0],
            gyro_rads: [0.3, 0.0, 0.0],
            mag_ut: Some([4.0, 5.0, 6.0]),
            orientation_deg: Some([20.0, 10.0, 30.0]),
        }),
        surroundings: Some(Surroundings {
            pressure_hpa: Some(990.0),
            humidity_pct: Some(50.0),
            temperature_c: Some(22.0),
        }),
    };
    assert_eq!(readings.unwrap()[1], expected);
}

#[test]
fn orientation_or_surroundings_alone_are_read() {
    let turned = read("Time,Roll,Pitch,Yaw\n0,1,2,3").unwrap()[0]
        .motion
        .unwrap();
    assert_eq!(turned.orientation_deg, Some([1.0, 2.0, 3.0]));
    assert!(turned.accel_g[0].is_nan() && turned.gyro_rads[0].is_nan());

    let weather = read("time,Pressure,Temp (°F)\n0,99000,68").unwrap()[0];
    let air = weather.surroundings.unwrap();
    assert_eq!(
        (air.pressure_hpa, air.temperature_c),
        (Some(990.0), Some(20.0))
    );
    assert_eq!(weather.motion, None);
}

#[test]
fn time_stamps_keep_their_step_over_midnight() {
    for (before, after) in [
        ("23:59:59.75", "0:00:00.25"),
        ("11:59:59,75 PM", "12:00:00,25 AM"),
        ("2024-01-31 23:59:59.75", "2024-02-01 00:00:00.25"),
        ("2024/01/31 23:59:59.75", "2024/02/01 00:00:00.25"),
        ("2024-01-31T23:59:59.75Z", "2024-02-01T01:00:00.25+01:00"),
        ("01/02/2024 23:59:59.75", "02/02/2024 00:00:00.25"),
        ("1706745599750", "1706745600250"),
    ] {
        let readings = read(format!("time;humidity\n{before};50\n{after};50")).unwrap();
        assert_eq!(readings[1].t_s - readings[0].t_s, 0.5, "{before}");
    }
}

#[test]
fn an_endless_line_ends_the_recording() {
    let mut reader = Reader::new(HEADER.as_bytes().chain(io::repeat(b'1'))).unwrap();
    let error = reader.next().unwrap().unwrap_err().to_string();
    assert_eq!(error, format!("line 2: longer than {MAX_LINE_LEN} bytes"));
    assert!(reader.next().is_none());
}

#[test]
fn an_endless_title_is_refused() {
    assert!(matches!(
        Reader::new(io::repeat(b'\n')),
        Err(Error::NoHeader)
    ));
}

#[test]
fn a_row_arrives_while_the_pipe_stays_open() {
    let (output, input) = io::pipe().unwrap();
    let mut writer = Writer::new(input).unwrap();
    writer.flush().unwrap();
    let mut reader = Reader::new(output).unwrap();
    writer.write(&the_row()).unwrap();
    writer.flush().unwrap();
    assert_eq!(reader.next().unwrap().unwrap(), the_row());
}

prop_compose! {
    fn any_reading()(
        t_s in any::<f64>(),
        motion in any::<Option<([f32; 3], [f32; 3], Option<[f32; 3]>, Option<[f32; 3]>)>>(),
        air in any::<[Option<f32>; 3]>(),
    ) -> Reading {
        let [pressure_hpa, humidity_pct, temperature_c] = air;
        let surroundings = Surroundings { pressure_hpa, humidity_pct, temperature_c };
        Reading {
            t_s,
            motion: motion.map(|(accel_g, gyro_rads, mag_ut, orientation_deg)| {
                Motion { accel_g, gyro_rads, mag_ut, orientation_deg }
            }),
            surroundings: (air != [None; 3]).then_some(surroundings),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back(readings in prop::collection::vec(any_reading(), 0..8)) {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes).unwrap();
        for reading in &readings {
            writer.write(reading).unwrap();
        }
        drop(writer);
        prop_assert_eq!(read(bytes).unwrap(), readings);
    }

    #[test]
    fn damage_spares_the_rows_before_it_and_is_blamed_on_a_later_line(
        noise in prop::collection::vec(prop::sample::select(&b"01.,,,;\"\r\n\0\xff-e"[..]), 0..60),
    ) {
        let bytes = [HEADER.as_bytes(), ROW.as_bytes(), &noise].concat();
        let mut reader = Reader::new(&bytes[..]).unwrap();
        prop_assert_eq!(reader.next().unwrap().unwrap(), the_row());
        for error in reader.filter_map(Result::err) {
            prop_assert!(matches!(error, Error::Line { line: 3.., .. }), "{}", error);
        }
    }
}
