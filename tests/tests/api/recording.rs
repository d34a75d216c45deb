//! Recordings and replays. `properties/replay.rs` has every request in every order; here are the promises around them.

use std::time::Duration;

use jc_runtime::{
    Budget, Error, ErrorKind, Handle, Key, LoadOptions, Result, SaveHeader, Schedule, Source, Ticket, Type, V2, V3,
    Value, World, native_type,
};
use jc_tests::{Printed, repository};

use crate::{at, failure, json, object};

const MAIN: &str = include_str!("../../fixtures/recordings/1/game/main.json");

#[derive(Clone, Default)]
struct Tint {
    r: u8,
    g: u8,
}

fn world_with(main: &str, is_live: bool) -> World {
    let live = move || assert!(is_live, "a replay has called the host");
    let mut world = World::new();
    world.set_data(0_i64);
    world.register_type(native_type!(Tint as "tint" { r, g })).unwrap();
    let roll = move |world: &mut World, _, ()| {
        live();
        *world.data::<i64>()? += 1;
        world.data::<i64>().copied()
    };
    world.register_word("roll", roll).unwrap();
    world.register_word("again", move |world, this, ()| world.call(this, "deep", ()).map(|_| live())).unwrap();
    let ask = move |world: &mut World, _, (), ticket| {
        live();
        world.set_data(ticket);
        Ok(())
    };
    world.register_waiting_word("ask", true, ask).unwrap();
    let late = include_str!("../../fixtures/recordings/1/game/late.json");
    world.mount(Source::texts([("main.json", main), ("late.json", late)])).unwrap();
    world
}

fn started() -> (World, Handle) {
    let mut world = world_with(MAIN, true);
    world.set_task_budget(Budget::Steps(100));
    let game = world.start_game("main").unwrap();
    (world, game)
}

fn replay(recording: &[u8], main: &str) -> Result<World> {
    let mut world = world_with(main, false);
    world.start_replay(recording)?;
    while world.replay_frame()? {}
    Ok(world)
}

/// Ends the recording, and checks that it replays to the game that `world` has now.
#[track_caller]
fn replayed(world: &mut World) -> (World, Handle) {
    let mut other = replay(&world.stop_recording().unwrap(), MAIN).unwrap();
    assert_eq!(other.hash(), world.hash());
    let root = other.root();
    (other, root)
}

/// A short run with some of everything.
fn sample(hash_every: u32) -> Result<Vec<u8>> {
    let (mut world, game) = started();
    world.call(game, "greet", ())?;
    world.connect(game, "ping", |world, game, ()| world.set(game, "heard", 1))?;
    world.retain(game)?;
    world.start_recording(hash_every)?;

    let (orc, mobs) = (world.handle(game, "orc")?, world.handle(game, "mobs")?);
    let mob = world.spawn(orc, mobs, ())?;
    world.set(mob, [Key::new("part"), Key::new("n")], 2.5)?;
    world.frame(0.1)?;
    let (snapshot, ticket) = (world.snapshot()?, *world.data::<Ticket>()?);
    world.destroy(mob)?;
    world.frame(0.1)?;
    world.restore(&snapshot)?;
    world.finish_ticket(ticket, "Ann")?;
    world.sender().post(Some(game), "add", vec![100.into()])?;
    world.set_task_budget(Budget::Time(Duration::ZERO));
    world.frame(0.1)?;

    let (made, tint) = (world.create(V3 { x: 1.0, y: 2.0, z: 3.0 })?, world.native(Tint { r: 7, g: 8 })?);
    world.put(mob, "at", made)?;
    world.put(mob, "tint", tint)?;
    world.push(game, "mobs", Value::List(vec![object(3), V2::default().into(), true.into(), Value::Strong(mob)]))?;
    world.borrow_mut::<Tint>(game, "tint")?.g = 9;
    world.call(game, "ping", ())?;
    world.goto(game, "mood/mad")?;
    world.schedule(game, "add", (1000,), Schedule::After(0.05), None)?;
    world.play(game, "scene", ())?;
    world.id(mob)?;
    world.random()?;
    assert!(world.set(game, "sum", "text").is_err());
    world.release(game)?;
    world.sync_test(0.1).unwrap_err();
    world.stop_recording()
}

