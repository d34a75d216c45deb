//! Subsystems and queries.

use std::sync::{Arc, Mutex};

use jc_runtime::{
    Components, Cubes, ErrorKind, Handle, LoadOptions, Result, SaveHeader, Source, Subsystem, Template, V2, Value,
    View, Why, World,
};

use crate::{at, failure, game, game_with};

const GAME: &str = r#"{
    "eye": { "transform": "=transform", "anchor": "=anchor" },
    "crate": { "=": "prefab", "transform": "=transform", "body": { "=": "body", "shape": { "side": 2 } } },
    "crates": [],
    "add": ["=fn x mass", "@crate @crates spawn ->c  $x !$c/transform/pos/x  $mass !$c/body/mass"]
}"#;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, line: String) -> Result<()> {
        self.0.lock().unwrap().push(line);
        Ok(())
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// It logs who comes and goes, and gives each body that is awake a random speed.
struct Physics(Log);

impl Subsystem for Physics {
    type Data = i64;

    fn attach(&mut self, world: &mut View, body: Handle, why: Why) -> Result<i64> {
        world.get(body, "mass").inspect(|mass| _ = self.0.add(format!("+{mass} {why:?}")))
    }

    fn detach(&mut self, mass: i64, why: Why) {
        _ = self.0.add(format!("-{mass} {why:?}"));
    }

    fn update(&mut self, world: &mut World, bodies: &mut Components<'_, i64>, _: f64) -> Result<()> {
        bodies.awake().try_for_each(|(body, _)| {
            let speed = world.random()?;
            world.set(body, "v/x", speed)
        })
    }
}

fn prepare(world: &mut World, log: &Log) -> Result<()> {
    let mut cubes = Cubes::default();
    (cubes.side, cubes.inactive_distance) = (10.0, Some(15.0));
    world.register_template("body", Template::component("body").value("mass", 1).value("v", V2::default()))?;
    world.set_cubes("body", cubes).and_then(|()| world.register_subsystem("body", Physics(log.clone())))
}

fn crates(places: &[(i32, i32)]) -> (World, Handle, Log) {
    let log = Log::default();
    let (mut world, game) = game_with(GAME, |world| prepare(world, &log));
    places.iter().for_each(|place| _ = world.call(game, "add", *place).unwrap());
    (world, game, log)
}

#[test]
fn a_subsystem_is_told_who_joins_and_leaves_and_why() {
    let (mut world, game, log) = crates(&[(0, 1), (0, 2)]);
    let told = |world: &mut World| world.settle_subsystems().map(|()| log.take().join(", ")).unwrap();
    assert_eq!(told(&mut world), "+1 Start, +2 Start");
    let (snapshot, save) = (world.snapshot().unwrap(), world.save(&SaveHeader::default()).unwrap());
    world.delete(game, "crates/0").unwrap();
    [3, 4].into_iter().for_each(|mass| _ = world.call(game, "add", (0, mass)).unwrap());
    world.delete(game, "crates/2").unwrap();
    assert_eq!(told(&mut world), "-1 Stop, +3 Start");
    world.restore(&snapshot).unwrap();
    assert_eq!(told(&mut world), "-3 Rollback, +1 Rollback");
    world.reload(&[""], LoadOptions::default()).unwrap();
    assert_eq!(told(&mut world), "");
    world.load(&save, LoadOptions::default()).unwrap();
    assert_eq!(told(&mut world), "-1 Load, -2 Load, +1 Load, +2 Load");
    world.register_subsystem("body", Physics(log.clone())).unwrap();
    assert_eq!(told(&mut world), "+1 Start, +2 Start");
    drop(world);
    assert_eq!(log.take(), ["-2 Clear", "-1 Clear", "-2 Clear", "-1 Clear"]);
}

#[test]
fn a_failure_to_attach_is_logged_with_its_place() {
    let (mut world, game, _) = crates(&[(0, 1), (0, 2)]);
    world.put(game, "crates/0/body/mass", "heavy").and_then(|()| world.frame(0.1)).unwrap();
    let messages = world.take_messages();
    assert!(messages.len() == 1 && messages[0].to_string().starts_with("main.json:3:"), "{messages:?}");
    assert_eq!([0, 1].map(|n| world.get(game, format!("crates/{n}/body/v")) == Ok(V2::default())), [true, false]);
}

