//! Saves across processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn run(game: &Path, scratch: &Path, arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("JCTOOL").unwrap_or_else(|| env!("CARGO_BIN_EXE_jctool").into()));
    command.arg("run").arg(game).args(arguments.split(' ')).current_dir(scratch);
    command
}

fn printed(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Four days, the last with the festival, whose cutscene spans many of the stops.
#[test]
fn the_village_goes_on_in_a_new_process_as_if_it_had_never_stopped() {
    let (village, scratch) = (repository("examples/village"), tempfile::tempdir().unwrap());
    let play = |arguments: &str| printed(run(&village, scratch.path(), &format!("--dt 0.25 {arguments}")));
    let mut told = play("--save game.sav");
    (0..100).for_each(|_| told += &play("--load game.sav --frames 5 --save game.sav"));
    assert!(told.contains("bonfire burns down"), "{told}");
    assert_eq!(told + &play("--load game.sav --hash"), play("--frames 500 --hash"));
}

/// `.ci/run` has this done by a release build too, which it names as `JCTOOL`.
#[test]
fn every_build_agrees_on_the_hash_of_the_village() {
    let told =
        printed(run(&repository("examples/village"), &repository(""), "--frames 2000 --dt 0.25 --seed 7 --hash"));
    assert_eq!(told.lines().last(), Some("7fe3c951ea7e0f02"));
}

#[test]
fn killing_the_process_leaves_the_old_save_or_the_new_one() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, save) = (scratch.path(), scratch.path().join("game.sav"));
    // A long string makes writing the file most of the run.
    let main = r#"{ "text": "x", "init": ["=fn", "22 [ drop @text @text concat !text ] times"] }"#;
    fs::write(folder.join("main.json"), main).unwrap();
    let [new, old] = ["1", "0"].map(|frames| {
        printed(run(folder, folder, &format!("--frames {frames} --save game.sav")));
        fs::read(&save).unwrap()
    });
    let (part, mut cut_short) = (folder.join("game.sav.part"), 0);
    for attempt in 0..240 {
        fs::write(&save, &old).unwrap();
        _ = fs::remove_file(&part);
        let mut child = run(folder, folder, "--frames 1 --save game.sav").stdout(Stdio::null()).spawn().unwrap();
        while !part.exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(Duration::from_micros(20 << (attempt % 12)));
        child.kill().and_then(|()| child.wait()).unwrap();
        let found = fs::read(&save).unwrap();
        assert!(found == old || found == new);
        cut_short += usize::from(found == old);
        if attempt >= 11 && cut_short > 0 {
            break;
        }
    }
    assert!(cut_short > 0, "no kill came in time");

    fs::write(&part, "what a crash has left, and more").unwrap();
    printed(run(folder, folder, "--frames 1 --save game.sav"));
    assert!(fs::read(&save).unwrap() == new && !part.exists());
}

/// Each folder has a game, a save of it in one version of the format, and what that goes on to print. None ever changes.
#[test]
fn a_save_of_each_version_of_the_format_still_loads() {
    let folders = fs::read_dir(repository("tests/fixtures/saves")).unwrap().map(|entry| entry.unwrap().path());
    let (scratch, mut versions) = (tempfile::tempdir().unwrap(), Vec::new());
    for folder in folders.filter(|folder| folder.is_dir()) {
        let expected = fs::read_to_string(folder.join("output.txt")).unwrap().replace("\r\n", "\n");
        // Once its file has gained a member, a waiting method goes on with the code in the save.
        for opening in ["{", "{ \"patched\": true,"] {
            let main = fs::read_to_string(folder.join("main.json")).unwrap();
            fs::write(scratch.path().join("main.json"), main.replacen('{', opening, 1)).unwrap();
            let told = printed(run(scratch.path(), &folder, "--load game.sav --frames 8 --dt 0.5 --task-steps 300"));
            assert_eq!(told, expected, "{}", folder.display());
        }
        versions.push(fs::read(folder.join("game.sav")).unwrap()[8]);
    }
    printed(run(&repository("examples/states"), scratch.path(), "--save new.sav"));
    versions.sort_unstable();
    assert_eq!(versions, (1..=fs::read(scratch.path().join("new.sav")).unwrap()[8]).collect::<Vec<_>>());
}
