//! Builds the C and C++ tests and examples against `libjc`, and runs them.
#![cfg(unix)]

mod released;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use jc_tests::repository;
use tempfile::TempDir;

const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude"];

/// The folder of `libjc`. Cargo builds no C library for a test, but it holds no lock while one runs, so this can ask.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    let messages = succeed(cargo.args(["build", "-p", "jc-ffi", "--message-format=json-render-diagnostics"]));
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let library = messages.find(|message| message["target"]["name"] == "jc").expect("cargo names what it built");
    Path::new(library["filenames"][0].as_str().unwrap()).parent().unwrap().to_owned()
});

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The standard output of a command that has to succeed.
fn succeed(command: &mut Command) -> String {
    let output = command.current_dir(repository()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}{}",
        output.status,
        text(&output.stdout),
        text(&output.stderr)
    );
    text(&output.stdout)
}

fn compiler(variable: &str, otherwise: &str) -> Command {
    let mut command = Command::new(std::env::var_os(variable).unwrap_or_else(|| otherwise.into()));
    command.args(STRICT);
    command
}

fn static_library() -> Vec<OsString> {
    vec![LIBRARIES.join("libjc.a").into(), "-lpthread".into(), "-ldl".into(), "-lm".into()]
}

fn shared_library() -> Vec<OsString> {
    let folder = LIBRARIES.display();
    [&format!("-L{folder}"), &format!("-Wl,-rpath,{folder}"), "-ljc", "-lpthread"].map(OsString::from).into()
}

struct Program(TempDir);

impl Program {
    fn build(sources: &[PathBuf], library: Vec<OsString>) -> Self {
        Self::build_with(compiler("CC", "cc").arg("-std=c99"), sources, library)
    }

    fn build_cpp(flags: &[&str], sources: &[PathBuf]) -> Self {
        Self::build_with(compiler("CXX", "c++").arg("-std=c++17").args(flags), sources, shared_library())
    }

    fn build_with(compiler: &mut Command, sources: &[PathBuf], library: Vec<OsString>) -> Self {
        let program = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        succeed(compiler.args(sources).args(library).arg("-o").arg(program.path()));
        program
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("program")
    }
}

fn files(folder: &str, ending: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|found| found == ending)).collect()
}

fn c_tests() -> Vec<PathBuf> {
    files("tests/c", "c")
}

/// The functions that a header declares or defines, in order, each with its first line.
fn functions_in(header: &str) -> impl Iterator<Item = (&str, &str)> {
    let heads = header.lines().filter(|line| line.starts_with(char::is_alphabetic) && !line.starts_with("typedef"));
    heads.filter_map(|line| Some((line.split_once('(')?.0.rsplit([' ', '*']).next()?, line)))
}

/// Those that the library has.
fn declared_functions(header: &str) -> Vec<String> {
    functions_in(header).filter(|(_, line)| !line.starts_with("static")).map(|(name, _)| name.to_owned()).collect()
}

/// The functions of `jc.h` whose names are in none of `sources`.
fn functions_not_in(sources: &[PathBuf]) -> Vec<String> {
    let header = fs::read_to_string(repository().join("include/jc.h")).unwrap();
    let code: String = sources.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let code = code.lines().map(|line| line.split("//").next().unwrap());
    let used: HashSet<&str> = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let names: Vec<&str> = functions_in(&header).map(|(name, _)| name).collect();
    assert!(names.contains(&"jc_spawn") && names.contains(&"jc_int"));
    names.into_iter().filter(|name| !used.contains(name)).map(str::to_owned).collect()
}

#[test]
fn the_c_tests_pass_with_the_shared_library() {
    let program = Program::build(&c_tests(), shared_library());
    assert!(succeed(&mut Command::new(program.path())).ends_with("all passed\n"));
}

#[test]
fn the_c_tests_call_every_function() {
    assert_eq!(functions_not_in(&c_tests()), [""; 0]);
}

#[test]
fn the_fuzzers_kept_calls_do_no_harm() {
    let (program, inputs) =
        (Program::build(&files("fuzz/c", "c"), shared_library()), files("fuzz/kept/c_calls", "bin"));
    assert!(!inputs.is_empty());
    assert_eq!(succeed(Command::new(program.path()).args(&inputs)), format!("{} passed\n", inputs.len()));
}

