//! States, waits, timers, events, the log and the profile.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jc_runtime::{World, ZoneKind};
use serde_json::{Value, json};

use crate::{ask, each, frames, game};

const DOOR: &str = r#"{
    "door": { "is": { "=": "states shut", "shut": { "push": ["=fn", "'is/open' goto"] }, "open": {} } },
    "quiet": ["=fn"],
    "go": ["=on CLOCK/tick", "( 2 self ) .door/push  .quiet"]
}"#;

fn events(world: &mut World, request: Value) -> Vec<String> {
    let line = |event: &Value| format!("{} {} {}", event["event"], event["state"], event["arguments"]).replace('"', "");
    ask(world, request)["events"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn states_are_shown_and_can_be_entered() {
    let (mut world, _) = game(DOOR);
    let group = &ask(&mut world, json!({ "op": "states", "path": "GAME/door/is/open" }))["groups"][0];
    assert_eq!((&group["active"], &group["transitions"][0]["on"]), (&json!("shut"), &json!("push")));
    ask(&mut world, json!({ "op": "goto", "path": "GAME/door", "state": "is/open" }));
    assert_eq!(ask(&mut world, json!({ "op": "member", "path": "GAME/door" }))["states"], json!(["is/open"]));
}

#[test]
fn each_wait_says_what_for_and_at_which_word() {
    let mut world = World::new();
    world.register_waiting_word("fade", false, |_, _, (), _| Ok(())).unwrap();
    let main = r#"{ "slow": { "=": "timer", "scale": 0.5 },
        "cat": { "name": "Tom", "_CLOCK": "=p -r FILE/slow", "init": ["=fn", "3 wait"] },
        "outer": ["=fn", "?inner"], "inner": ["=fn", "@cat 'woke' await drop"], "dim": ["=fn", "fade"],
        "init": ["=fn", ".outer .dim  2 [ ] every drop"] }"#;
    world.start_json(main).unwrap();
    frames(&mut world, 1);
    let waits = &ask(&mut world, json!({ "op": "waits" }))["waits"];
    let of = |method: &str, path: &str| {
        waits.as_array().unwrap().iter().find(|wait| wait["method"] == method && wait["path"] == path).unwrap()
    };
    assert_eq!(waits.as_array().unwrap().len(), 5);
    let cat = of("init", "GAME/cat");
    assert_eq!(json!([cat["left"], cat["timer"], cat["label"], cat["line"]]), json!([2.75, "GAME/slow", "Tom", 2]));
    assert_eq!(json!([of("outer", "GAME")["until"], of("outer", "GAME")["code"][1]]), json!(["call", "?inner"]));
    assert_eq!(json!([of("inner", "GAME")["event"], of("inner", "GAME")["source"]]), json!(["woke", "GAME/cat"]));
    assert_eq!(json!([of("dim", "GAME")["word"], of("init", "GAME")["period"]]), json!(["fade", 2.0]));
    assert_eq!(
        ask(&mut world, json!({ "op": "waits", "path": "GAME/cat", "count": 0 })),
        json!({ "length": 1, "waits": [] })
    );

    let timers = &ask(&mut world, json!({ "op": "timers" }))["timers"];
    assert_eq!((each(timers, "path"), each(timers, "now")), (json!(["ROOT/TIME", "GAME/slow"]), json!([0.5, 0.25])));
}

#[test]
fn events_are_those_that_are_heard_unless_every_call_is_asked_for() {
    let (mut world, _) = game(DOOR);
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 1);
    assert_eq!(
        events(&mut world, json!({ "op": "events" })),
        ["push null [2,GAME]", "exit is/shut []", "enter is/open []"]
    );

    assert!(events(&mut world, json!({ "op": "events", "after": 3, "every_call": true, "only": "qui" })).is_empty());
    frames(&mut world, 500);
    // The tool has gone away, so it ended by itself.
    let all = events(&mut world, json!({ "op": "events", "after": 3 }));
    assert_eq!((all.len(), &*all[0]), (119, "quiet null []"));
}

#[test]
fn a_flood_of_events_is_counted() {
    let (mut world, game) = game(r#"{ "go": ["=on CLOCK/tick", "1000 [ drop .ping ] times"] }"#);
    world.connect(game, "ping", |_, _, ()| Ok(())).unwrap();
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 7);
    let flood = ask(&mut world, json!({ "op": "events" }));
    assert_eq!((flood["events"].as_array().unwrap().len(), &flood["missed"]), (1000, &json!(7 * 800)));
}

#[test]
fn the_log_counts_an_error_that_repeats_and_the_host_still_gets_each() {
    let (mut world, _) = game(r#"{ "hp": 1, "go": ["=on CLOCK/tick", "now print @hq drop"] }"#);
    ask(&mut world, json!({ "op": "status" }));
    frames(&mut world, 2);
    world.sync_test(0.5).unwrap();
    let log = &ask(&mut world, json!({ "op": "log" }))["messages"];
    assert_eq!(
        (each(log, "level"), each(log, "count")),
        (json!(["print", "print", "print", "error"]), json!([1, 1, 1, 3]))
    );
    assert_eq!(json!([log[3]["first"], log[3]["help"], log[3]["code"][1]]), json!([2, "did you mean `hp`?", "@hq"]));
    assert_eq!(world.take_messages().len(), 3);
}

#[test]
fn the_profile_has_each_frame_and_method_beside_the_hosts_own_profiler() {
    let (mut world, _) = game(DOOR);
    let seen = Arc::new(AtomicU32::new(0));
    let count = seen.clone();
    world.on_zone(move |zone, _| {
        _ = count.fetch_add((zone.kind == ZoneKind::Method && zone.name == "go").into(), Ordering::Relaxed)
    });
    ask(&mut world, json!({ "op": "profile", "methods": true }));
    frames(&mut world, 4);
    let profile = ask(&mut world, json!({ "op": "profile", "after": 1 }));
    assert_eq!(each(&profile["frames"], "frame"), json!([3, 4]));
    assert!(profile["frames"][0]["parts"]["tick"].is_number());
    let mut methods =
        profile["methods"].as_array().unwrap().iter().map(|it| json!([it["method"], it["calls"], it["line"]]));
    assert!(methods.any(|method| method == json!(["push", 0.25, 2])));
    world.stop_inspecting();
    frames(&mut world, 1);
    assert_eq!(seen.load(Ordering::Relaxed), 5);
}

#[test]
fn a_game_with_many_calls_has_them_timed_in_few_frames_which_are_not_plotted() {
    let (mut world, _) = game(r#"{ "f": ["=fn"], "go": ["=on CLOCK/tick", "19999 [ drop .f ] times"] }"#);
    ask(&mut world, json!({ "op": "profile", "methods": true }));
    frames(&mut world, 30);
    let profile = ask(&mut world, json!({ "op": "profile" }));
    let plotted = each(&profile["frames"], "frame");
    let skipped: Vec<_> = (1..=30).filter(|frame| !plotted.as_array().unwrap().contains(&json!(frame))).collect();
    assert_eq!(skipped, [1, 11, 21]);
    assert!(each(&profile["methods"], "calls").as_array().unwrap().contains(&json!(19999.0)));
}
