//! Content and scripts that are too big to write out as cases. Each has to end in an error that names its limit.

use jc_runtime::{Error, ErrorKind, JsonOptions, Limits, Options, Source, World};
use jc_tests::{Printed, start};

fn world_with(change: impl FnOnce(&mut Limits)) -> World {
    let mut options = Options::default();
    change(&mut options.limits);
    World::with_options(options)
}

fn mounted(mut world: World, main: &str) -> World {
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world
}

fn dump(world: &mut World, path: &str) -> Result<String, Error> {
    let root = world.root();
    world.to_json(root, format!("DOCS/main/{path}").trim_end_matches('/'), JsonOptions::default())
}

#[track_caller]
fn assert_names(error: &Error, limit: &str) {
    assert!(error.kind() == ErrorKind::Limit && error.message().contains(limit), "{error}");
}

#[track_caller]
fn assert_reported(world: &mut World, limit: &str) {
    assert_names(world.take_messages().first().expect("an error is reported"), limit);
}

/// Reading `path` and checking the file both have to name `limit`.
#[track_caller]
fn assert_refused(main: &str, path: &str, limit: &str) {
    assert_names(&dump(&mut mounted(World::new(), main), path).unwrap_err(), limit);
    let mut world = mounted(World::new(), main);
    assert!(world.check() > 0);
    assert_reported(&mut world, limit);
}

