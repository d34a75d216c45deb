//! The hash tells every kind of game state apart, and is the same on every platform.

use std::collections::{HashMap, HashSet};

use jc_runtime::Budget;
use serde_json::json;

use crate::world_of;

/// No two of these leave the same state. Those that differ only in a number check that the number counts.
const CHANGES: &[&str] = &[
    "null drop",
    "1 !n",
    "2 !n",
    "2.0 !n",
    "'b' !text",
    "'c' !text",
    "1 !at/x",
    "1 !at/y",
    "2 !badge/rank",
    "'b' !badge/label",
    "false !slot",
    "true !slot",
    "@a !slot",
    "@b !slot",
    "@a strong !slot",
    "@a copy !slot",
    "@b take !slot",
    "( ) list !slot",
    "2 !a/n",
    "2 !b/n",
    "@a destroy",
    "@a strong !slot @a destroy",
    "@a strong !slot 2 !a/n @a destroy",
    "self 'n' delete",
    "self 'n' delete self 'n' 1 put",
    "@bag 'x' 1 put",
    "@bag 'y' 1 put",
    "@bag 'x' 1 put @bag 'y' 1 put",
    "@bag 'y' 1 put @bag 'x' 1 put",
    "@items 3 push",
    "@items 0 delete",
    "@items 1 delete",
    "@items [ neg ] sort",
    "@orc @items spawn drop",
    "@items @orc copy push",
    "@orc @bag spawn destroy",
    "@orc start",
    "random drop",
    "@a id drop",
    "@b id drop",
    "@first drop",
    "@a 'e' register",
    "@a 'e' register .a/e",
    "@a 'f' register",
    "@a 'e' self 'idle' subscribe",
    "@b 'e' self 'idle' subscribe",
    "@a 'e' self 'nap' subscribe",
    "@a 'e' self 'idle' subscribe @a 'e' self 'nap' subscribe",
    "@a 'e' self 'nap' subscribe @a 'e' self 'idle' subscribe",
    "( 1 ) .nap",
    "( 2 ) .nap",
    "( 1 ) .nap ( 2 ) .nap",
    "( 2 ) .nap ( 1 ) .nap",
    "( @a copy ) .nap",
    "@a copy ->x 2 !$x/n ( $x ) .nap",
    "( 1 ) .job",
    "( 2 ) .job",
    "1 [ ] after cancel",
    "@a 'e' await",
    "^idle",
    "^nap",
    "( 1 ) ^idle",
    "2 !slow/scale",
    "true !slow/paused",
    "@a disable",
    "@b disable",
    "@a disable @b disable",
    "@a copy !slot @slot disable",
    "'g/y' goto",
    "'g/z' goto",
    "'h/q' goto",
    "'h/q' goto 'g/y' goto",
    "'k/q' goto 'g/z' goto",
    "'g/z' goto 'k/q' goto",
    ".g/x/nap",
    ".sleeper/early",
    ".sleeper/forced",
    "( 1 ) .scene",
    "( 2 ) .scene",
    "self 'scene' ( 1 ) play drop",
    "self 'scene' ( 1 ) play pause",
    "self 'scene' ( 1 ) play @a enqueue",
    "self 'scene' ( 1 ) play @idle enqueue",
    "self 'scene' ( 1 ) play dup @a enqueue @a enqueue",
    "self 'hark' play drop",
    "self 'hark' play pause",
    "self 'hark' play pause ( 1 ) .a/e",
    "self 'hark' play pause ( 2 ) .a/e",
    "@t start",
    "@t start @t cancel",
    "@t start @u start",
    "@u start @t start",
];

