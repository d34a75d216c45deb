//! Frames, the host's jobs, and calls from other threads.

use jc_runtime::{ErrorKind, Handle, Job, Options, Schedule, World};

use crate::{at, failure, game, run};

const MAIN: &str = r#"{
    "slow": { "=": "timer", "scale": 0.5 }, "sleeper": { "_CLOCK": "=p -w &/&/slow", "say": "=p -r &/&/say" },
    "say": ["=fn x", "$x ' ' concat @ROOT/TIME/now concat print"], "stop": ["=fn job", "$job cancel"],
    "later": ["=fn", "1 [ 'script' print ] after"], "seen": [], "note": ["=fn x", "@seen $x push"]
}"#;

#[test]
fn a_job_runs_on_the_given_timer_or_else_on_the_clock_of_its_object() {
    let (mut world, game) = game(MAIN);
    let [slow, sleeper, main] = ["slow", "sleeper", "ROOT/TIME"].map(|path| at(&mut world, game, path));
    run(&mut world, 2);
    assert_eq!((world.now(game), world.now(sleeper), world.get(slow, "now")), (Ok(2.0), Ok(1.0), Ok(1.0)));
    world.schedule(game, "say", ("past",), Schedule::At(0.5), None).unwrap();
    world.schedule(game, "say", ("at",), Schedule::At(3.0), slow).unwrap();
    world.schedule(game, "sleeper/say", ("own",), Schedule::After(1.0), None).unwrap();
    world.schedule(sleeper, "say", ("every",), Schedule::Every(2.5), main).unwrap();
    assert_eq!(run(&mut world, 5), ["past 3", "own 4", "every 5", "at 6", "every 7"]);
    world.destroy(sleeper).unwrap();
    assert!(run(&mut world, 5).is_empty());
}

#[test]
fn a_schedule_that_makes_no_sense_is_refused() {
    let (mut world, game) = game(MAIN);
    let hash = world.hash();
    for schedule in [Schedule::Every(0.0), Schedule::After(f64::NAN), Schedule::At(f64::NAN)] {
        assert_eq!(failure(world.schedule(game, "say", (), schedule, None)), ErrorKind::Invalid, "{schedule:?}");
    }
    assert!(world.schedule(game, "say", (), Schedule::After(1.0), game).is_err());
    assert_eq!(world.hash(), hash);
}

#[test]
fn host_and_script_cancel_each_others_jobs() {
    let (mut world, game) = game(MAIN);
    let own = world.schedule(game, "say", ("host",), Schedule::After(1.0), None).unwrap();
    let scripts = world.call(game, "later", ()).and_then(jc_runtime::FromValue::from_value).map(Job).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.call(game, "stop", (own.0,)).unwrap();
    assert_eq!(
        [own, scripts, scripts, Job::default()].map(|job| world.cancel(job).unwrap()),
        [false, true, false, false]
    );
    assert!(run(&mut world, 2).is_empty());
    world.restore(&snapshot).unwrap();
    assert_eq!(run(&mut world, 2), ["host 1", "script"]);
}

#[test]
fn calls_from_each_thread_arrive_in_order_at_the_next_frame() {
    let (mut world, game) = game(MAIN);
    std::thread::scope(|scope| {
        for (thread, from, path) in [(0, Some(game), "note"), (1, None, "GAME/note")] {
            let sender = world.sender();
            scope.spawn(move || (0..100).for_each(|n| sender.post(from, path, vec![(2 * n + thread).into()]).unwrap()));
        }
    });
    assert_eq!(world.len(game, "seen"), Ok(0));
    run(&mut world, 1);
    let mut seen: Vec<i32> = world.values(game, "seen").unwrap();
    seen.sort_by_key(|n| n % 2);
    assert_eq!(seen, (0..200).step_by(2).chain((1..200).step_by(2)).collect::<Vec<_>>());
}

#[test]
fn a_sender_never_blocks() {
    let mut options = Options::default();
    options.inbox = 2;
    let mut world = World::with_options(options).unwrap();
    let sender = world.sender();
    let post = |from| sender.post(from, "e", vec![]).map_err(|error| error.kind());
    assert_eq!([None, Some(Handle::default()), None].map(post), [Ok(()), Ok(()), Err(ErrorKind::Limit)]);
    world.frame(0.1).unwrap();
    assert_eq!((world.error_count(), post(None)), (1, Ok(())));
    assert_eq!(failure(sender.post(None, "", vec![])), ErrorKind::Invalid);
    drop(world);
    assert_eq!(post(None), Err(ErrorKind::Stale));
}

#[test]
fn a_cycle_of_timers_is_blamed_on_those_in_it() {
    let under = |parent| format!(r#"{{ "=": "timer", "parent": "=p -r FILE/{parent}" }}"#);
    let (mut world, _) = game(&format!(r#"{{ "a": {}, "b": {}, "c": {} }}"#, under("b"), under("a"), under("a")));
    world.frame(1.0).unwrap();
    let is_cycle = |error: &jc_runtime::Error| error.message().starts_with("a cycle of timers' parents");
    assert_eq!(Vec::from_iter(world.take_messages().iter().map(is_cycle)), [true; 2]);
}
