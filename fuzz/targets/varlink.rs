//! libFuzzer's entry to the `varlink` target.

#![no_main]

use fuzz::varlink::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
