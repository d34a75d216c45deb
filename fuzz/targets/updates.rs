#![no_main]

use jc_fuzz::{bodies, starts};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: starts::plant("updates", starts::choices), |input: &[u8]| bodies::updates::run(input));
