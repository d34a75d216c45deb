//! Explanations of what the running game has done, provenance, references, and state machines as data.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use jc_runtime::Provenance::{Inherited, Own, Written};
use jc_runtime::{ErrorKind, Handle, LoadOptions, SaveHeader, Source, Template, World, native_type};
use serde_json::json;

use crate::{at, failure, game, game_with};

const CAMP: &str = r#"{
    "mob": { "hp": 10, "stats": { "str": 1 } },
    "orc": { "=": "prefab", "_INCL__": "=p -l FILE/mob", "hp": "=add 4", "core": {}, "aim": "=p -tw core" },
    "mobs": [], "pet": null, "numbers": [1, 2, 3], "first": "=p -r mobs/0/hp",
    "fan": { "_INCL__": "=p -r FILE/mob" },
    "init": ["=fn", "@orc @mobs spawn drop"]
}"#;

/// Each step as `WHAT TEXT = VALUE`, and then what it came by.
#[track_caller]
fn steps(world: &mut World, from: Handle, path: &str) -> Vec<String> {
    let line = |step: &jc_runtime::ExplanationStep| {
        let via: String = step.via.iter().map(|via| format!(" < {}", via.text)).collect();
        format!("{} {} = {}{via}", step.what, step.text, step.value.as_deref().unwrap_or("nothing"))
    };
    world.explain(from, path).unwrap().steps.iter().map(line).collect()
}

