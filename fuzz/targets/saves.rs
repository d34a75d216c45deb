#![no_main]

use jc_fuzz::{bodies, mutate, starts};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(init: starts::plant("saves", starts::saves), |input: &[u8]| bodies::saves::run(input));

fuzz_mutator!(|buffer: &mut [u8], len: usize, most: usize, seed: u32| {
    mutate::apply(buffer, len, most, seed, mutate::saves)
});
