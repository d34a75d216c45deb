//! Raw inputs, and the commands that bindings make of them.

use jc_runtime::{ErrorKind, Handle, LoadOptions, SaveHeader, Source, Value, World};
use jc_tests::Printed;

use crate::{at, failure, game};

const MAIN: &str = r#"{
    "player": { "=": "prefab", "name": "ann",
        "say":  ["=fn what value", "'{} {} {}' ( @name $what $value ) format print"],
        "jump": ["=fn v", "( 'jump' $v ) .say"], "walk": ["=fn v", "( 'walk' $v ) .say"],
        "cast": ["=fn v", "( 'cast' $v ) .say"], "look": ["=fn v", "( 'look' $v ) .say"],
        "dash": ["=fn v", "( 'dash' $v ) .say"],
        "controls": { "=": "component input", "commands": {
            "jump": ["key/space", "pad/a"],
            "dash": { "inputs": { "input": "key/space", "with": "key/shift" } },
            "cast": { "on": "release", "inputs": "pad/trigger", "threshold": 0.25 },
            "look": { "on": "input", "inputs": { "input": "mouse/dx", "scale": 2 } },
            "walk": { "on": "change", "inputs": [
                "key/d", { "input": "key/a", "scale": -1 }, { "input": "pad/x", "dead_zone": 0.5 }] } } } },
    "ann": { "_INCL__base": "=p -l FILE/player" },
    "bob": { "_INCL__base": "=p -l FILE/player", "name": "bob",
        "controls": { "devices": { "pad": "pad2", "key": null, "mouse": null } } },
    "menu": { "init": ["=fn", "@controls disable"], "pick": ["=fn", "'pick' print @controls disable"],
        "controls": { "=": "component input", "priority": 1, "commands": { "pick": "key/space", "next": "key/d" } } }
}"#;

struct Rig {
    world: World,
    game: Handle,
    printed: Printed,
}

impl Rig {
    fn new() -> Self {
        let (mut world, game) = game(MAIN);
        Self { printed: Printed::by(&mut world), world, game }
    }

    #[track_caller]
    fn heard(&mut self) -> String {
        assert_eq!(self.world.take_messages(), []);
        self.printed.take().join(", ")
    }

    #[track_caller]
    fn give(&mut self, inputs: &[(&str, f64)]) -> String {
        inputs.iter().for_each(|(name, value)| _ = self.world.input(name, *value).unwrap());
        self.heard()
    }

    #[track_caller]
    fn frame(&mut self) -> String {
        self.world.frame(0.1).unwrap();
        self.heard()
    }

    fn enable(&mut self, path: &str, enabled: bool) {
        let object = at(&mut self.world, self.game, path);
        self.world.set_enabled(object, enabled).unwrap();
    }
}

#[test]
fn a_press_counts_once_however_many_inputs_make_it() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("key/space", 1.0), ("key/space", 1.0), ("pad/a", 1.0), ("key/space", 0.0)]), "ann jump 1");
    assert_eq!(rig.give(&[("pad/a", 0.0), ("pad/a", 1.0)]), "ann jump 1");
    assert_eq!((rig.world.input("pad/a", 0.0), rig.world.input("key/f12", 1.0)), (Ok(true), Ok(false)));
}

#[test]
fn a_release_has_a_threshold_and_motion_is_never_merged() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("pad/trigger", 0.2), ("pad/trigger", 0.0), ("pad/trigger", 0.3)]), "");
    assert_eq!(rig.give(&[("pad/trigger", 0.125)]), "ann cast 0.125");
    assert_eq!(rig.give(&[("mouse/dx", 3.0), ("mouse/dx", 3.0), ("mouse/dx", 0.0)]), "ann look 6, ann look 6");
}

#[test]
fn an_axis_has_a_dead_zone_and_opposites_cancel() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("pad/x", 0.4), ("pad/x", -0.75), ("pad/x", 0.75)]), "ann walk -0.5, ann walk 0.5");
    assert_eq!(rig.give(&[("key/d", 1.0), ("pad/x", 1.0), ("pad/x", 0.0)]), "ann walk 1");
    assert_eq!(rig.give(&[("key/a", 1.0), ("key/d", 0.0), ("key/a", 0.0)]), "ann walk 0, ann walk -1, ann walk 0");
}

