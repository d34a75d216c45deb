//! Pausing, stepping and rewinding.

use jc_runtime::{Budget, LoadOptions, Options, Source, World};
use serde_json::json;

use crate::{ask, frames, game, refusal};

const COUNTER: &str = r#"{ "n": 0, "count": ["=on CLOCK/tick", "1 +!n"] }"#;

fn rewind(world: &mut World, frame: u64) -> u64 {
    ask(world, json!({ "op": "rewind", "frame": frame }))["frame"].as_u64().unwrap()
}

#[test]
fn a_paused_game_runs_only_the_frames_that_are_stepped() {
    let (mut world, game) = game(COUNTER);
    ask(&mut world, json!({ "op": "step", "frames": 2 }));
    assert!(world.frame(-1.0).is_err());
    frames(&mut world, 5);
    assert_eq!((world.get(game, "n"), world.is_halted()), (Ok(2), true));
    assert_eq!(ask(&mut world, json!({ "op": "resume" }))["paused"], false);
    frames(&mut world, 5);
    assert_eq!((world.get(game, "n"), world.is_halted()), (Ok(7), false));
}

#[test]
fn tasks_wait_too() {
    let (mut world, game) = game(r#"{ "job": { "=": "task", "run": ["=fn", "1"] } }"#);
    ask(&mut world, json!({ "op": "pause" }));
    frames(&mut world, 1);
    world.run_tasks(Budget::Steps(1000)).unwrap();
    assert_eq!(world.get_str(game, "job/status"), Ok("waiting"));
}

#[test]
fn rewinding_goes_back_and_forth_until_the_game_takes_another_way() {
    let (mut world, game) = game(COUNTER);
    ask(&mut world, json!({ "op": "status" }));
    let hashes: Vec<_> = (0..10).map(|_| (world.hash().unwrap(), frames(&mut world, 1)).0).collect();
    assert_eq!((rewind(&mut world, 3), world.hash().unwrap()), (3, hashes[3]));
    frames(&mut world, 1);
    assert!(world.is_halted() && !world.is_rerun());
    assert_eq!((rewind(&mut world, 99), world.get(game, "n")), (10, Ok(10)));
    assert_eq!((rewind(&mut world, 0), world.hash().unwrap()), (0, hashes[0]));

    rewind(&mut world, 6);
    ask(&mut world, json!({ "op": "set", "path": "GAME/n", "value": 100 }));
    assert_eq!(rewind(&mut world, 7), 6);
    assert_eq!((rewind(&mut world, 5), rewind(&mut world, 9), world.get(game, "n")), (5, 6, Ok(100)));
}

#[test]
fn the_history_is_dense_near_the_present_and_reaches_the_beginning() {
    let (mut world, _) = game(COUNTER);
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 5000);
    assert!((4890..5000).rev().all(|frame| rewind(&mut world, frame) == frame));
    assert!(rewind(&mut world, 4000).abs_diff(4000) < 40);
    assert_eq!(rewind(&mut world, 0), 0);
}

#[test]
fn the_history_keeps_to_a_quarter_of_the_memory_limit() {
    let mut options = Options::default();
    options.limits.memory_bytes = 16 << 20;
    let mut world = World::with_options(options).unwrap();
    let game = world.start_json(r#"{ "tiles": [] }"#).unwrap();
    world.set(game, "tiles", vec![0; 50_000]).unwrap();
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 100);
    let back = |frame: &u64| ask(&mut world, json!({ "op": "step_back" }))["frame"].as_u64().filter(|it| it < frame);
    let moments = std::iter::successors(Some(100), back).count() - 1;
    assert!(moments >= 2 && moments * world.memory_use().game <= 4 << 20, "{moments}");
}

#[test]
fn a_reload_empties_the_history_and_the_inspector_goes_on() {
    let (mut world, game) = game(COUNTER);
    ask(&mut world, json!({ "op": "profile", "methods": true }));
    frames(&mut world, 5);
    let edited = Source::texts([("main.json", COUNTER.replace("1 +!n", "10 +!n 'hi' print"))]);
    world.remount([edited], LoadOptions::default()).unwrap();
    assert_eq!(ask(&mut world, json!({ "op": "status" }))["oldest"], 5);
    frames(&mut world, 2);
    assert_eq!((rewind(&mut world, 6), world.get(game, "n")), (6, Ok(15)));
    assert_eq!(ask(&mut world, json!({ "op": "log" }))["messages"][1]["message"], "hi");
}

#[test]
fn a_recording_has_the_edits_and_the_rewinds() {
    let (mut world, _) = game(COUNTER);
    world.start_recording(1).unwrap();
    ask(&mut world, json!({ "op": "set", "path": ["GAME", "n"], "value": 50 }));
    frames(&mut world, 6);
    rewind(&mut world, 2);
    ask(&mut world, json!({ "op": "step" }));
    frames(&mut world, 3);
    ask(&mut world, json!({ "op": "call", "path": "GAME/count" }));
    let recording = world.stop_recording().unwrap();

    let (mut other, game) = game(COUNTER);
    other.start_replay(&recording).unwrap();
    assert!(refusal(&mut other, json!({ "op": "set", "path": "GAME/n", "value": 1 })).contains("replay"));
    while other.replay_frame().unwrap() {}
    assert_eq!((other.get(game, "n"), other.hash()), (Ok(54), world.hash()));
}

#[test]
fn in_a_large_game_a_drag_goes_one_way_and_a_step_can_be_taken_back() {
    let (mut world, game) = game(COUNTER);
    world.put(game, "tiles", vec![0; 600_000]).unwrap();
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 30);
    ask(&mut world, json!({ "op": "step", "frames": 2 }));
    frames(&mut world, 2);
    assert_eq!(ask(&mut world, json!({ "op": "step_back" }))["frame"], 31);
    let reached: Vec<u64> = (0..=32).map(|frame| rewind(&mut world, frame)).collect();
    assert!(reached.is_sorted() && reached[1] == 0 && reached[32] == 32, "{reached:?}");
}
