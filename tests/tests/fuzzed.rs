//! Each input in `fuzz/kept` goes through the body of its target. Those of `c_calls` are run by `c_abi`.

#[path = "../../fuzz/src/bodies/mod.rs"]
mod bodies;

use std::fs;

use jc_tests::repository;

fn run_kept(target: &str, body: fn(&[u8])) {
    let inputs: Vec<_> = fs::read_dir(repository().join("fuzz/kept").join(target)).unwrap().collect();
    assert!(!inputs.is_empty());
    for path in inputs.into_iter().map(|entry| entry.unwrap().path()) {
        println!("{}", path.display());
        body(&fs::read(path).unwrap());
    }
}

#[test]
fn documents() {
    run_kept("documents", bodies::documents::run);
}

#[test]
fn scripts() {
    run_kept("scripts", bodies::scripts::run);
}

#[test]
fn saves() {
    run_kept("saves", bodies::saves::run);
}

#[test]
fn updates() {
    run_kept("updates", bodies::updates::run);
}
