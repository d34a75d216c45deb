//! What a handle names, and for how long.

use jc_runtime::{ErrorKind, Handle, V2, Value, World};

use crate::{at, failure, game, json, object};

const MAIN: &str = r#"{
    "n": 1, "at": "=v2 1 2", "items": [10, 20], "a": { "n": 1, "in": { "n": 2 } }, "link": "=p -w a", "slot": null,
    "orc": { "=": "prefab", "arm": { "n": 3 } }, "mobs": [], "f": ["=fn", "@n"], "make": ["=fn", { "n": 9 }]
}"#;

fn spawn(world: &mut World, game: Handle) -> Handle {
    let [orc, mobs] = ["orc", "mobs"].map(|path| at(world, game, path));
    world.spawn(orc, mobs, ()).unwrap()
}

#[track_caller]
fn assert_refused(world: &mut World, game: Handle, bad: Handle, kind: ErrorKind) {
    let results = [
        world.get::<Value>(bad, "").map(drop),
        world.handle(bad, "GAME").map(drop),
        world.has(bad, "").map(drop),
        world.parent(bad).map(drop),
        world.set(bad, "n", 1),
        world.set(game, "slot", bad),
        world.call(bad, "f", ()).map(drop),
        world.call(game, "f", (bad,)).map(drop),
        world.copy(bad).map(drop),
        world.take(bad),
        world.destroy(bad),
        world.spawn(game, bad, ()).map(drop),
        world.id(bad).map(drop),
        world.subscribe(game, "e", bad, "f"),
        world.collect(bad, "e").map(drop),
        world.retain(bad),
        world.release(bad),
    ];
    assert_eq!(results.map(|result| result.map_err(|error| error.kind())), [Err(kind); 17]);
    assert!(!world.is_alive(bad));
}

#[test]
fn null_foreign_and_stale_handles_are_refused() {
    let ((mut world, game), (mut other, other_game)) = (game(MAIN), game(MAIN));
    assert_refused(&mut world, game, Handle::default(), ErrorKind::Invalid);
    let orc = spawn(&mut world, game);
    for foreign in [other_game, other.root(), spawn(&mut other, other_game)] {
        assert_refused(&mut world, game, foreign, ErrorKind::Stale);
    }
    let [arm, n] = ["arm", "arm/n"].map(|path| at(&mut world, orc, path));
    world.destroy(orc).unwrap();
    let next = spawn(&mut world, game);
    at(&mut world, next, "arm/n");
    for stale in [orc, arm, n] {
        assert_refused(&mut world, game, stale, ErrorKind::Stale);
    }
}

#[test]
fn a_number_that_is_no_handle_is_refused() {
    let (mut world, game) = game(MAIN);
    let known = [game, world.root()];
    assert_eq!(Handle::from_bits(game.to_bits()), game);
    for forged in (0..64).flat_map(|bit| known.map(|handle| Handle::from_bits(handle.to_bits() ^ 1 << bit))) {
        assert_eq!(world.get::<Value>(forged, "").is_ok(), world.is_alive(forged), "{forged:?}");
    }
    assert_refused(&mut world, game, Handle::from_bits(u64::MAX), ErrorKind::Stale);
}

#[test]
fn handles_to_the_same_thing_are_equal() {
    let (mut world, game) = game(MAIN);
    let (a, n) = (at(&mut world, game, "a"), at(&mut world, game, "a/n"));
    assert_eq!(
        [world.get(game, "link"), world.handle(game, "DOCS/main/a"), world.handle(a, "")],
        [Ok(a), Ok(a), Ok(a)]
    );
    assert_eq!([world.handle(game, "link/n"), world.handle(n, "")], [Ok(n), Ok(n)]);
    world.take(a).and_then(|()| world.insert(game, "items", 0, a)).unwrap();
    assert_eq!([world.handle(game, "items/0"), world.handle(game, "items/0/n")], [Ok(a), Ok(n)]);
}

