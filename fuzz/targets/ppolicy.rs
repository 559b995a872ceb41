//! libFuzzer's entry to the `ppolicy` target.

#![no_main]

use fuzz::ppolicy::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
