//! A compiled path and a usual spawn take short ways. Text and `copy` take the general ones, which have to agree.

use std::fs;

use jc_runtime::{ErrorKind, Handle, Key, LoadOptions, Options, Path, Source, V2, Value, World};

use crate::{at, failure, game, json};

const MAIN: &str = r#"{
    "base": { "shared": 5, "greet": ["=fn", "9"] },
    "orc": { "=": "prefab", "hp": 1, "stats": { "deep": { "n": 2, "at": "=v2 3 4" }, "items": [6, { "n": 7 }] },
             "at": "=v3 1 2 3", "name": "Grak", "none": null, "other": "=p -w GAME/base", "greet": ["=fn", "@hp"] },
    "elf": { "=": "prefab", "stats": { "items": [], "deep": { "at": 0.5, "x": 1, "n": true } }, "hp": 8.5 },
    "imp": { "=": "prefab", "_INCL__base": "=p -w GAME/base", "hp": 3 },
    "mobs": []
}"#;

const PATHS: &str = "hp stats/deep/n stats/deep/at stats/deep/at/y stats/deep/at/z stats/deep/at/x/x at/z at/w \
    stats/items/0 stats/items/1/n stats/items/2 name name/x none other/shared shared greet missing hp/n &/&/0/hp";

fn crowd() -> (World, Vec<Handle>) {
    let (mut world, game) = game(MAIN);
    let (mobs, kinds) =
        (at(&mut world, game, "mobs"), ["orc", "elf", "imp", "orc"].map(|kind| at(&mut world, game, kind)));
    let crowd = kinds.map(|kind| world.spawn(kind, mobs, ()).unwrap()).into();
    (world, crowd)
}

/// A result, in a form that two worlds can compare.
fn shown(result: jc_runtime::Result<Value>) -> String {
    match result {
        Ok(Value::Handle(_)) => "a handle".to_owned(),
        Ok(value) => format!("{value:?}"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_compiled_path_reads_writes_and_calls_as_its_text_does() {
    let ((mut short, ours), (mut general, theirs)) = (crowd(), crowd());
    for value in [Value::Int(11), Value::Float(0.25), V2::new(5.0, 6.0).into(), Value::Bool(false), Value::Null] {
        for text in PATHS.split_whitespace() {
            let path = Path::new(text).unwrap();
            for (index, (our, their)) in ours.iter().copied().zip(theirs.iter().copied()).enumerate() {
                assert_eq!(shown(short.get(our, &path)), shown(general.get(their, text)), "{text}");
                assert_eq!(short.get::<i64>(our, &path).ok(), general.get::<i64>(their, text).ok(), "{text}");
                assert_eq!(shown(short.call(our, &path, ())), shown(general.call(their, text, ())), "{text}");
                // The last stays untouched.
                if index < 3 {
                    let results = (short.set(our, &path, value.clone()), general.set(their, text, value.clone()));
                    assert_eq!(results.0, results.1, "{text}");
                }
            }
            assert_eq!(short.hash(), general.hash(), "{text}");
        }
    }
    assert_eq!((short.get(ours[0], "stats/deep/n"), short.get(ours[3], "stats/deep/n")), (Ok(0.25), Ok(2)));
}

#[test]
fn more_keys_and_shapes_than_a_world_remembers_are_all_found() {
    let object = |first: usize| (first..300).map(|n| format!(r#""k{n}": {n}"#)).collect::<Vec<_>>().join(",");
    let (mut world, game) = game(&format!(r#"{{ "a": {{ {} }}, "b": {{ {} }} }}"#, object(0), object(1)));
    let (a, b) = (at(&mut world, game, "a"), at(&mut world, game, "b"));
    for n in (0..300).chain(0..300) {
        let key = Key::new(&format!("k{n}"));
        assert_eq!((world.get(a, key).ok(), world.get(b, key).ok()), (Some(n), (n > 0).then_some(n)));
    }
}

#[test]
fn a_compiled_path_follows_a_reload_and_refuses_what_is_gone() {
    let (folder, mut world, hp) = (tempfile::tempdir().unwrap(), World::new(), Path::new("hp").unwrap());
    fs::write(folder.path().join("main.json"), r#"{ "orc": { "hp": 1, "mp": 2 } }"#).unwrap();
    world.mount(Source::folder(folder.path())).unwrap();
    let game = world.start_game("main").unwrap();
    let orc = at(&mut world, game, "orc");
    assert_eq!(world.get(orc, &hp), Ok(1));
    fs::write(folder.path().join("main.json"), r#"{ "orc": { "mp": 2, "hp": 3 } }"#).unwrap();
    world.reload(&["main.json"], LoadOptions::default()).unwrap();
    assert_eq!(world.get(orc, &hp), Ok(3));
    world.destroy(orc).unwrap();
    assert_eq!(
        (failure(world.get::<i64>(orc, &hp)), failure(world.set(orc, &hp, 4))),
        (ErrorKind::Stale, ErrorKind::Stale)
    );
}

#[test]
fn a_spawn_is_a_copy_that_is_pushed_and_started() {
    let main = r#"{ "idle": { "=": "prefab", "a": { "n": 1 } }, "busy": { "=": "prefab", "n": 0, "init": ["=fn", "1 !n"] },
                    "mobs": [] }"#;
    let ((mut short, ours), (mut general, theirs)) = (game(main), game(main));
    for turn in 0..200 {
        let kind = ["idle", "busy"][turn % 2];
        let (source, mobs) = (at(&mut short, ours, kind), at(&mut short, ours, "mobs"));
        let spawned = short.spawn(source, mobs, ()).unwrap();
        assert_eq!(short.path_of(spawned), short.path_of(mobs).map(|path| Some(format!("{}/{turn}", path.unwrap()))));
        let source = at(&mut general, theirs, kind);
        let copy = general.copy(source).unwrap();
        general.push(theirs, "mobs", copy).and_then(|()| general.start(copy, ())).unwrap();
        assert_eq!(short.hash(), general.hash());
    }
    assert_eq!(json(&mut short, ours, "mobs"), json(&mut general, theirs, "mobs"));
}

#[test]
fn spawns_run_into_the_limit_on_memory() {
    let mut options = Options::default();
    options.limits.memory_bytes = 1 << 20;
    let mut world = World::with_options(options).unwrap();
    let game = world.start_json(r#"{ "orc": { "=": "prefab" }, "mobs": [] }"#).unwrap();
    let (orc, mobs) = (at(&mut world, game, "orc"), at(&mut world, game, "mobs"));
    let refusal = (0..30_000).find_map(|_| world.spawn(orc, mobs, ()).err());
    assert_eq!(refusal.map(|error| error.kind()), Some(ErrorKind::Limit));
}