#[test]
fn a_handle_to_a_plain_value_reads_and_writes_its_member() {
    let (mut world, game) = game(MAIN);
    let [n, vector, x, first] = ["a/n", "at", "at/x", "items/0"].map(|path| at(&mut world, game, path));
    world.set(n, "", 5).unwrap();
    world.set(x, "", 6).unwrap();
    world.set(vector, "y", 7).unwrap();
    world.insert(game, "items", 0, 8).unwrap();
    assert_eq!(
        (world.get(game, "a/n"), world.get(game, "at"), world.get(first, "")),
        (Ok(5), Ok(V2::new(6.0, 7.0)), Ok(8))
    );
    assert_eq!((world.handle(vector, "x"), world.get(n, "GAME/n")), (Ok(x), Ok(1)));
    assert_eq!(failure(world.set(n, "", "text")), ErrorKind::WrongKind);
    world.delete(n, "").unwrap();
    assert_eq!((world.is_alive(n), failure(world.set(n, "", 1))), (false, ErrorKind::Stale));
}

#[test]
fn storing_a_handle_to_a_member_stores_its_value() {
    let (mut world, game) = game(MAIN);
    let (n, f) = (at(&mut world, game, "n"), world.get::<Handle>(game, "f").unwrap());
    world.put(game, "a/in/n", n).and_then(|()| world.put(game, "a/in/f", f)).unwrap();
    world.set(n, "", 5).unwrap();
    assert_eq!(world.call(game, "a/in/f", ()), Ok(1.into()));
}

#[test]
fn a_value_made_with_no_parent_names_the_member_that_it_becomes() {
    type Store = fn(&mut World, Handle, Handle) -> jc_runtime::Result<()>;
    let ways: [(&str, Store); 6] = [
        ("n", |world, game, made| world.set(game, "n", made)),
        ("at/y", |world, game, made| world.set(game, "at/y", made)),
        ("a/new", |world, game, made| world.put(game, "link/new", made)),
        ("items/1", |world, game, made| world.put(game, "items/1", made)),
        ("items/2", |world, game, made| world.push(game, "items", made)),
        ("items/0", |world, game, made| world.insert(game, "items", 0, made)),
    ];
    for (path, store) in ways {
        let (mut world, game) = game(MAIN);
        let made = world.create(40).unwrap();
        world.frame(0.1).and_then(|()| world.set(made, "", 41)).unwrap();
        assert_eq!((world.parent(made), world.handle(made, "")), (Ok(None), Ok(made)));
        store(&mut world, game, made).unwrap();
        assert_eq!((world.get(game, path), world.handle(game, path)), (Ok(41), Ok(made)), "{path}");
        world.set(made, "", 42).unwrap();
        assert_eq!((world.get(game, path), failure(world.release(made))), (Ok(42), ErrorKind::Invalid), "{path}");
    }
}

#[test]
fn a_value_with_no_parent_stays_one_value() {
    let mut world = World::new();
    let made = world.create(V2::new(1.0, 2.0)).unwrap();
    world.set(made, "", made).unwrap();
    world.set(made, "x", 3).unwrap();
    assert_eq!(world.get(made, ""), Ok(V2::new(3.0, 2.0)));
    let y = at(&mut world, made, "y");
    assert_eq!((world.get(y, ""), world.parent(y)), (Ok(2), Ok(None)));
    world.release(made).unwrap();
    assert!(!world.is_alive(made) && !world.is_alive(y));
}

#[test]
fn a_retained_object_stays_readable_until_its_last_release() {
    let (mut world, game) = game(MAIN);
    let orc = spawn(&mut world, game);
    let arm = at(&mut world, orc, "arm");
    world.retain(orc).and_then(|()| world.retain(orc)).and_then(|()| world.destroy(orc)).unwrap();
    world.release(orc).and_then(|()| world.frame(0.1)).unwrap();
    assert_eq!((world.is_alive(orc), world.get(orc, "arm/n"), world.get(arm, "n")), (false, Ok(3), Ok(3)));
    world.set(game, "slot", orc).unwrap();
    assert_eq!(world.get(game, "slot"), Ok(Value::Null));
    world.release(orc).unwrap();
    assert_refused(&mut world, game, orc, ErrorKind::Stale);
    assert_eq!(failure(world.release(game)), ErrorKind::Invalid);
}

#[test]
fn a_retain_moves_with_a_value_that_is_stored() {
    let (mut world, game) = game(MAIN);
    let (made, orc) = (world.create(7).unwrap(), spawn(&mut world, game));
    world.retain(made).and_then(|()| world.put(orc, "n", made)).and_then(|()| world.destroy(orc)).unwrap();
    assert_eq!(world.get(made, ""), Ok(7));
    world.release(made).unwrap();
    assert_refused(&mut world, game, made, ErrorKind::Stale);
}

