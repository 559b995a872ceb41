//! What people call the columns, and the units that a name can state.

/// From a stated unit to ours.
pub type Convert = fn(f64) -> f64;

pub const STANDARD_GRAVITY: f64 = 9.80665;
const XYZ: &[&str] = &["x", "y", "z"];
pub const SAME: Convert = |value| value;

/// Something measured, in one column or one for each axis.
pub struct Quantity {
    /// The names that are written.
    pub columns: &'static [&'static str],
    axes: &'static [&'static str],
    /// The names that are read, best first, with `*` for the axis.
    spellings: &'static str,
    /// What may follow a name.
    units: &'static [(&'static str, Convert)],
}

pub const TIME: Quantity = Quantity {
    columns: &["t_s"],
    axes: &[""],
    spellings: "timestamp datetime time elapsed elapsedtime unixtime epoch t date",
    units: &[
        ("s sec secs seconds", SAME),
        ("ms msec millis milliseconds", |ms| ms / 1e3),
        ("us usec micros microseconds", |us| us / 1e6),
        ("ns nanos nanoseconds", |ns| ns / 1e9),
    ],
};
pub const ACCEL: Quantity = Quantity {
    columns: &["ax_g", "ay_g", "az_g"],
    axes: XYZ,
    spellings: "a* acc* accel* acceleration* accelerometer* *acc *accel *acceleration",
    units: &[
        ("g", SAME),
        ("mg", |mg| mg / 1e3),
        ("ms2 mps2 mss", |ms2| ms2 / STANDARD_GRAVITY),
    ],
};
pub const GYRO: Quantity = Quantity {
    columns: &["gx_rads", "gy_rads", "gz_rads"],
    axes: XYZ,
    spellings: "gyro* gyr* gyroscope* rotationrate* angularvelocity* *gyro w* g*",
    units: &[
        ("rads radsec radps", SAME),
        ("degs degsec degps dps", f64::to_radians),
    ],
};
pub const ORIENTATION: Quantity = Quantity {
    columns: &["roll_deg", "pitch_deg", "yaw_deg"],
    axes: &["roll", "pitch", "yaw"],
    spellings: "* orientation*",
    units: &[("deg degrees", SAME), ("rad radians", f64::to_degrees)],
};
pub const MAG: Quantity = Quantity {
    columns: &["mx_ut", "my_ut", "mz_ut"],
    axes: XYZ,
    spellings: "mag* magnetometer* magneticfield* *mag m*",
    units: &[("ut", SAME), ("gauss", |gauss| gauss * 100.0)],
};
pub const PRESSURE: Quantity = Quantity {
    columns: &["pressure_hpa"],
    axes: &[""],
    spellings: "pressure press",
    units: &[
        ("hpa mbar mb", SAME),
        ("pa", |pa| pa / 100.0),
        ("kpa", |kpa| kpa * 10.0),
    ],
};
pub const HUMIDITY: Quantity = Quantity {
    columns: &["humidity_pct"],
    axes: &[""],
    spellings: "humidity relativehumidity hum",
    units: &[("pct percent rh", SAME)],
};
/// A Sense HAT has a thermometer in its humidity sensor, and one in its pressure sensor.
pub const TEMPERATURE: Quantity = Quantity {
    columns: &["temperature_c"],
    axes: &[""],
    spellings: "temperature temp temph tempp",
    units: &[("c degc", SAME), ("f degf", |f| (f - 32.0) / 1.8)],
};

/// In the order that they are written.
pub const QUANTITIES: [&Quantity; 8] = [
    &TIME,
    &ACCEL,
    &GYRO,
    &ORIENTATION,
    &MAG,
    &PRESSURE,
    &HUMIDITY,
    &TEMPERATURE,
];

/// A header cell that names one axis of a quantity.
#[derive(Clone, Copy)]
pub struct Match {
    pub position: usize,
    pub unit: Option<Convert>,
    /// Of several matches the lowest wins: one with a unit, then the better spelling.
    pub rank: (bool, usize),
}

impl Quantity {
    /// For each axis, the [`plain`] names that stand for it, best first.
    pub fn matches(&self, names: &[String]) -> Vec<Vec<Match>> {
        let of_axis = |axis: &&str| {
            let spellings = self.spellings.replace('*', axis);
            let names = names.iter().enumerate();
            let mut matches: Vec<_> = names
                .filter_map(|(position, name)| self.read(&spellings, name, position))
                .collect();
            matches.sort_by_key(|found| found.rank);
            matches
        };
        self.axes.iter().map(of_axis).collect()
    }

    fn read(&self, spellings: &str, name: &str, position: usize) -> Option<Match> {
        spellings.split(' ').zip(0..).find_map(|(spelling, order)| {
            let unit = match name.strip_prefix(spelling)? {
                "" => None,
                suffix => Some(self.unit(suffix)?),
            };
            Some(Match {
                position,
                unit,
                rank: (unit.is_none(), order),
            })
        })
    }

    /// The unit with this [`plain`] name.
    pub fn unit(&self, suffix: &str) -> Option<Convert> {
        let mut units = self.units.iter();
        let found = units.find(|(names, _)| names.split(' ').any(|name| name == suffix));
        found.map(|(_, convert)| *convert)
    }
}

/// A name without case or punctuation: `Accel X (m/s²)` is `accelxms2`.
pub fn plain(cell: &str) -> String {
    let spelt = cell.to_lowercase().replace('²', "2").replace('°', "deg");
    let spelt = spelt.replace(['µ', 'μ'], "u");
    spelt.chars().filter(|c| c.is_alphanumeric()).collect()
}
