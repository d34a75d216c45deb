//! A host's manifest, and the stand-ins that it gives a world with no host.

use jc_runtime::{Cubes, Declared, ErrorKind, Form, Source, Template, Type, V2, Value, World, native_type};

use crate::{failure, json};

/// As the first version wrote it. Every later one has to read this.
const VERSION_1: &str = include_str!("../../fixtures/manifests/1/host.json");

#[derive(Clone, Default)]
struct Color {
    r: u8,
    g: u8,
    glow: f32,
}

#[derive(Clone)]
struct Label {
    text: String,
    at: V2,
    size: i16,
}

impl Default for Label {
    fn default() -> Self {
        Self { text: "untitled".into(), at: V2 { x: 0.1, y: f32::INFINITY }, size: -3 }
    }
}

#[derive(Clone)]
struct Sound {
    volume: f64,
}

pub(crate) fn host() -> World {
    let mut world = World::new();
    world.register_word("distance", |_, _, (_, _): (V2, V2)| Ok(1.0)).unwrap();
    world.register_waiting_word("ask", true, |_, _, (_,): (String,), _| Ok(())).unwrap();
    world.register_method("explode", |_, _, ()| Ok(())).unwrap();
    world.register_form("dice", |_: &Form| Ok(7)).unwrap();
    world.register_form("loot", |_: &Form| Ok(Value::Object(vec![("gold".into(), 5.into())]))).unwrap();
    world.register_type(native_type!(Color as "color" { r, g, glow })).unwrap();
    world.register_type(native_type!(Label as "label" { text, at, size })).unwrap();
    let sound = Type::<Sound>::new("sound").field("volume", |it| &it.volume, |it| &mut it.volume);
    world.register_type(sound.with_form(|_| Ok(Sound { volume: 1.0 }), |_| "boom".into())).unwrap();
    let air = Template::object().listener("fall", "CLOCK/tick", |_, _, ()| Ok(())).value("tags", vec!["=up", "light"]);
    let ground = Template::object().value("dust", world.native(Color { r: 9, g: 0, glow: 0.5 }).unwrap());
    let odd = Value::Object(vec![("=".into(), 1.into()), ("far".into(), f64::INFINITY.into())]);
    world.register_template("walker", Template::states("ground").child("ground", ground).child("air", air)).unwrap();
    world.register_template("jump", Template::object().parameter("power").value("odd", odd)).unwrap();
    world.collect(None, "scored").unwrap();
    world
}

pub(crate) fn stand_ins() -> World {
    let mut world = World::new();
    world.register_manifest("host.json", VERSION_1).unwrap();
    world
}

/// What `check` says of `main`.
fn messages(mut world: World, main: &str) -> Vec<String> {
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world.check();
    world.take_messages().iter().map(ToString::to_string).collect()
}

fn dump(mut world: World, main: &str) -> String {
    world.mount(Source::texts([("main.json", main)])).unwrap();
    let root = world.root();
    json(&mut world, root, "DOCS/main")
}

#[test]
fn a_host_writes_the_pinned_text_and_its_stand_ins_write_the_same() {
    assert_eq!(host().manifest(), VERSION_1.replace("\r\n", "\n"));
    assert_eq!(stand_ins().manifest(), host().manifest());
}

#[test]
fn the_order_of_registration_does_not_show_and_the_last_of_a_name_counts() {
    let (mut a, mut b) = (World::new(), World::new());
    a.register_word("x", |_, _, ()| Ok(())).unwrap();
    a.register_word("y", |_, _, ()| Ok(())).unwrap();
    a.register_form("tween", |_: &Form| Ok(1)).unwrap();
    b.register_template("tween", Template::object()).unwrap();
    b.register_form("tween", |_: &Form| Ok(1)).unwrap();
    b.register_word("y", |_, _, ()| Ok(1)).unwrap();
    b.register_word("y", |_, _, ()| Ok(())).unwrap();
    b.register_word("x", |_, _, ()| Ok(())).unwrap();
    b.remount([Source::texts([("main.json", "{}")])], Default::default()).unwrap();
    assert_eq!(a.manifest(), b.manifest());
}

#[test]
fn stand_ins_give_the_values_that_the_host_gives() {
    let main = r#"{ "base": { "tint": "=color 200 10 0.1", "sign": { "=": "label", "size": 12, "at": "=v2 1 2" } },
        "kid": { "_INCL__": "=p -l FILE/base", "tint": { "g": "=add 5" }, "sign": { "text": "hi" } },
        "red": "=p int -r kid/tint/r", "same": "=p color -c base/tint", "bang": "=native explode",
        "move": { "=": "walker", "air": { "tags": ["=append", "x"] } } }"#;
    assert_eq!(messages(stand_ins(), main), [""; 0]);
    assert_eq!(dump(stand_ins(), main), dump(host(), main));
}

