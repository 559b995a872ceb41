//! libFuzzer's entry to the `profiles` target.

#![no_main]

use fuzz::profiles::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
