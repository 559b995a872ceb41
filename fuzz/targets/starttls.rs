//! libFuzzer's entry to the `starttls` target.

#![no_main]

use fuzz::starttls::{run, seeds};

libfuzzer_sys::fuzz_target!(init: fuzz::sow(seeds), |input: &[u8]| drop(run(input)));