#[test]
fn what_the_host_declares_and_serves_reaches_a_check_through_the_manifest() {
    let host = || {
        let mut world = World::new();
        world.declare(Declared::Event, "touched");
        world.declare(Declared::Member, "player");
        world.declare(Declared::Family, "sprite");
        world.set_cubes("target", Cubes::default()).unwrap();
        world.register_template("body", Template::component("collider")).unwrap();
        world
    };
    let mut tool = World::new();
    tool.register_manifest("host.json", host().manifest()).unwrap();
    assert_eq!(tool.manifest(), host().manifest());

    let main = r#"{ "me": "=p -r ROOT/player", "a": ["=on touched", "@player/hp"], "b": ["=on tuoched"],
        "c": "=component sprite", "d": "=component spirte", "e": "=component targt", "f": "=component colider",
        "g": ["=fn", "self 'target' components drop  self 'collider' components"] }"#;
    let found = messages(tool, main);
    assert_eq!(found, messages(host(), main));
    let hints = ["`touched`?) [unraised-event]", "`sprite`?) [unknown-family]", "`target`?", "`collider`?"];
    assert!(found.len() == 4 && found.iter().zip(hints).all(|(message, hint)| message.contains(hint)), "{found:#?}");
}

#[test]
fn an_object_that_only_the_host_can_make_may_have_what_its_base_reads() {
    let main = r#"{ "base": { "spend": ["=fn", "@gold"] }, "bag": "=loot",
        "rich": { "_INCL__1": "=p -l FILE/base", "_INCL__2": "=p -l FILE/bag" } }"#;
    assert_eq!(messages(host(), main), [""; 0]);
    assert_eq!(messages(stand_ins(), main), [""; 0]);
}

#[test]
fn a_reload_gives_only_the_warnings_that_a_file_tells_by_itself() {
    let (mut world, _) = crate::game("{}");
    world.declare(Declared::Member, "player");
    let main = r#"{ "f": ["=fn", "@absent .unheard"], "me": "=p -r player", "a": 1, "a": 2,
        "b": { "_ALLOW": "repeated-key", "c": 1, "c": 2 } }"#;
    world.remount([Source::texts([("main.json", main)])], Default::default()).unwrap();
    let warnings = world.take_messages();
    assert_eq!(Vec::from_iter(warnings.iter().map(|warning| warning.message())), ["the key `a` is repeated"]);
}

#[test]
fn a_formatter_that_sorts_keys_changes_nothing() {
    let (mut sorted, mut world) = (serde_json::from_str::<serde_json::Value>(VERSION_1).unwrap(), World::new());
    sorted.sort_all_objects();
    world.register_manifest("host.json", sorted.to_string()).unwrap();
    let main = r#"{ "tint": "=color 200 10 0.1", "move": "=walker" }"#;
    assert_eq!(dump(world, main), dump(host(), main));
}

#[test]
fn stand_ins_find_the_faults_that_the_host_finds() {
    let main = r#"{ "a": "=color 256 0 0", "b": { "=": "label", "txet": "" }, "c": "=colour", "d": "=jump",
        "e": ["=fn", "1 distance"], "f": ["=fn", "[ 'x' ask drop ] defer"], "g": "=native explod",
        "h": ["=then", "=sound x", { "volum": 1 }], "i": ["=dice", "=p -c nowhere"], "j": ["=fn", ".scored .scorde"],
        "k": ["=fn", { "=": "dice" }, "drop drop"], "l": "=p color -r m", "m": "=sound x" }"#;
    assert_eq!(messages(stand_ins(), main), messages(host(), main));
    assert_eq!(messages(host(), main).len(), 12);
}

#[test]
fn what_a_hosts_form_makes_is_unknown_and_so_is_never_a_fault() {
    let main = r#"{ "base": { "hp": "=dice 3 6", "bag": "=loot" },
        "kid": { "_INCL__": "=p -l FILE/base", "hp": "=add 1", "bag": { "gold": "=mul 2" } },
        "hp": "=p int -r base/hp", "gold": "=p -w base/bag/gold", "tint": ["=color", "=dice 1", 0, 0],
        "rich": { "_INCL__": "=p -l FILE/base/bag" }, "shares": { "_INCL__": "=p -r FILE/base/bag" },
        "act": ["=actions", ["=delay", "=dice 2"]] }"#;
    assert_eq!(messages(host(), main), [""; 0]);
    assert_eq!(messages(stand_ins(), main), [""; 0]);

    let main = r#"{ "hp": "=dice 3 6", "same": "=p -r hp", "noise": ["=then", "=sound a.wav", { "volume": 2 }] }"#;
    let note = "\"(only the host can work out `=dice 3 6`)\"";
    assert_eq!(
        dump(stand_ins(), main),
        format!(r#"{{"hp":{note},"same":{note},"noise":"=sound a.wav (volume: 2.0)"}}"#)
    );
}

