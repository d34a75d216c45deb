//! A diff, applied as a patch, gives the new value exactly.

use fastrand::Rng;
use jc_runtime::{JsonFile, JsonOptions, Options, Source, World};
use serde_json::{Value, json};

use crate::{for_seeds, pick};

/// Few enough to meet again, and each awkward in a path or a form.
const NAMES: [&str; 12] = ["a", "b", "c", "d", "", "0", "-", "a/b", "~1", "=", "é\"\n", "a rather long name"];

fn value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => pick(rng, &[json!(null), json!(true), json!(false), json!(0.0), json!(-0.0), json!(1.0), json!(i64::MIN)]),
        1 | 2 => json!(rng.i64(0..4)),
        3 => json!(Some(f64::from_bits(rng.u64(..))).filter(|float| float.is_finite())),
        4 => json!(pick(rng, &NAMES).repeat(pick(rng, &[1, 9, 40]))),
        5 | 6 => (0..rng.usize(..12)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..9)).map(|_| (pick(rng, &NAMES), value(rng, depth - 1))).collect(),
    }
}

/// Adds, removes, moves, renames or replaces something.
fn edit(rng: &mut Rng, old: &mut Value) {
    let mut inner: Vec<(String, Value)> = match old {
        Value::Array(items) => items.drain(..).map(|item| (String::new(), item)).collect(),
        Value::Object(members) => std::mem::take(members).into_iter().collect(),
        _ => return *old = value(rng, 1),
    };
    let (from, to) = (rng.usize(..inner.len().max(1)), rng.usize(..=inner.len()));
    match rng.u8(..if inner.is_empty() { 1 } else { 10 }) {
        0 => inner.insert(to, (pick(rng, &NAMES).into(), value(rng, 2))),
        1 => drop(inner.remove(from)),
        2 | 3 => {
            let moved = inner.remove(from);
            inner.insert(to.min(inner.len()), moved);
        }
        4 => inner[from].0 = pick(rng, &NAMES).into(),
        5 => inner.insert(to, (pick(rng, &NAMES).into(), inner[from].1.clone())),
        _ => edit(rng, &mut inner[from].1),
    }
    *old = if old.is_array() { inner.into_iter().map(|(_, item)| item).collect() } else { inner.into_iter().collect() };
}

/// With the order of members, and with floats in one spelling whatever features `serde_json` has.
fn spelled(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("{:?}", items.iter().map(spelled).collect::<Vec<_>>()),
        Value::Object(members) => {
            format!("{:?}", members.iter().map(|(name, value)| (name, spelled(value))).collect::<Vec<_>>())
        }
        Value::Number(number) if number.is_f64() => format!("{:?}", number.as_f64()),
        _ => value.to_string(),
    }
}

#[test]
fn patching_with_a_diff_gives_the_new_value() {
    for_seeds(1500, |rng| {
        let old = value(rng, 3);
        let mut new = if rng.u8(..10) == 0 { value(rng, 3) } else { old.clone() };
        (0..rng.usize(..12)).for_each(|_| edit(rng, &mut new));
        let (wanted, mut world) = (spelled(&new), World::new());
        let [before, after] = [&old, &new].map(|value| JsonFile::text("a.json", value.to_string()));
        let patch = world.diff(&before, &after).unwrap();
        assert_eq!(patch == "[]", spelled(&old) == wanted, "{patch}");
        let patched = world.patch(&before, &JsonFile::text("a.json.patch", patch.as_str())).unwrap();
        assert_eq!(spelled(&serde_json::from_str(&patched).unwrap()), wanted, "{old}\n{patch}");

        let mut options = Options::default();
        options.plain = true;
        let mut world = World::with_options(options).unwrap();
        world.mount(Source::texts([("a.json", old.to_string())])).unwrap();
        world.mount(Source::texts([("a.json.patch", patch)])).unwrap();
        let root = world.root();
        let mounted = world.to_json(root, "DOCS/a", JsonOptions::default()).unwrap();
        assert_eq!(spelled(&serde_json::from_str(&mounted).unwrap()), wanted);
    });
}

#[test]
fn any_patches_of_two_mods_are_applied_or_refused_with_a_place() {
    let pointer = |rng: &mut Rng, mut at: &Value| {
        let mut path = String::new();
        while rng.u8(..4) > 0 {
            let (name, inner) = match at {
                Value::Array(items) if !items.is_empty() => {
                    pick(rng, &(0..).map(|index| index.to_string()).zip(items).collect::<Vec<_>>())
                }
                Value::Object(members) if !members.is_empty() => {
                    pick(rng, &members.keys().cloned().zip(members.values()).collect::<Vec<_>>())
                }
                _ if rng.u8(..8) == 0 => (pick(rng, &NAMES).to_owned(), at),
                _ => break,
            };
            (path, at) = (format!("{path}/{}", name.replace('~', "~0").replace('/', "~1")), inner);
        }
        path
    };
    for_seeds(1000, |rng| {
        let (old, mut world) = (value(rng, 3), World::new());
        world.mount(Source::texts([("a.json", old.to_string())])).unwrap();
        for _ in 0..2 {
            let operation = |rng: &mut Rng| {
                let op = pick(rng, &["add", "add", "remove", "replace", "move", "copy"]);
                json!({ "op": op, "path": pointer(rng, &old), "from": pointer(rng, &old), "value": value(rng, 1), "follows": pick(rng, &NAMES) })
            };
            let patch: Value = (0..rng.usize(1..3)).map(|_| operation(rng)).collect();
            world.mount(Source::texts([("a.json.patch", patch.to_string())])).unwrap();
        }
        world.check();
        for message in world.take_messages() {
            assert!(message.location().is_some_and(|place| !place.span.is_empty()), "{message}");
        }
    });
}
