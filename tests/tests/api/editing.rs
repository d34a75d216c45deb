//! Changing the tree.

use jc_runtime::{ErrorKind, Handle, Key, Options, Result, V2, Value, World};
use jc_tests::Printed;

use crate::{at, failure, game, json, object};

const MAIN: &str = r#"{
    "n": 1, "text": "a", "none": null, "at": "=v2 1 2", "items": [3, 1, 2], "bag": {}, "a": { "n": 1, "in": {} },
    "orc": { "=": "prefab", "hp": 0, "init": ["=fn hp", "$hp !hp"], "deinit": ["=fn", "'bye' print"],
        "grow": ["=on CLOCK/tick", "@hp 1 + !hp"] }
}"#;

#[test]
fn set_keeps_the_kind_and_put_changes_it() {
    let (mut world, game) = game(MAIN);
    world.set(game, "n", 2.5).unwrap();
    world.set(game, "none", "any").unwrap();
    world.set(game, "at/x", 5).unwrap();
    world.put(game, "text", vec![1, 2]).unwrap();
    world.put(game, "bag/new~1name", None::<i32>).unwrap();
    let now = ["n", "none", "at", "text", "bag"].map(|path| json(&mut world, game, path));
    assert_eq!(now, ["2.5", r#""any""#, r#""=v2 5 2""#, "[1,2]", r#"{"new/name":null}"#]);
}

#[test]
fn lists_are_added_to_sorted_and_deleted_from() {
    let (mut world, game) = game(MAIN);
    world.push(game, "items", 4).unwrap();
    world.insert(game, "items", 0, 5).unwrap();
    world.delete(game, "items/1").unwrap();
    assert_eq!(world.values(game, "items"), Ok(vec![5, 1, 2, 4]));
    world.sort(game, "items", ["b", "a", "b", "a"]).unwrap();
    assert_eq!(world.values(game, "items"), Ok(vec![1, 4, 5, 2]));
}

#[test]
fn a_call_that_fails_changes_nothing() {
    type Attempt = fn(&mut World, Handle) -> Result<()>;
    let attempts: &[(ErrorKind, Attempt)] = &[
        (ErrorKind::WrongKind, |world, game| world.set(game, "n", "text")),
        (ErrorKind::WrongKind, |world, game| world.set(game, "n", object(1))),
        (ErrorKind::WrongKind, |world, game| world.set(game, "a", 1)),
        (ErrorKind::WrongKind, |world, game| world.set(game, "at/x", V2::new(1.0, 1.0))),
        (ErrorKind::NotFound, |world, game| world.set(game, "new", 1)),
        (ErrorKind::Invalid, |world, game| world.set(game, "", 1)),
        (ErrorKind::Invalid, |world, game| world.set(game, "ROOT/TIME/now", 1)),
        (ErrorKind::Invalid, |world, game| world.put(game, "ROOT/DOCS", 1)),
        (ErrorKind::NotFound, |world, game| world.put(game, "items/3", 1)),
        (ErrorKind::NotFound, |world, game| world.put(game, Key::new("never spelled"), 1)),
        (ErrorKind::Invalid, |world, game| world.put(game, "a", vec![Handle::default()])),
        (ErrorKind::NotFound, |world, game| world.insert(game, "items", 4, object(1))),
        (ErrorKind::WrongKind, |world, game| world.push(game, "bag", 1)),
        (ErrorKind::NotFound, |world, game| world.delete(game, "bag/x")),
        (ErrorKind::Invalid, |world, game| world.delete(game, "ROOT/TIME")),
        (ErrorKind::Invalid, |world, game| world.sort(game, "items", [1, 2])),
        (ErrorKind::WrongKind, |world, game| world.sort(game, "items", (1, "b", 0))),
        (ErrorKind::Invalid, |world, game| world.create(game).map(drop)),
        (ErrorKind::Invalid, |world, game| world.handle(game, "ROOT").and_then(|root| world.destroy(root))),
        (ErrorKind::Invalid, |world, game| world.handle(game, "DOCS").and_then(|docs| world.take(docs))),
        (ErrorKind::Invalid, |world, game| world.handle(game, "ROOT").and_then(|root| world.take(root))),
        (ErrorKind::WrongKind, |world, game| world.handle(game, "n").and_then(|n| world.spawn(game, n, ())).map(drop)),
        (ErrorKind::Invalid, |world, game| world.spawn(game, game, (Handle::default(),)).map(drop)),
        (ErrorKind::Invalid, |world, game| world.post(game, "f", (1, Handle::default()))),
        (ErrorKind::WrongKind, |world, _| world.start_game("main/n").map(drop)),
        (ErrorKind::Invalid, |world, _| world.frame(-1.0)),
        (ErrorKind::Invalid, |world, _| world.frame(f64::NAN)),
        (ErrorKind::Limit, |world, game| {
            world.put(game, "a", (0..200).fold(Value::Null, |inner, _| Value::List(vec![inner])))
        }),
    ];
    let (mut world, game) = game(MAIN);
    let before = (world.hash(), json(&mut world, game, ""));
    for (index, (kind, attempt)) in attempts.iter().enumerate() {
        assert_eq!(attempt(&mut world, game).map_err(|error| error.kind()), Err(*kind), "attempt {index}");
        assert_eq!((world.hash(), json(&mut world, game, "")), before, "attempt {index}");
    }
    assert_eq!(world.error_count(), 0);
}

#[test]
fn a_value_that_could_not_be_stored_is_still_the_hosts() {
    let (mut world, game) = game(MAIN);
    let (outer, plain) = (world.create(object(1)).unwrap(), world.create("text").unwrap());
    assert_eq!(failure(world.set(game, "n", outer)), ErrorKind::WrongKind);
    assert_eq!(failure(world.set(game, "n", plain)), ErrorKind::WrongKind);
    assert_eq!(failure(world.put(outer, "itself", outer)), ErrorKind::Invalid);
    assert_eq!(failure(world.put(game, "new", vec![outer])), ErrorKind::Invalid);
    world.frame(0.1).unwrap();
    assert_eq!((json(&mut world, outer, ""), world.get_str(plain, "")), (r#"{"n":1}"#.into(), Ok("text")));
}

#[test]
fn an_object_with_a_parent_is_stored_as_a_reference() {
    let (mut world, game) = game(MAIN);
    let a = at(&mut world, game, "a");
    world.put(game, "weak", a).unwrap();
    world.put(game, "firm", Value::Strong(a)).unwrap();
    world.set(game, "weak/n", 2).unwrap();
    world.destroy(a).unwrap();
    assert_eq!(
        (world.has(game, "a"), world.get(game, "weak"), world.get(game, "firm/n")),
        (Ok(false), Ok(Value::Null), Ok(2))
    );
}

#[test]
fn spawn_starts_a_copy_and_destroy_stops_it() {
    let (mut world, game) = game(MAIN);
    let printed = Printed::by(&mut world);
    let [orc, items, bag] = ["orc", "items", "bag"].map(|path| at(&mut world, game, path));
    let spawned = [(items, 10), (bag, 20), (bag, 30)].map(|(parent, hp)| world.spawn(orc, parent, (hp,)).unwrap());
    world.frame(0.1).unwrap();
    assert_eq!(spawned.map(|orc| world.get(orc, "hp")), [Ok(11), Ok(21), Ok(31)]);
    assert_eq!((world.get(items, 3), world.values(bag, "")), (Ok(spawned[0]), Ok(spawned[1..].to_vec())));
    world.destroy(bag).unwrap();
    assert_eq!(printed.take(), ["bye", "bye"]);
}

#[test]
fn a_copy_acts_only_once_it_is_started() {
    let (mut world, game) = game(MAIN);
    let orc = at(&mut world, game, "orc");
    let copy = world.copy(orc).unwrap();
    world.frame(0.1).unwrap();
    assert_eq!(world.get(copy, "hp"), Ok(0));
    world.start(copy, (5,)).unwrap();
    world.start(copy, (50,)).unwrap();
    world.frame(0.1).unwrap();
    assert_eq!((world.get(copy, "hp"), world.get(orc, "hp")), (Ok(6), Ok(0)));
}

#[test]
fn what_the_host_took_goes_on_until_it_is_released() {
    let (mut world, game) = game(MAIN);
    let printed = Printed::by(&mut world);
    let [orc, items] = ["orc", "items"].map(|path| at(&mut world, game, path));
    let orc = world.spawn(orc, items, (0,)).unwrap();
    world.take(orc).unwrap();
    world.frame(0.1).unwrap();
    assert_eq!((world.len(items, ""), world.get(orc, "hp"), printed.take()), (Ok(3), Ok(1), vec![]));
    world.release(orc).unwrap();
    assert_eq!((world.is_alive(orc), printed.take()), (false, vec!["bye".into()]));
}

#[test]
fn a_sorted_object_keeps_its_names_in_order() {
    let mut world = World::new();
    let index = world.create_sorted().unwrap();
    ["b", "c", "B", "a"].into_iter().for_each(|name| world.put(index, name, 1).unwrap());
    assert_eq!(world.keys(index, "").unwrap(), ["B", "a", "b", "c"]);
}

#[test]
fn an_id_stays_with_its_object_and_is_never_reused() {
    let (mut world, game) = game(MAIN);
    let a = at(&mut world, game, "a");
    let id = world.id(a).unwrap();
    world.take(a).and_then(|()| world.push(game, "items", a)).unwrap();
    let copy = world.copy(a).unwrap();
    assert_eq!((world.id(a), world.by_id(id)), (Ok(id), Some(a)));
    world.destroy(a).unwrap();
    assert_ne!(world.id(copy).unwrap(), id);
    assert_eq!(world.by_id(id), None);
}

#[test]
fn random_numbers_follow_the_seed() {
    let numbers = |seed| {
        let mut options = Options::default();
        options.seed = seed;
        let mut world = World::with_options(options).unwrap();
        (0..100).map(|_| world.random().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(numbers(1), numbers(1));
    assert_ne!(numbers(1), numbers(2));
    assert!(numbers(3).iter().all(|number| (0.0..1.0).contains(number)));
}
