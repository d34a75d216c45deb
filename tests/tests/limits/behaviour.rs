//! States, action lists, timers and tasks, in great numbers or without end.

use jc_runtime::{ErrorKind, World};
use jc_tests::{Printed, start};

use crate::{assert_reported, assert_stopped, mounted, script, series, world_with};

#[test]
fn timers_that_multiply_their_steps() {
    let members = r#""t": { "=": "timer", "scale": 1e9, "step": 0.001, "max_steps": 1e18 },"#;
    assert_stopped(World::new(), &script(members, ""), "50000000");
    let mut world = world_with(|limits| limits.steps = 10_000);
    start(&mut world, &script("", "0.001 [ ] every drop"));
    world.frame(1e6).unwrap();
    assert_reported(&mut world, "10000");
}

#[test]
fn states_that_bounce_for_ever() {
    let bounce = |hook: &str, body: &str| {
        let state = |other| format!(r#"{{ "{hook}": ["=fn", "{}"] }}"#, body.replace('#', other));
        format!(r#""g": {{ "=": "states a", "a": {}, "b": {} }},"#, state("g/b"), state("g/a"))
    };
    for members in [
        bounce("enter", "'#' goto"),
        bounce("enter", "'#' goto '#' force_goto '#' goto"),
        bounce("enter", "[ '#' goto ] defer yield"),
        bounce("exit", "'g/a' goto 'g/b' goto"),
        bounce("exit", "[ true ] [ '#' goto ] while"),
    ] {
        let mut world = world_with(|limits| limits.steps = 100_000);
        let printed = Printed::by(&mut world);
        let game = start(&mut world, &script(&members, "'g/b' goto 'g/a' goto"));
        assert_reported(&mut world, "100000 steps");
        assert_eq!(world.states(game).unwrap().len(), 1, "{members}");
        world.frame(1.0).unwrap();
        assert!(printed.take().contains(&"tick".to_owned()));
    }
}

#[test]
fn gotos_and_actions_that_wait_in_line_take_memory() {
    let members = r#""g": { "=": "states a", "a": {} }, "p": {}, "list": ["=actions", "=delay 1"],"#;
    for body in ["[ true ] [ 'g/a' goto ] while", "self 'list' play ->j [ true ] [ $j @p enqueue ] while"] {
        let mut world = world_with(|limits| limits.memory_bytes = 4 << 20);
        start(&mut world, &script(members, body));
        assert_reported(&mut world, "4194304");
    }
}

#[test]
fn a_list_that_adds_to_itself_for_ever() {
    let members = r#""j": null, "more": ["=fn", "@j @more enqueue"], "list": ["=actions", "=delay 0"],"#;
    let main = script(members, "self 'list' play !j .more");
    assert_stopped(world_with(|limits| limits.steps = 100_000), &main, "100000 steps");
}

#[test]
fn lists_that_contain_or_call_themselves() {
    let members =
        r#""l": [], "list": ["=actions", "=delay 0"], "deep": ["=actions", [{ "begin": ["=fn", "?actor/deep"] }]],"#;
    let main = script(members, "@l @l push @l @l push self 'list' play @l enqueue");
    assert_stopped(World::new(), &main, "128");
    assert_stopped(World::new(), &script(members, ".deep"), "200");
    let nested =
        format!(r#""f": ["=actions", {} {{ "begin": ["=fn", "1 wait"] }} {}],"#, "[".repeat(120), "]".repeat(120));
    let mut world = World::new();
    let printed = Printed::by(&mut world);
    start(&mut world, &script(&nested, "?f print"));
    world.frame(1.0).unwrap();
    assert_eq!(printed.take(), ["null", "tick"]);
}

#[test]
fn huge_charts() {
    let groups = |count, needs: &str| {
        let group = format!(r#"{{"=":"states a","_NEEDS":"{needs}/a","a":{{}},"b":{{}}}}"#);
        series(r#"{"=":"states a","a":{},"b":{}}"#, &group, count)
    };
    for (main, count) in [(groups(50_000, "m0"), 50_001), (groups(256, "#"), 257)] {
        let mut world = World::new();
        let game = start(&mut world, &main);
        assert_eq!(world.states(game).unwrap().len(), count);
        world.goto(game, "m0/b").unwrap();
        assert_eq!(world.states(game).unwrap(), ["m0/b"]);
        world.force_goto(game, "m256/b").unwrap();
        assert_eq!((world.states(game).unwrap().len(), world.take_messages()), (count, vec![]));
    }
    let mut world = mounted(World::new(), &groups(30_000, "#"));
    assert_eq!(world.check(), 1);
    assert_reported(&mut world, "256");

    let mut world = World::new();
    let game = start(&mut world, &format!(r#"{{ "g": {} }}"#, series(r#"{},"=":"states m0""#, "{}", 100_000)));
    world.goto(game, "g/m100000").unwrap();
    assert_eq!(world.state(game, "g"), Ok(Some("m100000")));
}

#[test]
fn groups_nested_as_deep_as_may_be() {
    let open: String = (0..63).map(|level| format!(r#"{{"g{level}":{{"=":"states a","b":{{}},"a":"#)).collect();
    let mut world = World::new();
    let game = start(&mut world, &format!("{open}{{}}{}", "}}".repeat(63)));
    world.goto(game, "g0/b").and_then(|()| world.force_goto(game, "g62/b")).unwrap();
    assert_eq!((world.states(game).unwrap().len(), world.take_messages()), (63, vec![]));
}

#[test]
fn work_that_grows_with_an_object_counts_against_the_budget() {
    let plain: String = (0..4000).map(|index| format!(r#""n{index}": 0,"#)).collect();
    let members = format!(r#""all": [], "p": {{}}, "g": {{ "=": "states a", "a": {{ {plain} }}, "b": {{}} }},"#);
    let body = "4000 [ drop @p @all spawn drop ] times";
    for turn in ["'g/b' goto 'g/a' goto", "@all disable @all enable"] {
        let mut world = world_with(|limits| limits.steps = 100_000);
        start(&mut world, &script(&members, &format!("{body} yield 1000 [ drop {turn} ] times")));
        world.frame(1.0).unwrap();
        assert_reported(&mut world, "100000 steps");
    }
}

/// Runs frames until no task is left, and counts those that have each of `statuses`.
fn count_ends<const N: usize>(main: &str, statuses: [&str; N]) -> ([usize; N], World) {
    let mut world = World::new();
    start(&mut world, main);
    let tasks = world.tasks();
    (0..30).for_each(|_| world.frame(1.0).unwrap());
    let count = |status| tasks.iter().filter(|task| world.get_str(**task, "status") == Ok(status)).count();
    (statuses.map(count), world)
}

#[test]
fn thousands_of_tasks_in_a_chain_or_a_cycle() {
    let next = r##"{"=":"task","after":"#"}"##;
    assert_eq!(count_ends(&series(r#"{"=":"task"}"#, next, 9999), ["done"]).0, [10_000]);
    let failing = series(r#"{"=":"task","run":["=fn","@nope"]}"#, next, 9999);
    assert_eq!(count_ends(&failing, ["failed", "cancelled"]).0, [1, 9999]);
    let (ends, mut world) = count_ends(&series(&next.replace('#', "m9999"), next, 9999), ["failed", "cancelled"]);
    let messages = world.take_messages();
    assert_eq!((ends, messages.len()), ([1, 9999], 1));
    assert!(messages[0].message().contains("cycle") && messages[0].message().len() < 2000);
}

#[test]
fn one_task_behind_thousands_in_any_order() {
    for order in [|index: i32| index, |index: i32| 9999 - index] {
        let names: Vec<String> = (0..10_000).map(|index| format!(r#""m{}""#, order(index))).collect();
        let first = format!(r#"{{"=":"task"}},"bar":{{"=":"task","after":[{}]}}"#, names.join(","));
        assert_eq!(count_ends(&series(&first, r#"{"=":"task"}"#, 9999), ["done"]).0, [10_001]);
    }
}

#[test]
fn a_task_is_limited_where_it_cannot_be_set_aside() {
    for (run, limit) in [(".tidy", "100000 steps"), (".spin", "100000 steps"), ("?run", "200")] {
        let task = r#""=": "task", "spin": ["=fn", "[ true ] [ ] while"], "hear": ["=on spin"],
            "tidy": ["=fn", "[ [ true ] [ ] while ] defer"]"#;
        let mut world = world_with(|limits| limits.steps = 100_000);
        let game = start(&mut world, &format!(r#"{{ "t": {{ {task}, "run": ["=fn", "{run}"] }} }}"#));
        world.frame(1.0).unwrap();
        assert_reported(&mut world, limit);
        assert_eq!((world.tasks(), world.get_str(game, "t/status")), (vec![], Ok("failed")), "{run}");
    }
}

#[test]
fn a_recursion_without_end_in_a_task_meets_a_limit() {
    for call in ["?run drop", ".run", "[ [ ?run drop ] ] all"] {
        let mut world = world_with(|limits| limits.memory_bytes = 4 << 20);
        start(&mut world, &format!(r#"{{ "=": "task", "run": ["=fn", "100 [ drop ] times {call}"] }}"#));
        (0..200).for_each(|_| world.frame(1.0).unwrap());
        assert_eq!((world.take_messages()[0].kind(), world.tasks()), (ErrorKind::Limit, vec![]), "{call}");
    }
}
