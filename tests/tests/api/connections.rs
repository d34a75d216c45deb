//! The host's own subscriptions.

use std::sync::Arc;

use jc_runtime::{Connection, Error, ErrorKind, Handle, Key, Value, World};
use jc_tests::Printed;

use crate::{at, failure, game};

const MAIN: &str = r#"{
    "a": { "in": {} }, "b": {}, "orc": { "=": "prefab", "arm": {} }, "mobs": [],
    "say": ["=fn x", "$x print"], "early": ["=on a/e", "'early' print"], "late": ["=fn", "'late' print"]
}"#;

fn saying(world: &mut World, source: Option<Handle>, text: &'static str) -> Connection {
    world.connect(source, "e", move |world, this, ()| world.call(this, "GAME/say", (text,)).map(drop)).unwrap()
}

fn heard(world: &mut World, source: Handle) -> Vec<String> {
    let printed = Printed::by(world);
    world.call(source, "e", ()).unwrap();
    printed.take()
}

fn spawn(world: &mut World, game: Handle) -> Handle {
    let [orc, mobs] = ["orc", "mobs"].map(|path| at(world, game, path));
    world.spawn(orc, mobs, ()).unwrap()
}

#[test]
fn a_callback_is_called_in_its_turn_until_it_is_disconnected() {
    let (mut world, game) = game(MAIN);
    let ([a, b], hash) = (["a", "b"].map(|path| at(&mut world, game, path)), world.hash());
    let connections = [saying(&mut world, None, "any"), saying(&mut world, Some(a), "own")];
    assert_eq!(world.hash(), hash);
    world.subscribe(a, "e", game, "late").unwrap();
    assert_eq!(heard(&mut world, a), ["early", "own", "late", "any"]);
    assert_eq!(heard(&mut world, b), ["any"]);
    let foreign = saying(&mut World::new(), None, "");
    for connection in connections {
        assert_eq!(failure(world.disconnect(foreign)), ErrorKind::Stale);
        world.disconnect(Connection::from_bits(connection.to_bits())).unwrap();
        assert_eq!(failure(world.disconnect(connection)), ErrorKind::Stale);
    }
    assert_eq!(failure(world.disconnect(Connection::default())), ErrorKind::Stale);
    assert_eq!(heard(&mut world, a), ["early", "late"]);
}

#[test]
fn a_callback_can_disconnect_itself_and_those_after_it() {
    let (mut world, game) = game(MAIN);
    for source in [Some(at(&mut world, game, "b")), None] {
        let first = world.connect(source, "e", |world, _, ()| {
            let connections: [Connection; 2] = *world.data()?;
            connections.into_iter().try_for_each(|connection| world.disconnect(connection))
        });
        let second = saying(&mut world, source, "second");
        world.set_data([first.unwrap(), second]);
        let b = at(&mut world, game, "b");
        assert!(heard(&mut world, b).is_empty() && heard(&mut world, b).is_empty());
    }
    assert_eq!(world.take_messages(), []);
}

#[test]
fn the_error_of_a_callback_is_logged_and_the_rest_go_on() {
    let (mut world, game) = game(MAIN);
    world.connect(game, "e", |_, _, ()| Err(Error::new(ErrorKind::Script, "no"))).unwrap();
    world.connect(game, "e", |_, _, (_,): (i64,)| Ok(())).unwrap();
    saying(&mut world, Some(game), "still");
    assert_eq!((heard(&mut world, game), world.error_count()), (vec!["still".into()], 2));
}

#[test]
fn collected_events_are_drained_in_the_order_raised() {
    let (mut world, game) = game(MAIN);
    let [a, b] = ["a", "b"].map(|path| at(&mut world, game, path));
    world.collect(a, "hit").and_then(|_| world.collect(None, "died")).unwrap();
    world.call_many([(a, "hit", (1,)), (b, "hit", (2,)), (b, "died", (3,)), (a, "hit", (4,))]).unwrap();
    world.destroy(b).unwrap();
    let events: Vec<_> = world.drain_events().map(|event| (event.source, event.key, event.args)).collect();
    let expected = [(a, "hit", 1), (b, "died", 3), (a, "hit", 4)];
    assert_eq!(events, expected.map(|(source, event, n)| (source, Key::new(event), vec![Value::from(n)])));
    assert_eq!(world.drain_events().len(), 0);
}

#[test]
fn connections_are_not_rolled_back() {
    let (mut world, game) = game(MAIN);
    let orc = spawn(&mut world, game);
    let ended = saying(&mut world, Some(orc), "ended");
    saying(&mut world, Some(orc), "kept");
    let snapshot = world.snapshot().unwrap();
    let arm = at(&mut world, orc, "arm");
    saying(&mut world, Some(orc), "new");
    saying(&mut world, Some(arm), "arm");
    world.disconnect(ended).and_then(|()| world.destroy(orc)).and_then(|()| world.frame(0.1)).unwrap();
    for _ in 0..2 {
        world.restore(&snapshot).unwrap();
        assert_eq!([heard(&mut world, orc), heard(&mut world, arm)].concat(), ["kept", "new", "arm"]);
    }
}

#[test]
fn a_callback_is_dropped_once_no_snapshot_could_bring_its_source_back() {
    let (mut world, game) = game(MAIN);
    let (count, before) = (Arc::new(()), world.snapshot().unwrap());
    let (orc, held) = (spawn(&mut world, game), count.clone());
    let connection =
        world.connect(orc, "e", move |world, this, ()| world.set(this, "n", Arc::strong_count(&held) as i64)).unwrap();
    let during = world.snapshot().unwrap();
    world.destroy(orc).and_then(|()| world.frame(0.1)).unwrap();
    let after = world.snapshot().unwrap();
    assert_eq!(Arc::strong_count(&count), 2);
    drop(during);
    world.frame(0.1).unwrap();
    assert_eq!((Arc::strong_count(&count), failure(world.disconnect(connection))), (1, ErrorKind::Stale));
    drop((before, after));
}
