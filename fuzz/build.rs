//! Compiles the host of the `c_calls` target, with the sanitizer if the Rust code has it.

fn main() {
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=../include/jc.h");
    let mut build = cc::Build::new();
    if std::env::var("CARGO_CFG_SANITIZE").is_ok_and(|sanitizers| sanitizers.contains("address")) {
        build.flag("-fsanitize=address");
    }
    // Only that target links it.
    build.files(["c/calls.c", "c/game.c", "c/operands.c"]).include("../include").cargo_metadata(false).compile("calls");
    println!("cargo::rustc-link-search=native={}", std::env::var("OUT_DIR").unwrap());
}