#[test]
fn a_replay_goes_a_frame_at_a_time_and_prints_what_the_game_did() {
    let mut world = world_with(MAIN, false);
    let (printed, root) = (Printed::by(&mut world), world.root());
    world.start_replay(&sample(0).unwrap()).unwrap();
    let mut sums = Vec::new();
    while world.replay_frame().unwrap() {
        assert!(world.is_replaying());
        sums.push(world.get::<i64>(root, "GAME/sum").unwrap());
    }
    assert_eq!(sums, [1, 3, 104, 1108]);
    assert_eq!(printed.take(), ["1", "3", "104", "1108"]);
    assert_eq!(failure(world.replay_frame()), ErrorKind::Invalid);
    assert_eq!((world.is_replaying(), world.take_messages()), (false, vec![]));
}

/// Every later version has to play the file. `JC_WRITE_FIXTURES=1` writes it, but only if it is missing.
#[test]
fn a_recording_of_format_1_replays() {
    let file = repository().join("tests/fixtures/recordings/1/run.jcr");
    if std::env::var_os("JC_WRITE_FIXTURES").is_some() && !file.exists() {
        std::fs::write(&file, sample(1).unwrap()).unwrap();
    }
    let mut world = world_with(MAIN, false);
    world.start_replay_file(file).unwrap();
    while world.replay_frame().unwrap() {}
    let root = world.root();
    assert_eq!(
        json(&mut world, root, "GAME/mobs/0"),
        r#"{"hp":5,"part":{"n":2.5},"at":"=v3 1 2 3","tint":"=tint 7 8"}"#
    );
    let members = ["sum", "name", "tint", "log", "heard"].map(|name| json(&mut world, root, &format!("GAME/{name}")));
    assert_eq!(members, ["1108", "\"Ann\"", "\"=tint 1 9\"", "\"ab\"", "1"]);
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    assert_eq!(sample(1), sample(1));
}

#[test]
fn every_truncation_and_flipped_byte_is_refused_and_changes_nothing() {
    let (recording, (mut world, _)) = (sample(1).unwrap(), started());
    let hash = world.hash();
    for at in 0..recording.len() {
        let mut flipped = recording.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_eq!(failure(world.start_replay(&flipped)), ErrorKind::Content);
        assert_eq!(failure(world.start_replay(&recording[..at])), ErrorKind::Content);
    }
    let save = world.save(&SaveHeader::default()).unwrap();
    assert!(world.start_replay(&save).unwrap_err().message().ends_with("it is not a recording"));
    assert_eq!((world.hash(), world.is_replaying()), (hash, false));
}

/// `recording` with other entries, or another version, and checksums that fit.
fn resealed(recording: &[u8], version: u32, entries: &[u8]) -> Vec<u8> {
    let mut file = recording[..32].to_vec();
    file[8..12].copy_from_slice(&version.to_le_bytes());
    file[16..24].copy_from_slice(&(entries.len() as u64).to_le_bytes());
    file[28..32].copy_from_slice(&crc32fast::hash(entries).to_le_bytes());
    [&file[..], &crc32fast::hash(&file).to_le_bytes(), entries].concat()
}

#[test]
fn entries_that_make_no_sense_are_errors_even_with_the_right_checksums() {
    let recording = sample(1).unwrap();
    let (entries, rng) = (&recording[36..], &mut fastrand::Rng::with_seed(1));
    assert!(replay(&resealed(&recording, 1, entries), MAIN).is_ok());
    assert!(replay(&resealed(&recording, 2, entries), MAIN).unwrap_err().message().contains("too new"));
    let mut diverged = 0;
    for at in 0..entries.len() {
        assert!(replay(&resealed(&recording, 1, &entries[..at]), MAIN).is_err());
        for byte in [entries[at].wrapping_add(1), entries[at].wrapping_sub(1), rng.u8(..40), rng.u8(..)] {
            let changed = [&entries[..at], &[byte], &entries[at + 1..]].concat();
            let result = replay(&resealed(&recording, 1, &changed), MAIN);
            diverged += usize::from(result.is_err_and(|error| error.kind() == ErrorKind::Diverged));
        }
    }
    assert!(diverged > 100, "only {diverged} got as far as being played");
}