struct Talker(&'static str, i32, Log);

impl Subsystem for Talker {
    type Data = ();

    fn order(&self) -> i32 {
        self.1
    }

    fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> {
        self.2.add(format!("{} attach", self.0))
    }

    fn pre_update(&mut self, world: &mut World, _: &mut Components<'_, ()>, _: f64) -> Result<()> {
        self.2.add(format!("{} pre", self.0)).and_then(|()| world.tell_subsystems(self.0, (self.1,)))
    }

    fn update(&mut self, world: &mut World, _: &mut Components<'_, ()>, _: f64) -> Result<()> {
        let root = world.root();
        assert_eq!(failure(world.settle_subsystems()), ErrorKind::Busy);
        self.2
            .add(format!("{} update", self.0))
            .and_then(|()| world.call(root, format!("GAME/{}", self.0), ()).map(drop))
    }

    fn post_update(&mut self, world: &mut World, all: &mut Components<'_, ()>, _: f64) -> Result<()> {
        self.2.add(format!("{} post {} {}", self.0, all.awake().count(), all.all().count()))?;
        let root = world.root();
        world.get(root, "nothing").map(|_: i64| ())
    }

    fn hears(&self, event: &str) -> bool {
        event == "early" && self.0 == "late"
    }

    fn hear(&mut self, _: &mut World, _: &mut Components<'_, ()>, event: &str, arguments: &[Value]) -> Result<()> {
        self.2.add(format!("{} hears {event} {arguments:?}", self.0))
    }
}

#[test]
fn hooks_run_in_the_declared_order_and_may_spawn() {
    let (log, main) = (
        Log::default(),
        r#"{ "all": [], "one": { "=": "prefab", "c": "=component c" }, "early": ["=fn", "@one @all spawn drop"] }"#,
    );
    let (mut world, _) = game_with(main, |world| {
        world.register_subsystem("c", Talker("late", 1, log.clone()))?;
        world.register_subsystem("other", Talker("early", -1, log.clone()))
    });
    world.frame(0.1).unwrap();
    let expected = "early pre, late hears early [Int(-1)], late pre, early update, late attach, late update, early post 0 0, late post 0 1";
    assert_eq!(log.take().join(", "), expected);
    let errors: Vec<String> = world.take_messages().iter().map(ToString::to_string).collect();
    assert!(errors.len() == 2 && errors[0].contains("the subsystem of `other`"), "{errors:?}");
    assert_eq!(failure(world.tell_subsystems("early", ())), ErrorKind::Invalid);
}

#[test]
fn anchors_keep_cubes_awake() {
    let (mut world, game, _) = crates(&[(0, 0), (19, 1), (20, 2), (-19, 3), (-21, 4), (500, 5)]);
    let mut query = world.query("body", &["mass"]).unwrap().only_awake();
    let mut awake = |world: &mut World| {
        let mut masses = vec![0; world.run_query(&mut query).unwrap()];
        world.read_column(&query, 0, &mut masses).map(|()| masses).unwrap()
    };
    assert_eq!(awake(&mut world), [0, 1, 3]);
    world.frame(0.1).unwrap();
    assert_eq!([1, 2].map(|n| world.get(game, format!("crates/{n}/body/v")) == Ok(V2::default())), [false, true]);

    let (eye, far) = (at(&mut world, game, "eye/anchor"), at(&mut world, game, "crates/5"));
    world.add_component(far, "anchor", eye).and_then(|_| world.set(game, "crates/4/transform/pos/x", 490)).unwrap();
    assert_eq!(awake(&mut world), [0, 1, 3, 4, 5]);
    world.set_enabled(eye, false).unwrap();
    assert_eq!(awake(&mut world), [4, 5]);
}

#[test]
fn what_subsystems_do_is_the_same_after_a_load_and_in_a_replay() {
    let (mut world, game, log) = crates(&[(0, 1), (5, 2), (900, 3), (-5, 4)]);
    world.sort(game, "crates", (4, 3, 2, 1)).unwrap();
    let save = world.save(&SaveHeader::default()).unwrap();
    world.start_recording(1).unwrap();
    (0..5).for_each(|_| world.sync_test(0.1).unwrap());
    let recording = world.stop_recording().unwrap();
    for replays in [false, true] {
        let mut other = World::new();
        prepare(&mut other, &log).and_then(|()| other.mount(Source::texts([("main.json", GAME)]))).unwrap();
        if replays {
            other.start_replay(&recording).unwrap();
            while other.replay_frame().unwrap() {}
        } else {
            other.load(&save, LoadOptions::default()).unwrap();
            (0..5).for_each(|_| other.frame(0.1).unwrap());
        }
        assert_eq!(other.hash(), world.hash());
    }
}

#[test]
fn reading_a_column_makes_nothing_and_writing_one_counts_as_written() {
    let (mut world, game, _) = crates(&[(0, 1); 500]);
    let mut query = world.query("body", &["shape/side", "v", "&/&/transform/pos/x", "absent"]).unwrap();
    let (mut sides, hash, memory) = (vec![0.0_f32; world.run_query(&mut query).unwrap()], world.hash(), world.memory());
    world.read_column(&query, 0, &mut sides).unwrap();
    assert_eq!((&sides[..], world.hash()), (&[2.0; 500][..], hash));
    assert!(world.memory() < memory + 1000, "{} and {memory}", world.memory());
    assert_eq!(failure(world.read_column(&query, 0, &mut sides[1..])), ErrorKind::Invalid);
    assert!(world.read_column(&query, 3, &mut sides).unwrap_err().message().contains("crates/0/body"));

    world.write_column(&query, 0, sides.iter().copied()).and_then(|()| world.write_column(&query, 2, 0..500)).unwrap();
    world
        .remount([Source::texts([("main.json", GAME.replace("\"side\": 2", "\"side\": 3"))])], LoadOptions::default())
        .unwrap();
    assert_eq!(failure(world.read_column(&query, 0, &mut sides)), ErrorKind::Stale);
    assert_eq!(
        (world.get(game, "crates/9/body/shape/side"), world.get(game, "crates/9/transform/pos/x")),
        (Ok(2), Ok(9))
    );
    assert_eq!(failure(World::new().run_query(&mut query)), ErrorKind::Stale);
}

#[test]
fn a_query_says_what_has_changed() {
    let (mut world, game, _) = crates(&[(0, 1), (0, 2), (0, 3)]);
    let mut query = world.query("body", &["mass", "v"]).unwrap();
    let mut changes = |world: &mut World| {
        let changes = world.query_changes(&mut query).unwrap();
        (changes.added, changes.changed, changes.removed.len())
    };
    world.set(game, "crates/0/body/v/x", f32::NAN).unwrap();
    assert_eq!(changes(&mut world), (vec![0, 1, 2], vec![], 0));
    let snapshot = world.snapshot().unwrap();
    world.set(game, "crates/0/body/mass", 1).and_then(|()| world.set(game, "crates/2/body/v/y", 1)).unwrap();
    world.delete(game, "crates/1").and_then(|()| world.call(game, "add", (0, 4))).unwrap();
    assert_eq!(changes(&mut world), (vec![2], vec![1], 1));
    assert_eq!(changes(&mut world), (vec![], vec![], 0));
    world.restore(&snapshot).unwrap();
    assert_eq!(changes(&mut world), (vec![1], vec![2], 1));
}

#[test]
fn the_manifest_has_a_family_and_nothing_built_in() {
    let manifest = crates(&[]).0.manifest();
    assert!(
        manifest.contains("component body") && !manifest.contains("near") && !manifest.contains("_FAMILY"),
        "{manifest}"
    );
    let (mut tool, _) = game("{}");
    tool.register_manifest("host.json", manifest.as_bytes()).unwrap();
    tool.remount([Source::texts([("main.json", GAME)])], LoadOptions::default()).unwrap();
    assert_eq!((tool.check(), tool.take_messages()), (0, Vec::new()));
}

#[test]
fn the_example_of_platforms_has_its_present_manifest() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_platforms")).arg("--manifest").output().unwrap();
    let committed = include_str!("../../../examples/platforms/host.json").replace("\r\n", "\n");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), committed);
}

#[test]
fn the_example_of_platforms_prints_its_output() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_platforms")).output().unwrap();
    let expected = include_str!("../../../examples/platforms/printed.txt").replace("\r\n", "\n");
    assert_eq!(
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()),
        [expected, String::new()]
    );
}
