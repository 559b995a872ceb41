//! Link settings for a library that lives in other people's processes.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // Hosts unload modules at pam_end, while thread-local destructors may still point into them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    // pamsm asks for `-lpam`. This linker script points that at the library which every Debian
    // has, since installing libpam0g-dev can upgrade the builder's own PAM.
    let folder = env::var("OUT_DIR").map_err(io::Error::other)?;
    fs::write(
        Path::new(&folder).join("libpam.so"),
        "INPUT(-l:libpam.so.0)\n",
    )?;
    println!("cargo::rustc-link-search=native={folder}");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
