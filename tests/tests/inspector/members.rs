//! Listing, finding, editing and calling.

use jc_runtime::{Source, V2, World};
use serde_json::{Value, json};

use crate::{ask, each, game, refusal};

const ORCS: &str = r#"{
    "orc": { "=": "prefab", "name": "orc", "hp": 10, "at": "=v2 1 2", "speed": 1.5, "gear": { "axe": true },
             "hurt": ["=fn amount by", "@hp $amount - !hp  $by"] },
    "mobs": [], "boss": "=p -r mobs/0", "target": null,
    "breed": ["=fn count", "$count [ drop @orc @mobs spawn drop ] times"],
    "init": ["=fn", "( 3 ) .breed  7 !mobs/1/hp"]
}"#;

/// All that a search finds, and how many requests that took.
fn search(world: &mut World, text: &str) -> (Value, usize) {
    let (mut found, mut rest, mut requests) = (Vec::new(), json!([]), 0);
    while !rest.is_null() {
        let piece = ask(world, json!({ "op": "search", "text": text, "rest": rest }));
        found.extend(piece["found"].as_array().unwrap().iter().map(|hit| hit["path"].clone()));
        (rest, requests) = (piece["rest"].clone(), requests + 1);
    }
    (found.into(), requests)
}

#[test]
fn a_list_says_what_each_member_is_and_where_it_is_from() {
    let (mut world, _) = game(ORCS);
    let members = &ask(&mut world, json!({ "op": "list", "path": "GAME/mobs/1" }))["members"];
    assert_eq!(each(members, "name"), json!(["name", "hp", "at", "speed", "gear", "hurt"]));
    assert_eq!(each(members, "text"), json!(["\"orc\"", "7", "=v2 1 2", "1.5", "{1 member}", "(amount, by)"]));
    assert_eq!((&members[0]["origin"], &members[1]["origin"]), (&json!("inherited"), &json!("written")));

    let boss = ask(&mut world, json!({ "op": "member", "path": "GAME/boss" }));
    assert_eq!([&boss["reference"], &boss["label"], &boss["origin"]], ["GAME/mobs/0", "orc", "own"]);
    let lanes = ask(&mut world, json!({ "op": "list", "object": boss["object"], "path": "at", "from": 1 }));
    assert_eq!((&lanes["length"], each(&lanes["members"], "text")), (&json!(2), json!(["2.0"])));
    let steps = &ask(&mut world, json!({ "op": "explain", "path": "GAME/mobs/1/hp" }))["steps"];
    assert_eq!((each(steps, "what"), &steps[0]["line"]), (json!(["sets", "writes"]), &json!(2)));
}

