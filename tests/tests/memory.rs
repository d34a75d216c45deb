//! What the allocator sees: the properties of speed that need no clock.
#![allow(unsafe_code, reason = "counting allocations takes an allocator")]

#[path = "../../bench/examples/scale/soak.rs"]
mod soak;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use jc_runtime::{Snapshot, World};
use jc_tests::start;

thread_local! {
    /// How many times this thread has asked for memory, and how many bytes it has.
    static USED: Cell<(usize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it leaves all the work to the system's allocator. Growing is the default, which goes through these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        USED.with(|used| used.update(|(calls, bytes)| (calls + 1, bytes + layout.size() as isize)));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USED.with(|used| used.update(|(calls, bytes)| (calls, bytes - layout.size() as isize)));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations that `work` makes, and the bytes that it keeps.
fn cost(work: impl FnOnce()) -> (usize, isize) {
    let before = USED.get();
    work();
    (USED.get().0 - before.0, USED.get().1 - before.1)
}

const MOVE: &str = include_str!("../../bench/games/move.json");

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut world = World::new();
    let game = start(&mut world, MOVE);
    let (filling, _) = cost(|| drop(world.call(game, "fill", (2000,)).unwrap()));
    assert!(filling > 0, "the allocator is not counting");
    world.frame(1.0 / 64.0).unwrap();

    let before = world.call(game, "checksum", ()).unwrap();
    assert_eq!(cost(|| (0..200).for_each(|_| world.frame(1.0 / 64.0).unwrap())), (0, 0));
    assert_ne!(world.call(game, "checksum", ()).unwrap(), before);
    assert_eq!(world.error_count(), 0);
}

/// `bench/scale` runs a million.
#[test]
fn frames_of_spawning_and_destroying_end_with_the_memory_that_they_had_after_a_thousand() {
    let [early, late] = soak::run(10_000, || USED.get().1).unwrap();
    assert!(0 < late && late <= early, "{early} bytes, and then {late}");
}

#[test]
fn a_check_leaves_a_first_call_nothing_to_compile() {
    let first_call = |checks: bool| {
        let mut world = World::new();
        let game = start(&mut world, r#"{ "other": ["=fn", "1"], "double": ["=fn n", "$n 2 *"] }"#);
        if checks {
            assert_eq!(world.check() + world.check(), 0);
        }
        world.call(game, "other", ()).unwrap();
        cost(|| assert_eq!(world.call(game, "double", (21,)).unwrap(), 42.into())).0
    };
    assert!(first_call(false) > 0);
    assert_eq!(first_call(true), 0);
}

#[test]
fn a_rollback_keeps_the_room_that_the_pools_had() {
    let mut world = World::new();
    let game = start(&mut world, include_str!("../../bench/games/churn.json"));
    let empty = world.snapshot().unwrap();
    let [first, second] = [(); 2].map(|()| {
        world.restore(&empty).unwrap();
        cost(|| drop(world.call(game, "add_crates", (5000,)).unwrap())).1
    });
    assert!(second < first / 10, "{first} bytes, and then {second}");
}

#[test]
fn a_snapshot_taken_again_does_not_allocate_for_each_object() {
    let allocations = |balls: u32| {
        let (mut world, mut snapshot) = (World::new(), Snapshot::default());
        let game = start(&mut world, MOVE);
        world.call(game, "fill", (balls,)).unwrap();
        world.snapshot_into(&mut snapshot).unwrap();
        world.frame(1.0 / 64.0).unwrap();
        cost(|| world.snapshot_into(&mut snapshot).and_then(|()| world.restore(&snapshot)).unwrap()).0
    };
    assert_eq!(allocations(5000), allocations(100));
}

#[test]
fn the_bytes_of_a_spawn_do_not_grow_with_its_prefab() {
    const COUNT: isize = 20_000;
    let bytes_each = |parts: usize| {
        let part =
            |index| format!(r#""part{index}": {{ "a": 1, "b": "text", "at": "=v2 1 2", "owner": "=p -tr &/&" }}"#);
        let parts: Vec<String> = (0..parts).map(part).collect();
        let mut world = World::new();
        let game = start(&mut world, &format!(r#"{{ "all": [], "thing": {{ "=": "prefab", {} }} }}"#, parts.join(",")));
        let (thing, all) = (world.handle(game, "thing").unwrap(), world.handle(game, "all").unwrap());
        // Having been looked into does not make a prefab dearer to copy.
        world.to_json(thing, "", Default::default()).unwrap();
        let mut spawn = |count| (0..count).for_each(|_| _ = world.spawn(thing, all, ()).unwrap());
        spawn(1);
        cost(|| spawn(COUNT)).1 / COUNT
    };
    let (small, large) = (bytes_each(1), bytes_each(500));
    // The pools grow in steps, so where each happens to stand makes a small difference.
    assert!(large <= small + 10 && (48..=80).contains(&small), "{small} bytes for 1 part, and {large} for 500");
}

#[test]
fn steady_states_and_tweens_allocate_nothing() {
    let main = r#"{ "x": 0, "ticks": 0, "init": ["=actions", "=tween x 1 1000 in_quad"],
        "g": { "=": "states a", "a": { "t": ["=on CLOCK/tick", "'g/a' in [ @ticks 1 + !ticks ] if"] } } }"#;
    let mut world = World::new();
    let game = start(&mut world, main);
    let mut frames = |count| (0..count).for_each(|_| world.frame(1.0 / 64.0).unwrap());
    frames(2000);
    assert_eq!(cost(|| frames(200)), (0, 0));
    assert!(world.get::<i64>(game, "ticks").unwrap() == 2200 && world.get::<f64>(game, "x").unwrap() > 0.0);
}

#[test]
fn a_steady_step_of_a_scene_allocates_nothing_while_a_key_is_held() {
    let main = r#"{ "speed": 0, "walk": ["=fn speed", "$speed !speed"],
        "controls": { "=": "component input", "commands": { "walk": { "on": "change", "inputs": ["key/d"] } } },
        "body": { "=": "component sprite", "pos": "=v2 0 0", "move": ["=on CLOCK/tick", "@pos/x @GAME/speed + !pos/x"] } }"#;
    let (mut world, mut cubes) = (World::new(), jc_runtime::Cubes::default());
    (cubes.position, cubes.detail_distances) = (Some("pos".into()), vec![10.0]);
    world.set_cubes("sprite", cubes).unwrap();
    start(&mut world, main);
    world.input("key/d", 1.0 / 64.0).unwrap();
    let mut scene = jc_runtime::Scene::new(world, jc_runtime::SceneOptions::new(50.0).unwrap());
    scene.publish("sprite", &[("pos", jc_runtime::Kind::V2)]).unwrap();
    scene.add_view("view", None, |frame, _| frame.rows("sprite").map(drop)).unwrap();
    let mut run = |steps| (0..steps).for_each(|_| scene.advance(0.04).unwrap());
    run(4);
    assert_eq!(cost(|| run(60)), (0, 0));
    assert_eq!(scene.viewer().read().0.rows("sprite").unwrap().current(0), Ok(&[jc_runtime::V2::new(2.0, 0.0)][..]));
}

#[test]
fn a_steady_frame_allocates_nothing_with_a_profiler() {
    static ZONES: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let mut world = World::new();
    world.on_zone(|_, work| {
        ZONES.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        work.run();
    });
    let game = start(&mut world, MOVE);
    world.call(game, "fill", (100,)).and_then(|_| world.frame(1.0 / 64.0)).unwrap();
    assert_eq!(cost(|| (0..50).for_each(|_| world.frame(1.0 / 64.0).unwrap())), (0, 0));
    assert!(ZONES.load(std::sync::atomic::Ordering::Relaxed) > 5000);
}

/// What the allocator has given the world that `make` returns, over what that says it uses.
fn ratio(make: impl FnOnce(&mut World)) -> f64 {
    let mut world = None;
    let (_, bytes) = cost(|| make(world.insert(World::new())));
    let mut world = world.unwrap();
    assert_eq!(world.take_messages(), []);
    bytes as f64 / world.memory() as f64
}

/// The accuracy that the manual states. The larger count is just past a doubling of the pools, which is the worst case.
#[track_caller]
fn assert_memory_is_accurate(kinds: &[(&str, &str)], make: impl Fn(&mut World, &str, usize)) {
    let ratios = |text| [4000, 4200].map(|count| ratio(|world| make(world, text, count)));
    let all: Vec<_> = kinds.iter().map(|(kind, text)| (kind, ratios(text))).collect();
    assert!(all.iter().flat_map(|(_, ratios)| ratios).all(|ratio| (0.8..2.2).contains(ratio)), "{all:.2?}");
}

#[test]
fn the_memory_of_definitions_is_near_what_is_allocated() {
    let kinds = [
        ("plain", r#"{ "hp": 5, "name": "a goblin of the hills", "drops": [1, 2, 3] }"#),
        ("includes", r#"{ "_INCL__base": "=p -l FILE/base", "at": "=v2 1 2", "owner": "=p -tr &/&" }"#),
        ("methods", r#"{ "hp": 5, "hurt": ["=fn n", "@hp $n - 0 max !hp @hp 0 == [ 'dead' print ] if"] }"#),
    ];
    assert_memory_is_accurate(&kinds, |world, text, count| {
        let members: String = (0..count).map(|index| format!(r#", "member{index}": {text}"#)).collect();
        start(world, &format!(r#"{{ "base": {{ "a": 1, "b": 2 }}{members} }}"#));
        assert_eq!(world.check(), 0);
        assert!(world.memory_use().definitions > world.memory_use().game);
    });
}

#[test]
fn the_memory_of_a_game_is_near_what_is_allocated() {
    let kinds = [
        ("spawns", r#""a": 1"#),
        ("writes", r#""a": 1, "b": 2, "c": 3, "init": ["=fn", "5 !a"]"#),
        ("strings", r#""s": "", "init": ["=fn", "'a name of some length ' @GAME/all len concat !s"]"#),
        ("tables", r#""s": 1, "init": ["=fn", "self 's' delete self 'k' 1 put"]"#),
        ("waits", r#""init": ["=fn", "100 wait"]"#),
        ("jobs", r#""init": ["=fn", "5 [ ] every drop"]"#),
        ("awaits", r#""init": ["=fn", "self 'go' await drop"]"#),
        ("subscriptions", r#""t": ["=on CLOCK/tick"]"#),
        ("states", r#""g": { "=": "states a", "a": {}, "b": {} }"#),
        ("timers", r#""t": { "=": "timer" }"#),
        ("waits on timers", r#""t": { "=": "timer" }, "_CLOCK": "=p -tr t", "init": ["=fn", "100 wait"]"#),
        ("components", r#""c": { "=": "component plain" }"#),
        ("cubes", r#""c": { "=": "component sprite", "pos": "=v2 0 0", "init": ["=fn", "@GAME/all len 9 * !pos/x"] }"#),
    ];
    assert_memory_is_accurate(&kinds, |world, text, count| {
        let mut cubes = jc_runtime::Cubes::default();
        (cubes.position, cubes.inactive_distance) = (Some("pos".into()), Some(50.0));
        world.set_cubes("sprite", cubes).unwrap();
        let game = start(world, &format!(r#"{{ "all": [], "thing": {{ "=": "prefab", {text} }} }}"#));
        let (thing, all) = (world.handle(game, "thing").unwrap(), world.handle(game, "all").unwrap());
        (0..count).for_each(|_| _ = world.spawn(thing, all, ()).unwrap());
        world.frame(0.01).unwrap();
        world.search("sprite", &jc_runtime::Shape::Box(jc_runtime::Bounds::default()));
        assert!(world.memory_use().game > world.memory_use().definitions);
    });
}

#[test]
fn timers_and_components_that_are_gone_no_longer_count() {
    let mut world = World::new();
    let game = start(
        &mut world,
        r#"{ "all": [], "thing": { "=": "prefab", "c": { "=": "component a" }, "t": { "=": "timer" },
            "_CLOCK": "=p -tr t", "init": ["=fn", "100 wait"] },
            "fill": ["=fn", "1000 [ drop @thing @all spawn drop ] times"], "empty": ["=fn", "( ) list !all"] }"#,
    );
    // The list that the file defines is kept even once it is removed, so another takes its place first.
    let [_, full, empty] = ["empty", "fill", "empty"].map(|method| {
        world.call(game, method, ()).and_then(|_| world.frame(0.01)).unwrap();
        world.memory_use().game
    });
    assert!(empty < full / 50, "{empty} of {full}");
}

#[test]
fn serde_writes_straight_into_the_tree() {
    let (mut world, rows) = (World::new(), vec![(1, 2.5, true); 10_000]);
    let (allocations, _) = cost(|| _ = world.create(jc_runtime::Serde(&rows)).unwrap());
    assert!(allocations < 500, "{allocations}");
}

#[test]
fn strict_json_keeps_its_values_and_not_its_text() {
    const COUNT: isize = 20_000;
    let thing =
        |index| format!("\n  {{\n    \"position\": {index}.5,\n    \"offset\": -0.0,\n    \"kind\": \"goblin\"\n  }}");
    let folder = tempfile::tempdir().unwrap();
    let text = format!("[{}\n]\n", (0..COUNT).map(thing).collect::<Vec<_>>().join(","));
    std::fs::write(folder.path().join("things.json"), text).unwrap();
    let mut world = World::new();
    world.mount(jc_runtime::Source::folder(folder.path())).unwrap();
    let root = world.root();
    let (_, bytes) = cost(|| assert_eq!(world.len(root, "DOCS/things"), Ok(COUNT as usize)));
    // Four values and a definition are 88 bytes. The text of each would be 73 more.
    assert!((88..115).contains(&(bytes / COUNT)), "{}", bytes / COUNT);
}
