//! Mounting and checking files.

use std::io;
use std::sync::mpsc::{Sender, channel};

use jc_runtime::{ErrorKind, FileEntry, Files, Options, Severity, Source, Value, World};

use crate::{failure, json};

/// Tells of each request.
struct Archive(Sender<String>);

impl Files for Archive {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        self.0.send(format!("{folder}/")).unwrap();
        Ok(match folder {
            "" => vec![FileEntry::folder("mobs"), FileEntry::file("main.json"), FileEntry::file("lost.json")],
            _ => vec![FileEntry::file("orc.json"), FileEntry::file("art.png"), FileEntry::file("elf.json")],
        })
    }

    fn read(&mut self, file: &str, _: usize) -> io::Result<Vec<u8>> {
        self.0.send(file.into()).unwrap();
        match file {
            "main.json" => Ok(br#"{ "foe": "=p -w DOCS/mobs/orc" }"#.into()),
            "lost.json" => Err(io::Error::other("scratched")),
            _ => Ok(br#"{ "hp": 3 }"#.into()),
        }
    }

    fn label(&self, path: &str) -> String {
        format!("pak:{path}")
    }
}

#[test]
fn a_file_is_read_once_when_it_is_first_needed() {
    let ((sender, requests), mut world) = (channel(), World::new());
    let asked = || requests.try_iter().collect::<Vec<_>>();
    world.mount(Source::files(Archive(sender))).unwrap();
    let snapshot = world.snapshot().unwrap();
    assert!(asked().is_empty());
    let game = world.start_game("main").unwrap();
    world.frame(0.1).and_then(|()| world.hash()).unwrap();
    assert_eq!(asked(), ["/", "main.json"]);
    for expected in [&["mobs/", "mobs/orc.json", "lost.json"][..], &[]] {
        assert_eq!(world.get(game, "foe/hp"), Ok(3));
        assert_eq!(world.keys(game, "DOCS/mobs").unwrap(), ["elf__json", "orc__json"]);
        let error = world.get::<Value>(game, "DOCS/lost").unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Io, "cannot read pak:lost.json: scratched"));
        assert_eq!(asked(), expected);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn a_later_mount_is_laid_over_an_earlier_one_until_something_is_read() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    for (name, text) in [("orc.json", r#"{ "hp": 3 }"#), ("map.TMJ", "1"), ("notes", "2"), ("skipped.txt", "3")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(failure(world.mount(Source::folder(folder.path().join("none")))), ErrorKind::Io);
    world.mount(Source::folder(folder.path()).with_ending("tmj").with_file("notes")).unwrap();
    let (root, snapshot) = (world.root(), world.snapshot().unwrap());
    world.frame(0.1).unwrap();
    world.mount(Source::texts([("orc.json", r#"{ "hp": "=add 1" }"#)])).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(json(&mut world, root, "DOCS"), r#"{"map__TMJ":1,"notes":2,"orc__json":{"hp":4}}"#);
    assert_eq!(failure(world.mount(Source::texts([("late.json", "1")]))), ErrorKind::Invalid);
}

#[test]
fn plain_files_have_no_forms() {
    let mut options = Options::default();
    options.plain = true;
    let mut world = World::with_options(options).unwrap();
    let text = r#"{"a":"=nothing 1","_INCL__b":["=fn"]}"#;
    let game = jc_tests::start(&mut world, text);
    assert_eq!(json(&mut world, game, ""), text);
}

#[test]
fn check_reports_every_fault_and_runs_nothing() {
    let mut world = World::new();
    let main = r#"{ "n": 0, "init": ["=fn", "1 !n .to_host .to_nobody"] }"#;
    world
        .mount(Source::texts([("main.json", main), ("bad/a.json", r#"{ "a": "=what", "f": ["=fn", "+"] }"#)]))
        .unwrap();
    world.collect(None, "to_host").unwrap();
    let hash = world.hash();
    assert_eq!(world.check_at("main"), Ok(0));
    let warnings = world.take_messages();
    assert!(
        matches!(&warnings[..], [only] if only.severity() == Severity::Warning && only.message().contains("to_nobody")),
        "{warnings:?}"
    );
    assert_eq!((world.check_at("bad/a"), world.check(), world.hash()), (Ok(2), 2, hash));
    assert_eq!(failure(world.check_at("none")), ErrorKind::NotFound);
}
