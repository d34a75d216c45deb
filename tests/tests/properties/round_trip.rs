//! What is written with its forms kept loads again as it was.

use jc_runtime::{Handle, JsonOptions, Value, World};

use crate::games::random_game;
use crate::lazy::Pair;
use crate::model::{Comparison, TOP};
use crate::{for_seeds, world_of};
use jc_tests::Printed;

fn with_forms(world: &mut World, path: &str) -> String {
    let root = world.root();
    world.to_json(root, path, JsonOptions::default().keep_forms()).unwrap()
}

#[test]
fn a_randomly_edited_tree_loads_again() {
    for_seeds(150, |rng| {
        let mut pair = Pair::new(rng);
        (0..rng.usize(..120)).for_each(|_| pair.edit(rng));
        let mut world = world_of(&[("saved.json", with_forms(&mut pair.world, "DOCS"))]);
        let root = world.root();
        let top = world.get(root, "DOCS/saved").unwrap();
        Comparison { model: &pair.model, world: &mut world, top, skips_removed: true }.node(TOP, "", u32::MAX);
    });
}

#[test]
fn a_random_game_plays_the_same_once_its_files_are_written_back() {
    let play = |files: &[(&str, String)]| {
        let mut world = world_of(files);
        let printed = Printed::by(&mut world);
        world.start_game("main").unwrap();
        (0..20).for_each(|_| world.frame(0.02).unwrap());
        (printed.take(), world.error_count())
    };
    for_seeds(30, |rng| {
        let files = random_game(rng);
        let mut world = world_of(&files);
        let written: Vec<_> =
            files.iter().map(|(name, _)| (*name, with_forms(&mut world, &format!("DOCS/{name}")))).collect();
        assert_eq!(play(&written), play(&files));
    });
}

const BASES: &str = r#"{
    "animal": { "legs": 4, "speak": ["=fn", "'hm'"], "double": "=p -tc legs", "own": "=p -tr legs" },
    "dog": { "_INCL__a": "=p -l FILE/animal", "speak": ["=fn", "?super ' woof' concat"] },
    "shared": { "gold": 5 }
}"#;

/// Writes `main` back after `change`, checks that its plain dump is the same, and starts what was written.
fn reloaded(main: &str, change: impl FnOnce(&mut World, Handle)) -> (World, Handle) {
    let mut world = world_of(&[("main.json", main), ("bases.json", BASES)]);
    let root = world.root();
    let game = world.get(root, "DOCS/main").unwrap();
    change(&mut world, game);
    let text = with_forms(&mut world, "DOCS/main");
    let mut again = world_of(&[("main.json", &*text), ("bases.json", BASES)]);
    let root = again.root();
    let plain = JsonOptions::default();
    assert_eq!(again.to_json(root, "DOCS/main", plain.clone()), world.to_json(game, "", plain), "{text}");
    assert_eq!(again.check(), 0, "{text}: {:?}", again.take_messages());
    let game = again.start_game("main").unwrap();
    (again, game)
}

#[test]
fn methods_keep_their_super() {
    let main = r#"{ "pup": { "_INCL__d": "=p -l DOCS/bases/dog", "legs": 3, "speak": ["=fn", "?super '!' concat"] } }"#;
    let (mut world, game) = reloaded(main, |_, _| {});
    assert_eq!(world.call(game, "pup/speak", ()), Ok("hm woof!".into()));
    world.set(game, "pup/legs", 2).unwrap();
    assert_eq!((world.get(game, "pup/own"), world.get(game, "pup/double")), (Ok(2), Ok(3)));
}

#[test]
fn each_kind_of_reference_keeps_its_kind() {
    let main = r#"{ "a": { "n": 1 }, "r": "=p -r a", "w": "=p -w a", "s": "=p -s a", "n": "=p int -r a/n", "kept": null,
        "user": { "_INCL__s": "=p -r DOCS/bases/shared" } }"#;
    let (mut world, game) = reloaded(main, |world, game| {
        let a = world.get(game, "a").unwrap();
        world.set(game, "kept", Value::Strong(a)).unwrap();
    });
    world.put(game, "a", Value::Object(vec![("n".into(), 2.into())])).unwrap();
    assert_eq!(["r/n", "n", "s/n", "kept/n"].map(|path| world.get(game, path)), [Ok(2), Ok(2), Ok(1), Ok(1)]);
    assert_eq!(world.get(game, "w"), Ok(Value::Null));
    world.set(game, "user/gold", 6).unwrap();
    assert_eq!(world.get(game, "DOCS/bases/shared/gold"), Ok(6));
}

