//! A script does the same as a task, wherever its slices end, as when it is called.

use fastrand::Rng;
use jc_runtime::{Budget, JsonOptions, World};
use jc_tests::Printed;
use serde_json::{Value as Json, json};

use crate::{for_seeds, pick, world_of};

const METHODS: usize = 4;

/// Each leaves the stack as it found it.
const ACTS: &[&str] = &[
    "$x print",
    "random print",
    "@GAME/sum 3 * $x + 1000 % !GAME/sum",
    "$x @GAME/sum + 97 % ->x",
    "40 [ $x + 89 % ->x ] times",
    "@GAME/items len 6 < [ @GAME/items $x push ] if",
    "@GAME/items len 2 > [ @GAME/items 1 delete ] if",
    "'a' $x concat len ->x",
    "$x 1 v2 ->v  9 [ drop $v 1 1 v2 + ->v ] times $v print",
    "@mortal [ self destroy ] if",
    "self alive print",
    "( $x ) .GAME/heard",
    "random 0.02 < [ 1 0 / drop ] if",
    "@mortal self alive not and [ random 0.3 < [ yield ] if ] if",
];

/// Method `level` calls only later ones, so every script ends.
fn block(rng: &mut Rng, level: usize, depth: u32, may_wait: bool) -> String {
    let piece = |_| {
        let inner = |rng: &mut Rng| block(rng, level, depth + 1, may_wait);
        let callee = (level + 1 < METHODS && may_wait).then(|| format!("m{}", rng.usize(level + 1..METHODS)));
        match (rng.u8(..if depth < 2 { 18 } else { 9 }), callee) {
            (5, Some(callee)) => format!("( $x ) .{callee}"),
            (6, Some(callee)) => format!("$x ( @GAME/sum ) ?{callee} + 83 % ->x"),
            (7, Some(callee)) => format!("@GAME/mob @GAME/mobs spawn ->o  $x ( 1 ) .$o/{callee} print"),
            (8, Some(callee)) => format!("@GAME/mob @GAME/mobs spawn ->o  ( $x ) ?$o/{callee} print"),
            (9, _) => format!("{} [ print {} ] times", rng.u8(..4), inner(rng)),
            (10, _) => format!("@GAME/items [ print {} random 0.5 < [ break ] if ] each", inner(rng)),
            (11, _) => format!("( 3 1 2 ) list dup [ {} random * ] sort 0 get print", inner(rng)),
            (12, _) => format!("$x 2 % 0 == [ {} ] [ {} ] ifelse", inner(rng), inner(rng)),
            (13 | 14, _) if may_wait => {
                format!("[ [ {} ] [ {} ] [ {} ] ] {}", inner(rng), inner(rng), inner(rng), pick(rng, &["all", "race"]))
            }
            (15, _) if depth == 0 => format!("[ {} ] defer", block(rng, level, 2, false)),
            (16, _) => format!("$x {} print", inner(rng)),
            _ => pick(rng, &ACTS[..ACTS.len() - usize::from(!may_wait)]).to_owned(),
        }
    };
    (0..3 - depth.min(1)).map(piece).collect::<Vec<_>>().join("  ")
}

fn random_main(rng: &mut Rng) -> Json {
    let (mut base, mut over) = (json!({ "=": "mixin" }), json!({ "=": "mixin", "_INCL__": "=p -l FILE/base" }));
    for level in 0..METHODS {
        base[format!("m{level}")] = json!(["=fn x", block(rng, level, 0, true), "$x"]);
        if rng.bool() {
            let call = pick(rng, &["( $x ) .super", "( $x ) ?super ->x"]);
            over[format!("m{level}")] = json!(["=fn x", call, block(rng, level, 1, true), "$x"]);
        }
    }
    json!({
        "sum": 1, "items": [1, 2], "mobs": [], "base": base, "over": over,
        "heard": ["=fn x", "30 [ drop ] times $x print"], "hear": ["=on heard", "@sum print"],
        "mob": { "=": "prefab", "_INCL__": "=p -l FILE/over", "mortal": true },
        "task": ["=then", { "=": "prefab" }, { "=": "task", "_INCL__": "=p -l FILE/over", "mortal": false,
            "run": ["=fn", "( 1 ) .m0  ( 2 ) ?m1 dup print"] }],
    })
}

/// What was printed, the errors, and the members that scripts change.
fn play(main: &Json, run: impl FnOnce(&mut World, jc_runtime::Handle)) -> (Vec<String>, Vec<String>, Vec<String>) {
    let mut world = World::new();
    let printed = Printed::by(&mut world);
    let game = jc_tests::start(&mut world, &main.to_string());
    let task = world.handle(game, "task").unwrap();
    run(&mut world, task);
    let errors = world.take_messages().iter().map(|error| error.message().to_owned()).collect();
    let members = ["sum", "items", "mobs"].map(|name| world.to_json(game, name, JsonOptions::default()).unwrap());
    (printed.take(), errors, members.into())
}

#[test]
fn a_task_does_what_a_call_does() {
    for_seeds(150, |rng| {
        let main = random_main(rng);
        let mut checked = world_of(&[("main.json", main.to_string())]);
        assert_eq!(checked.check(), 0, "{:?}", checked.take_messages());
        let mut result = None;
        let expected = play(&main, |world, task| result = world.call(task, "run", ()).ok());
        let most = pick(rng, &[2, 20, 300, 5000]);
        let sliced = play(&main, |world, task| {
            world.start(task, ()).unwrap();
            while !world.tasks().is_empty() {
                world.run_tasks(Budget::Steps(rng.u64(1..most))).unwrap();
            }
            let failed = world.get_str(task, "status").unwrap() == "failed";
            assert!(!failed || world.error_count() > 0);
            assert_eq!(world.get(task, "result"), Ok(result.unwrap_or_default() as jc_runtime::Value));
        });
        assert_eq!(sliced, expected, "{main}");
    });
}
