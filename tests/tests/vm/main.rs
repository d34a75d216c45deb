//! The register compiler and the VM's fast paths against a plain stack machine, on random programs.

mod generate;
mod handover;
mod plain;

use jc_runtime::{Handle, V2, Value, World};
use jc_tests::{Printed, start};

use crate::generate::{Word, program, source};
use crate::plain::Machine;

/// How many programs each test tries. `JC_PROGRAMS` asks for more.
fn programs() -> u64 {
    std::env::var("JC_PROGRAMS").map_or(1500, |count| count.parse().unwrap())
}

const MEMBERS: &str = r#""a": 3, "b": 0.5, "at": "=v2 1 2", "inner": { "x": 4, "y": -1.5 }, "same": ["=fn x", "$x"]"#;

/// What is in the members that programs use, in the order of [`plain::Machine::members`].
fn members(world: &mut World, object: Handle) -> String {
    let V2 { x, y } = world.get(object, "at").unwrap();
    let mut read = |path| world.get::<Value>(object, path).unwrap();
    let values =
        [read("a"), read("b"), Value::Float(x.into()), Value::Float(y.into()), read("inner/x"), read("inner/y")];
    format!("{values:?}")
}

fn expected(words: &[Word], runs: usize) -> (Vec<String>, String, u64) {
    let mut machine = Machine::default();
    let errors = (0..runs).filter(|_| machine.call(words).is_none()).count();
    (machine.printed, format!("{:?}", machine.members), errors as u64)
}

#[test]
fn a_method_does_what_its_words_say_however_it_waits() {
    let mut failures = 0;
    for seed in 0..programs() {
        let words = program(seed, true);
        // A deferred block makes the method share its locals, and unused ones make its registers wide.
        let wide: String = (0..300).map(|index| format!("0 ->unused{index} ")).collect();
        let prologue = ["", "[ ] defer ", &wide][seed as usize % 3];
        let mut world = World::new();
        let printed = Printed::by(&mut world);
        let game = start(&mut world, &format!(r#"{{ {MEMBERS}, "f": ["=fn p", "{prologue}{}"] }}"#, source(&words)));
        for _ in 0..2 {
            world.post(game, "f", (0.25,)).unwrap();
            (0..400).for_each(|_| world.frame(1.0).unwrap());
        }
        let got = (printed.take(), members(&mut world, game), world.error_count());
        assert_eq!(got, expected(&words, 2), "seed {seed}: {}\n{:?}", source(&words), world.take_messages());
        failures += u64::from(got.2 > 0);
    }
    assert!((1..programs() / 2).contains(&failures), "{failures} programs fail, which tests too little");
}

#[test]
fn each_subscriber_of_a_tick_runs_as_it_would_alone() {
    for seed in 0..programs() {
        let (one, other) = (program(seed, false), program(!seed, false));
        let kind = |words: &[Word], extra| {
            format!(r#"{{ "=": "prefab", {extra} {MEMBERS}, "f": ["=on CLOCK/tick p", "{}"] }}"#, source(words))
        };
        // Two methods for one shape, and one method for two shapes.
        let (a, b, c) = (
            kind(&one, ""),
            kind(&other, ""),
            r#"{ "=": "prefab", "_INCL__0": "=p -l FILE/pad", "_INCL__1": "=p -l FILE/a" }"#,
        );
        let mut world = World::new();
        let game =
            start(&mut world, &format!(r#"{{ "pad": {{ "pad": 0 }}, "a": {a}, "b": {b}, "c": {c}, "all": [] }}"#));
        let all = world.handle(game, "all").unwrap();
        let crowd = ["a", "a", "b", "c", "a", "b", "b", "c"].map(|kind| {
            let prefab = world.handle(game, kind).unwrap();
            (world.spawn(prefab, all, ()).unwrap(), if kind == "b" { &other } else { &one })
        });
        world.destroy(crowd[1].0).unwrap();
        (0..3).for_each(|_| world.frame(0.25).unwrap());

        let mut errors = 0;
        for (object, words) in crowd.into_iter().filter(|(object, _)| *object != crowd[1].0) {
            let (_, wanted, failed) = expected(words, 3);
            assert_eq!(members(&mut world, object), wanted, "seed {seed}: {}", source(words));
            errors += failed;
        }
        assert_eq!(world.error_count(), errors, "seed {seed}");
    }
}

#[test]
fn each_subscriber_of_a_tick_has_a_budget_of_its_own() {
    let mut options = jc_runtime::Options::default();
    options.limits.steps = 1000;
    let mut world = World::with_options(options).unwrap();
    let main = r#"{ "all": [], "init": ["=fn", "6 [ ->i @worker @all ( $i ) spawn drop ] times"],
        "worker": { "=": "prefab", "turns": 600, "done": 0, "init": ["=fn i", "$i 3 == [ 5000 ] [ 600 ] ifelse !turns"],
                    "work": ["=on CLOCK/tick", "0 ->n [ $n @turns < ] [ $n 1 + ->n ] while  @done 1 + !done"] } }"#;
    let game = start(&mut world, main);
    (0..4).for_each(|_| world.frame(1.0).unwrap());
    let done: Vec<i64> = (0..6).map(|index| world.get(game, format!("all/{index}/done")).unwrap()).collect();
    assert_eq!((done, world.error_count()), (vec![4, 4, 4, 0, 4, 4], 4));
}
