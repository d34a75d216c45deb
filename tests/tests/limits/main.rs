//! Content and scripts that are too big to write out as cases. Each has to end in an error that names its limit.

mod behaviour;
mod content;
mod scripts;
mod stack;

use jc_runtime::{Error, ErrorKind, JsonOptions, Limits, Options, Source, World};
use jc_tests::{Printed, start};

fn world_with(change: impl FnOnce(&mut Limits)) -> World {
    let mut options = Options::default();
    change(&mut options.limits);
    World::with_options(options).unwrap()
}

fn mounted(mut world: World, main: &str) -> World {
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world
}

fn dump(world: &mut World, path: &str) -> Result<String, Error> {
    let root = world.root();
    world.to_json(root, format!("DOCS/main/{path}").trim_end_matches('/'), JsonOptions::default())
}

#[track_caller]
fn assert_names(error: &Error, limit: &str) {
    assert!(error.kind() == ErrorKind::Limit && error.message().contains(limit), "{error}");
}

#[track_caller]
fn assert_reported(world: &mut World, limit: &str) {
    assert_names(world.take_messages().first().expect("an error is reported"), limit);
}

/// Reading `path` and checking the file both have to name `limit`.
#[track_caller]
fn assert_refused(main: &str, path: &str, limit: &str) {
    assert_names(&dump(&mut mounted(World::new(), main), path).unwrap_err(), limit);
    let mut world = mounted(World::new(), main);
    assert!(world.check() > 0);
    assert_reported(&mut world, limit);
}

/// An object with the members `m0`, which is `first`, to `m{last}`. In `next`, `#` is the name of the one before.
fn series(first: &str, next: &str, last: usize) -> String {
    let members = (1..=last).map(|index| format!(r#","m{index}":{}"#, next.replace('#', &format!("m{}", index - 1))));
    format!(r#"{{"m0":{first}{}}}"#, members.collect::<String>())
}

fn nested(open: &str, middle: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), middle, &close.repeat(levels)].concat()
}

fn script(members: &str, body: &str) -> String {
    format!(r#"{{ {members} "init": ["=fn", "{body}"], "tick": ["=on CLOCK/tick", "'tick' print"] }}"#)
}

/// The game has to report `limit`, and then go on.
#[track_caller]
fn assert_stopped(mut world: World, main: &str, limit: &str) {
    let printed = Printed::by(&mut world);
    start(&mut world, main);
    world.frame(1.0).unwrap();
    assert_reported(&mut world, limit);
    assert_eq!(printed.take(), ["tick"]);
}

const LINKS: [&str; 6] = [
    r##""=p -r #""##,
    r##""=p -w #""##,
    r##""=p -s #""##,
    r##""=p -l #""##,
    r#"{"_INCL__b":"=p -l FILE/#"}"#,
    r#"{"_INCL__b":"=p -r FILE/#"}"#,
];
