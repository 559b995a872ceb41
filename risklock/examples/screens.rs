//! Writes every state of the lock screen as `DIR/WIDTHxHEIGHT/STATE.png`.

use anyhow::{Context, Result};
use risklock::gallery::{Exhibit, STATES, Surface};
use std::fs::{self, File};
use std::path::Path;

fn main() -> Result<()> {
    let directory = std::env::args().nth(1).context("usage: screens DIR")?;
    for (width, height) in [(800, 480), (1024, 600), (720, 1280)] {
        let directory = Path::new(&directory).join(format!("{width}x{height}"));
        fs::create_dir_all(&directory)?;
        for (state, _) in STATES {
            let exhibit = Exhibit::new(
                state,
                Surface {
                    width,
                    height,
                    rotation: 0,
                },
            )?;
            let file = File::create(directory.join(format!("{state}.png")))?;
            let mut encoder = png::Encoder::new(file, width.into(), height.into());
            encoder.set_color(png::ColorType::Rgb);
            encoder
                .write_header()?
                .write_image_data(&exhibit.picture()?)?;
        }
    }
    Ok(())
}
