//! The fast loop makes calls, follows references and walks lists only once it has met them, and hands over to the
//! general way in the middle of any. So each method here is run again and again, and has to do the same each time.

use jc_runtime::{ErrorKind, Handle, Options, World};
use jc_tests::{Printed, start};

/// Calls `f` five times, with a frame of a second after each, and checks what each time prints.
#[track_caller]
fn prints_each_time(members: &str, expected: &str) {
    let mut world = World::new();
    let printed = Printed::by(&mut world);
    let game = start(&mut world, &format!("{{ {members} }}"));
    for time in 0..5 {
        world.call(game, "f", ()).unwrap();
        world.frame(1.0).unwrap();
        assert_eq!(printed.take().join(" "), expected, "time {time}");
    }
    assert_eq!(world.take_messages(), []);
}

#[test]
fn a_wait_deep_in_calls_holds_only_those_that_asked_for_its_result() {
    prints_each_time(
        r#""f": ["=fn", "7 ( 1 ) .go 'went on' print ( 2 ) ?ask + print"],
           "go": ["=fn n", "( $n ) ?ask print"],
           "ask": ["=fn n", "100 ( $n 1 ) ?deep +"],
           "deep": ["=fn n m", "$n $m + ->sum  0.5 wait  $sum 10 *"]"#,
        "went on 120 137",
    );
}

#[test]
fn an_inherited_method_goes_on_after_the_one_beneath_has_stopped_for_a_word() {
    prints_each_time(
        r#""base": { "n": 1, "m": ["=fn x", "$x print $x @n +"] },
           "own": { "_INCL__": "=p -l FILE/base", "m": ["=fn x", "( $x 2 * ) ?super 3 *"] },
           "f": ["=fn", "( 4 ) ?own/m print"]"#,
        "8 27",
    );
}

#[test]
fn a_list_may_change_under_loops_that_began_by_its_indices() {
    prints_each_time(
        r#""items": [], "edit": ["=fn x", "$x 2 == [ @items 2 delete  @items 0 9 insert ] if"],
           "f": ["=fn", "( 1 2 3 4 ) list !items  ?walk print"],
           "walk": ["=fn", "0 2 [ drop @items [ ->x ( $x ) .edit  10 * $x + ] each ] times"]"#,
        "1249124",
    );
}

#[test]
fn references_are_followed_to_where_they_lead_now() {
    prints_each_time(
        r#""a": { "hp": 1, "at": "=v2 1 1" }, "b": { "hp": 2, "at": "=v2 2 2" }, "chosen": null, "row": [10, 20],
           "weak": "=p -w FILE/b", "pet": { "owner": "=p -r GAME/chosen", "hp": "=p -tr owner/hp" },
           "show": ["=fn", "@pet/hp @pet/owner/at/x + @weak/hp + @GAME/chosen/hp + @FILE/a/hp + print"],
           "f": ["=fn", "@a !chosen .show  @b !chosen 5 !pet/owner/hp 3 !pet/owner/at/x .show",
                 "1 ->i 'hp' ->name  @row/$i 1 + !row/$i  @row/$i @b/$name + print",
                 "20 !row/$i  2 !b/$name  2 !b/at/x  null !chosen  @chosen alive print"]"#,
        "6 19 26 false",
    );
}

#[test]
fn a_reference_to_an_object_that_is_gone_reads_null() {
    prints_each_time(
        r#""orc": { "=": "prefab", "hp": 1 }, "mobs": [], "foe": null,
           "f": ["=fn", "@orc @mobs spawn ->o  $o !foe  @foe/hp print  $o destroy  @foe print  $o !foe  @foe print  @$o/hp print"]"#,
        "1 null null 1",
    );
}

#[test]
fn a_call_is_heard_from_the_moment_that_something_listens() {
    prints_each_time(
        r#""m": ["=fn", "1"], "hear": ["=fn", "'heard' print"], "twice": ["=fn", ".m .m"],
           "f": ["=fn", ".twice  self 'm' self 'hear' subscribe  .twice  self 'm' self 'hear' unsubscribe"]"#,
        "heard heard",
    );
}

