//! State groups, actions and tasks that the host defines.

use jc_runtime::{Error, ErrorKind, Handle, JsonOptions, Result, Source, Template, Value, World};
use jc_tests::{Printed, start};

use crate::{at, failure, game_with, json};

fn note(text: &'static str) -> impl Fn(&mut World, Handle, ()) -> Result<()> {
    move |world, this, ()| world.push(this, "GAME/log", text)
}

fn walker() -> Template {
    let ground = Template::object().method("jump", |world, hero, ()| world.goto(hero, "move/air"));
    let air = Template::object().method("enter", note("up")).method("exit", note("down")).listener(
        "fall",
        "CLOCK/tick",
        |world, hero, (dt,): (f64,)| world.get(hero, "vy").and_then(|vy: f64| world.set(hero, "vy", vy - dt)),
    );
    Template::states("ground").child("ground", ground).child("air", air)
}

/// An action that adds to its actor's `vy` in each of `steps` steps.
fn lift() -> Template {
    let update = |world: &mut World, action, ()| {
        let [vy, by, steps] = ["actor/vy", "by", "steps"].map(|path| world.get::<f64>(action, path).unwrap());
        world.set(action, "actor/vy", vy + by)?;
        world.set(action, "steps", steps - 1.0).map(|()| steps == 1.0)
    };
    let action = Template::object().parameter("steps").parameter("by").value("by", 1);
    action.method("begin", note("begin")).method("update", update).method("end", note("end"))
}

fn count() -> Template {
    Template::task().parameter("to").value("n", 0).value("priority", 3).method("slice", |world, task, ()| {
        let (n, to) = (world.get::<i64>(task, "n")? + 1, world.get::<i64>(task, "to")?);
        if to < 0 {
            return Err(Error::new(ErrorKind::Invalid, "too low"));
        }
        world.set(task, "n", n).map(|()| n == to)
    })
}

fn register(world: &mut World) -> Result<()> {
    let templates = [("walker", walker()), ("lift", lift()), ("count", count())];
    templates.into_iter().try_for_each(|(name, template)| world.register_template(name, template))
}

fn frames(world: &mut World, count: u32) {
    (0..count).for_each(|_| world.frame(1.0).unwrap());
}

