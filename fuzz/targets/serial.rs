//! libFuzzer's entry to the `serial` target.

#![no_main]

use fuzz::serial::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
