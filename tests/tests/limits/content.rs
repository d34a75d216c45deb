//! Files that nest, chain and double.

use jc_runtime::{ErrorKind, World};
use jc_tests::{Printed, start};

use crate::{LINKS, assert_names, assert_refused, dump, mounted, nested, series, world_with};

#[test]
fn a_file_that_is_too_big() {
    let text = format!("[{}0]", "0,".repeat(1000));
    assert_names(&dump(&mut mounted(world_with(|limits| limits.file_bytes = 2000), &text), "").unwrap_err(), "2000");
}

#[test]
fn nesting_as_written() {
    let nested = |levels| nested("[", "", "]", levels);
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
fn too_large_a_file_is_named() {
    let main = series("[1]", r#"{"a":"=p -l FILE/#","b":"=p -c FILE/#"}"#, 40);
    let error = mounted(World::new(), &main).start_game("main").unwrap_err();
    assert_eq!(error.location().map(|location| &*location.file), Some("main.json"), "{error}");
}

#[test]
fn checking_a_very_long_chain_says_enough_and_stops() {
    for link in [LINKS[0], LINKS[1], LINKS[5]] {
        let mut world = mounted(World::new(), &series(r#"{"n":1}"#, link, 5000));
        assert!((1..=100).contains(&world.check()), "{link}");
        let first = world.take_messages().remove(0);
        assert_names(&first, "256");
        assert!(first.location().is_some(), "{link}");
    }
}

#[test]
fn many_includes_that_each_need_a_chain_or_close_a_cycle() {
    let each = |text: &str| (0..200).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let chain = series(r#"{"n":"=add 1"}"#, LINKS[4], 12).replace("FILE/", "&/&/");
    let (includes, chains) = (each(r#""_INCL__#":"=p -l FILE/c#/m12","#), each(&format!(r#""c#":{chain},"#)));
    let main = |last| format!(r#"{{ {chains} z: {{ n: 0 }}, o: {{ _INCL__: "=p -l FILE/z", {includes} {last} }} }}"#);
    assert_eq!(dump(&mut mounted(World::new(), &main("")), "o/n").unwrap(), "200");
    let error = dump(&mut mounted(World::new(), &main(r#"_INCL__o: "=p -l FILE/o""#)), "o/n").unwrap_err();
    assert!(error.message().contains("cycle"), "{error}");
}

#[test]
fn forms_that_are_given_forms() {
    let sums = |levels| nested(r#"["=then", 1, ["=add", "#, "0", "]]", levels);
    assert_eq!(dump(&mut mounted(World::new(), &sums(32)), "").unwrap(), "32");
    assert_refused(&sums(33), "", "32 levels");
    // The levels of a member that is copied are its own, whichever is read first.
    let link = nested(r#"["=then", 1, ["=add", "#, r##""=p -c FILE/#""##, "]]", 32);
    assert_eq!(dump(&mut mounted(World::new(), &series("0", &link, 100)), "m100").unwrap(), "3200");
}

#[test]
fn each_member_of_a_tall_stack_has_all_its_layers() {
    let layer = |n| format!(r#", {{ "own{n}": ["=then", {n}], "sum": "=add {n}", "by{}": "=add 1" }}"#, n % 2);
    let main = format!(r#"["=then", {{ "sum": 0, "by0": 0, "by1": 0 }}{}]"#, (1..=1001).map(layer).collect::<String>());
    let mut world = mounted(World::new(), &main);
    let values = ["sum", "by0", "by1", "own1", "own1001"].map(|name| dump(&mut world, name).unwrap());
    assert_eq!(values, ["501501", "500", "501", "1", "1001"]);
}

#[test]
fn a_layer_of_items_costs_only_what_it_changes() {
    let each = |text: &str| (0..3000).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let list = each(r#"{"_ID":"i#","n":#,"v":0},"#);
    for (layers, last) in [
        (r#"{"=":"items","i#":{"v":#}},"#, r#"{"_ID":"i2999","n":2999,"v":2999}"#),
        (r#"{"=":"items","i2999":{"v":"=add 1"}},"#, r#"{"_ID":"i2999","n":2999,"v":3000}"#),
        (r##"{"=":"items n","#":{"_ID":"j#"}},{"=":"items","j#":{"v":1}},"##, r#"{"_ID":"j2999","n":2999,"v":1}"#),
        (r#"{"=":"items","i#":"=unset"},["=append",{"_ID":"k#"}],"#, r#"{"_ID":"k2999"}"#),
    ] {
        let main = format!(r#"["=then", [{list}], {}]"#, each(layers));
        let mut world = mounted(world_with(|limits| limits.memory_bytes = 16 << 20), &main);
        assert_eq!(dump(&mut world, "2999").unwrap(), last);
    }
}