#[test]
fn a_chord_takes_its_key_from_the_plain_binding() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("key/shift", 1.0), ("key/space", 1.0), ("key/shift", 0.0)]), "ann dash 1");
    assert_eq!(rig.give(&[("key/space", 0.0), ("key/space", 1.0), ("key/shift", 1.0)]), "ann jump 1");
}

#[test]
fn players_share_bindings_and_not_devices() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("pad2/a", 1.0), ("pad/x", 1.0), ("pad2/x", -1.0)]), "bob jump 1, ann walk 1, bob walk -1");
}

#[test]
fn a_context_above_takes_its_inputs_until_it_is_disabled() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("key/d", 1.0)]), "ann walk 1");
    rig.enable("menu/controls", true);
    assert_eq!((rig.frame(), rig.give(&[("pad/a", 1.0), ("pad/a", 0.0)])), ("ann walk 0".into(), "ann jump 1".into()));
    // The press that closes the menu is still held, and is no jump.
    assert_eq!((rig.give(&[("key/space", 1.0)]), rig.frame()), ("pick".into(), "ann walk 1".into()));
    rig.enable("ann", false);
    assert_eq!((rig.frame(), rig.give(&[("pad/x", -1.0)])), ("ann walk 0".into(), String::new()));
}

#[test]
fn a_held_input_follows_a_rebinding() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("key/d", 1.0), ("key/j", 1.0)]), "ann walk 1");
    rig.world.set(rig.game, "ann/controls/commands/walk/inputs/0", "key/l").unwrap();
    rig.world.set(rig.game, "ann/controls/commands/jump/0", "key/j").unwrap();
    assert_eq!((rig.frame(), rig.frame()), ("ann walk 0".into(), String::new()));
    assert_eq!(rig.give(&[("key/d", 0.0), ("key/j", 0.0), ("key/j", 1.0), ("key/l", 1.0)]), "ann jump 1, ann walk 1");

    let bob = at(&mut rig.world, rig.game, "bob");
    rig.world.put(rig.game, "ann/controls/receiver", bob).unwrap();
    assert_eq!(rig.frame(), "ann walk 0, bob walk 1");
    rig.world.delete(rig.game, "ann/controls").unwrap();
    assert_eq!(rig.frame(), "bob walk 0");
}

#[test]
fn a_receiver_with_two_contexts_keeps_the_command_that_is_still_held() {
    let mut rig = Rig::new();
    let ann = at(&mut rig.world, rig.game, "ann");
    rig.world.put(rig.game, "bob/controls/receiver", ann).unwrap();
    assert_eq!(rig.give(&[("key/d", 1.0), ("pad2/x", -1.0)]), "ann walk 1, ann walk -1");
    assert_eq!((rig.give(&[("pad2/x", 0.0)]), rig.frame()), ("ann walk 0, ann walk 1".into(), String::new()));
}

#[test]
fn a_receiver_that_is_removed_is_told_nothing_more() {
    let mut rig = Rig::new();
    assert_eq!(rig.give(&[("key/d", 1.0)]), "ann walk 1");
    rig.world.delete(rig.game, "ann").unwrap();
    assert_eq!((rig.frame(), rig.give(&[("key/d", 0.0)])), (String::new(), String::new()));
    assert_eq!(rig.world.len(rig.game, "ROOT/INPUT/told"), Ok(0));
}

#[test]
fn bindings_and_held_inputs_are_saved_and_rolled_back() {
    let (mut rig, mut other) = (Rig::new(), Rig::new());
    let before = rig.world.snapshot().unwrap();
    rig.world.set(rig.game, "ann/controls/commands/jump/0", "key/j").unwrap();
    assert_eq!(rig.give(&[("key/d", 1.0), ("pad/trigger", 1.0)]), "ann walk 1");
    other.world.load(&rig.world.save(&SaveHeader::default()).unwrap(), LoadOptions::default()).unwrap();
    assert_eq!(other.world.hash(), rig.world.hash());
    assert_eq!(other.give(&[("key/d", 1.0), ("key/j", 1.0)]), "ann jump 1");
    other.world.release_inputs().unwrap();
    assert_eq!(other.heard(), "ann walk 0");

    rig.world.restore(&before).unwrap();
    assert_eq!(rig.give(&[("key/j", 1.0), ("key/d", 1.0)]), "ann walk 1");
}