#[test]
fn calling_a_stand_in_is_an_error_at_its_place() {
    let mut world = stand_ins();
    let main =
        r#"{ "f": ["=fn", "0 0 v2 dup distance"], "g": "=native explode", "h": ["=fn", "'?' ask"], "n": "=dice" }"#;
    let game = jc_tests::start(&mut world, main);
    let error = world.call(game, "f", ()).unwrap_err().to_string();
    assert!(error.starts_with("main.json:1:28: the host's word `distance` cannot run without the host"), "{error}");
    assert!(world.call(game, "g", ()).unwrap_err().message().contains("the host's method `explode` cannot run"));
    assert!(world.call(game, "h", ()).unwrap_err().message().contains("the host's word `ask` cannot run"));
    assert_eq!(world.get::<i64>(game, "n").unwrap_err().message(), "only the host can work out `=dice`");
}

#[test]
fn keys_of_a_later_version_are_skipped() {
    let later = r#"{ "shaders": [1], "jc_manifest": 1, "words": { "w": { "inputs": 0, "outputs": 0, "doc": "" } },
        "types": { "t": { "resource": {}, "has_default": true, "fields": [{ "name": "n", "kind": "u8", "unit": "m" }] } } }"#;
    let mut world = World::new();
    world.register_manifest("host.json", later).unwrap();
    assert_eq!(messages(world, r#"{ "f": ["=fn", "w"], "t": "=t 1" }"#), [""; 0]);
}

#[test]
fn a_faulty_manifest_is_an_error_at_its_place_and_changes_nothing() {
    let cases = [
        (r#""words": []"#, "2:10: `words` has to be an object"),
        (r#""words": { "w": { "inputs": 1 } }"#, "2:17: `w` needs `outputs`"),
        (r#""words": { "w": { "inputs": 256 } }"#, "2:29: `inputs` has to be a whole number from 0 to 255"),
        (r#""words": { "@w": { "inputs": 0, "outputs": 0 } }"#, "2:12: `@w` cannot name a word"),
        (r#""words": { "w": { "inputs": 0, "outputs": 2, "waits": true } }"#, "2:12: `w` waits, so"),
        (r#""methods": { "m": { "on": "" } }"#, "2:14: "),
        (r#""forms": { "f": {}, "a b": {} }"#, "2:21: `a b` cannot name a form"),
        (r#""types": { "t": { "fields": [{ "name": "n", "kind": "u9" }] } }"#, "2:53: `u9` is not a kind of field"),
        (
            r#""types": { "t": { "fields": [{ "name": "n", "kind": "u8", "default": -1 }] } }"#,
            "2:70: the default of `n`",
        ),
        (r#""templates": { "t": { "members": [{ "name": "m", "method": "m" }] } }"#, "2:60: `m` is not among"),
        (
            r#""templates": { "t": { "members": [{ "name": "m", "value": { "=": "v4" } }] } }"#,
            "2:66: `v4` is not a kind",
        ),
        (r#""events": { "e" }"#, "2:17: expected `:`"),
    ];
    let wholes = [
        ("", "1:1: the file is empty"),
        ("[]", "1:1: this is not a host's manifest"),
        (r#"{ "jc_manifest": 2, "words": 1 }"#, "1:18: the manifest is too new"),
        (r#"{ "jc_manifest": "1" }"#, "1:18: `jc_manifest` has to be"),
    ];
    let cases = cases.map(|(section, error)| (format!("{{ \"jc_manifest\": 1,\n{section} }}"), error));
    for (text, expected) in cases.into_iter().chain(wholes.map(|(text, error)| (text.to_owned(), error))) {
        let mut world = World::new();
        let error = world.register_manifest("host.json", &text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("host.json:{expected}")), "{text}: {error}");
        assert_eq!(world.manifest(), World::new().manifest());
    }
    assert_eq!(failure(World::new().register_manifest("host.json", "[".repeat(100_000))), ErrorKind::Limit);
}
