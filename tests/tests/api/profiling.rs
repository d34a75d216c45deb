//! Profiler zones.

use std::sync::{Arc, Mutex};

use jc_runtime::{
    Handle, LoadOptions, Options, Result, SaveHeader, Source, Subsystem, View, Why, World, Zone, ZoneKind,
};
use jc_tests::{Printed, repository, start};

use crate::game;

/// Each zone as it begins, and `None` as one ends.
#[derive(Clone, Default)]
struct Trace(Arc<Mutex<Vec<Option<Zone>>>>);

impl Trace {
    fn of(world: &mut World) -> Self {
        let trace = Self::default();
        let own = trace.clone();
        world.on_zone(move |zone, work| {
            own.0.lock().unwrap().push(Some(zone.clone()));
            work.run();
            own.0.lock().unwrap().push(None);
        });
        trace
    }

    fn zones(&self, kind: ZoneKind) -> Vec<Zone> {
        self.0.lock().unwrap().iter().flatten().filter(|zone| zone.kind == kind).cloned().collect()
    }

    /// Those since the last call, as `outer(inner())`.
    fn take(&self) -> String {
        let show = |zone: Option<Zone>| zone.map_or(")".to_owned(), |zone| zone.name + "(");
        self.0.lock().unwrap().drain(..).map(show).collect()
    }
}

fn place(zone: &Zone) -> (&str, &str, u32) {
    (&zone.name, &zone.file, zone.line)
}

#[test]
fn a_frame_has_its_phases_and_each_method_in_them() {
    let (mut world, game) = game(
        r#"{ "n": 0, "a": ["=on CLOCK/tick", "@n 1 + !n"], "b": ["=on CLOCK/tick", "@n 1 + !n"],
            "late": ["=fn"], "init": ["=fn", "1 [ ] every drop"] }"#,
    );
    // By now the subscribers take the VM's quickest way.
    (0..3).for_each(|_| world.frame(0.25).unwrap());
    let trace = Trace::of(&mut world);
    world.sender().post(Some(game), "late", vec![]).and_then(|()| world.post(game, "late", ())).unwrap();
    world.frame(0.25).unwrap();
    assert_eq!(place(&trace.zones(ZoneKind::Method)[4]), ("late", "main.json", 2));
    assert_eq!(trace.take(), "frame(inbox(late())timers(waits(init())tick(a()b()))posted(late()))");
    world.stop_profiling();
    world.frame(0.25).unwrap();
    assert_eq!((trace.take(), world.get(game, "n")), (String::new(), Ok(10)));
}

#[test]
fn a_method_is_a_zone_each_time_that_it_goes_on() {
    let (mut world, game) = game(
        r#"{ "outer": ["=fn", "?inner drop .last"], "inner": ["=fn", "[ .last ] defer self 'go' await drop"],
            "last": ["=fn"] }"#,
    );
    let trace = Trace::of(&mut world);
    world.call(game, "outer", ()).unwrap();
    assert_eq!(trace.take(), "outer(inner())");
    world.call(game, "go", ()).unwrap();
    assert_eq!(trace.take(), "inner(last())outer(last())");
    let job = world.play(game, "inner", ()).unwrap().unwrap();
    world.cancel(job).unwrap();
    assert_eq!(trace.take(), "inner()inner(last())");
}

#[test]
fn zones_end_when_methods_fail_or_pass_a_limit() {
    let mut options = Options::default();
    (options.limits.call_depth, options.limits.steps) = (3, 1000);
    let mut world = World::with_options(options).unwrap();
    let main = r#"{ "a": ["=fn", ".b"], "b": ["=fn", "@gone"], "deep": ["=fn", ".deep"],
        "spin": ["=fn", "[ true ] [ ] while"] }"#;
    let (game, trace) = (start(&mut world, main), Trace::of(&mut world));
    ["a", "deep", "spin"].into_iter().for_each(|method| _ = world.call(game, method, ()));
    assert_eq!((&*trace.take(), world.error_count()), ("a(b())deep(deep(deep(deep())))spin()", 3));
}

struct Idle;

impl Subsystem for Idle {
    type Data = ();

    fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> {
        Ok(())
    }
}

#[test]
fn tasks_and_subsystems_are_zones() {
    let (mut world, _) = game(
        r#"{ "it": { "=": "component body", "update": ["=fn"] },
            "bake": { "=": "task", "run": ["=fn"] } }"#,
    );
    world.register_subsystem("body", Idle).unwrap();
    let trace = Trace::of(&mut world);
    world.frame(0.1).unwrap();
    assert_eq!(place(&trace.zones(ZoneKind::Task)[0]), ("bake", "main.json", 2));
    assert_eq!(trace.zones(ZoneKind::Subsystem).len(), 3);
    assert_eq!(
        trace.take(),
        "frame(inbox()timers(waits()tick()components(body()update()body()triggers()body()))posted()tasks(bake(run())))"
    );
}

#[test]
fn files_saves_and_reloads_are_zones() {
    let mut world = World::new();
    let trace = Trace::of(&mut world);
    let game = start(&mut world, r#"{ "f": ["=fn"] }"#);
    assert_eq!(place(&trace.zones(ZoneKind::File)[0]), ("main.json", "main.json", 0));
    trace.take();
    let (save, snapshot) = (world.save(&SaveHeader::default()).unwrap(), world.snapshot().unwrap());
    world.restore(&snapshot).and_then(|()| world.hash()).unwrap();
    world.load(&save, LoadOptions::default()).unwrap();
    assert_eq!(trace.take(), "save()snapshot()restore()hash()load()");

    for main in [r#"{ "f": ["=fn", "1"] }"#, r#"{ "f": ["=fn", "2"] }"#, "{\n\"f\": [\"=fn\"] }"] {
        world.remount([Source::texts([("main.json", main)])], LoadOptions::default()).unwrap();
        world.call(game, "f", ()).unwrap();
    }
    let [first, same, moved] = &trace.zones(ZoneKind::Method)[..] else { panic!("{}", trace.take()) };
    assert!(first == same && moved.line == 2 && moved.index > first.index);
    assert_eq!(trace.take(), "reload(main.json())f()".repeat(3));
}

#[test]
fn work_that_a_profiler_leaves_undone_is_done() {
    let (mut world, game) = game(r#"{ "n": 0, "t": ["=on CLOCK/tick", "@n 1 + !n"] }"#);
    world.on_zone(|_, _| {});
    world.frame(0.1).unwrap();
    assert_eq!(world.get(game, "n"), Ok(1));
}

#[test]
fn profiling_makes_no_difference_to_the_game() {
    let run = |is_profiled: bool| {
        let mut world = World::new();
        let (printed, trace) = (Printed::by(&mut world), is_profiled.then(|| Trace::of(&mut world)));
        world.mount(Source::folder(repository().join("examples/village"))).unwrap();
        world.start_game("main").unwrap();
        let hashes: Vec<_> = (0..600).map(|_| world.frame(1.0 / 60.0).and_then(|()| world.hash()).unwrap()).collect();
        assert!(trace.is_none_or(|trace| trace.zones(ZoneKind::Method).len() > 10));
        (hashes, printed.take(), world.save(&SaveHeader::default()))
    };
    assert!(run(true) == run(false));
}
