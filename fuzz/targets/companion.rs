//! libFuzzer's entry to the `companion` target.

#![no_main]

use fuzz::companion::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
