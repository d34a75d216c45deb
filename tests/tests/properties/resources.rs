//! Whatever is done to a game, what is attached is exactly the members of its started objects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use jc_runtime::{Handle, Kind, LoadOptions, SaveHeader, Snapshot, Source, Value, World, native_type};

use crate::{for_seeds, pick};

#[derive(Clone, Default)]
struct Body {
    mass: i32,
}

/// The owner and the mass of each resource that is attached, by its number.
#[derive(Default)]
struct Ledger {
    attached: BTreeMap<u32, (Handle, i32)>,
    last: u32,
}

/// All is started but `orc`, and what is under `idle`.
fn files(rng: &mut Rng) -> Source {
    let mut member = |name: &str| match rng.u8(..4) {
        0 => String::new(),
        1 => format!(r#""{name}": 0,"#),
        _ => format!(r#""{name}": "=body {}","#, rng.u8(..2)),
    };
    let [a, b, c, d, e] = ["a", "b", "a", "b", "a"].map(&mut member);
    let main = format!(
        r#"{{ {a} "part": {{ {b} "part": {{ {e} }} }}, "mobs": [], "idle": {{ "=": "prefab", "mobs": [] }},
            "orc": {{ "=": "prefab", {c} "part": {{ {d} }}, "all": [0, "=body 1", "=body 1"], "mobs": [],
                      "deinit": ["=fn", "self 'late' @GAME/spare put"] }},
            "spare": "=body 9" }}"#
    );
    Source::texts([("main.json", main)])
}

/// The objects and lists at and under `from`, each with whether it is started.
fn owners(world: &mut World, from: Handle, is_started: bool, found: &mut Vec<(Handle, bool)>) {
    found.push((from, is_started));
    for key in world.keys(from, "").unwrap() {
        if matches!(world.kind(from, &key).unwrap(), Kind::Object | Kind::List) {
            let child = world.handle(from, &key).unwrap();
            owners(world, child, is_started && key != "orc" && key != "idle", found);
        }
    }
}

fn check(world: &mut World, game: Handle, ledger: &Mutex<Ledger>) {
    let (mut all, mut numbers) = (Vec::new(), BTreeSet::new());
    owners(world, game, true, &mut all);
    let attached = ledger.lock().unwrap().attached.clone();
    for (owner, is_started) in all {
        for key in world.keys(owner, "").unwrap() {
            let wanted = world.borrow::<Body>(owner, &key).ok().filter(|_| is_started).map(|body| body.mass);
            let number = world.resource::<u32>(owner, &key).ok().copied();
            assert_eq!(number.map(|number| attached[&number].1), wanted, "`{key}` of {:?}", world.path_of(owner));
            if let Some(number) = number {
                assert_eq!(world.path_of(attached[&number].0), world.path_of(owner));
                assert!(numbers.insert(number));
            }
        }
    }
    assert_eq!(numbers, attached.into_keys().collect());
}

/// One edit that keeps the game's frame. Many are refused, which has to change nothing either.
fn edit(world: &mut World, game: Handle, rng: &mut Rng) {
    let mut all = Vec::new();
    owners(world, game, true, &mut all);
    let (owner, _) = pick(rng, &all);
    let (is_list, len) = (world.kind(owner, "").unwrap() == Kind::List, world.len(owner, "").unwrap());
    let key = if is_list { rng.usize(..=len).to_string() } else { pick(rng, &["a", "b", "c"]).to_owned() };
    let body = world.native(Body { mass: rng.i32(0..3) }).unwrap();
    let path = world.path_of(owner).unwrap().unwrap();
    let takes_orcs = path.ends_with("/mobs") && !path.contains("/orc") && !path.contains("/idle");
    let orc = world.handle(game, "orc").unwrap();
    let _ = match rng.u8(..11) {
        0..3 if takes_orcs => world.spawn(orc, owner, ()).map(drop),
        0 => world.copy(orc).and_then(|copy| world.push(game, "idle/mobs", copy)),
        1 => world.handle(game, "mobs").and_then(|mobs| world.spawn(orc, mobs, ())).map(drop),
        2 | 3 => world.put(owner, &key, body),
        4 => world.put(owner, &key, Value::Int(0)),
        5 => world.set(owner, format!("{key}/mass"), rng.i32(0..3)),
        6 => world.borrow_mut::<Body>(owner, &key).map(|body| body.mass += 1),
        7 => world.insert(owner, "", rng.usize(..=len), body),
        8 => world.sort(owner, "", (0..len).map(|_| rng.i32(..)).collect::<Vec<_>>()),
        9 if path.contains("/mobs/") || path.ends_with("/part") => world.destroy(owner),
        _ => world.delete(owner, &key),
    };
}

#[test]
fn what_is_attached_is_the_members_of_started_objects() {
    for_seeds(60, |rng| {
        let (mut world, ledger) = (World::new(), Arc::new(Mutex::new(Ledger::default())));
        let (attaches, detaches) = (ledger.clone(), ledger.clone());
        let body = native_type!(Body as "body" { mass }).with_resource(
            move |_, owner, body: &Body, _| {
                let Ledger { attached, last } = &mut *attaches.lock().unwrap();
                *last += 1;
                attached.insert(*last, (owner, body.mass));
                Ok(*last)
            },
            move |number, _| assert!(detaches.lock().unwrap().attached.remove(&number).is_some()),
        );
        world.register_type(body).unwrap();
        world.mount(files(rng)).unwrap();
        let game = world.start_game("main").unwrap();
        let (mut snapshots, mut saves) = (Vec::<Snapshot>::new(), Vec::<Vec<u8>>::new());
        let options = LoadOptions::default().drop_lost_objects();
        for _ in 0..120 {
            match rng.u8(..20) {
                0 | 1 => snapshots.push(world.snapshot().unwrap()),
                2 | 3 if !snapshots.is_empty() => world.restore(&snapshots[rng.usize(..snapshots.len())]).unwrap(),
                4 => saves.push(world.save(&SaveHeader::default()).unwrap()),
                5 if !saves.is_empty() => drop(world.load(&pick(rng, &saves), options.clone()).unwrap()),
                6 => {
                    world.remount([files(rng)], options.clone()).unwrap();
                    snapshots.clear();
                }
                _ => edit(&mut world, game, rng),
            }
            // Looking makes nodes and runs what is due, so some steps have to follow one another with no look.
            if rng.bool() {
                check(&mut world, game, &ledger);
            }
        }
        assert_eq!(world.take_messages(), []);
        drop(world);
        assert!(ledger.lock().unwrap().attached.is_empty());
    });
}