#[test]
fn a_spawned_object_is_explained_by_its_prefab_and_then_by_what_the_game_wrote() {
    let (mut world, game) = game(CAMP);
    let from_files = [
        r#"sets 10 = 10 < the game's copy of DOCS/main__json/orc < "=p -l FILE/mob""#,
        r#"adds "=add 4" = 14 < the game's copy of DOCS/main__json/orc"#,
    ];
    assert_eq!(steps(&mut world, game, "mobs/0/hp"), from_files);
    assert!(!world.explain(game, "mobs/0/hp").unwrap().written && world.explain(game, "mobs/0").unwrap().written);

    world.set(game, "first", 3).unwrap();
    let save = world.save(&SaveHeader::default()).unwrap();
    for _ in 0..2 {
        let since = ["writes a new value = 3", r#"refers "=p -r mobs/0/hp" = 3"#];
        assert_eq!(steps(&mut world, game, "first"), [from_files, since].concat());
        assert!(world.explain(game, "first").unwrap().written);
        world.load(&save, LoadOptions::default()).unwrap();
    }
}

#[test]
fn what_the_game_stores_deletes_and_rearranges_is_told() {
    let (mut world, game) = game(CAMP);
    let (mob, numbers) = (at(&mut world, game, "mob/stats"), at(&mut world, game, "numbers"));
    world.set(game, "pet", mob).unwrap();
    assert_eq!(
        steps(&mut world, game, "pet"),
        ["sets null = null", r#"sets { "str": 1 } = {1 member}"#, "refers to DOCS/main__json/mob/stats = {1 member}"]
    );
    world.delete(mob, "str").unwrap();
    assert_eq!(steps(&mut world, game, "mob/stats/str"), ["sets 1 = 1", "deletes the member = nothing"]);
    world.put(mob, "luck", 7).unwrap();
    assert_eq!(steps(&mut world, game, "mob/stats/luck"), ["writes a new value = 7"]);
    world.delete(numbers, 0).unwrap();
    assert_eq!(steps(&mut world, game, "numbers"), ["sets [1, 2, 3] = [1, 2, 3]", "writes what is in it = [2, 3]"]);
    assert_eq!(steps(&mut world, game, "numbers/0"), ["writes the list in a new order = 2"]);
    world.destroy(mob).unwrap();
    assert_eq!(steps(&mut world, game, "pet")[1], "refers to a removed object = null");
    assert_eq!(failure(world.explain(game, "mob/nothing")), ErrorKind::NotFound);
    assert_eq!(failure(world.explain(game, "numbers/9")), ErrorKind::NotFound);
}

#[test]
fn provenance_tells_of_the_member_itself() {
    let (mut world, game) = game(CAMP);
    world.set(game, "mobs/0/stats/str", 1).unwrap();
    for (path, expected) in [
        ("", Own),
        ("ROOT", Own),
        ("orc/hp", Own),
        ("orc/stats", Inherited),
        ("orc/stats/str", Inherited),
        ("mob/stats/str", Own),
        ("fan/hp", Inherited),
        ("numbers/1", Own),
        ("first", Own),
        ("mobs", Own),
        ("mobs/0", Written),
        ("mobs/0/hp", Inherited),
        ("mobs/0/aim", Inherited),
        ("mobs/0/stats", Inherited),
        ("mobs/0/stats/str", Written),
        ("ROOT/TIME/scale", Inherited),
    ] {
        assert_eq!(world.provenance(game, path).unwrap(), expected, "{path}");
    }
    assert_eq!(failure(world.provenance(game, "orc/mana")), ErrorKind::NotFound);
}

#[test]
fn a_reference_says_where_it_leads_next() {
    let (mut world, game) = game(
        r#"{ "at": "=v2 1 2", "x": "=p -r at/x", "again": "=p -r x", "lost": "=p -r nowhere",
        "orc": {}, "foe": "=p -w orc" }"#,
    );
    let target = |world: &mut World, path| world.reference(game, path).unwrap().map(|reference| reference.target);
    for (path, leads_to) in [("x", "/at/x"), ("again", "/x"), ("ROOT/GAME", "")] {
        assert_eq!(target(&mut world, path), Some(Some(format!("ROOT/DOCS/main__json{leads_to}"))));
    }
    assert_eq!(target(&mut world, "at/x"), None);
    world.delete(game, "orc").unwrap();
    assert_eq!(["lost", "foe"].map(|path| target(&mut world, path)), [Some(None), Some(None)]);
    assert_eq!(failure(world.reference(game, "nowhere")), ErrorKind::NotFound);
}

#[test]
fn native_values_templates_and_the_hosts_forms_are_explained() {
    #[derive(Clone, Default)]
    struct Color {
        r: u8,
        g: u8,
    }
    let rolls = Arc::new(AtomicI32::new(0));
    let counted = rolls.clone();
    let main =
        r#"{ "tint": ["=then", "=color 1 2", { "g": 5 }, { "r": "=mul 9" }], "gun": "=turret 3", "hp": "=dice" }"#;
    let (mut world, game) = game_with(main, |world| {
        world.register_type(native_type!(Color as "color" { r, g }))?;
        world.register_form("dice", move |_| Ok(counted.fetch_add(1, Ordering::Relaxed) + 6))?;
        world.register_template("turret", Template::object().parameter("range").value("ammo", 20))
    });
    assert_eq!(steps(&mut world, game, "tint/r"), [r#"sets "=color 1 2" = 1"#, r#"multiplies "=mul 9" = 9"#]);
    assert_eq!(steps(&mut world, game, "gun/ammo"), [r#"sets 20 = 20 < "=turret 3""#]);
    assert_eq!(steps(&mut world, game, "gun/range"), ["sets 3 = 3"]);
    assert_eq!(["gun/ammo", "gun/range"].map(|path| world.provenance(game, path).unwrap()), [Inherited, Own]);
    assert_eq!(steps(&mut world, game, "hp"), [r#"sets "=dice" = 6"#]);
    assert_eq!(rolls.load(Ordering::Relaxed), 1);
}

#[test]
fn an_explanation_follows_a_remount() {
    let (mut world, game) = game(r#"{ "hp": ["=then", 1, "=add 1"] }"#);
    assert_eq!(steps(&mut world, game, "hp").len(), 2);
    world.remount([Source::texts([("main.json", r#"{ "hp": 5 }"#)])], LoadOptions::default()).unwrap();
    assert_eq!(steps(&mut world, game, "hp"), ["sets 5 = 5"]);
}

#[test]
fn the_longest_chains_of_includes_copies_and_references_are_explained() {
    let link = |n: usize| {
        let below = n - 1;
        format!(
            r#""o{n}": {{ "_INCL__": "=p -l FILE/o{below}" }}, "c{n}": "=p -c c{below}", "r{n}": "=p -r r{below}","#
        )
    };
    let links: String = (1..=250).map(link).collect();
    let (mut world, game) = game(&format!(r#"{{ {links} "o0": {{ "hp": 1 }}, "c0": 1, "r0": 1 }}"#));
    assert_eq!(world.explain(game, "o250/hp").unwrap().steps[0].via.len(), 250);
    for path in ["o250", "c250", "r250"] {
        assert_eq!(world.explain(game, path).unwrap().steps.len(), 251, "{path}");
    }
}

#[test]
fn state_groups_have_their_needs_and_the_transitions_that_can_happen() {
    let (mut world, game) = game(
        r#"{ "base": { "die": ["=fn", "'life/dead' goto"], "land": ["=fn", "'move/ground' goto"] },
        "shared": { "launch": ["=fn", "'move/air' force_goto"], "land": ["=fn", "'life/dead' goto"] },
        "hero": { "_INCL__": "=p -l FILE/base", "_INCL__shared": "=p -r FILE/shared",
            "die": ["=fn", ".super"], "land": ["=fn"],
            "life": { "=": "states alive", "dead": {}, "alive": {
                "move": { "=": "states ground", "_HISTORY": true, "_NEEDS": "wings/on",
                    "ground": { "jump": ["=fn", "'move/air' goto 'move/air' goto 'move/nowhere' goto"] },
                    "air": { "_NEEDS": ["life/alive", "sky/clear"] } } } },
            "wings": { "=": "states on", "on": {} }, "sky": { "=": "states clear", "clear": {} } } }"#,
    );
    let (hero, hash) = (at(&mut world, game, "hero"), world.hash());
    let groups = serde_json::to_value(world.state_groups(hero).unwrap()).unwrap();
    assert_eq!(groups[0]["transitions"], json!([{ "from": null, "to": "life/dead", "on": "die" }]));
    let expected = json!({
        "name": "move", "inside": "life/alive", "needs": ["wings/on"], "initial": "ground", "history": true,
        "active": "ground",
        "states": [{ "name": "ground", "needs": [] }, { "name": "air", "needs": ["sky/clear"] }],
        "transitions": [
            { "from": null, "to": "move/air", "on": "launch" },
            { "from": "move/ground", "to": "move/air", "on": "jump" },
        ],
    });
    assert_eq!((&groups[1], world.hash()), (&expected, hash));
    let state = at(&mut world, hero, "life/alive");
    assert_eq!(failure(world.state_groups(state)), ErrorKind::WrongKind);
    assert_eq!(world.state_groups(game).unwrap(), []);
}