#[test]
fn a_reference_from_a_file_stays_with_a_target_that_was_moved_or_removed() {
    let main = r#"{ "a": { "n": 1 }, "b": { "n": 2 }, "bag": [], "moved": "=p -w a", "n": "=p -s a/n", "gone": "=p -w b",
        "later": "=p -w GAME/boss" }"#;
    let (mut world, game) = reloaded(main, |world, game| {
        let a = world.get(game, "a").unwrap();
        world.take(a).and_then(|()| world.push(game, "bag", a)).unwrap();
        world.delete(game, "b").unwrap();
    });
    world.set(game, "bag/0/n", 5).unwrap();
    world.put(game, "boss", Value::Object(vec![("n".into(), 6.into())])).unwrap();
    assert_eq!(["moved/n", "n", "later/n"].map(|path| world.get(game, path)), [Ok(5), Ok(5), Ok(6)]);
    assert_eq!(world.get(game, "gone"), Ok(Value::Null));
}

#[test]
fn markers_still_mark() {
    let main = r#"{ "orc": { "=": "prefab", "n": 0, "init": ["=fn", "1 !n"] }, "index": { "=": "sorted", "b": 1 },
        "slow": { "=": "timer", "scale": 0.5 }, "both": ["=then", { "=": "prefab" }, { "=": "sorted", "z": 1, "y": 2 }],
        "tough": { "=": "mixin", "legs": "=add 1" }, "ticks": 0, "count": ["=on slow/tick", "@ticks 1 + !ticks"] }"#;
    let (mut world, game) = reloaded(main, |_, _| {});
    world.put(game, "index/a", 0).unwrap();
    world.frame(1.0).unwrap();
    assert_eq!(world.keys(game, "index").unwrap(), ["a", "b"]);
    assert_eq!(world.keys(game, "both").unwrap(), ["y", "z"]);
    assert_eq!(["orc/n", "slow/now", "ticks"].map(|path| world.get(game, path)), [Ok(0.0), Ok(0.5), Ok(1.0)]);
}

#[test]
fn text_that_looks_like_a_form_stays_text() {
    let main = r#"{ "a": ["=raw", "=v2 1 2"], "b": ["=raw", ["=fn", "x"]], "c": ["=raw", { "=": "sorted", "z": 1, "a": 2 }],
        "d": ["=raw", { "_INCL__x": "=p -l nowhere" }], "e": [["=v2", 1, 2], "==="] }"#;
    let (mut world, game) = reloaded(main, |_, _| {});
    let texts = ["a", "b/0", "c/=", "d/_INCL__x", "e/1"].map(|path| world.get::<String>(game, path).unwrap());
    assert_eq!(texts, ["=v2 1 2", "=fn", "sorted", "=p -l nowhere", "==="]);
    assert_eq!(world.get(game, "e/0/y"), Ok(2));
}

#[test]
fn references_reach_members_with_awkward_names() {
    for name in ["two words", " padded ", "a/b", "~", "HP", "&", "ROOT", "7", "-w", "é"] {
        let (mut world, game) = reloaded(r#"{ "link": null }"#, |world, game| {
            let holder = Value::Object(vec![(name.into(), Value::Object(vec![("n".into(), 1.into())]))]);
            world.put(game, "holder", holder).unwrap();
            let target = world.values::<Handle>(game, "holder").unwrap()[0];
            world.put(game, "holder/link", target).unwrap();
            world.set(game, "link", target).unwrap();
        });
        assert_eq!((world.get(game, "link/n"), world.get(game, "holder/link/n")), (Ok(1), Ok(1)), "{name}");
    }
}

#[test]
fn a_removed_object_is_written_with_the_members_that_it_was_given() {
    let mut world = world_of(&[("a.json", r#"{ "orc": { "hp": 1 }, "keeper": { "kept": "=p -s FILE/orc" } }"#)]);
    let root = world.root();
    world.put(root, "DOCS/a/orc/added", 2).and_then(|()| world.delete(root, "DOCS/a/orc")).unwrap();
    assert_eq!(with_forms(&mut world, "DOCS/a/keeper"), r#"{"kept":{"hp":1,"added":2}}"#);
}
