//! libFuzzer's entry to the `configuration` target.

#![no_main]

use fuzz::configuration::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
