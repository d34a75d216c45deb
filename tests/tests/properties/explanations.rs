//! An explanation goes through the layers by itself, and has to end where a read does.

use fastrand::Rng;
use jc_runtime::{Explanation, Handle, JsonOptions, Kind, LoadOptions, Provenance, SaveHeader, Source, World};
use serde_json::{Value as Json, json};

use crate::content::random_files;
use crate::games::random_game;
use crate::rollback::{FRAMES, Run};
use crate::{for_seeds, pick, world_of};

const OBJECTS: usize = 6;

/// Any layer for a member. Many do not fit what is beneath them, so there are faults and cycles too.
fn member(rng: &mut Rng, name: &str, depth: u32) -> Json {
    let (n, other) = (rng.i32(1..5), rng.usize(..OBJECTS));
    match (name, rng.u8(..12)) {
        (_, 0) => json!("=unset"),
        (_, 1) => json!(format!("=p -{} FILE/o{other}/{name}", pick(rng, &["c", "l", "r", "w"]))),
        (_, 2) => json!(["=then", member(rng, name, depth), member(rng, name, depth)]),
        ("hp" | "mp", 3) => json!(format!("=p -{} {}", pick(rng, &["tc", "tr"]), pick(rng, &["hp", "at/x"]))),
        ("hp" | "mp", 4..7) => json!(format!("={} {n}", pick(rng, &["add", "mul"]))),
        ("at", 3..6) => json!({ "x": member(rng, "hp", depth) }),
        ("at", _) => json!(format!("=v2 {n} 1")),
        ("bag", 3..6) => json!([pick(rng, &["=append", "=remove"]), n]),
        ("bag", 6) => json!({ "=": "items", "a": { "hp": member(rng, "hp", depth) } }),
        ("bag", _) => json!([n, { "_ID": "a", "hp": n }, "=v2 1 2"]),
        ("part", _) => object(rng, depth + 1, other),
        _ => json!(n),
    }
}

fn object(rng: &mut Rng, depth: u32, bases: usize) -> Json {
    let mut object = if rng.u8(..10) == 0 { json!({ "=": pick(rng, &["replace", "mixin"]) }) } else { json!({}) };
    for include in 0..if bases > 0 && depth == 0 { rng.u8(..3) } else { 0 } {
        let flag = pick(rng, &["l", "l", "c", "r"]);
        object[format!("_INCL__{include}")] = json!(format!("=p -{flag} FILE/o{}", rng.usize(..bases)));
    }
    for name in ["hp", "mp", "at", "bag", "part"].into_iter().take(if depth < 2 { 5 } else { 4 }) {
        if rng.bool() {
            object[name] = member(rng, name, depth);
        }
    }
    object
}

fn file(rng: &mut Rng) -> Json {
    (0..OBJECTS).map(|index| (format!("o{index}"), object(rng, 0, index))).collect()
}

fn layered_world(rng: &mut Rng) -> World {
    let mut world = world_of(&[("main.json", file(rng).to_string())]);
    if rng.bool() {
        let path = format!("/o{}/hp", rng.usize(..OBJECTS));
        let patch = json!([{ "op": "add", "path": path, "value": member(rng, "hp", 0) }]);
        world.mount(Source::texts([("main.json.patch", patch.to_string())])).unwrap();
    }
    if rng.bool() {
        world.mount(Source::texts([("main.json", file(rng).to_string())])).unwrap();
    }
    world
}

/// The paths of all members and fields, without going through references.
fn paths(world: &mut World, root: Handle, path: String, into: &mut Vec<String>) {
    let fields = world.fields(root, &path).map(|fields| fields.into_iter().map(|(name, _)| name).collect());
    if matches!(world.reference(root, &path), Ok(None)) {
        for name in fields.or_else(|_| world.keys(root, &path)).unwrap_or_default() {
            paths(world, root, format!("{path}/{name}"), into);
        }
    }
    into.push(path);
}

fn agrees(world: &mut World, root: Handle, path: &str) -> Explanation {
    let explanation = world.explain(root, path).unwrap();
    let last = explanation.steps.last().unwrap();
    assert_eq!(last.value, explanation.value, "{explanation}");
    let kind = world.kind(root, path);
    assert_eq!(kind.as_ref().err(), explanation.error.as_ref(), "{explanation}");
    let parsed = |text: &str| serde_json::from_str::<Json>(text).unwrap();
    if matches!(kind, Ok(Kind::Int | Kind::Float | Kind::String | Kind::Null))
        && let Some(json) = world.to_json(root, path, JsonOptions::default()).ok().filter(|json| json.len() < 60)
    {
        assert_eq!(last.value.as_deref().map(parsed), Some(parsed(&json)), "{explanation}");
    }
    let numbers = explanation.steps.iter().filter(|step| step.text.parse::<i32>().is_ok());
    for (step, location) in numbers.filter_map(|step| Some((step, step.location.as_ref()?))) {
        assert_eq!(location.excerpt[location.span.clone()], step.text, "{explanation}");
    }
    let is_field = path.ends_with("/x") || path.ends_with("/y");
    if matches!(kind, Ok(Kind::Int | Kind::Float)) && !is_field && last.location.is_some() {
        let expected = if last.via.is_empty() { Provenance::Own } else { Provenance::Inherited };
        assert_eq!(world.provenance(root, path).unwrap(), expected, "{explanation}");
    }
    explanation
}

fn explain_all(world: &mut World, rng: &mut Rng) {
    let (root, mut all) = (world.root(), Vec::new());
    paths(world, root, "DOCS".to_owned(), &mut all);
    for path in all.iter().filter(|_| rng.u8(..10) == 0) {
        if world.kind(root, path) == Ok(Kind::Int) && world.set(root, path, 77).is_ok() {
            assert!(agrees(world, root, path).written, "{path}");
        }
    }
    let hash = world.hash();
    let first: Vec<Explanation> = all.iter().map(|path| agrees(world, root, path)).collect();
    let memory = world.memory();
    assert!(all.iter().map(|path| agrees(world, root, path)).eq(first));
    assert_eq!((world.hash(), world.memory()), (hash, memory));
}

#[test]
fn the_last_step_has_the_value_that_is_read_under_modifiers_mods_and_faults() {
    for_seeds(300, |rng| explain_all(&mut layered_world(rng), rng));
}

#[test]
fn the_last_step_has_the_value_that_is_read_in_nested_copies() {
    for_seeds(30, |rng| explain_all(&mut world_of(&random_files(rng).0), rng));
}

#[test]
fn explaining_all_of_a_running_game_changes_nothing() {
    for_seeds(8, |rng| {
        let files = random_game(rng);
        let (mut left_alone, mut explained) = (Run::new(&files), Run::new(&files));
        for frame in 0..FRAMES {
            let ((printed, _, hash), seen) = (left_alone.frame(frame), explained.frame(frame));
            assert_eq!((printed, hash), (seen.0, seen.2));
            if frame % 10 == 9 {
                for world in [&mut left_alone.world, &mut explained.world] {
                    let save = world.save(&SaveHeader::default()).unwrap();
                    world.load(&save, LoadOptions::default()).unwrap();
                }
            }
            let (world, mut all) = (&mut explained.world, Vec::new());
            let root = world.root();
            paths(world, root, "DOCS".to_owned(), &mut all);
            all.iter().filter(|_| rng.u8(..4) == 0).for_each(|path| _ = agrees(world, root, path));
            world.inheritance(root, "DOCS").unwrap();
        }
    });
}
