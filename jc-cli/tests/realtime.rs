//! `run --realtime`, which a case cannot interrupt or edit under.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Far more than any step needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

struct Running {
    folder: TempDir,
    child: Child,
    printed: Receiver<String>,
    messages: Receiver<String>,
}

fn lines(from: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || BufReader::new(from).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
    receiver
}

#[track_caller]
fn wait_for(lines: &Receiver<String>, part: &str) {
    let deadline = Instant::now() + PATIENCE;
    while !lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).expect(part).contains(part) {}
}

fn run(main: &str, arguments: &str) -> Running {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("main.json"), main).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_jctool"));
    command.args(["run", ".", "--realtime"]).args(arguments.split(' ')).current_dir(folder.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (printed, messages) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
    Running { folder, child, printed, messages }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn frames_take_real_time() {
    let start = Instant::now();
    let mut game = run(r#"{ "t": ["=on CLOCK/tick", "'tick' print"] }"#, "--frames 3 --dt 0.1");
    assert!(game.child.wait().unwrap().success());
    assert_eq!(game.printed.iter().count(), 3);
    assert!(start.elapsed() >= Duration::from_millis(200));
}

#[test]
#[cfg(unix)]
fn an_interrupt_ends_the_run_with_its_save_and_hash() {
    let mut game = run(r#"{ "init": ["=fn", "0.05 wait 'on' print"] }"#, "--save last.sav --hash");
    wait_for(&game.printed, "on");
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", game.child.id())).status().unwrap().success());
    let hash = game.printed.recv_timeout(PATIENCE).unwrap();
    assert!(game.child.wait().unwrap().success());

    let mut load = Command::new(env!("CARGO_BIN_EXE_jctool"));
    let loaded = load.args(["run", ".", "--load", "last.sav", "--hash"]).current_dir(game.folder.path()).output();
    assert_eq!(String::from_utf8(loaded.unwrap().stdout).unwrap().trim(), hash);
}

#[test]
#[cfg(feature = "watch")]
fn edits_are_reloaded_and_reported() {
    let main =
        |rest: &str| format!(r#"{{ "init": ["=fn", "1 !old"], "t": ["=on CLOCK/tick", "@say print"], {rest} }}"#);
    let game = run(&main(r#""say": "first", "old": 0"#), "--watch");
    let edit = |text: &str| fs::write(game.folder.path().join("main.json"), text).unwrap();
    wait_for(&game.printed, "first");

    edit("{ oops");
    wait_for(&game.messages, "main.json:1:");
    edit(&main(r#""say": "second""#));
    wait_for(&game.messages, "reloaded main.json");
    wait_for(&game.messages, "dropped DOCS/main__json/old");
    wait_for(&game.printed, "second");
}
