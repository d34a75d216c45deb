//! Trying a save without playing it, and showing one.

use jc_runtime::{ChangeKind, ErrorKind, LoadOptions, SaveHeader, Source, World, save_to_json};
use jc_tests::{Printed, start};
use serde_json::json;

use crate::manifest::{host, stand_ins};
use crate::{at, failure, game};

fn mounted(mut world: World, main: &str) -> World {
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world
}

fn save_of(mut world: World, main: &str) -> Vec<u8> {
    start(&mut world, main);
    assert_eq!(world.take_messages(), []);
    world.save(&SaveHeader::new("slot")).unwrap()
}

#[test]
fn a_check_gives_the_report_of_a_load_and_runs_no_script() {
    let save = save_of(World::new(), r#"{ "gold": 0, "hp": 9, "init": ["=fn", "5 !gold 1 !hp"] }"#);
    let now = r#"{ "_WAS": { "life": "hp" }, "life": 9, "new": { "init": ["=fn", "'begun' print"] } }"#;
    let mut world = mounted(World::new(), now);
    let printed = Printed::by(&mut world);

    let report = world.check_save(&save, LoadOptions::default()).unwrap();
    assert_eq!(printed.take(), [""; 0]);
    assert!(report.iter().any(|change| change.kind == ChangeKind::Dropped && change.path.ends_with("/gold")));
    assert_eq!(world.load(&save, LoadOptions::default()).unwrap(), report);
    assert_eq!(printed.take(), ["begun"]);
}

#[test]
fn a_check_leaves_the_running_game_as_it_was() {
    let main = r#"{ "orc": { "=": "prefab", "hp": 3 }, "mobs": [], "n": 0, "t": ["=on CLOCK/tick", "@n random + !n .beat"],
        "init": ["=fn", "@orc @mobs spawn drop 1 wait @orc @mobs spawn drop"] }"#;
    let play = |checks: bool| {
        let (mut world, game) = game(main);
        let (early, orc) = (world.save(&SaveHeader::default()).unwrap(), at(&mut world, game, "mobs/0"));
        world.collect(game, "beat").unwrap();
        let snapshot = world.snapshot().unwrap();
        for frame in 0..4 {
            world.frame(0.5).unwrap();
            world.set(orc, "hp", frame).unwrap();
            if checks {
                assert_eq!(world.check_save(&early, LoadOptions::default()).unwrap(), []);
                assert_eq!(failure(world.check_save(&early[..40], LoadOptions::default())), ErrorKind::Content);
            }
        }
        let beats = world.drain_events().len();
        let end = (world.hash().unwrap(), beats, world.save(&SaveHeader::default()).unwrap());
        world.restore(&snapshot).unwrap();
        (end, world.get::<i64>(orc, "hp").unwrap(), world.take_messages())
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn a_check_inside_a_callback_is_refused() {
    let (mut world, game) = game("{}");
    let save = world.save(&SaveHeader::default()).unwrap();
    world.connect(game, "go", move |world, _, ()| world.check_save(&save, LoadOptions::default()).map(drop)).unwrap();
    world.call(game, "go", ()).ok();
    assert_eq!(world.take_messages()[0].kind(), ErrorKind::Busy);
}

const NATIVE: &str = r#"{ "tint": "=color 1 2 3", "roll": "=dice", "bag": "=loot", "move": "=walker", "name": "",
    "init": ["=fn", "9 !tint/r 2 !roll 6 !bag/gold 'move/air' goto 'Who?' ask !name"] }"#;

#[test]
fn stand_ins_check_the_save_of_a_game_with_native_parts() {
    let (save, options) = (save_of(host(), NATIVE), LoadOptions::default());
    assert!(mounted(World::new(), NATIVE).check_save(&save, options.clone()).is_err());

    let lines = |main: &str| -> Vec<String> {
        mounted(stand_ins(), main).check_save(&save, options.clone()).unwrap().iter().map(ToString::to_string).collect()
    };
    assert_eq!(lines(NATIVE), ["guessed DOCS/main__json/bag: it is not checked: only the host can work out `=loot`"]);
    let changed = lines(&NATIVE.replace("=color 1 2 3", "=label"));
    assert!(changed.len() == 2 && changed[1].starts_with("dropped DOCS/main__json/tint: "), "{changed:?}");
}

#[test]
fn an_archived_value_loads_as_opaque_only_if_the_host_still_has_hooks() {
    let (main, options) = (r#"{ "a": null, "b": "=blob", "init": ["=fn", "@b !a"] }"#, LoadOptions::default());
    let with = |archive: bool| {
        let manifest = json!({ "jc_manifest": 1, "types": { "blob": { "has_default": true, "archive": archive } } });
        let mut world = World::new();
        world.register_manifest("host.json", manifest.to_string()).unwrap();
        world
    };
    let save = save_of(with(true), main);
    assert_eq!(mounted(with(true), main).check_save(&save, options.clone()).unwrap(), []);
    let error = mounted(with(false), main).check_save(&save, options.clone()).unwrap_err();
    assert!(error.message().contains("`blob`"), "{error}");
}

#[test]
fn a_save_is_shown_by_paths() {
    let main = r#"{ "orc": { "=": "prefab", "hp": 3, "pos": "=v2 0 0" }, "mobs": [], "best": null, "old": 1,
        "tint": "=color 1 2 0.5", "slow": { "=": "timer", "scale": 0.5 },
        "mood": { "=": "states calm", "calm": { "look": ["=on CLOCK/tick"] } },
        "work": { "=": "task", "run": ["=fn", "9 wait"] },
        "nap": ["=fn", "5 wait"], "hark": ["=fn", "self 'bell' await drop"], "talk": ["=fn", "'Who?' ask drop"],
        "init": ["=fn", "@orc @mobs spawn !best 2 !best/hp 1 2 v2 !best/pos self 'old' delete 9 !tint/r",
            "self 'hit' register .hit .nap .hark .talk 4 [ ] every drop"] }"#;
    let mut world = host();
    let game = start(&mut world, main);
    world.frame(1.0).unwrap();
    world.post(game, "nap", (7,)).unwrap();
    assert_eq!(world.take_messages(), []);
    let text = save_to_json(&world.save(&SaveHeader::new("Cave").with_data([0; 3])).unwrap()).unwrap();
    let shown: serde_json::Value = serde_json::from_str(&text.replace("DOCS/main__json", "MAIN")).unwrap();

    let header = &shown["header"];
    assert_eq!(json!([header["title"], header["time"], header["data_bytes"]]), json!(["Cave", 1.0, 3]));
    let tint = json!({ "type": "color", "fields": { "r": 9, "g": 2, "glow": 0.5 } });
    let written = json!({ "best": { "reference": "MAIN/mobs/0" }, "tint": tint });
    assert_eq!(shown["objects"]["MAIN"], json!({ "written": written, "deleted": ["old"] }), "{text}");
    assert_eq!(shown["objects"]["MAIN/mobs"], json!({ "items": [{ "object": "MAIN/mobs/0" }] }));
    let orc =
        json!({ "made_from": "MAIN/orc", "is": ["started"], "written": { "hp": 2, "pos": { "v2": [1.0, 2.0] } } });
    assert_eq!(shown["objects"]["MAIN/mobs/0"], orc);
    assert_eq!(shown["states"], json!({ "MAIN": { "active": ["mood/calm"] } }));
    assert_eq!(shown["timers"], json!({ "ROOT/TIME": { "now": 1.0 }, "MAIN/slow": { "now": 0.5 } }));

    let waits = shown["waits"].as_array().unwrap();
    let wait = |method: &str| waits.iter().find(|wait| wait["method"] == method).expect(&text);
    let inner = |method: &str| {
        let number = &wait(method)["inner_waits"][0];
        waits.iter().find(|wait| wait["wait"] == *number).unwrap_or(wait(method))
    };
    assert_eq!(inner("MAIN/nap")["until"], json!({ "seconds_left": 4.0, "timer": "ROOT/TIME" }));
    assert_eq!(inner("MAIN/hark")["until"], json!({ "event": "MAIN/bell" }));
    assert_eq!(inner("MAIN/talk")["word_and_inputs"], json!(["ask", "Who?"]));
    assert_eq!(shown["jobs"][0]["until"], json!({ "seconds_left": 3.0, "every": 4.0, "timer": "ROOT/TIME" }));
    assert_eq!(shown["tasks"]["MAIN/work"]["has_begun"], true);
    assert_eq!(shown["posted"], json!([{ "object": { "reference": "MAIN" }, "calls": "nap", "arguments": [7] }]));
    assert_eq!(shown["events"]["MAIN/hit"], json!({ "count": 1, "last": 0.0 }));
    assert_eq!(shown["events"]["ROOT/TIME/tick"], json!({ "subscribers": ["MAIN/mood/calm/look"] }));
    assert!(shown["code"].as_array().unwrap().contains(&json!({ "at": "MAIN/nap", "was": ["=fn", "5 wait"] })));
}
