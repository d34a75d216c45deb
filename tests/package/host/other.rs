//! Some other Rust library that a host links. It allocates and unwinds, which is where two standard libraries clash.

use std::panic;

#[unsafe(export_name = concat!(module_path!(), "_catches_panic"))]
extern "C" fn catches_panic(code: i32) -> i32 {
    let caught = panic::catch_unwind(|| panic::resume_unwind(Box::new(code)));
    caught.err().and_then(|payload| payload.downcast().ok()).map_or(0, |code| *code)
}