#[test]
fn a_mod_changes_the_bindings_of_all_who_inherit_them() {
    let mut world = World::new();
    let (printed, change) =
        (Printed::by(&mut world), r#"{ "player": { "controls": { "commands": { "jump": ["=append", "pad/b"] } } } }"#);
    [MAIN, change].into_iter().for_each(|text| world.mount(Source::texts([("main.json", text)])).unwrap());
    world.start_game("main").unwrap();
    assert_eq!((world.input("pad2/b", 1.0), printed.take()), (Ok(true), vec!["bob jump 1".to_owned()]));
}

#[test]
fn a_replay_has_the_commands_and_takes_no_input() {
    let (mut rig, mut other) = (Rig::new(), Rig::new());
    rig.world.start_recording(1).unwrap();
    let mut heard = vec![rig.give(&[("key/d", 1.0), ("pad2/x", 0.75), ("pad2/x", 1.0), ("key/space", 1.0)])];
    rig.enable("ann", false);
    heard.push(rig.frame());
    rig.world.release_inputs().unwrap();
    heard.push(rig.frame());

    other.world.start_replay(&rig.world.stop_recording().unwrap()).unwrap();
    assert_eq!(failure(other.world.input("key/d", 1.0)), ErrorKind::Invalid);
    while other.world.replay_frame().unwrap() {}
    assert_eq!((other.heard(), other.world.hash()), (heard.join(", "), rig.world.hash()));
    assert_eq!(heard[1..], ["ann walk 0", "bob walk 0"]);
}

#[test]
fn a_faulty_command_is_logged_once_with_its_place_and_the_rest_work() {
    for (command, says) in [
        (r#""space""#, "`space` is not the name of an input"),
        ("[3]", "the name of an input"),
        (r#"{ "inputs": "key/b", "on": "hold" }"#, "`on` has to be"),
        (r#"{ "inputs": "key/b", "treshold": 1 }"#, "did you mean `threshold`?"),
        (r#"{ "inputs": "key/b", "threshold": 0 }"#, "more than 0"),
        (r#"{ "inputs": "key/b", "receiver": 3 }"#, "`receiver`"),
        (r#"{ "on": "press" }"#, "needs `inputs`"),
        (r#"[{ "input": "key/b", "dead_zone": 1 }]"#, "`dead_zone`"),
        (r#"[{ "input": "key/b", "scale": "big" }]"#, "`scale`"),
    ] {
        let (mut world, game) = game(&format!(
            r#"{{ "n": 0, "good": ["=fn", "@n 1 + !n"],
                  "controls": {{ "=": "component input", "commands": {{ "bad": {command}, "good": "key/b" }} }} }}"#
        ));
        world.input("key/b", 1.0).unwrap();
        world.frame(0.1).unwrap();
        let logged: Vec<String> = world.take_messages().iter().map(ToString::to_string).collect();
        let is_right = |text: &String| ["main.json:2:", "commands/bad", says].iter().all(|part| text.contains(part));
        assert!(logged.len() == 1 && is_right(&logged[0]), "{command}: {logged:?}");
        assert_eq!(world.get(game, "n"), Ok(1));
    }
}

#[test]
fn bad_inputs_are_refused() {
    let Rig { mut world, game, .. } = Rig::new();
    let hash = world.hash();
    for (name, value) in [("space", 1.0), ("key/", 1.0), ("", 1.0), ("key/d", f64::NAN), ("key/d", f64::INFINITY)] {
        assert_eq!(failure(world.input(name, value)), ErrorKind::Invalid);
    }
    assert_eq!((world.input("key/d", 0.0), world.release_inputs(), world.hash()), (Ok(true), Ok(()), hash));

    world.connect(game, "poke", |world, _, ()| world.input("key/d", 1.0).map(drop)).unwrap();
    world.call(game, "poke", ()).unwrap();
    assert_eq!(world.take_messages()[0].kind(), ErrorKind::Busy);

    (0..1024).for_each(|number| _ = world.input(&format!("made_up/{number}"), 1.0).unwrap());
    assert_eq!(failure(world.input("key/d", 1.0)), ErrorKind::Limit);
    world.put(game, "ROOT/INPUT/held/0", Value::Null).unwrap();
    assert_eq!(failure(world.input("key/d", 0.0)), ErrorKind::Content);
}
