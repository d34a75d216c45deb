//! Scripts that never end, or take all the memory.

use jc_runtime::World;
use jc_tests::{Printed, start};

use crate::{assert_names, assert_reported, assert_stopped, script, world_with};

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
