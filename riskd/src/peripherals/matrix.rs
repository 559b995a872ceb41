//! The Sense HAT's 8 by 8 LEDs: an amber question mark for a challenge, a red cross for a hold.

use crate::Paths;
use protocol::Level;
use std::fs::{self, File};
use std::io::Write;

const NAME: &str = "RPi-Sense FB";

pub fn show(paths: &Paths, level: Level) {
    let framebuffers = fs::read_dir(paths.at("/sys/class/graphics"))
        .into_iter()
        .flatten()
        .flatten();
    let is_ours = |entry: &fs::DirEntry| {
        fs::read_to_string(entry.path().join("name")).is_ok_and(|name| name.trim() == NAME)
    };
    for entry in framebuffers.filter(is_ours) {
        let device = File::options()
            .write(true)
            .open(paths.at("/dev").join(entry.file_name()));
        if let Err(error) = device.and_then(|mut device| device.write_all(&picture(level))) {
            log::warn!("cannot light the LED matrix: {error}");
        }
    }
}

/// RGB565, at half brightness: at full it dazzles.
fn picture(level: Level) -> Vec<u8> {
    let (rows, colour): ([u8; 8], u16) = match level {
        Level::Low => ([0; 8], 0),
        Level::Medium => ([0x3C, 0x66, 0x06, 0x0C, 0x18, 0x18, 0x00, 0x18], 0x8280),
        Level::High => ([0xC3, 0xE7, 0x7E, 0x3C, 0x3C, 0x7E, 0xE7, 0xC3], 0x8000),
    };
    let lit = rows
        .into_iter()
        .flat_map(|row| (0..8).rev().map(move |column| row >> column & 1));
    lit.flat_map(|on| (u16::from(on) * colour).to_le_bytes())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::write;

    #[test]
    fn only_the_sense_hats_framebuffer_is_drawn_on() {
        let root = tempfile::tempdir().unwrap();
        let paths = Paths {
            root: root.path().into(),
        };
        for (device, name) in [("fb0", "vc4drmfb\n"), ("fb1", "RPi-Sense FB\n")] {
            write(
                &paths.at(&format!("/sys/class/graphics/{device}/name")),
                name.as_bytes(),
                0o644,
            )
            .unwrap();
            write(&paths.at(&format!("/dev/{device}")), b"", 0o644).unwrap();
        }
        let shown = |level| {
            show(&paths, level);
            fs::read(paths.at("/dev/fb1")).unwrap()
        };
        assert_eq!(shown(Level::High)[..6], [0, 0x80, 0, 0x80, 0, 0]);
        assert_eq!(shown(Level::Medium)[..6], [0, 0, 0, 0, 0x80, 0x82]);
        assert_eq!(shown(Level::Low), [0; 128]);
        assert_eq!(fs::read(paths.at("/dev/fb0")).unwrap(), b"");
    }
}
