//! libFuzzer's entry to the `recordings` target.

#![no_main]

use fuzz::recordings::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
