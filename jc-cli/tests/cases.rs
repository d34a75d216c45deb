//! Runs the language's cases: every `*.cases` file under `tests/cases/`, whose README gives the format.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;

/// Far more than any case needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

struct Case {
    /// `FILE/NAME`.
    name: String,
    steps: Vec<Step>,
}

struct Step {
    kind: String,
    arguments: String,
    lines: Vec<String>,
}

struct Ran {
    status: Option<i32>,
    printed: String,
    messages: String,
}

fn case_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(case_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "cases") {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn read_cases(file: &Path) -> Vec<Case> {
    let topic = file.file_stem().unwrap().to_string_lossy();
    let mut cases: Vec<Case> = Vec::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        if let Some(name) = line.strip_prefix("=== ") {
            cases.push(Case { name: format!("{topic}/{name}"), steps: Vec::new() });
        } else if let Some(Case { steps, .. }) = cases.last_mut() {
            if let Some(head) = line.strip_prefix("--- ") {
                let (kind, arguments) = head.split_once(' ').unwrap_or((head, ""));
                steps.push(Step { kind: kind.to_owned(), arguments: arguments.to_owned(), lines: Vec::new() });
            } else if let Some(step) = steps.last_mut() {
                step.lines.push(line.to_owned());
            }
        }
    }
    for step in cases.iter_mut().flat_map(|case| &mut case.steps) {
        while step.lines.pop_if(|line| line.is_empty()).is_some() {}
    }
    cases
}

/// The output goes to files in `scratch`, so that waiting can have a time limit and no pipe can fill.
fn run_jctool(arguments: &str, folder: &Path, scratch: &Path) -> Result<Ran, String> {
    let [printed, messages] = ["printed", "messages"].map(|name| scratch.join(name));
    let mut child = Command::new(env!("CARGO_BIN_EXE_jctool"))
        .args(shlex::split(arguments).ok_or("a quote is not closed")?)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(File::create(&printed).unwrap())
        .stderr(File::create(&messages).unwrap())
        .spawn()
        .unwrap();
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait().unwrap() {
            let [printed, messages] = [printed, messages].map(|file| fs::read_to_string(file).unwrap());
            return Ok(Ran { status: status.code(), printed, messages });
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    Err(format!("no answer in {PATIENCE:?}"))
}

/// Compared as text, so that the order of members counts and `3` is not `3.0`.
fn canonical(json: &str) -> Option<String> {
    serde_json::from_str::<Value>(json).ok().map(|value| value.to_string())
}

impl Step {
    fn run(&self, folder: &Path, scratch: &Path) -> Result<(), String> {
        let body = self.lines.join("\n");
        if self.kind == "file" {
            let path = folder.join(&self.arguments);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            return fs::write(path, body + "\n").map_err(|error| error.to_string());
        }
        let ran = run_jctool(&self.arguments, folder, scratch)?;
        let Ran { status, printed, messages } = &ran;
        let (wanted_status, holds) = match &*self.kind {
            "json" => {
                (0, messages.is_empty() && canonical(printed) == Some(canonical(&body).ok_or("this is not JSON")?))
            }
            "text" => (0, messages.is_empty() && printed.lines().eq(&self.lines)),
            "begins" => {
                let begins = printed.lines().zip(&self.lines).all(|(line, start)| line.starts_with(start));
                (0, messages.is_empty() && printed.lines().count() == self.lines.len() && begins)
            }
            "warning" => (0, self.is_said(&ran)),
            "error" => (1, self.is_said(&ran)),
            "usage" => (2, self.is_said(&ran)),
            _ => return Err("there is no such kind of step".to_owned()),
        };
        if holds && *status == Some(wanted_status) {
            return Ok(());
        }
        Err(format!(
            "{body}\n... but the status is {status:?}, with the output\n{printed}... and the messages\n{messages}"
        ))
    }

    fn is_said(&self, ran: &Ran) -> bool {
        let output: Vec<&str> = self.lines.iter().filter_map(|line| line.strip_prefix("out: ")).collect();
        let mut parts = self.lines.iter().filter(|line| !line.starts_with("out: "));
        !(ran.messages.is_empty() && output.is_empty())
            && parts.all(|part| ran.messages.contains(part))
            && (output.is_empty() || ran.printed.lines().eq(output))
    }
}

impl Case {
    fn fault(&self) -> Option<String> {
        if self.steps.iter().all(|step| step.kind == "file") {
            return Some(format!("FAILED {}: it checks nothing\n", self.name));
        }
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("game");
        fs::create_dir(&folder).unwrap();
        self.steps.iter().find_map(|step| {
            let fault = step.run(&folder, scratch.path()).err()?;
            Some(format!("FAILED {}\n--- {} {}\n{fault}\n", self.name, step.kind, step.arguments))
        })
    }
}

#[test]
fn every_case_holds() {
    let files = case_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases"));
    let wanted = env::var("JC_CASE").unwrap_or_default();
    let cases: Vec<Case> =
        files.iter().flat_map(|file| read_cases(file)).filter(|c| c.name.contains(&wanted)).collect();
    assert!(!cases.is_empty(), "no case has `{wanted}` in its name");

    let next = AtomicUsize::new(0);
    let work = || {
        let share = std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed)));
        share.filter_map(Case::fault).collect::<Vec<_>>()
    };
    let mut faults: Vec<String> = thread::scope(|scope| {
        let workers: Vec<_> =
            (0..thread::available_parallelism().map_or(2, usize::from)).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    faults.sort();
    assert!(faults.is_empty(), "\n{}{} of {} cases failed", faults.concat(), faults.len(), cases.len());
}
