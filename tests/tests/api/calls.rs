//! Calls from the host, and callbacks that call back in.

use jc_runtime::{ErrorKind, Handle, Options, Result, Snapshot, Value, World};
use jc_tests::Printed;

use crate::{at, failure, game, game_with};

const MAIN: &str = r#"{
    "n": 0, "add": ["=fn x", "@n $x + !n @n"], "nap": ["=fn", "1 wait 5"], "bad": ["=fn", "@nothing"],
    "say": ["=fn x", "$x print"], "bell": {}
}"#;

#[test]
fn a_call_gives_the_result_or_null() {
    let (mut world, game) = game(MAIN);
    assert_eq!(
        ["add", "nap", "unheard"].map(|path| world.call(game, path, (2,))),
        [Ok(2.into()), Ok(Value::Null), Ok(Value::Null)]
    );
    assert_eq!(failure(world.call(game, "n", ())), ErrorKind::WrongKind);
    assert_eq!(failure(world.call(game, "", ())), ErrorKind::Invalid);
}

#[test]
fn the_error_of_a_method_is_logged_and_returned() {
    let (mut world, game) = game(MAIN);
    let error = world.call(game, "bad", ()).unwrap_err();
    let logged: Vec<String> = world.take_messages().iter().map(ToString::to_string).collect();
    assert_eq!((error.kind(), logged, world.error_count()), (ErrorKind::NotFound, vec![error.to_string()], 1));
}

#[test]
fn a_failing_call_returns_its_own_error_and_not_that_of_a_subscriber() {
    let main =
        r#"{ "bad": ["=fn", "[ .worse ] defer @first"], "hear": ["=on bad", "@second"], "worse": ["=fn", "@third"] }"#;
    let (mut world, game) = game(main);
    let error = world.call(game, "bad", ()).unwrap_err();
    assert!(error.message().contains("`first`"), "{error}");
}

#[test]
fn call_many_makes_every_call_and_returns_the_first_error() {
    let (mut world, game) = game(MAIN);
    let calls = ["add", "bad", "n", "add"].map(|path| (game, path, (1,)));
    assert_eq!((failure(world.call_many(calls)), world.get(game, "n")), (ErrorKind::NotFound, Ok(2)));
    assert_eq!(world.call_many(calls.into_iter().take(0)), Ok(()));
}

#[test]
fn posted_calls_are_made_at_the_end_of_the_frame() {
    let (mut world, game) = game(MAIN);
    let (printed, time) = (Printed::by(&mut world), at(&mut world, game, "ROOT/TIME"));
    world.post(game, "say", ("posted",)).and_then(|()| world.subscribe(time, "tick", game, "say")).unwrap();
    assert!(printed.take().is_empty());
    world.frame(0.5).unwrap();
    assert_eq!(printed.take(), ["0.5", "posted"]);
}

#[test]
fn the_host_subscribes_methods_and_counts_events() {
    let (mut world, game) = game(MAIN);
    let bell = at(&mut world, game, "bell");
    assert_eq!(failure(world.event_count(bell, "ring")), ErrorKind::NotFound);
    world.register_event(bell, "ring").unwrap();
    assert_eq!(world.event_time(bell, "ring"), Ok(None));
    (0..2).for_each(|_| world.subscribe(bell, "ring", game, "add").unwrap());
    world.call(bell, "ring", (3,)).and_then(|_| world.frame(0.25)).unwrap();
    world.unsubscribe(bell, "ring", game, "add").and_then(|()| world.call(bell, "ring", (3,))).unwrap();
    assert_eq!(
        (world.get(game, "n"), world.event_count(bell, "ring"), world.event_time(bell, "ring")),
        (Ok(3), Ok(2), Ok(Some(0.25)))
    );
}

fn bouncing(options: Options) -> (World, Handle) {
    let mut world = World::with_options(options).unwrap();
    let bounce = |world: &mut World, this, (n,): (i64,)| {
        world.set(this, "seen", n)?;
        if n == 0 { Ok("".into()) } else { world.call(this, "down", (n - 1,)) }
    };
    world.register_word("bounce", bounce).unwrap();
    let main = r#"{ "seen": -1, "down": ["=fn n", "$n @seen concat $n bounce concat @seen concat"] }"#;
    let game = jc_tests::start(&mut world, main);
    (world, game)
}

#[test]
fn host_and_script_call_each_other_and_see_each_others_writes() {
    let (mut world, game) = bouncing(Options::default());
    assert_eq!(world.call(game, "down", (2,)), Ok("2-11201000".into()));
}

