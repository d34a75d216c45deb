//! The order of mods, and mods under saves and reloads.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use jc_runtime::{Change, ChangeKind, ErrorKind, FileEntry, Files, LoadOptions, Result, SaveHeader, Source, World};
use jc_tests::Printed;

use crate::{failure, json};

/// Files that a test can edit, and the paths that have been read.
#[derive(Clone, Default)]
struct Shelf(Arc<Mutex<BTreeMap<String, String>>>, Arc<Mutex<Vec<String>>>);

impl Shelf {
    fn of(files: &[(&str, &str)]) -> Self {
        let shelf = Self::default();
        shelf.0.lock().unwrap().extend(files.iter().map(|(path, text)| (path.to_string(), text.to_string())));
        shelf
    }

    /// Writes or deletes a file, and reloads it.
    fn edit(&self, world: &mut World, path: &str, text: Option<&str>) -> Result<Vec<Change>> {
        self.0.lock().unwrap().remove(path);
        self.0.lock().unwrap().extend(text.map(|text| (path.to_owned(), text.to_owned())));
        world.reload(&[path], LoadOptions::default())
    }
}

impl Files for Shelf {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let entry = |rest: &str| {
            rest.split_once('/').map_or_else(|| FileEntry::file(rest), |(name, _)| FileEntry::folder(name))
        };
        Ok(self.0.lock().unwrap().keys().filter_map(|path| path.strip_prefix(&prefix)).map(entry).collect())
    }

    fn read(&mut self, file: &str, _: usize) -> io::Result<Vec<u8>> {
        self.1.lock().unwrap().push(file.to_owned());
        self.0.lock().unwrap().get(file).map(|text| text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn world_of(shelves: &[&Shelf]) -> World {
    let mut world = World::new();
    shelves.iter().for_each(|&shelf| world.mount(Source::files(shelf.clone())).unwrap());
    world
}

fn read(world: &mut World, path: &str) -> String {
    let root = world.root();
    json(world, root, path)
}

fn order(world: &mut World) -> String {
    world
        .load_order()
        .unwrap()
        .iter()
        .map(|content| format!("{}{}", content.name, content.version))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A mod that adds its name to a list.
fn signing(name: &str, more: &str) -> Shelf {
    let (manifest, main) = (format!("{{ name: '{name}', {more} }}"), format!("{{ l: ['=append', '{name}'] }}"));
    Shelf::of(&[("_MOD.json", &manifest), ("main.json", &main)])
}

const SCENE: &str = r#"{ "hp": 1, "l": [],
    "init": ["=fn", "2 wait", "'old' print"],
    "told": ["=on ROOT/reloaded path", "$path print"] }"#;

fn saying(word: &str) -> String {
    format!(r#"[{{ "op": "replace", "path": "/init/2", "value": "'{word}' print" }}]"#)
}

#[test]
fn the_order_of_mounting_does_not_show_where_the_mods_settle_it() {
    let game = Shelf::of(&[("_MOD.json", "{ name: 'game', version: '1.10' }"), ("main.json", SCENE)]);
    let (a, b) = (signing("a", "requires: { game: '>=1.9 <2' }"), signing("b", "version: '3', after: ['none', 'a']"));
    let outcomes = [[&game, &a, &b], [&b, &a, &game], [&a, &b, &game], [&game, &b, &a]].map(|shelves| {
        let mut world = world_of(&shelves);
        world.start_game("main").unwrap();
        assert_eq!((order(&mut world), read(&mut world, "GAME/l")), ("game1.10 a b3".into(), r#"["a","b"]"#.into()));
        let save = world.save(&SaveHeader::default()).unwrap();
        assert_eq!(SaveHeader::from_bytes(&save).map(|header| header.content), world.load_order());
        (world.hash().unwrap(), save)
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn a_host_can_ask_what_is_missing_and_then_mount_it() {
    let mut world = world_of(&[&Shelf::of(&[("main.json", SCENE)]), &signing("a", "requires: 'b'"), &signing("c", "")]);
    assert_eq!(failure(world.load_order()), ErrorKind::NotFound);
    world.mount(Source::texts([("_MOD.json", "{ version: '2' }")]).with_version("b", "1")).unwrap();
    assert_eq!(order(&mut world), " b2 a c");
}

#[test]
fn a_long_chain_of_mods_is_sorted() {
    let mut world = World::new();
    for index in 0..3000 {
        world.mount(Source::texts([("_MOD.json", format!("{{ name: '{index}', after: '{}' }}", index + 1))])).unwrap();
    }
    assert!(order(&mut world).starts_with("2999 2998 "));
}

#[test]
fn what_is_replaced_or_removed_is_never_read() {
    let game = Shelf::of(&["a.json", "b.json", "c.json", "d.json", "e/x.json", "f/x.json"].map(|path| (path, "{")));
    let changes = Shelf::of(&[
        ("_MOD.json", "{ replace: ['a.json', 'f/'] }"),
        ("a.json", "{}"),
        ("b.json", "{ '=': 'replace' }"),
        ("c.json", "[]"),
        ("d.json", "'=unset'"),
        ("e", "'=unset'"),
        ("f/y.json", "1"),
    ]);
    let mut world = world_of(&[&game, &changes]);
    assert_eq!(read(&mut world, "DOCS"), r#"{"a__json":{},"b__json":{},"c__json":[],"f":{"y__json":1}}"#);
    assert_eq!((world.check(), world.reload(&["none.json"], LoadOptions::default()).is_err()), (0, true));
    assert_eq!((game.1.lock().unwrap().len(), changes.1.lock().unwrap().len()), (0, 7));
}

#[test]
fn a_save_carries_patched_code() {
    let (game, patch) = (Shelf::of(&[("main.json", SCENE)]), Shelf::of(&[("main.json.patch", &saying("patched"))]));
    let mut world = world_of(&[&game, &patch]);
    world.start_game("main").unwrap();
    let (save, hash) = (world.save(&SaveHeader::default()).unwrap(), world.hash().unwrap());
    let other = Shelf::of(&[("main.json.patch", &saying("other"))]);
    let replaced = Shelf::of(&[("_MOD.json", "{ replace: 'main.json' }"), ("main.json", SCENE)]);
    for (index, shelves) in [&[&game, &patch][..], &[&game, &other], &[&game], &[&game, &replaced]].iter().enumerate() {
        let mut world = world_of(shelves);
        let printed = Printed::by(&mut world);
        let report = world.load(&save, LoadOptions::default()).unwrap();
        assert!(report.iter().all(|change| change.kind == ChangeKind::Content), "{report:?}");
        assert!(index > 0 || world.hash() == Ok(hash));
        world.frame(2.0).unwrap();
        assert_eq!(printed.take(), ["patched"]);
    }
}

#[test]
fn a_patch_is_reloaded_as_its_file() {
    let (game, changes) = (Shelf::of(&[("main.json", SCENE)]), Shelf::default());
    let mut world = world_of(&[&game, &changes]);
    let printed = Printed::by(&mut world);
    world.start_game("main").unwrap();
    let setting = |path: &str| format!("[{{ op: 'copy', from: '{path}', path: '/mp' }}]");
    changes.edit(&mut world, "main.json.patch", Some(&setting("/hp"))).unwrap();
    assert_eq!(read(&mut world, "GAME/mp"), "1");
    game.edit(&mut world, "main.json", Some(&SCENE.replace(": 1,", ": 5,"))).unwrap();
    assert_eq!(read(&mut world, "GAME/mp"), "5");

    let error = changes.edit(&mut world, "main.json.patch", Some(&setting("/none"))).unwrap_err();
    assert_eq!(error.location().unwrap().to_string(), "main.json.patch:1:2");
    assert_eq!(read(&mut world, "GAME/mp"), "5");
    changes.edit(&mut world, "main.json.patch", None).unwrap();
    let root = world.root();
    assert_eq!(world.has(root, "GAME/mp"), Ok(false));
    assert_eq!(printed.take(), ["main.json"; 3]);
}

#[test]
fn removals_and_manifests_are_reloaded() {
    let game = Shelf::of(&[("main.json", SCENE), ("d/a.json", "{ n: 1 }"), ("d/b.json", "2"), ("unread/a.json", "3")]);
    let (a, b) = (signing("a", ""), signing("b", ""));
    let mut world = world_of(&[&game, &a, &b]);
    let printed = Printed::by(&mut world);
    let main = world.start_game("main").unwrap();
    world.set(main, "DOCS/d/a/n", 9).unwrap();

    let report = a.edit(&mut world, "d/a.json", Some("'=unset'")).unwrap();
    assert_eq!(report.iter().map(|change| change.kind).collect::<Vec<_>>(), [ChangeKind::Dropped]);
    assert_eq!(read(&mut world, "DOCS/d"), r#"{"b__json":2}"#);
    assert_eq!(a.edit(&mut world, "d/a.json", Some("['=unset']")), Ok(Vec::new()));
    a.edit(&mut world, "d/a.json", None).unwrap();
    assert_eq!(read(&mut world, "DOCS/d/a/n"), "1");
    a.edit(&mut world, "d", Some("'=unset'")).unwrap();
    assert_eq!(printed.take(), ["d/a.json", "d/a.json", "d/a.json", "d/b.json"]);

    a.edit(&mut world, "_MOD.json", Some("{ name: 'a', after: 'b' }")).unwrap();
    assert_eq!((order(&mut world), read(&mut world, "GAME/l")), (" b a".into(), r#"["b","a"]"#.into()));
    assert_eq!(failure(b.edit(&mut world, "_MOD.json", Some("{ name: 'b', after: 'a' }"))), ErrorKind::Content);
    assert_eq!((order(&mut world), world.take_messages().len()), (" b a".into(), 1));
    b.edit(&mut world, "_MOD.json", None).unwrap();
    assert_eq!(read(&mut world, "GAME/l"), r#"["a","b"]"#);
}

#[test]
fn a_remount_sorts_its_mods_or_changes_nothing() {
    let (game, a, b) = (Shelf::of(&[("main.json", SCENE)]), signing("a", "requires: 'b'"), signing("b", ""));
    let patch = Shelf::of(&[("main.json.patch", &saying("patched"))]);
    let mut world = world_of(&[&game, &patch]);
    let printed = Printed::by(&mut world);
    world.start_game("main").unwrap();
    let mut remount = |shelves: &[&Shelf]| {
        let outcome = world.remount(shelves.iter().map(|&shelf| Source::files(shelf.clone())), LoadOptions::default());
        (outcome.map_err(|error| error.kind()), order(&mut world), read(&mut world, "GAME/l"))
    };
    assert_eq!(remount(&[&game, &a]), (Err(ErrorKind::NotFound), " ".into(), "[]".into()));
    assert_eq!(remount(&[&game, &a, &b]), (Ok(Vec::new()), " b a".into(), r#"["b","a"]"#.into()));
    world.frame(2.0).unwrap();
    assert_eq!(printed.take(), ["main.json", "patched"]);
}

#[test]
fn a_remount_or_a_reload_mends_mods_that_could_not_be_read() {
    for by_remount in [true, false] {
        let (game, a, b) = (Shelf::of(&[("main.json", SCENE)]), signing("a", "requires: 'b'"), signing("b", ""));
        let mut world = world_of(&[&game, &a]);
        assert_eq!(failure(world.start_game("main")), ErrorKind::NotFound);
        match by_remount {
            true => world.remount([game, a, b].map(Source::files), LoadOptions::default()).unwrap(),
            false => a.edit(&mut world, "_MOD.json", Some("{}")).unwrap(),
        };
        world.start_game("main").unwrap();
        assert_eq!(read(&mut world, "GAME/l"), if by_remount { r#"["b","a"]"# } else { r#"["a"]"# });
    }
}
