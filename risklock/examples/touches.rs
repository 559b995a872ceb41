//! Prints where to touch, as JSON: each key's and button's label, and its centre in pixels.

use anyhow::{Result, bail};
use risklock::gallery::{Exhibit, Surface};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [width, height, state] = arguments.as_slice() else {
        bail!("usage: touches WIDTH HEIGHT STATE");
    };
    let surface = Surface {
        width: width.parse()?,
        height: height.parse()?,
        rotation: 0,
    };
    println!(
        "{}",
        serde_json::to_string(&Exhibit::new(state, surface)?.centres())?
    );
    Ok(())
}