#[test]
fn other_files_diverge_with_the_frame_named() {
    let message = |hash_every, old, new| {
        let error = replay(&sample(hash_every).unwrap(), &MAIN.replace(old, new)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Diverged);
        error.to_string()
    };
    let other_sum = message(1, "@sum $n +", "@sum $n -");
    assert!(
        other_sum.contains("after frame 3: the hash is") && other_sum.contains("agreed after frame 2"),
        "{other_sum}"
    );
    assert!(message(0, "@sum $n +", "@sum $n -").contains("after frame 4: "));
    assert!(message(0, "@sum roll +", "@sum 1 +").contains("in frame 1: the game does not call the host"));
    assert!(message(0, r#""n": 1"#, r#""m": 1"#).contains("before frame 1: a request of the host's fails"));
}

#[test]
fn a_replay_refuses_the_hosts_changes_until_it_is_stopped() {
    let (mut world, _) = started();
    let snapshot = world.snapshot().unwrap();
    world.start_replay(&sample(1).unwrap()).unwrap();
    let (root, save) = (world.root(), world.save(&SaveHeader::default()).unwrap());
    let game = at(&mut world, root, "GAME");
    world
        .connect(None, "tick", |_, _, ()| -> Result<()> { panic!("a replay has called the host") })
        .map(|it| world.set_data(it))
        .unwrap();
    world.collect(None, "tick").unwrap();
    let refused = [
        world.set(game, "sum", 1),
        world.frame(0.1),
        world.restore(&snapshot),
        world.release(game),
        world.borrow_mut::<Tint>(game, "tint").map(drop),
        world.load(&save, LoadOptions::default()).map(drop),
        world.reload(&["main.json"], LoadOptions::default()).map(drop),
        world.clear(0),
        world.start_recording(1),
    ];
    assert_eq!(refused.map(failure), [ErrorKind::Invalid; 9]);
    let job = jc_runtime::Job::default();
    assert_eq!([failure(world.random()), failure(world.cancel(job))], [ErrorKind::Invalid; 2]);
    assert_eq!(failure(world.set_paused(job, true)), ErrorKind::Invalid);
    assert_eq!((world.replay_frame(), world.drain_events().len()), (Ok(true), 1));

    let connection = *world.data().unwrap();
    world.disconnect(connection).and_then(|()| world.stop_replay()).unwrap();
    world.call(game, "ping", ()).and_then(|_| world.frame(0.1)).unwrap();
    assert_eq!((world.get(game, "sum"), world.get(game, "heard")), (Ok(2), Ok(0)));
    assert_eq!(failure(world.release(game)), ErrorKind::Invalid, "the replay's retain has been undone");
}

#[test]
fn what_the_host_held_before_the_recording_can_be_used_in_it() {
    let (mut world, game) = started();
    let (orc, mobs) = (at(&mut world, game, "orc"), at(&mut world, game, "mobs"));
    let (boxed, owned, removed) =
        (world.create(5).unwrap(), world.copy(orc).unwrap(), world.spawn(orc, mobs, ()).unwrap());
    world.set(removed, "hp", 1).and_then(|()| world.retain(removed)).and_then(|()| world.destroy(removed)).unwrap();
    let Ok(Value::Handle(lent)) = world.call(game, "make", ()) else { panic!("`make` returns an object") };

    world.start_recording(1).unwrap();
    world.set(boxed, "", 6).unwrap();
    [boxed, owned, lent].into_iter().for_each(|held| world.push(mobs, "", held).unwrap());
    world.spawn(removed, mobs, ()).and_then(|_| world.set(boxed, "", 7)).unwrap();
    let (mut other, root) = replayed(&mut world);
    let hp = ["0", "1/hp", "2/hp", "3/hp"].map(|path| other.get(root, format!("GAME/mobs/{path}")));
    assert_eq!(hp, [Ok(7), Ok(5), Ok(5), Ok(1)]);
}

#[test]
fn a_connection_from_before_the_recording_keeps_its_turn() {
    let (mut world, game) = started();
    let append = |letter: &'static str| {
        move |world: &mut World, game, ()| {
            world.get::<String>(game, "log").and_then(|log| world.set(game, "log", log + letter))
        }
    };
    world.unsubscribe(game, "ping", game, "second").unwrap();
    world.connect(None, "ping", append("z")).unwrap();
    world.connect(game, "ping", append("x")).unwrap();
    world.connect(game, "ping", append("y")).unwrap();
    world.subscribe(game, "ping", game, "second").unwrap();
    world.start_recording(1).and_then(|()| world.call(game, "ping", ())).unwrap();
    let (mut other, root) = replayed(&mut world);
    assert_eq!(other.get_str(root, "GAME/log"), Ok("axybz"));
}

#[test]
fn a_replay_does_not_depend_on_which_files_the_host_had_read() {
    let (mut world, game) = started();
    world.start_recording(1).unwrap();
    assert_eq!(failure(world.put(game, Key::new("seldom"), 1)), ErrorKind::NotFound);
    let method: Handle = world.get(game, "DOCS/late/act").unwrap();
    world.put(game, Key::new("seldom"), method).and_then(|()| world.call(game, "seldom", ())).unwrap();
    let (mut other, root) = replayed(&mut world);
    assert_eq!(other.get(root, "GAME/sum"), Ok(77));
}

#[test]
fn a_load_a_clear_and_a_restore_from_before_are_recorded_and_a_reload_is_refused() {
    let (mut world, game) = started();
    let (save, snapshot) = (world.save(&SaveHeader::default()).unwrap(), world.snapshot().unwrap());
    world.start_recording(1).unwrap();
    world.frame(0.1).and_then(|()| world.restore(&snapshot)).unwrap();
    world.frame(0.1).and_then(|()| world.load(&save, LoadOptions::default())).unwrap();
    world.call(game, "add", (50,)).and_then(|_| world.frame(0.1)).unwrap();
    world.clear(3).and_then(|()| world.start_game("main")).and_then(|_| world.frame(0.1)).unwrap();
    let error = world.reload(&["main.json"], LoadOptions::default()).unwrap_err();
    assert_eq!(error.message(), "a reload cannot be done during a recording");

    let mut other = world_with(MAIN, false);
    let printed = Printed::by(&mut other);
    other.start_replay(&world.stop_recording().unwrap()).unwrap();
    while other.replay_frame().unwrap() {}
    assert_eq!(printed.take(), ["1", "2", "53", "4"]);
}

#[test]
fn callbacks_nest_as_deep_as_calls_do_and_their_errors_are_logged_once() {
    let (mut world, game) = started();
    world.start_recording(1).unwrap();
    assert_eq!(failure(world.call(game, "deep", ())), ErrorKind::Limit);
    world.call(game, "greet", ()).unwrap();
    let ticket = *world.data().unwrap();
    world.fail_ticket(ticket, Error::new(ErrorKind::Io, "no answer").with_help("ask again")).unwrap();
    let (mut other, _) = replayed(&mut world);
    assert_eq!((other.error_count(), other.take_messages()), (2, world.take_messages()));
}

#[test]
fn a_callback_that_only_looks_adds_nothing() {
    let len = |listens| {
        let (mut world, _) = started();
        world.start_recording(0).unwrap();
        world
            .connect(None, if listens { "tick" } else { "tock" }, |world, timer, ()| {
                world.get::<f64>(timer, "now").map(drop)
            })
            .unwrap();
        (0..100).for_each(|_| world.frame(0.1).unwrap());
        world.stop_recording().unwrap().len()
    };
    assert_eq!(len(true), len(false));
}

#[test]
fn a_value_that_cannot_be_recorded_spoils_the_recording_and_not_the_game() {
    #[derive(Clone)]
    struct Opaque;

    let mut world = world_with(MAIN, true);
    world.register_type(Type::<Opaque>::new("opaque")).unwrap();
    let game = world.start_game("main").unwrap();
    world.start_recording(1).unwrap();
    world.native(Opaque).and_then(|value| world.set(game, "slot", value)).and_then(|()| world.frame(0.1)).unwrap();
    let error = world.stop_recording().unwrap_err();
    assert!(error.message().starts_with("the game cannot be recorded: a value of the type `opaque`"), "{error}");
    assert_eq!(world.start_recording(1), Err(error));
    assert_eq!((world.is_recording(), world.get(game, "sum")), (false, Ok(1)));
}

#[test]
fn a_recording_can_be_written_while_it_goes_on() {
    let ((mut world, _), folder) = (started(), tempfile::tempdir().unwrap());
    let file = folder.path().join("run.jcr");
    assert_eq!(failure(world.write_recording(&file)), ErrorKind::Invalid);
    world.start_recording(1).and_then(|()| world.frame(0.1)).and_then(|()| world.write_recording(&file)).unwrap();
    assert_eq!(failure(world.write_recording(folder.path())), ErrorKind::Io);
    let hash = world.hash();
    world.frame(0.1).unwrap();
    replayed(&mut world);
    assert_eq!(replay(&std::fs::read(file).unwrap(), MAIN).unwrap().hash(), hash);
}

#[test]
fn a_first_state_that_loads_as_another_game_changes_nothing() {
    let (mut world, _) = crate::game(r#"{ "n": 1, "init": ["=fn", "2 !n"] }"#);
    world.start_recording(1).unwrap();
    let recording = world.stop_recording().unwrap();
    let (mut other, _) = crate::game(r#"{ "m": 1, "init": ["=fn", "5 !m"] }"#);
    let hash = other.hash();
    assert_eq!(failure(other.start_replay(&recording)), ErrorKind::Diverged);
    assert_eq!((other.hash(), other.is_replaying()), (hash, false));
}