#[test]
fn the_cpp_tests_pass() {
    let program = Program::build_cpp(&[], &files("tests/cpp", "cpp"));
    assert_eq!(succeed(&mut Command::new(program.path())), "all passed\n");
}

#[test]
fn the_cpp_tests_pass_without_exceptions_or_rtti() {
    let program = Program::build_cpp(&["-fno-exceptions", "-fno-rtti"], &files("tests/cpp", "cpp"));
    assert_eq!(succeed(&mut Command::new(program.path())), "all passed\n");
}

#[test]
fn the_cpp_header_covers_the_c_one() {
    // Shorthands and borrows, which C++ does in another way.
    let spare = "jc_abi_version jc_key jc_error_text jc_borrow jc_borrow_mut jc_text jc_string jc_at jc_at_index \
                 jc_mount_folder jc_mount_text";
    assert_eq!(functions_not_in(&files("include/jc", "hpp")), spare.split_whitespace().collect::<Vec<_>>());
}

#[test]
fn hello_runs_a_game_with_the_static_library() {
    behaves_as_hello(&Program::build(&["examples/hello/hello.c".into()], static_library()));
}

#[test]
fn hello_in_cpp_does_the_same() {
    behaves_as_hello(&Program::build_cpp(&[], &["examples/hello/hello.cpp".into()]));
}

fn behaves_as_hello(hello: &Program) {
    let outcome = |output: Output| (output.status.code(), text(&output.stdout), text(&output.stderr));
    let run = |main: Option<&str>| {
        let game = TempDir::new().unwrap();
        main.into_iter().for_each(|main| fs::write(game.path().join("main.json"), main).unwrap());
        outcome(Command::new(hello.path()).arg(game.path()).output().unwrap())
    };

    let waits = r#"{ "init": ["=fn", "'begin' print 1 wait 'one second' print yield 'too late' print"] }"#;
    assert_eq!(run(Some(waits)), (Some(0), "begin\none second\n".into(), String::new()));

    let (status, printed, errors) = run(Some(r#"{ "init": ["=fn", "0.5 [ 'on' print ] after drop @absent drop"] }"#));
    assert_eq!((status, &*printed), (Some(1), "on\n"));
    assert!(errors.starts_with("error: ") && errors.contains("main.json:1:") && errors.contains("absent"), "{errors}");

    let (status, _, errors) = run(Some(r#"{ "a": 1, "a": 2 }"#));
    assert!(status == Some(0) && errors.starts_with("warning: "), "{errors}");

    for main in [None, Some("{ oops")] {
        let (status, _, errors) = run(main);
        assert!(status == Some(1) && errors.contains("main.json"), "{errors}");
    }
    assert_eq!(outcome(Command::new(hello.path()).output().unwrap()).0, Some(2));
}

#[test]
fn the_loop_example_prints_its_output() {
    let program = Program::build(&["examples/loop/loop.c".into()], shared_library());
    let expected = fs::read_to_string(repository().join("examples/loop/output.txt")).unwrap();
    assert_eq!(succeed(&mut Command::new(program.path())), expected);
}

#[test]
fn the_duel_example_prints_its_output() {
    let program = Program::build_cpp(&[], &["examples/duel/duel.cpp".into()]);
    let expected = fs::read_to_string(repository().join("examples/duel/output.txt")).unwrap();
    assert_eq!(succeed(Command::new(program.path()).arg("examples/duel/data")), expected);
}

#[test]
fn the_tutorial_quotes_the_examples() {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    let quoted = ["hello/CMakeLists.txt", "hello/hello.cpp", "duel/duel.cpp", "duel/data/main.json", "duel/output.txt"];
    let examples = quoted.map(|path| squeezed(&read(&format!("examples/{path}"))));
    let tutorial = read("docs/embedding.md");
    let blocks = tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let code: Vec<String> = blocks.filter(|(language, _)| *language != "sh").map(|(_, code)| squeezed(code)).collect();
    assert!(code.len() > 5);
    for block in code {
        assert!(examples.iter().any(|example| example.contains(&block)), "no example has: {block}");
    }
}
