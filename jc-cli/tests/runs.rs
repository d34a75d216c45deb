//! What a case cannot say, because it compares one run of `jctool` with another.

use std::process::Command;

const GAME: &str = r#"{ "n": 0, "t": ["=on CLOCK/tick", "random dup !n print"] }"#;

fn run(arguments: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.json"), GAME).unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_jctool")).arg("run").arg(folder.path()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_seed_decides_the_random_numbers() {
    let with_seed = |seed| run(&["--frames", "3", "--seed", seed]);
    assert_eq!(with_seed("1"), with_seed("1"));
    assert_ne!(with_seed("1"), with_seed("2"));
}

#[test]
fn the_hash_is_the_last_line_and_depends_on_the_game_alone() {
    let hashed = run(&["--frames", "2", "--hash"]);
    assert_eq!(hashed[..hashed.len() - 1], run(&["--frames", "2"]));
    assert_eq!(hashed, run(&["--frames", "2", "--hash"]));
    assert_ne!(hashed.last(), run(&["--frames", "3", "--hash"]).last());
}

#[test]
fn a_replay_and_a_sync_test_end_with_the_hash_of_the_plain_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jcr");
    let (file, plain) = (file.to_str().unwrap(), run(&["--frames", "3", "--seed", "5", "--hash"]));
    assert_eq!(run(&["--frames", "3", "--seed", "5", "--hash", "--sync-test"]), plain);
    assert_eq!(run(&["--frames", "3", "--seed", "5", "--hash", "--record", file]), plain);
    assert_eq!(run(&["--replay", file, "--hash"]), plain);
}
