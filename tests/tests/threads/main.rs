//! Scenes and their threads. This is a program of its own so that it is quick to build with a sanitizer.
//!
//! No test sleeps or measures real time. Where one thread has to be at some point, another waits until it says so.

mod failures;
mod frames;
mod one_thread;
mod replay;

use std::time::Duration;

use jc_runtime::{Clock, Cubes, Frame, Kind, Scene, SceneOptions, Source, V3, World};

/// Each step moves every sprite by 1 along x, and stamps it with the count of steps.
const MAIN: &str = r#"{
    "speed": 0, "sum": 0, "log": "", "steps": 0, "things": [],
    "thing": { "=": "prefab", "init": ["=fn y", "$y !body/pos/y"],
        "body": { "=": "component sprite", "pos": "=v3 0 0 0", "stamp": 0, "pokes": 0,
            "poke": ["=fn", "@pokes 1 + !pokes"],
            "move": ["=on CLOCK/tick", "@pos/x 1 + !pos/x @GAME/steps !stamp"] } },
    "count": ["=on CLOCK/tick", "@steps 1 + !steps @sum 31 * @speed 8 * round + random 9 * floor + 1000003 % !sum"],
    "add":  ["=fn y", "@thing @things ( $y ) spawn drop"],
    "walk": ["=fn speed", "$speed !speed"],
    "mix":  ["=fn n", "@sum 7 * $n + 1000003 % !sum"],
    "note": ["=fn text", "@log $text concat !log"],
    "controls": { "=": "component input", "commands": { "walk": { "on": "change", "inputs": "pad/x" } } }
}"#;

const COLUMNS: [(&str, Kind); 2] = [("pos", Kind::V3), ("stamp", Kind::Int)];

/// Time passes only for a thread that sleeps, so each runs as fast as it can and is never late.
#[derive(Clone, Default)]
struct Hurried(Duration);

impl Clock for Hurried {
    fn now(&mut self) -> Duration {
        self.0
    }

    fn sleep(&mut self, time: Duration) {
        self.0 += time;
        std::thread::yield_now();
    }
}

/// The game, with sprites at y = 0, 10, 20 and so on.
fn world(sprites: i32) -> World {
    let mut world = World::new();
    let mut cubes = Cubes::default();
    (cubes.position, cubes.detail_distances) = (Some("pos".into()), vec![15.0]);
    world.set_cubes("sprite", cubes).unwrap();
    world.mount(Source::texts([("main.json", MAIN)])).unwrap();
    let game = world.start_game("main").unwrap();
    (0..sprites).for_each(|index| _ = world.call(game, "add", (index * 10,)).unwrap());
    assert_eq!(world.take_messages(), []);
    world
}

/// A scene of 50 steps a second that publishes the sprites.
fn scene(world: World) -> Scene {
    let mut scene = Scene::with_clock(world, SceneOptions::new(50.0).unwrap(), Hurried::default());
    scene.publish("sprite", &COLUMNS).unwrap();
    scene
}

fn read<T: jc_runtime::FromValue>(scene: &mut Scene, path: &str) -> T {
    let read = |world: &mut World| {
        let root = world.root();
        assert_eq!(world.take_messages(), []);
        world.get(root, path)
    };
    scene.with_world(read).unwrap()
}

/// For a game whose sprites were all there from the start: every value has to be of the frame's own step.
fn assert_whole(frame: &Frame) {
    let (rows, step) = (frame.rows("sprite").unwrap(), frame.step());
    for (step, positions, stamps) in [
        (step, rows.current::<V3>(0), rows.current::<i64>(1)),
        (step.saturating_sub(1), rows.previous(0), rows.previous(1)),
    ] {
        let (positions, stamps) = (positions.unwrap(), stamps.unwrap());
        assert!(!positions.is_empty() && positions.len() == rows.ids().len() && stamps.len() == positions.len());
        assert!(positions.iter().all(|at| at.x == step as f32) && stamps.iter().all(|stamp| *stamp == step as i64));
    }
}

fn wait_until(mut holds: impl FnMut() -> bool) {
    while !holds() {
        std::thread::yield_now();
    }
}