#[test]
fn the_depth_limit_covers_calls_through_the_host() {
    let (mut world, game) = bouncing(Options::default());
    assert_eq!((failure(world.call(game, "down", (1_000_000,))), world.error_count()), (ErrorKind::Limit, 1));
    assert!(world.call(game, "down", (3,)).is_ok());
}

#[test]
fn the_budget_covers_calls_through_the_host_even_if_it_ignores_their_errors() {
    let mut options = Options::default();
    options.limits.steps = 10_000;
    let mut world = World::with_options(options).unwrap();
    world.register_word("again", |world, this, ()| Ok(world.call(this, "spin", ()).is_ok())).unwrap();
    let main = r#"{ "n": 0, "spin": ["=fn", "[ true ] [ ] while"], "f": ["=fn", "again drop 1 !n"] }"#;
    let game = jc_tests::start(&mut world, main);
    assert_eq!(
        (failure(world.call(game, "f", ())), world.get(game, "n"), world.error_count()),
        (ErrorKind::Limit, Ok(0), 1)
    );
}

#[test]
fn an_object_can_be_destroyed_inside_its_own_callback() {
    let die = |world: &mut World, this: Handle, ()| {
        world.destroy(this)?;
        // This would take the place of the object, if that had been freed.
        world.create(crate::object(0))?;
        assert!(!world.is_alive(this));
        world.get::<i64>(this, "n")
    };
    let main = r#"{ "orc": { "n": 7, "method": "=native die", "word": ["=fn", "die drop @n"] }, "mobs": [] }"#;
    let (mut world, game) =
        game_with(main, |world| world.register_word("die", die).and(world.register_method("die", die).map(drop)));
    let [orc, mobs] = ["orc", "mobs"].map(|path| at(&mut world, game, path));
    for (path, result) in [("method", 7.into()), ("word", 7.into()), ("event", Value::Null)] {
        let mob = world.spawn(orc, mobs, ()).unwrap();
        world.connect(mob, "event", move |world, this, ()| die(world, this, ()).map(drop)).unwrap();
        assert_eq!(world.call(mob, path, ()), Ok(result), "{path}");
        assert_eq!((failure(world.len(mob, "")), world.take_messages()), (ErrorKind::Stale, vec![]), "{path}");
    }
}

#[test]
fn what_concerns_the_whole_world_is_refused_inside_a_callback() {
    let (mut world, game) = game(r#"{ "orc": { "deinit": ["=fn", ".GAME/e"] } }"#);
    let snapshot = world.snapshot().unwrap();
    world.set_data(Some(snapshot));
    world.set_data(Vec::<Result<(), ErrorKind>>::new());
    let attempt = |world: &mut World, _, ()| {
        let snapshot = world.data::<Option<Snapshot>>()?.take().unwrap();
        let results = [
            world.frame(0.1),
            world.snapshot().map(drop),
            world.restore(&snapshot),
            world.hash().map(drop),
            world.collect_cycles().map(drop),
        ];
        world.set_data(Some(snapshot));
        world.data::<Vec<Result<(), ErrorKind>>>()?.extend(results.map(|result| result.map_err(|error| error.kind())));
        Ok(())
    };
    world.connect(game, "e", attempt).and_then(|_| world.connect(None, "tick", attempt)).unwrap();
    let orc = at(&mut world, game, "orc");
    world
        .call(game, "e", ())
        .and_then(|_| world.frame(0.1))
        .and_then(|()| world.take(orc))
        .and_then(|()| world.release(orc))
        .unwrap();
    assert_eq!(*world.data::<Vec<Result<(), ErrorKind>>>().unwrap(), [Err(ErrorKind::Busy); 15]);
}

#[test]
fn a_listening_host_does_not_change_where_a_budget_runs_out() {
    let turns = |listeners: usize| {
        let mut options = Options::default();
        options.limits.steps = 1000;
        let mut world = World::with_options(options).unwrap();
        let game = jc_tests::start(&mut world, r#"{ "n": 0, "spin": ["=fn", "[ true ] [ .ping  @n 1 + !n ] while"] }"#);
        (0..listeners).for_each(|_| _ = world.connect(game, "ping", |_, _, ()| Ok(())).unwrap());
        assert_eq!(failure(world.call(game, "spin", ())), ErrorKind::Limit);
        world.get::<i64>(game, "n").unwrap()
    };
    assert!(turns(0) > 100);
    assert_eq!(turns(3), turns(0));
}