#[test]
fn a_file_overrides_a_native_group_and_reaches_it_with_super() {
    let main = r#"{ "vy": 0, "log": [], "life": { "=": "states alive", "alive": {}, "dead": {} },
        "move": { "=": "walker", "_NEEDS": "life/alive", "swim": {},
            "air": { "enter": ["=fn", "@log 'before' push .super"], "dive": ["=fn", "'move/swim' goto"] } },
        "go": ["=fn", ".jump"] }"#;
    let (mut world, game) = game_with(main, register);
    assert_eq!((world.check(), world.take_messages()), (0, vec![]));
    frames(&mut world, 1);
    world.call(game, "go", ()).unwrap();
    frames(&mut world, 2);
    world.call(game, "dive", ()).unwrap();
    frames(&mut world, 2);
    assert_eq!((world.get(game, "vy"), json(&mut world, game, "log")), (Ok(-2.0), r#"["before","up","down"]"#.into()));
    world.goto(game, "life/dead").unwrap();
    assert_eq!(world.state(game, "move"), Ok(None));
}

#[test]
fn a_group_joins_a_running_object_and_leaves_its_other_groups_as_they_are() {
    let main =
        r#"{ "vy": 0, "log": [], "life": { "=": "states a", "a": {}, "b": { "enter": ["=fn", "@log 'b' push"] } } }"#;
    let (mut world, game) = game_with(main, register);
    world.goto(game, "life/b").unwrap();
    let (before, group) = (world.snapshot().unwrap(), world.create_from("walker").unwrap());
    world.put(game, "move", group).and_then(|()| world.start(group, ())).unwrap();
    world.call(game, "jump", ()).unwrap();
    assert_eq!(world.states(game).unwrap(), ["life/b", "move/air"]);
    assert_eq!(json(&mut world, game, "log"), r#"["b","up"]"#);
    world.restore(&before).unwrap();
    assert_eq!(world.states(game).unwrap(), ["life/b"]);
}

#[test]
fn a_group_that_does_not_fit_its_owner_is_reported_and_the_others_go_on() {
    let (mut world, game) = game_with(r#"{ "life": { "=": "states a", "a": {}, "b": {} } }"#, |world| {
        world.register_template("needy", walker().value("_NEEDS", "nope/a"))
    });
    let group = world.create_from("needy").unwrap();
    world.put(game, "move", group).and_then(|()| world.start(group, ())).unwrap();
    assert!(world.take_messages()[0].message().contains("no state group `nope`"));
    world.goto(game, "life/b").unwrap();
    assert_eq!(world.states(game).unwrap(), ["life/b"]);
}

#[test]
fn a_group_that_is_only_stored_does_nothing() {
    let (mut world, game) = game_with("{}", register);
    let [stored, started] = [(); 2].map(|()| world.create_from("walker").unwrap());
    world.put(game, "spare", stored).and_then(|()| world.put(game, "move", started)).unwrap();
    world.start(started, ()).unwrap();
    assert_eq!(world.states(game).unwrap(), ["move/ground"]);
    world.delete(game, "spare").unwrap();
    assert_eq!(failure(world.delete(game, "move")), ErrorKind::Invalid);
}

#[test]
fn a_native_action_in_each_spelling_and_from_the_host() {
    let main = r#"{ "vy": 0, "log": [],
        "f": ["=actions", "=lift 2", ["=lift", 1, 10], { "=": "lift 1", "by": 100, "begin": "=unset" }] }"#;
    let (mut world, game) = game_with(main, register);
    let job = world.play(game, "f", ()).unwrap().unwrap();
    let (lift, tween) = (world.create_from("lift").unwrap(), world.create_from("tween").unwrap());
    world.put(lift, "steps", 9).unwrap();
    for (name, value) in [("member", Value::from("vy")), ("to", 0.into()), ("seconds", 2.into())] {
        world.put(tween, name, value).unwrap();
    }
    world.enqueue(job, tween).and_then(|()| world.enqueue(job, lift)).unwrap();
    let heights = [(); 7].map(|()| world.frame(1.0).and_then(|()| world.get::<f64>(game, "vy")).unwrap());
    assert_eq!(heights, [1.0, 2.0, 12.0, 112.0, 56.0, 0.0, 1.0]);
    world.cancel(job).unwrap();
    assert_eq!(json(&mut world, game, "log"), r#"["begin","end","begin","end","end","begin","end"]"#);
    assert_eq!((world.get(lift, "steps"), world.take_messages()), (Ok(9), vec![]));
}

#[test]
fn a_native_task_from_a_file_or_from_none() {
    let (mut world, game) = game_with(r#"{ "a": "=count 30", "bad": "=count -1", "all": [] }"#, register);
    let made = world.create_from("count").unwrap();
    world.put(made, "to", 2).and_then(|()| world.set(made, "priority", 4)).unwrap();
    world.push(game, "all", made).and_then(|()| world.start(made, ())).unwrap();
    frames(&mut world, 1);
    // The frame has room for 25 native slices.
    assert_eq!((world.get(game, "a/n"), world.get_str(made, "status")), (Ok(23), Ok("done")));
    frames(&mut world, 1);
    assert_eq!((world.tasks(), world.get_str(game, "bad/status")), (vec![], Ok("failed")));
    assert_eq!(world.take_messages()[0].message(), "too low");
}

#[test]
fn a_template_that_is_refused_changes_nothing() {
    let mut world = World::new();
    register(&mut world).unwrap();
    let rival = || Template::object().method("begin", note("rival"));
    let deep = (0..200).fold(Template::object(), |inner, _| Template::object().child("in", inner));
    for bad in [
        rival().value("n", 1).value("n", 2),
        rival().value("handle", world.root()),
        rival().listener("hear", "", |_, _, ()| Ok(())),
        rival().child("deep", deep),
        rival().parameter("n").parameter("n"),
    ] {
        assert!(world.register_template("lift", bad).is_err());
    }
    for name in ["", "two words", "9"] {
        assert_eq!(failure(world.register_template(name, rival())), ErrorKind::Invalid);
    }
    let game = start(&mut world, r#"{ "log": [], "f": ["=actions", "=lift 1"] }"#);
    world.call(game, "f", ()).unwrap();
    assert_eq!(json(&mut world, game, "log"), r#"["begin"]"#);
    assert!(world.register_template("lift", rival()).is_err());
    assert!(world.create_from("lfit").unwrap_err().help().unwrap().contains("`lift`"));
}

#[test]
fn a_fault_in_a_native_group_is_reported_where_a_file_uses_it() {
    let with = |state: Template| Template::states("here").child("here", state);
    for (template, message) in [
        (Template::states("nowhere").child("here", Template::object()), "`nowhere` is not a state of `g`"),
        (with(Template::object().value("_NEEDS", "g/here")), "it needs itself"),
        (with(Template::object().child("inner", with(Template::object()).value("_NEEDS", 3))), "`_NEEDS` is a state"),
    ] {
        let mut world = World::new();
        world.register_template("lost", template).unwrap();
        world.mount(Source::texts([("main.json", "{\n\"g\": \"=lost\" }")])).unwrap();
        assert_eq!(world.check(), 1);
        let error = world.take_messages().remove(0).to_string();
        assert!(error.contains(message) && error.contains("main.json:2:"), "{error}");
    }
}

#[test]
fn groups_lists_tasks_and_templates_load_again_from_what_is_written() {
    let main = r#"{ "vy": 0, "log": [], "x": 0, "step": "=lift 1", "wait": "=delay 1",
        "_INCL__": "=p -l DOCS/base", "life": { "=": "states alive" },
        "move": { "=": "walker", "_NEEDS": ["life/alive"], "_HISTORY": true, "air": { "enter": ["=fn", "'own' print .super"] } },
        "a": "=count 3", "load": "=preload DOCS/main",
        "b": { "=": "task", "after": ["a", "=p -r FILE/load"], "run": ["=fn", "@GAME/a/n print .GAME/jump .GAME/scene"] },
        "scene": ["=actions", ["=lift 2 5", "=tween x 4 2 in_quad"], "=p -l FILE/step", ["=fn", "@x print @vy print"]] }"#;
    let base = r#"{ "=": "mixin",
        "life": { "=": "states dead", "dead": {}, "alive": { "mood": { "=": "states calm", "calm": {} } } } }"#;
    let play = |main: &str| {
        let mut world = World::new();
        let (printed, root) = (Printed::by(&mut world), world.root());
        register(&mut world).unwrap();
        world.mount(Source::texts([("main.json", main), ("base.json", base)])).unwrap();
        let written = world.to_json(root, "DOCS/main", JsonOptions::default().keep_forms()).unwrap();
        let game = world.start_game("main").unwrap();
        frames(&mut world, 5);
        assert_eq!(world.take_messages(), []);
        assert_eq!(printed.take(), ["3", "own", "4", "9"]);
        assert_eq!(world.states(game).unwrap(), ["life/alive", "mood/calm", "move/air"]);
        written
    };
    let written = play(main);
    assert_eq!(play(&written), written);
}

#[test]
fn a_preload_that_is_copied_after_its_end_reads_its_own_path() {
    let mut world = World::new();
    world.mount(Source::texts([("good/a.json", "1"), ("bad/a.json", "{")])).unwrap();
    let game = start(&mut world, r#"{ "load": "=preload DOCS/bad", "all": [] }"#);
    frames(&mut world, 1);
    assert_eq!((world.error_count(), world.get_str(game, "load/status")), (2, Ok("failed")));
    world.set(game, "load/path", "DOCS/good").unwrap();
    let [load, all] = ["load", "all"].map(|path| at(&mut world, game, path));
    let again = world.spawn(load, all, ()).unwrap();
    frames(&mut world, 1);
    assert_eq!((world.error_count(), world.get_str(again, "status")), (2, Ok("done")));
}

#[test]
fn several_parameters_can_be_parts_of_one_member() {
    let mut world = World::new();
    let spot = Template::object().value("pos", jc_runtime::V2::default()).parameter("pos/x").parameter("pos/y");
    world.register_template("spot", spot).unwrap();
    let game = jc_tests::start(&mut world, r#"{ "a": "=spot 1 2" }"#);
    assert_eq!(world.get(game, "a/pos"), Ok(jc_runtime::V2::new(1.0, 2.0)));
}
