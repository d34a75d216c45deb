//! Tasks under the host's budget.

use std::time::Duration;

use jc_runtime::{Budget, ErrorKind, World};

use crate::fake_clock::{FakeClock, MS};
use crate::{at, failure, game, game_with};

/// How long each frame takes under a budget of 4 ms, until no task is left.
fn frames_of(clock: &FakeClock, world: &mut World) -> Vec<Duration> {
    world.set_task_budget(Budget::Time(4 * MS));
    let frame = |_| (!world.tasks().is_empty()).then(|| clock.time(|| world.frame(1.0 / 60.0).unwrap()));
    let frames: Vec<Duration> = (0..10_000).map_while(frame).collect();
    assert_eq!((world.tasks(), world.take_messages()), (vec![], vec![]));
    frames
}

#[test]
fn a_native_task_of_two_seconds_keeps_to_its_budget() {
    let clock = FakeClock::default();
    let (mut world, _) = clock.game(r#"{ "t": "=busy 4000 500" }"#);
    assert_eq!(frames_of(&clock, &mut world), [4 * MS; 500]);
}

#[test]
fn a_scripted_task_of_two_seconds_never_passes_its_budget_by_more_than_a_slice() {
    let clock = FakeClock::default();
    let (mut world, game) =
        clock.game(r#"{ "t": { "=": "task", "run": ["=fn", "2000000 [ drop 1 work ] times 7"] } }"#);
    let frames = frames_of(&clock, &mut world);
    // A slice is 2000 steps, and a turn of the loop is at least two.
    assert!(frames.iter().all(|frame| *frame <= 4 * MS + MS), "{:?}", frames.iter().max());
    assert!(frames.len() <= 2000 / 3, "{} frames leave too much of the budget unused", frames.len());
    assert_eq!((frames.iter().sum::<Duration>(), world.get(game, "t/result")), (2000 * MS, Ok(7)));
}

#[test]
fn a_slice_that_will_not_fit_is_not_begun_but_a_smaller_one_is() {
    let clock = FakeClock::default();
    let (mut world, _) = clock.game(r#"{ "t": "=busy 6 1500" }"#);
    assert_eq!(frames_of(&clock, &mut world), [3 * MS; 3]);
    let (mut world, _) = clock.game(r#"{ "big": "=busy 3 3000", "small": "=busy 3 1000" }"#);
    assert_eq!(frames_of(&clock, &mut world), [4 * MS; 3]);
}

#[test]
fn the_rest_of_the_frame_counts_against_a_budget_of_time() {
    let clock = FakeClock::default();
    let (mut world, _) = clock.game(r#"{ "t": "=busy 5 1000", "game": ["=on CLOCK/tick", "3000 work"] }"#);
    assert_eq!(frames_of(&clock, &mut world), [4 * MS; 5]);
}

#[test]
fn a_slice_that_never_fits_gets_every_fifth_frame() {
    let clock = FakeClock::default();
    let (mut world, _) = clock.game(r#"{ "t": "=busy 3 9000" }"#);
    assert_eq!(frames_of(&clock, &mut world), [9, 0, 0, 0, 0, 9, 0, 0, 0, 0, 9].map(|ms| ms * MS));
}

#[test]
fn one_slow_slice_is_forgotten() {
    let clock = FakeClock::default();
    let (mut world, game) = clock.game(r#"{ "t": "=busy 401 9000" }"#);
    world.run_tasks(Budget::Time(MS)).and_then(|()| world.set(game, "t/micros", 1000)).unwrap();
    let frames = frames_of(&clock, &mut world);
    assert!(frames.len() < 120 && frames[20..100] == [4 * MS; 80], "{frames:?}");
}

#[test]
fn no_task_starves_behind_a_higher_one_and_no_frame_has_two_slices_too_many() {
    let clock = FakeClock::default();
    let low: String = (0..10).map(|index| format!(r#", "low{index}": "=busy 3 1000""#)).collect();
    let (mut world, game) = clock.game(&format!(r#"{{ "hog": {{ "=": "busy 99999 1000", "priority": 1 }} {low} }}"#));
    world.set_task_budget(Budget::Time(4 * MS));
    for _ in 0..4 + 30 {
        assert!(clock.time(|| world.frame(0.01).unwrap()) <= 5 * MS);
    }
    assert_eq!(world.tasks(), [at(&mut world, game, "hog")]);
}

#[test]
fn a_budget_of_steps_never_reads_the_clock() {
    let clock = FakeClock::default();
    let (mut world, game) = clock.game(r#"{ "t": "=busy 100 1000" }"#);
    world.frame(1.0).unwrap();
    assert_eq!((world.get(game, "t/left"), clock.with(|clock| clock.reads)), (Ok(75), 0));
}

#[test]
fn the_host_lists_runs_and_cancels_tasks() {
    let (mut world, game) =
        game(r#"{ "a": { "=": "task" }, "b": { "=": "task" }, "c": { "=": "task", "after": "b" } }"#);
    let [a, b, c] = ["a", "b", "c"].map(|name| at(&mut world, game, name));
    world.set_task_budget(None);
    (0..9).for_each(|_| world.frame(1.0).unwrap());
    assert_eq!(world.tasks(), [a, b, c]);
    assert_eq!([world.cancel_task(b), world.cancel_task(b)], [Ok(true), Ok(false)]);
    assert_eq!(failure(world.cancel_task(game)), ErrorKind::WrongKind);
    world.run_tasks(Budget::Steps(u64::MAX)).and_then(|()| world.run_tasks(Budget::Time(Duration::MAX))).unwrap();
    assert_eq!([a, b, c].map(|task| world.get::<String>(task, "status").unwrap()), ["done", "cancelled", "cancelled"]);
}

#[test]
fn tasks_cannot_be_run_from_a_callback() {
    let (mut world, game) = game_with(r#"{ "f": ["=fn", "again"] }"#, |world| {
        world.register_word("again", |world, _, ()| world.run_tasks(Budget::Steps(1)))
    });
    assert_eq!(failure(world.call(game, "f", ())), ErrorKind::Busy);
}
