//! Prints where to touch, as JSON: each key's and button's label, and its centre in pixels.

use anyhow::{Result, bail};
use risklock::gallery::{Exhibit, Surface};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (width, height, state, layout) = match arguments.as_slice() {
        [width, height, state] => (width, height, state, "us"),
        [width, height, state, layout] => (width, height, state, layout.as_str()),
        _ => bail!("usage: touches WIDTH HEIGHT STATE [XKB-LAYOUT]"),
    };
    let surface = Surface {
        width: width.parse()?,
        height: height.parse()?,
        rotation: 0,
    };
    println!(
        "{}",
        serde_json::to_string(&Exhibit::new(state, layout, surface)?.centres())?
    );
    Ok(())
}