/// An object with the members `m0`, which is `first`, to `m{last}`. In `next`, `#` is the name of the one before.
fn series(first: &str, next: &str, last: usize) -> String {
    let members = (1..=last).map(|index| format!(r#","m{index}":{}"#, next.replace('#', &format!("m{}", index - 1))));
    format!(r#"{{"m0":{first}{}}}"#, members.collect::<String>())
}

fn script(members: &str, body: &str) -> String {
    format!(r#"{{ {members} "init": ["=fn", "{body}"], "tick": ["=on CLOCK/tick", "'tick' print"] }}"#)
}

/// The game has to report `limit`, and then go on.
#[track_caller]
fn assert_stopped(mut world: World, main: &str, limit: &str) {
    let printed = Printed::by(&mut world);
    start(&mut world, main);
    world.frame(1.0).unwrap();
    assert_reported(&mut world, limit);
    assert_eq!(printed.take(), ["tick"]);
}

const LINKS: [&str; 6] = [
    r##""=p -r #""##,
    r##""=p -w #""##,
    r##""=p -s #""##,
    r##""=p -l #""##,
    r#"{"_INCL__b":"=p -l FILE/#"}"#,
    r#"{"_INCL__b":"=p -r FILE/#"}"#,
];

#[test]
fn a_file_that_is_too_big() {
    let text = format!("[{}0]", "0,".repeat(1000));
    assert_names(&dump(&mut mounted(world_with(|limits| limits.file_bytes = 2000), &text), "").unwrap_err(), "2000");
}

#[test]
fn nesting_as_written() {
    let nested = |levels| "[".repeat(levels) + "]".repeat(levels).as_str();
    assert_eq!(dump(&mut mounted(World::new(), &nested(128)), "").unwrap(), nested(128));
    assert_refused(&nested(129), "", "128");
    assert_refused(&"[".repeat(100_000), "", "128");
    assert_refused(&"{a:".repeat(100_000), "", "128");
    assert_eq!(dump(&mut mounted(world_with(|limits| limits.nesting = 200), &nested(200)), "").unwrap(), nested(200));
}

#[test]
fn nesting_after_copies() {
    let main = series("{}", r#"{"in":"=p -l FILE/#"}"#, 200);
    assert!(dump(&mut mounted(World::new(), &main), "m126").is_ok());
    assert_refused(&main, "m127", "128");
}

#[test]
fn nesting_in_a_script() {
    for open in ["[ ", "( ", "true [ "] {
        assert_stopped(World::new(), &script("", &open.repeat(100_000)), "128");
    }
}

#[test]
fn nesting_that_a_script_builds() {
    let wrap = "( ) list [ true ] [ ->x ( $x ) list ] while drop";
    let dig = "@l [ true ] [ ->x ( ) list ->y $x $y push $y ] while drop";
    let copy = "[ true ] [ ( @l copy ) list !l ] while";
    let spawn = "@l [ true ] [ ->x @p $x spawn ] while drop";
    for body in [wrap, dig, copy, spawn] {
        assert_stopped(World::new(), &script(r#""l": [], "p": {},"#, body), "128");
    }
}

#[test]
fn a_chain_of_256_is_the_longest() {
    for link in LINKS {
        let main = series(r#"{"n":1}"#, link, 300);
        let mut world = mounted(World::new(), &main);
        assert_eq!(dump(&mut world, "m256/n").expect(link), "1");
        // What has been read already makes no difference.
        assert_names(&dump(&mut world, "m257/n").expect_err(link), "256");
        assert_refused(&main, "m300/n", "256");
        assert_eq!(dump(&mut mounted(world_with(|limits| limits.chain = 300), &main), "m300/n").expect(link), "1");
    }
}

#[test]
fn a_very_long_chain() {
    for link in LINKS {
        let mut world = mounted(World::new(), &series(r#"{"n":1}"#, link, 100_000));
        assert_names(&dump(&mut world, "m100000/n").expect_err(link), "256");
    }
}

#[test]
fn a_very_long_cycle_has_a_short_message() {
    for link in LINKS {
        let mut world = mounted(World::new(), &series(&link.replace('#', "m5000"), link, 5000));
        let message = dump(&mut world, "m0/n").expect_err(link).message().to_owned();
        assert!(message.len() < 2000 && (message.contains("cycle") || message.contains("256")), "{message}");
    }
}

#[test]
fn copies_that_double() {
    for double in [r#"{"a":"=p -l FILE/#","b":"=p -c FILE/#"}"#, r#"[["=p -l FILE/#"],"=p -l FILE/#"]"#] {
        let main = series("[1]", double, 40);
        assert_refused(&main, "m40", "50000000");
        assert!(dump(&mut mounted(World::new(), &main), "m3").is_ok());
    }
}

#[test]
fn checking_copies_that_double_costs_only_what_is_written() {
    for marker in ["sorted", "mixin"] {
        let base = r#"{"_INCL__b":"=p -l FILE/#"}"#;
        let main = series(r#"{"f":["=fn"]}"#, &format!(r#"{{"=":"{marker}","a":{base},"b":{base}}}"#), 22);
        assert_eq!(mounted(world_with(|limits| limits.memory_bytes = 8 << 20), &main).check(), 0);
    }
}

#[test]
fn a_path_that_climbs_out_of_copies_that_double_costs_only_what_is_written() {
    let climb = format!(r#"{{"f":["=fn","@{}absent"]}}"#, "&/".repeat(20));
    let main = series(&climb, r#"{"a":"=p -l FILE/#","b":"=p -l FILE/#"}"#, 22);
    assert_eq!(mounted(world_with(|limits| limits.memory_bytes = 8 << 20), &main).check(), 0);
}

#[test]
fn checking_many_includers_that_each_have_a_slip() {
    let includer =
        |n| format!(r#","o{n}":{{"_INCL__":"=p -l FILE/base","sped":1,"new{n}":1,"g":["=on e{n}",".c{n}"]}}"#);
    let includers: String = (0..2000).map(includer).collect();
    let main = format!(r#"{{"base":{{"speed":1,"f":["=fn","@absent"]}}{includers}}}"#);
    let (mut world, (log, logged)) = (mounted(World::new(), &main), std::sync::mpsc::channel());
    world.on_log(move |warning| _ = log.send(warning.code().map(str::to_owned)));
    assert_eq!(world.check(), 0);
    assert_eq!(logged.try_iter().flatten().count(), 3 * 2000 + 1);
}

#[test]
fn removing_many_items_from_a_long_list() {
    let numbers = |first| (first..40_000).map(|number: u32| format!(",{number}")).collect::<String>();
    let main = format!(r#"["=then", [0{}], ["=remove"{}]]"#, numbers(1), numbers(2));
    assert_eq!(dump(&mut mounted(World::new(), &main), "").unwrap(), "[0,1]");
}

#[test]
fn copies_that_double_and_depend_on_their_place() {
    let main = series(r#"{"n":1,"c":"=p -tc n"}"#, r#"{"a":"=p -l FILE/#","b":"=p -l FILE/#"}"#, 40);
    let mut world = mounted(world_with(|limits| limits.memory_bytes = 8 << 20), &main);
    assert_names(&dump(&mut world, "m40").unwrap_err(), "limit");
    assert!(world.check() > 0);
}

#[test]
fn diamonds_upon_diamonds_cost_little() {
    for flag in ["-l", "-r"] {
        let both = format!(r#"{{"_INCL__a":"=p {flag} FILE/#","_INCL__b":"=p {flag} FILE/#"}}"#);
        let mut world = mounted(World::new(), &series(r#"{"n":1}"#, &both, 100));
        assert_eq!(dump(&mut world, "m100/n").unwrap(), "1");
        assert_eq!(dump(&mut world, "m100/other").unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(world.check(), 0);
    }
}

#[test]
fn references_that_double_their_path() {
    for flag in ["-r", "-w"] {
        assert_refused(&series(r#""=p -r &""#, &format!(r##""=p {flag} #/#""##), 60), "m60/m0", "256");
    }
}

#[test]
fn includes_that_double_their_path() {
    let main = series(r#"{"top":"=p -r FILE"}"#, r#"{"_INCL__b":"=p -r FILE/#/top/#/top/#"}"#, 60);
    assert_refused(&main, "m60/top", "256");
}

#[test]
fn memory_that_a_script_takes() {
    for body in [
        "'x' [ true ] [ dup concat ] while drop",
        "'x' [ true ] [ ->s '{}{}' ( $s $s ) format ] while drop",
        "[ true ] [ @l 1 push ] while",
        "[ true ] [ @p @l spawn drop ] while",
        "0 [ true ] [ 1 + ->i @p 'k' $i concat 0 put $i ] while drop",
        "[ true ] [ @l @l copy push ] while",
        "[ true ] [ 9 [ ] after drop ] while",
        "[ true ] [ .sleep ] while",
        "[ true ] [ ^nothing ] while",
        "[ true ] [ [ ] defer ] while",
        "0 [ true ] [ 1 + ->i @p 'e' $i concat register $i ] while drop",
        "0 [ true ] [ 1 + ->i @p 'e' $i concat self 'sleep' subscribe $i ] while drop",
    ] {
        let mut world = world_with(|limits| limits.memory_bytes = 4 << 20);
        start(&mut world, &script(r#""l": [], "p": { "n": 1 }, "sleep": ["=fn", "9 wait"],"#, body));
        assert_names(world.take_messages().first().expect(body), "4194304");
        assert!(world.memory() < 8 << 20, "{body}");
    }
}

#[test]
fn endless_work_within_one_entry() {
    for (members, body) in [
        ("", "[ true ] [ ] while"),
        ("", "9223372036854775807 [ drop ] times"),
        ("", "[ [ true ] [ ] while ] defer  [ [ true ] [ ] while ] defer  [ true ] [ ] while"),
        (r#""l": [],"#, "[ true ] [ @l 0 0 insert ] while"),
        (r#""f": ["=fn n", "$n 0 > [ ( $n 1 - ) .f ( $n 1 - ) .f ] if"],"#, "( 100 ) .f"),
        (r#""bad": ["=fn", "@nothing"],"#, "[ true ] [ .bad ] while"),
    ] {
        let mut world = world_with(|limits| limits.steps = 500);
        let printed = Printed::by(&mut world);
        start(&mut world, &script(members, body));
        assert_names(world.take_messages().last().expect(body), "500 steps");
        world.frame(1.0).unwrap();
        assert_eq!(printed.take(), ["tick"]);
    }
}

#[test]
fn endless_depth() {
    for (members, body) in [
        (r#""l": [], "p": { "=": "prefab", "init": ["=fn", "@GAME/p @GAME/l spawn drop"] },"#, "@p @l spawn drop"),
        (
            r#""l": [], "p": { "=": "prefab", "deinit": ["=fn", "@GAME/p @GAME/l spawn destroy"] },"#,
            "@p @l spawn destroy",
        ),
        (r#""f": ["=fn", "[ .f ] defer"],"#, ".f"),
        (r#""f": ["=fn", "[ [ ?f drop ] ] all"],"#, ".f"),
        (r#""f": ["=fn", "( 1 ) list [ ?f drop ] sort"],"#, ".f"),
    ] {
        assert_stopped(World::new(), &script(members, body), "200");
    }
}

#[test]
fn objects_that_each_leave_another_behind() {
    let members = r#""p": { "=": "prefab", "deinit": ["=fn", "@GAME/p copy start"] },"#;
    assert_stopped(world_with(|limits| limits.steps = 10_000), &script(members, "@p copy start"), "10000 steps");
}

#[test]
fn a_long_chain_of_waiting_methods_takes_no_native_stack() {
    for (ending, said) in [("$n", "20000"), ("self destroy yield 0", "over")] {
        let down = format!(r#""down": ["=fn n", "yield $n 20000 < [ ( $n 1 + ) ?down ] [ {ending} ] ifelse"]"#);
        let mut world = World::new();
        let printed = Printed::by(&mut world);
        start(&mut world, &format!(r#"{{ {down}, "init": ["=fn", "[ 'over' print ] defer ( 1 ) ?down print"] }}"#));
        (0..20_000).for_each(|_| world.frame(1.0).unwrap());
        assert_eq!(printed.take()[0], said);
        assert_eq!(world.take_messages(), []);
    }
}

#[test]
fn a_long_chain_of_strong_references_is_freed() {
    let members = r#""head": null, "l": [], "p": { "next": null },"#;
    let link = "@p @l spawn ->o  @head strong !$o/next  @head alive [ @head destroy ] if  $o strong !head";
    let mut world = World::new();
    let game = start(&mut world, &script(members, &format!("50000 [ drop {link} ] times")));
    world.delete(game, "l/0").unwrap();
    world.delete(game, "head").unwrap();
    assert_eq!(world.collect_cycles().unwrap(), 0);
    assert_eq!(world.take_messages(), []);
}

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
fn a_method_with_more_than_256_registers() {
    let each = |word: fn(usize) -> String| (0..300).map(word).collect::<String>();
    let (stores, loads) = (each(|index| format!("{index} ->v{index} ")), each(|index| format!("$v{index} @one * ")));
    let mut world = World::new();
    let printed = Printed::by(&mut world);
    let body = format!("{stores} {loads} yield {} print ( {loads} ) list len print", "+ ".repeat(299));
    start(&mut world, &script(r#""one": 1,"#, &body));
    world.frame(1.0).unwrap();
    assert_eq!(printed.take(), ["44850", "300", "tick"]);
}

#[test]
fn a_method_with_too_many_registers() {
    let locals: String = (0..70_000).map(|index| format!("0 ->v{index} ")).collect();
    for body in [locals, format!("( {} ) list", "1 ".repeat(70_000))] {
        assert_stopped(World::new(), &script("", &body), "limit");
    }
}

#[test]
fn keeping_an_each_in_step_with_its_list_counts_against_the_budget() {
    let fill = "2000 [ @all swap push ] times";
    let run = |body: &str| {
        let mut world = world_with(|limits| limits.steps = 200_000);
        start(&mut world, &script(r#""all": [],"#, &format!("{fill} {body}")));
        world
    };
    assert_eq!(run("@all [ drop  @all 0 0 insert ] each").error_count(), 0);
    assert_reported(&mut run("@all [ drop  @all @all len 1 - 0 insert ] each"), "budget");
}

#[test]
fn copies_that_double_are_refused_at_once_even_with_t_inside_them() {
    let leaf = r#"{ "max": 1, "part": { "hp": "=p -tc &/&/max" } }"#;
    assert_refused(&series(leaf, r#"{ "a": "=p -l FILE/#", "b": "=p -l FILE/#" }"#, 40), "", "50000000 values");
}

#[test]
fn faulty_copies_that_double_stop_when_the_memory_is_used_up() {
    let main = series(r#"{ "bad": "=nothing" }"#, r#"{ "a": "=p -l FILE/#", "b": "=p -l FILE/#" }"#, 40);
    let mut world = mounted(world_with(|limits| limits.memory_bytes = 8 << 20), &main);
    assert_names(&world.start_game("main").unwrap_err(), "memory");
}

#[test]
fn a_copy_whose_t_looks_outside_it_is_started_as_it_is_in_each_place() {
    let mut world = World::new();
    let printed = Printed::by(&mut world);
    let main = r#"{ "kit": { "=": "mixin", "box": { "inner": { "item": "=p -tc &/&/&/content" } } },
        "dull": { "_INCL__": "=p -l FILE/kit", "content": 0 },
        "live": { "_INCL__": "=p -l FILE/kit", "content": { "=": "prefab", "init": ["=fn", "'started' print"] } } }"#;
    start(&mut world, main);
    assert_eq!(printed.take(), ["started"]);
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