#[test]
fn each_kind_of_state_changes_the_hash() {
    let mut main = json!({
        "n": 1, "text": "a", "at": "=v2 0 0", "badge": "=badge 1 a", "slot": null, "items": [1, 2], "bag": {},
        "a": { "n": 1 }, "b": { "n": 1 }, "orc": { "=": "prefab" }, "slow": { "=": "timer", "step": 1 },
        "first": "=p -w GAME/a", "idle": ["=fn"], "nap": ["=fn x", "1 wait $x print"],
        "job": ["=fn x", "1 [ $x print ] after drop"],
        "g": { "=": "states x", "x": { "nap": ["=on b/never", "1 wait"] }, "y": {}, "z": {} },
        "h": { "=": "states p", "_NEEDS": "g/x", "_HISTORY": true, "p": {}, "q": {} },
        "k": { "=": "states p", "p": {}, "q": {} },
        "sleeper": { "=": "prefab", "g": { "=": "states x", "x": {} },
            "early": ["=fn", "'g/x' goto"], "forced": ["=fn", "'g/x' force_goto"] },
        "scene": ["=actions n", "=delay 1"], "hark": ["=fn", "@a 'e' await"],
        "t": ["=then", { "=": "task" }, { "=": "prefab" }], "u": ["=then", { "=": "task" }, { "=": "prefab" }],
    });
    for (index, change) in CHANGES.iter().enumerate() {
        main[format!("change{index}")] = json!(["=fn", change]);
    }
    let mut seen = HashMap::new();
    for (index, change) in CHANGES.iter().enumerate() {
        let mut world = world_of(&[("main.json", main.to_string())]);
        let game = world.start_game("main").unwrap();
        world.call(game, format!("change{index}"), ()).unwrap();
        assert_eq!(seen.insert(world.hash().unwrap(), change), None, "the same hash as `{change}`");
    }
}

#[test]
fn time_changes_the_hash() {
    let hash_after = |seconds| {
        let mut world = world_of(&[("main.json", "{}")]);
        world.frame(seconds).and_then(|()| world.hash()).unwrap()
    };
    assert_ne!(hash_after(0.5), hash_after(0.25));
    assert_eq!(hash_after(0.5), hash_after(0.5));
}

#[test]
fn how_far_a_task_has_got_changes_the_hash() {
    let hash_after = |budgets: &[u64]| {
        let mut world = world_of(&[("main.json", r#"{ "=": "task", "run": ["=fn", "9000 [ drop ] times"] }"#)]);
        world.start_game("main").unwrap();
        budgets.iter().for_each(|steps| world.run_tasks(Budget::Steps(*steps)).unwrap());
        world.hash().unwrap()
    };
    // A budget of zero only adds to how long the task has been passed over.
    let hashes = [&[][..], &[0], &[0, 0], &[100], &[200], &[100, 0], &[20_000]].map(hash_after);
    assert_eq!(HashSet::from(hashes).len(), hashes.len());
    assert_eq!(hash_after(&[100]), hashes[3]);
}

/// Peers compare hashes, so a change to this number is a break between versions.
#[test]
fn a_fixed_game_has_a_pinned_hash() {
    let main = r#"{
        "orc": { "=": "prefab", "hp": 3, "at": "=v2 0 0", "badge": "=badge 1 new", "name": "",
            "init": ["=fn", "'orc ' self id concat !name [ true ] [ random wait .hurt ] while"],
            "walk": ["=on CLOCK/tick dt", "@at now sin now 2 pow v2 $dt * + !at"],
            "hurt": ["=fn", "@hp 1 - !hp @hp !badge/rank @hp 0 == [ self destroy ] if"] },
        "mobs": [], "slow": { "=": "timer", "step": 0.25 },
        "breed": ["=on slow/tick", "@orc @mobs spawn drop ^census"],
        "init": ["=fn", "self 'census' register 0.4 [ @mobs [ 'hp' get ] sort ] every drop"]
    }"#;
    let mut world = world_of(&[("main.json", main)]);
    world.start_game("main").unwrap();
    (0..300).for_each(|_| world.frame(1.0 / 60.0).unwrap());
    assert_eq!(world.take_messages(), []);
    assert_eq!(world.hash(), Ok(10_039_065_565_225_917_290));
}
