//! libFuzzer's entry to the `socket` target.

#![no_main]

use fuzz::socket::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
