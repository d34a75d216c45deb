#![no_main]

use jc_fuzz::starts;
use libfuzzer_sys::fuzz_target;
// For its symbols, which the C code calls.
use libjc as _;

#[link(name = "calls", kind = "static")]
unsafe extern "C" {
    fn run_calls(input: *const u8, len: usize);
}

fuzz_target!(init: starts::plant("c_calls", starts::choices), |input: &[u8]| {
    // SAFETY: it reads `len` bytes, and keeps no pointer to them.
    unsafe { run_calls(input.as_ptr(), input.len()) }
});