#[test]
fn any_name_can_be_listed_and_written_and_a_fault_spoils_only_its_own_row() {
    let (mut world, game) =
        game(r#"{ "odd": { "&": 1, "ROOT": 2, "a/b~": 3, "": 4, "7": 5, "bad": "=nope", "<b>": 6 } }"#);
    let members = &ask(&mut world, json!({ "op": "list", "path": "GAME/odd" }))["members"];
    assert_eq!(each(members, "text"), json!(["1", "2", "3", "4", "5", null, "6"]));
    assert!(members[5]["error"]["message"].as_str().unwrap().contains("nope"));
    assert_eq!(each(&ask(&mut world, json!({ "op": "locate", "path": "GAME/odd/bad" }))["trail"], "index")[2], 5);
    for name in ["&", "ROOT", "a/b~", "", "7"] {
        ask(&mut world, json!({ "op": "set", "path": ["GAME", "odd", name], "value": 9 }));
        assert_eq!(world.get(game, [jc_runtime::Key::new("odd"), jc_runtime::Key::new(name)]), Ok(9));
    }
}

#[test]
fn an_id_stays_with_its_object_while_the_list_shifts() {
    let (mut world, game) = game(ORCS);
    let second = ask(&mut world, json!({ "op": "member", "path": "GAME/mobs/1" }))["object"].clone();
    world.delete(game, "mobs/0").unwrap();
    assert_eq!(ask(&mut world, json!({ "op": "get", "object": second, "path": "hp" })), 7);
    let trail = &ask(&mut world, json!({ "op": "locate", "object": second, "path": "at/x" }))["trail"];
    assert_eq!((each(trail, "name"), &trail[2]["object"]), (json!(["GAME", "mobs", "0", "at"]), &second));
    world.delete(game, "mobs/0").unwrap();
    assert!(refusal(&mut world, json!({ "op": "set", "object": second, "path": "hp", "value": 1 })).contains("gone"));
    assert_eq!(world.get(game, "mobs/0/hp"), Ok(10));
}

#[test]
fn edits_follow_the_rules_of_a_write() {
    let (mut world, game) = game(ORCS);
    let mut set = |path: &str, name: &str, value: Value| {
        ask(&mut world, json!({ "op": "set", "path": format!("GAME/{path}"), name: value }))["text"].clone()
    };
    assert_eq!(set("boss/speed", "value", json!(3)), "3.0");
    assert_eq!(set("boss/hp", "text", json!("9007199254740993")), "9007199254740993");
    assert_eq!(set("boss/name", "value", json!(["=raw", "=v2 1 1"])), "\"=v2 1 1\"");
    assert_eq!(set("boss/at", "value", json!("=v2 5 6")), "=v2 5 6");
    assert_eq!(set("boss/at/y", "value", json!(0.5)), "0.5");
    assert_eq!(set("boss/gear", "text", json!("{ z: 1, a: ['x'] }")), "{2 members}");
    set("target", "value", json!("=p GAME/mobs/1"));
    assert_eq!((world.get(game, "mobs/0/at"), world.get(game, "target/hp")), (Ok(V2 { x: 5.0, y: 0.5 }), Ok(7)));
    assert_eq!(world.keys(game, "boss/gear").unwrap(), ["z", "a"]);

    let hash = world.hash().unwrap();
    for (value, wanted) in [("ten", "string"), ("=v2 1", "takes 2 numbers"), ("=fn", "cannot be used here")] {
        let said = refusal(&mut world, json!({ "op": "set", "path": "GAME/boss/hp", "value": value }));
        assert!(said.contains(wanted), "{said}");
    }
    assert_eq!(world.hash().unwrap(), hash);
}

#[test]
fn a_call_gives_its_result_or_its_error() {
    let (mut world, game) = game(ORCS);
    let hurt = |name: &str, value: Value| json!({ "op": "call", "path": "GAME/boss/hurt", name: value });
    assert_eq!(ask(&mut world, hurt("arguments", json!([3, "=p GAME/mobs/2"])))["text"], "GAME/mobs/2");
    assert_eq!(ask(&mut world, hurt("text", json!("1, 'me'")))["text"], "\"me\"");
    assert_eq!(world.get(game, "boss/hp"), Ok(6));
    assert!(refusal(&mut world, hurt("text", json!(""))).contains("null"));
    assert!(refusal(&mut world, json!({ "op": "call", "path": "GAME/boss/hrut" })).contains("did you mean `hurt`?"));
    world.collect(None, "roar").unwrap();
    ask(&mut world, json!({ "op": "call", "path": "GAME/boss/roar" }));
    assert_eq!(world.drain_events().len(), 1);
}

#[test]
fn a_search_finds_names_and_values_in_all_the_files() {
    let mut world = World::new();
    let files = [("main.json", ORCS), ("lore/Names.json", r#"["Élan", "a=b"]"#), ("broken.json", "{")];
    world.mount(Source::texts(files)).unwrap();
    world.start_game("main").unwrap();
    let files = &ask(&mut world, json!({ "op": "list", "path": "DOCS" }))["members"];
    assert_eq!(each(files, "kind"), json!(["unread", "unread", "object"]));
    assert_eq!(search(&mut world, "hp = 7").0, json!(["GAME/mobs/1/hp"]));
    assert_eq!(search(&mut world, "éLAN").0, json!(["DOCS/lore/Names__json/0"]));
    assert_eq!(search(&mut world, "a=b").0, json!(["DOCS/lore/Names__json/1"]));
    assert_eq!(search(&mut world, "BREE").0, json!(["GAME/breed"]));
    assert_eq!(search(&mut world, "target=null").0, json!(["GAME/target"]));
    assert_eq!(search(&mut world, "axe=true").0.as_array().unwrap().len(), 4);
}

#[test]
fn a_search_of_a_large_game_goes_in_pieces_misses_nothing_and_makes_no_nodes() {
    let (mut world, game) = game(ORCS);
    world.call(game, "breed", (99_997,)).unwrap();
    let marked: Vec<_> = (0..100_000).step_by(641).map(|index| format!("GAME/mobs/{index}/gear/axe")).collect();
    marked.iter().for_each(|path| world.set(game, path, false).unwrap());
    let before = world.memory_use().game;
    let (found, requests) = search(&mut world, "axe=false");
    assert_eq!(found, json!(marked));
    assert!((10..20).contains(&requests), "{requests}");
    assert_eq!(world.memory_use().game, before);

    assert!(refusal(&mut world, json!({ "op": "get", "path": "GAME" })).contains("limit of 100000 values"));
    let last = ask(&mut world, json!({ "op": "list", "path": "GAME/mobs", "from": 99_998 }));
    assert_eq!((&last["length"], each(&last["members"], "name")), (&json!(100_000), json!(["99998", "99999"])));
    assert!(
        ask(&mut world, json!({ "op": "search", "text": "x", "rest": [9, 0, 4_000_000_000_u32, 1] }))["rest"].is_null()
    );
}

#[test]
fn a_search_passes_over_copies_that_double() {
    let levels = (1..40).map(|n| format!(r#""l{n}": {{ "a": "=p -l FILE/l{0}", "b": "=p -l FILE/l{0}" }}"#, n - 1));
    let mut world = World::new();
    let text = format!(r#"{{ "l0": {{}}, {} }}"#, levels.collect::<Vec<_>>().join(","));
    world.mount(Source::texts([("bomb.json", &*text), ("z.json", r#"{ "needle": 1 }"#)])).unwrap();
    assert_eq!(search(&mut world, "needle"), (json!(["DOCS/z__json/needle"]), 1));
}

#[test]
fn what_a_base_gives_by_reference_is_inherited_and_what_a_script_stores_is_written() {
    let (mut world, _) = game(
        r#"{ "base": { "a": 1, "b": 2 }, "heir": { "_INCL__": "=p -r FILE/base", "b": 3 }, "slot": { "a": 1 },
             "init": ["=fn", { "a": 8 }, "!slot"] }"#,
    );
    let members = &ask(&mut world, json!({ "op": "list", "path": "GAME/heir" }))["members"];
    assert_eq!((each(members, "name"), each(members, "origin")), (json!(["b", "a"]), json!(["own", "inherited"])));
    assert_eq!(ask(&mut world, json!({ "op": "member", "path": "GAME/heir" }))["length"], 2);
    assert_eq!(ask(&mut world, json!({ "op": "locate", "path": "GAME/heir/a" }))["trail"][2]["index"], 1);
    assert_eq!(ask(&mut world, json!({ "op": "member", "path": "GAME/slot/a" }))["origin"], "written");
    assert_eq!(ask(&mut world, json!({ "op": "explain", "path": "GAME/slot/a" }))["written"], true);
}

#[test]
fn long_strings_make_the_pieces_of_a_search_shorter() {
    let (mut world, game) = game(r#"{ "pages": [] }"#);
    world.set(game, "pages", vec!["x".repeat(100_000); 100]).unwrap();
    assert!(search(&mut world, "y").1 > 5);
}
