//! Reading and changing any object's states, and disabling it.

use jc_runtime::{ErrorKind, Key, World};
use jc_tests::Printed;

use crate::{at, failure, game};

const MAIN: &str = r#"{
    "hero": { "hits": 0, "hear": ["=on GAME/noise", "@hits 1 + !hits"], "hand": {},
        "move": { "=": "states ground", "_NEEDS": "life/alive", "ground": {}, "stuck": { "enter": ["=fn", "@nope"] },
            "air": { "enter": ["=fn", "1 wait 'landed' print 'move/ground' goto"],
                "phase": { "=": "states up", "up": {}, "down": {} } } },
        "life": { "=": "states alive", "alive": {}, "dead": {} } },
    "idle": { "=": "prefab", "g": { "=": "states a", "a": {}, "b": {} } }, "items": []
}"#;

#[test]
fn the_host_moves_an_owner_by_the_rules_of_a_script() {
    let (mut world, game) = game(MAIN);
    let hero = at(&mut world, game, "hero");
    assert_eq!(world.states(hero).unwrap(), ["move/ground", "life/alive"]);
    world.goto(hero, "life/dead").unwrap();
    assert_eq!(world.state(hero, "move"), Ok(None));
    assert_eq!((world.can_goto(hero, "move/air"), world.in_state(hero, "life/dead")), (Ok(false), Ok(true)));
    world.force_goto(hero, "phase/down").unwrap();
    assert_eq!(world.states(hero).unwrap(), ["move/air", "phase/down", "life/alive"]);
    assert_eq!(world.state(hero, "phase"), Ok(Some("down")));
    assert_eq!(world.states(game).unwrap(), [""; 0]);
}

#[test]
fn a_request_that_cannot_be_met_changes_nothing() {
    let (mut world, game) = game(MAIN);
    let [hero, items, hand] = ["hero", "items", "hero/hand"].map(|path| at(&mut world, game, path));
    world.destroy(hand).unwrap();
    let hash = world.hash();
    assert_eq!(failure(world.goto(hero, "phase/up")), ErrorKind::Script);
    for state in ["", "/", "air", "move/", "move/nope", "nope/air", "move/air/phase"] {
        assert_eq!(failure(world.force_goto(hero, state)), ErrorKind::NotFound, "{state}");
        assert_eq!(failure(world.in_state(hero, state)), ErrorKind::NotFound, "{state}");
    }
    assert_eq!(failure(world.goto(items, "move/air")), ErrorKind::NotFound);
    assert_eq!(failure(world.state(hero, "nope")), ErrorKind::NotFound);
    assert_eq!([failure(world.goto(hand, "a/b")), failure(world.set_enabled(hand, false))], [ErrorKind::Stale; 2]);
    for path in ["move", "move/air", "move/air/phase"] {
        assert_eq!(failure(world.delete(hero, path)), ErrorKind::Invalid, "{path}");
    }
    assert_eq!((world.hash(), world.take_messages()), (hash, vec![]));
}

#[test]
fn an_error_in_enter_goes_to_the_log() {
    let (mut world, game) = game(MAIN);
    let hero = at(&mut world, game, "hero");
    assert_eq!(world.goto(hero, "move/stuck"), Ok(()));
    assert_eq!((world.in_state(hero, "move/stuck"), world.take_messages().len()), (Ok(true), 1));
}

#[test]
fn a_goto_before_the_start_waits_for_it() {
    let (mut world, game) = game(MAIN);
    let idle = at(&mut world, game, "idle");
    world.goto(idle, "g/b").unwrap();
    assert_eq!(world.state(idle, "g"), Ok(None));
    world.start(idle, ()).unwrap();
    assert_eq!(world.state(idle, "g"), Ok(Some("b")));
}

#[test]
fn the_host_hears_enter_and_exit_and_its_goto_from_there_waits_in_line() {
    let (mut world, game) = game(MAIN);
    let [hero, air, up] = ["hero", "hero/move/air", "hero/move/air/phase/up"].map(|path| at(&mut world, game, path));
    let die = move |world: &mut World, _, ()| {
        world.goto(hero, "life/dead")?;
        assert_eq!(world.in_state(hero, "life/alive"), Ok(true));
        Ok(())
    };
    world.connect(air, "enter", die).unwrap();
    ["enter", "exit"].into_iter().for_each(|event| _ = world.collect(up, event).unwrap());
    world.goto(hero, "move/air").unwrap();
    let heard: Vec<_> = world.drain_events().map(|event| (event.source, event.key)).collect();
    assert_eq!(heard, [(up, Key::new("enter")), (up, Key::new("exit"))]);
    assert_eq!(world.states(hero).unwrap(), ["life/dead"]);
}

#[test]
fn a_snapshot_has_the_states_and_their_waits() {
    let (mut world, game) = game(MAIN);
    let (hero, printed) = (at(&mut world, game, "hero"), Printed::by(&mut world));
    world.goto(hero, "move/air").unwrap();
    let snapshot = world.snapshot().unwrap();
    world.goto(hero, "life/dead").unwrap();
    world.frame(1.0).unwrap();
    assert!(printed.take().is_empty());
    world.restore(&snapshot).unwrap();
    assert_eq!(world.in_state(hero, "phase/up"), Ok(true));
    world.frame(1.0).unwrap();
    assert_eq!((printed.take(), world.state(hero, "move")), (vec!["landed".to_owned()], Ok(Some("ground"))));
}

#[test]
fn disabling_is_game_state_and_leaves_the_hosts_connections_alone() {
    let (mut world, game) = game(MAIN);
    let [hero, hand] = ["hero", "hero/hand"].map(|path| at(&mut world, game, path));
    let (snapshot, hash) = (world.snapshot().unwrap(), world.hash());
    world.collect(hero, "wave").unwrap();
    world.set_enabled(hero, false).unwrap();
    world.call(game, "noise", ()).and_then(|_| world.call(hero, "wave", ())).unwrap();
    assert_eq!((world.get(hero, "hits"), world.is_enabled(hand), world.drain_events().len()), (Ok(0), Ok(false), 1));
    world.set_enabled(hero, true).unwrap();
    assert_eq!(world.hash(), hash);
    world.set_enabled(hero, false).and_then(|()| world.restore(&snapshot)).unwrap();
    world.call(game, "noise", ()).unwrap();
    assert_eq!((world.get(hero, "hits"), world.is_enabled(hand)), (Ok(1), Ok(true)));
}
