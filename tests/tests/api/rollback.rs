//! The rerun flag and the sync test.

use std::time::Duration;

use jc_runtime::{Budget, Clock, ErrorKind, LoadOptions, SaveHeader, Ticket, World};
use jc_tests::Printed;

use crate::{failure, game, game_with};

/// A game whose word `note` keeps the rerun flag that it sees on each tick.
fn noting() -> World {
    let (world, _) = game_with(r#"{ "t": ["=on CLOCK/tick", "note"] }"#, |world| {
        world.set_data(Vec::<bool>::new());
        world.register_word("note", |world, _, ()| {
            let is_rerun = world.is_rerun();
            world.data::<Vec<bool>>().map(|seen| seen.push(is_rerun))
        })
    });
    world
}

fn flags_of(world: &mut World, frames: usize) -> Vec<bool> {
    (0..frames).for_each(|_| world.frame(0.1).unwrap());
    std::mem::take(world.data().unwrap())
}

#[test]
fn a_frame_is_a_rerun_until_the_game_has_caught_up() {
    let mut world = noting();
    let first = world.snapshot().unwrap();
    assert_eq!(flags_of(&mut world, 1), [false]);
    let second = world.snapshot().unwrap();
    assert_eq!(flags_of(&mut world, 2), [false, false]);
    let hash = world.hash();

    world.restore(&second).unwrap();
    assert!(world.is_rerun(), "the inputs of a rerun are given before it");
    assert_eq!(flags_of(&mut world, 2), [true, true]);
    assert_eq!((world.is_rerun(), world.hash()), (false, hash));
    world.restore(&first).unwrap();
    assert_eq!(flags_of(&mut world, 4), [true, true, true, false]);
}

#[test]
fn the_frames_after_a_load_are_new() {
    let mut world = noting();
    let (save, start) = (world.save(&SaveHeader::default()).unwrap(), world.snapshot().unwrap());
    flags_of(&mut world, 3);
    world.restore(&start).unwrap();
    world.load(&save, LoadOptions::default()).unwrap();
    let loaded = world.snapshot().unwrap();
    assert_eq!(flags_of(&mut world, 1), [false]);
    world.restore(&loaded).unwrap();
    assert_eq!(flags_of(&mut world, 2), [true, false]);
}

#[test]
fn a_sync_test_calls_the_host_twice_and_shows_all_else_once() {
    let mut world = noting();
    world.sync_test(0.1).unwrap();
    assert_eq!(flags_of(&mut world, 1), [false, true, false]);

    let (mut world, game) = game(r#"{ "t": ["=on CLOCK/tick", "'tick' print .beat @absent drop"] }"#);
    let printed = Printed::by(&mut world);
    world.collect(game, "beat").unwrap();
    world.sync_test(0.1).unwrap();
    assert_eq!(printed.take(), ["tick"]);
    assert_eq!((world.take_messages().len(), world.error_count(), world.drain_events().len()), (1, 1, 1));
}

/// The message for a game whose tick is `script`, where `count` gives 1 in the first run and 2 in the second.
fn difference(script: &str) -> String {
    let main = format!(
        r#"{{ "a": {{ "same": 0, "n": 0 }}, "z": 0, "list": [], "orc": {{ "=": "prefab", "hp": 0 }},
              "mood": {{ "=": "states calm", "calm": {{}}, "mad": {{}} }}, "nap": ["=fn n", "9 wait $n print"],
              "t": ["=on CLOCK/tick", "{script}"] }}"#
    );
    let (mut world, _) = game_with(&main, |world| {
        world.set_data(0_i64);
        world.register_word("count", |world, _, ()| {
            let count = world.data::<i64>()?;
            *count += 1;
            Ok(*count)
        })
    });
    let error = world.sync_test(0.1).unwrap_err();
    assert_eq!((error.kind(), world.take_messages()), (ErrorKind::Diverged, vec![]));
    error.message().strip_prefix("frame 1 differs when it is run again, first in ").unwrap().to_owned()
}

#[test]
fn a_sync_test_names_the_first_path_that_hidden_state_reaches() {
    let cases = [
        ("count dup !z 5 !a/same !a/n", "DOCS/main__json/a/n, which is `1` and then `2`"),
        ("1 !z count 2 == [ 1 !a/n ] if", "DOCS/main__json/a/n"),
        ("count 1 == [ 1 !a/n ] if 1 !z", "DOCS/main__json/a/n"),
        ("@orc @list spawn ->o count !$o/hp", "DOCS/main__json/list/0/hp, which is `1` and then `2`"),
        ("count [ @list swap push ] times", "DOCS/main__json/list"),
    ];
    cases.into_iter().for_each(|(script, place)| assert_eq!(difference(script), place));
}

#[test]
fn a_difference_outside_the_tree_is_named_by_its_kind_and_its_object() {
    let cases = [
        ("( count ) .nap", "a waiting method, `nap` of DOCS/main__json"),
        ("count [ ] after drop", "a job, `t` of DOCS/main__json"),
        ("count 1 == [ 'mood/mad' goto ] if", "the states of DOCS/main__json"),
        ("count 1 == [ @a 'z' register ] if", "the subscribers or the count of `z` of DOCS/main__json/a"),
        ("count [ drop random drop ] times", "the random numbers"),
    ];
    cases.into_iter().for_each(|(script, place)| assert_eq!(difference(script), place));
}

/// Each reading is later than the last by more than that was, so no two frames would get the same slices.
struct Slowing(u32);

impl Clock for Slowing {
    fn now(&mut self) -> Duration {
        self.0 += 1;
        Duration::from_micros((self.0 * self.0).into())
    }

    fn sleep(&mut self, _: Duration) {}
}

#[test]
fn both_runs_get_the_same_posts_and_slices() {
    let main = r#"{ "n": 0, "add": ["=fn", "@n 1 + !n"],
        "work": { "=": "task", "run": ["=fn", "[ true ] [ @progress 1 + !progress ] while"] } }"#;
    let (mut world, game) = game(main);
    world.set_clock(Slowing(0));
    world.set_task_budget(Budget::Time(Duration::from_micros(500)));
    world.sender().post(Some(game), "add", vec![]).unwrap();
    (0..3).for_each(|_| world.sync_test(0.1).unwrap());
    assert_eq!(world.get(game, "n"), Ok(1));
    assert!(world.get::<i64>(game, "work/progress").unwrap() > 0);
}

#[test]
fn the_tickets_of_the_first_run_are_the_ones_that_count() {
    let main = r#"{ "answer": 0, "init": ["=fn", "yield ask !answer"] }"#;
    let (mut world, game) = game_with(main, |world| {
        world.register_waiting_word("ask", true, |world, _, (), ticket| {
            if !world.is_rerun() {
                world.set_data(ticket);
            }
            Ok(())
        })
    });
    world.sync_test(0.1).unwrap();
    let ticket = *world.data::<Ticket>().unwrap();
    world.finish_ticket(ticket, 7).unwrap();
    assert_eq!(world.get(game, "answer"), Ok(7));
    assert_eq!(failure(world.sync_test(-1.0)), ErrorKind::Invalid);
}