#[test]
fn a_result_with_no_parent_lasts_until_the_next_frame() {
    let (mut world, game) = game(MAIN);
    let [stored, dropped] = [(); 2].map(|()| match world.call(game, "make", ()) {
        Ok(Value::Handle(made)) => made,
        other => panic!("{other:?}"),
    });
    world.set(game, "slot", stored).unwrap();
    assert_eq!(json(&mut world, dropped, ""), r#"{"n":9}"#);
    world.frame(0.1).unwrap();
    assert_eq!((world.is_alive(stored), world.is_alive(dropped)), (true, false));
}

#[test]
fn a_handle_survives_a_rollback_whatever_happened_to_its_object_since() {
    let fates: [fn(&mut World, Handle, Handle); 4] = [
        |_, _, _| {},
        |world, game, part| world.take(part).and_then(|()| world.push(game, "items", part)).unwrap(),
        |world, _, part| world.destroy(part).unwrap(),
        |world, _, part| world.parent(part).and_then(|parent| world.destroy(parent.unwrap())).unwrap(),
    ];
    for (path, n) in [("a/in", 2), ("mobs/0/arm", 3)] {
        for fate in fates {
            let (mut world, game) = game(MAIN);
            spawn(&mut world, game);
            let snapshot = world.snapshot().unwrap();
            let part = at(&mut world, game, path);
            let member = at(&mut world, part, "n");
            world.set(member, "", 50).unwrap();
            fate(&mut world, game, part);
            // Enough other handles come and go for the table to be pruned.
            for _ in 0..600 {
                let other = world.create(0).unwrap();
                world.release(other).unwrap();
            }
            world.restore(&snapshot).unwrap();
            assert_eq!(
                (world.get(part, "n"), world.get(member, ""), world.handle(game, path)),
                (Ok(n), Ok(n), Ok(part))
            );
        }
    }
}

#[test]
fn a_handle_to_what_a_rollback_undid_never_names_another() {
    let (mut world, game) = game(MAIN);
    let before = world.snapshot().unwrap();
    let orc = spawn(&mut world, game);
    let undone = [orc, at(&mut world, orc, "arm"), world.create(object(1)).unwrap(), world.create(1).unwrap()];
    let after = world.snapshot().unwrap();
    world.restore(&before).unwrap();
    for _ in 0..600 {
        let again = spawn(&mut world, game);
        assert!(!undone.contains(&again) && !undone.contains(&at(&mut world, again, "arm")));
    }
    undone.into_iter().for_each(|handle| assert_refused(&mut world, game, handle, ErrorKind::Stale));
    world.restore(&after).unwrap();
    assert_eq!(undone.map(|handle| world.is_alive(handle)), [true; 4]);
}

#[test]
fn a_rollback_gives_the_host_back_a_value_that_it_stored_since() {
    let (mut world, game) = game(MAIN);
    let made = world.create(7).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.set(game, "n", made).and_then(|()| world.restore(&snapshot)).unwrap();
    assert_eq!((world.get(made, ""), world.parent(made)), (Ok(7), Ok(None)));
    let n = at(&mut world, game, "n");
    assert_eq!(world.get(n, ""), Ok(1));
    world.set(game, "a/n", made).and_then(|()| world.set(made, "", 8)).unwrap();
    assert_eq!((world.get(game, "a/n"), world.get(n, "")), (Ok(8), Ok(1)));
}

#[test]
fn a_value_that_a_rollback_gave_back_is_gone_once_released() {
    let (mut world, game) = game(MAIN);
    let made = world.create(7).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.set(game, "n", made).and_then(|()| world.restore(&snapshot)).and_then(|()| world.release(made)).unwrap();
    assert!(!world.is_alive(made));
}

#[test]
fn retains_are_not_rolled_back() {
    let (mut world, game) = game(MAIN);
    let (early, late) = (spawn(&mut world, game), spawn(&mut world, game));
    world.retain(early).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.release(early).and_then(|()| world.retain(late)).and_then(|()| world.restore(&snapshot)).unwrap();
    world.delete(game, "mobs").unwrap();
    assert_eq!((failure(world.len(early, "")), world.len(late, "")), (ErrorKind::Stale, Ok(1)));
}