#[test]
fn an_error_deep_in_calls_names_them_all() {
    let mut world = World::new();
    let game =
        start(&mut world, r#"{ "a": ["=fn n", "( $n ) ?b"], "b": ["=fn n", "( $n ) ?c"], "c": ["=fn n", "1 $n /"] }"#);
    (0..3).for_each(|_| _ = world.call(game, "a", (1,)).unwrap());
    let error = world.call(game, "a", (0,)).unwrap_err();
    assert_eq!(error.callers().iter().map(|caller| &*caller.method).collect::<Vec<_>>(), ["c", "b", "a"]);
}

#[test]
fn recursion_meets_the_same_limit_however_often_it_has_run() {
    let mut options = Options::default();
    options.limits.call_depth = 50;
    let mut world = World::with_options(options).unwrap();
    let game = start(&mut world, r#"{ "down": ["=fn n", "$n 1 > [ ( $n 1 - ) ?down return ] if 0"] }"#);
    for _ in 0..3 {
        world.call(game, "down", (50,)).unwrap();
        assert_eq!(world.call(game, "down", (51,)).unwrap_err().kind(), ErrorKind::Limit);
    }
}

/// With a profiler, every call takes the general way. Where a task's slice ends shows any step that is counted otherwise.
#[test]
fn the_fast_loop_counts_the_steps_that_the_general_way_does() {
    const GAME: &str = r#"{
        "unit": { "=": "prefab", "n": 0, "foe": null, "add": ["=fn by", "$by +!n"],
                  "mood": { "=": "states calm", "calm": { "brood": ["=on CLOCK/tick dt", "( $dt ) .add"] } },
                  "act": ["=on CLOCK/tick", "@GAME/units ->all  random $all len * floor ->i  @$all/$i !foe  ( 1 ) .foe/add"] },
        "units": [], "init": ["=fn", "1100 [ drop @unit @units spawn drop ] times"],
        "sum": { "=": "task", "total": 0, "fib": ["=fn n", "$n 2 < [ $n return ] if ( $n 1 - ) ?fib ( $n 2 - ) ?fib +"],
                 "run": ["=fn", "[ true ] [ @GAME/units [ ->u ( @$u/n 9 % floor ) ?fib +!total ] each ] while"] } }"#;
    let (mut fast, mut general) = (World::new(), World::new());
    general.on_zone(|_, work| work.run());
    let game = [&mut fast, &mut general].map(|world| start(world, GAME))[0];
    for frame in 0..20 {
        [&mut fast, &mut general].into_iter().for_each(|world| world.frame(0.25).unwrap());
        assert_eq!(fast.hash().unwrap(), general.hash().unwrap(), "frame {frame}");
    }
    assert!(fast.get::<i64>(game, "sum/total").unwrap() > 1000 && fast.error_count() == 0);
}

#[test]
fn a_method_that_ends_inside_a_loop_leaves_no_cursor_to_pay_for() {
    for (ending, errors) in [("return", 0), ("1 0 / drop", 1)] {
        let mut world = World::new();
        let game = start(
            &mut world,
            &format!(
                r#"{{ "items": [1, 2, 3], "find": ["=fn", "@items [ drop now drop {ending} ] each"],
                      "churn": ["=fn n", "$n [ drop @items 0 9 insert  @items 0 delete ] times"],
                      "f": ["=fn", "2000 [ drop .find ] times  ( 20000 ) .churn"] }}"#
            ),
        );
        world.call(game, "f", ()).unwrap();
        assert_eq!(world.error_count(), errors * 2000);
    }
}

#[test]
fn a_test_of_a_range_has_its_ends_right() {
    prints_each_time(
        r#""text": "", "note": ["=fn x",
               "'' !text  $x 0 < $x 9 > or [ 'o' !text ] if  $x 9 <= $x 0.5 >= and [ @text 'i' concat !text ] if",
               "$x 0.1 < $x 9 > or [ @text 'f' concat !text ] if  @text '.' concat print"],
           "f": ["=fn", "( -1 0 0.1 0.5 9 9.5 10 999 pow dup - ) list [ ->x ( $x ) .note ] each"]"#,
        "of. f. . i. i. of. .",
    );
}

#[test]
fn a_product_is_added_whatever_its_kind() {
    prints_each_time(
        r#""n": 0, "mix": ["=fn a b c", "1 !n  $a $b $c * + print  $b $c * ->p  $a $p + drop  $p print"],
           "f": ["=fn", "( 0.5 1.5 2.5 ) .mix  ( 1 2 3 ) .mix  ( 1 0.5 0.5 ) .mix"]"#,
        "4.25 3.75 7 6 1.25 0.25",
    );
}

#[test]
fn neighbours_in_different_states_each_run_their_own_method() {
    let mut world = World::new();
    let game = start(
        &mut world,
        r#"{ "unit": { "=": "prefab", "n": 0, "mood": { "=": "states up",
                 "up": { "go": ["=on CLOCK/tick", "1 +!n"] }, "down": { "go": ["=on CLOCK/tick", "-1 +!n"] } } },
             "units": [], "init": ["=fn", "4 [ drop @unit @units spawn drop ] times"] }"#,
    );
    let units: Vec<Handle> = world.values(game, "units").unwrap();
    world.goto(units[1], "mood/down").unwrap();
    world.set_enabled(units[2], false).unwrap();
    (0..5).for_each(|_| world.frame(0.1).unwrap());
    assert_eq!(units.iter().map(|unit| world.get(*unit, "n").unwrap()).collect::<Vec<i64>>(), [5, -5, 0, 5]);
}
