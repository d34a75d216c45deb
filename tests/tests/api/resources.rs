//! What the host attaches to the members of started objects.

use std::sync::{Arc, Mutex};

use jc_runtime::{
    Error, ErrorKind, Handle, LoadOptions, NativeValue, Result, SaveHeader, Source, Template, Type, Value, World,
    native_type,
};

use crate::{at, failure};

#[derive(Clone, Default)]
struct Sound {
    file: String,
}

struct Voice(String);

/// A world with the type `sound`. Its hooks and its scripts write to one trace.
struct Stage {
    world: World,
    game: Handle,
    trace: Arc<Mutex<Vec<String>>>,
}

impl Stage {
    fn new(main: &str) -> Self {
        Self::with(main, |_| Ok(()))
    }

    fn with(main: &str, prepare: impl FnOnce(&mut World) -> Result<()>) -> Self {
        let (mut world, trace) = (World::new(), Arc::new(Mutex::new(Vec::new())));
        let [printed, attached, detached] = [(); 3].map(|()| trace.clone());
        world.on_print(move |line| printed.lock().unwrap().push(line.to_owned()));
        let sound = native_type!(Sound as "sound" { file }).with_resource(
            move |view, _, sound: &Sound, why| {
                if sound.file == "lost" && view.data::<Found>().is_err() {
                    return Err(Error::new(ErrorKind::Io, "there is no such file"));
                }
                attached.lock().unwrap().push(format!("+{} {why:?}", sound.file));
                Ok(Voice(sound.file.clone()))
            },
            move |voice, why| detached.lock().unwrap().push(format!("-{} {why:?}", voice.0)),
        );
        world.register_type(sound).unwrap();
        prepare(&mut world).unwrap();
        let game = jc_tests::start(&mut world, main);
        Self { world, game, trace }
    }

    fn trace(&self) -> String {
        std::mem::take(&mut *self.trace.lock().unwrap()).join(", ")
    }

    fn spawn(&mut self, prefab: &str) -> Handle {
        let (prefab, mobs) = (at(&mut self.world, self.game, prefab), at(&mut self.world, self.game, "mobs"));
        self.world.spawn(prefab, mobs, ()).unwrap()
    }

    fn address(&mut self, path: &str) -> *const Voice {
        self.world.resource::<Voice>(self.game, path).unwrap()
    }

    fn remount(&mut self, main: &str) -> Result<()> {
        self.world.remount([Source::texts([("main.json", main)])], LoadOptions::default()).map(drop)
    }
}

/// With this in the world, the file `lost` is there.
struct Found;

fn sound(world: &World, file: &str) -> NativeValue {
    world.native(Sound { file: file.into() }).unwrap()
}

const ORCS: &str = r#"{ "music": "=sound theme", "n": 0, "mobs": [],
    "orc": { "=": "prefab", "voice": "=sound roar", "axe": { "swing": "=sound whoosh" } } }"#;

#[test]
fn a_resource_lasts_from_before_init_until_after_deinit() {
    let mut stage = Stage::new(
        r#"{ "mobs": [], "orc": { "=": "prefab", "voice": "=sound roar", "deep": { "er": [0, "=sound step"] },
             "init": ["=fn", "'init' print"], "deinit": ["=fn", "'deinit' print"] } }"#,
    );
    assert_eq!(stage.trace(), "");
    assert_eq!(failure(stage.world.resource::<Voice>(stage.game, "orc/voice").map(drop)), ErrorKind::NotFound);
    let orc = stage.spawn("orc");
    assert_eq!(stage.trace(), "+roar Start, +step Start, init");

    let (copy, mobs) = (stage.world.copy(orc).unwrap(), at(&mut stage.world, stage.game, "mobs"));
    stage.world.push(mobs, "", copy).unwrap();
    stage.world.start(orc, ()).unwrap();
    stage.world.take(orc).unwrap();
    assert_eq!(stage.world.resource::<Voice>(orc, "deep/er/1").unwrap().0, "step");
    assert_eq!(stage.trace(), "");
    stage.world.release(orc).unwrap();
    assert_eq!(stage.trace(), "-step Stop, deinit, -roar Stop");
}

#[test]
fn every_way_to_write_a_member_attaches_it_anew() {
    let mut stage = Stage::new(r#"{ "a": "=sound a", "to_a": "=p -r a", "swap": ["=fn", "@b !a"] }"#);
    let (world, game) = (&mut stage.world, stage.game);
    world.put(game, "b", sound(world, "b")).unwrap();
    world.call(game, "swap", ()).unwrap();
    world.set(game, "to_a/file", "c").unwrap();
    assert_eq!(stage.trace(), "+a Start, +b Write, -a Write, +b Write, -b Write, +c Write");
    assert_eq!(stage.address("to_a"), stage.address("a"));

    stage.world.borrow_mut::<Sound>(game, "a").unwrap().file = "d".into();
    assert_eq!(stage.world.resource::<Voice>(game, "a").unwrap().0, "d");
    stage.world.put(game, "a", 3).unwrap();
    stage.world.delete(game, "b").unwrap();
    assert_eq!(stage.trace(), "-c Write, +d Write, -d Write, -b Write");
    assert_eq!(failure(stage.world.resource::<Voice>(game, "a").map(drop)), ErrorKind::WrongKind);
}

#[test]
fn a_resource_follows_its_item_through_a_list() {
    let mut stage = Stage::new(r#"{ "all": [0, "=sound a", 1, "=sound b"] }"#);
    let (game, [a, b]) = (stage.game, ["all/1", "all/3"].map(|path| stage.address(path)));
    let snapshot = stage.world.snapshot().unwrap();
    stage.world.delete(game, "all/0").unwrap();
    stage.world.insert(game, "all", 1, sound(&stage.world, "c")).unwrap();
    assert_eq!(["all/0", "all/3"].map(|path| stage.address(path)), [a, b]);
    stage.world.sort(game, "all", [4, 3, 2, 1]).unwrap();
    assert_eq!(["all/3", "all/0"].map(|path| stage.address(path)), [a, b]);
    stage.world.restore(&snapshot).unwrap();
    assert_eq!(["all/1", "all/3"].map(|path| stage.address(path)), [a, b]);
    assert_eq!(stage.trace(), "+a Start, +b Start, +c Write, -c Rollback");
}

#[test]
fn a_rollback_touches_only_what_differs() {
    let mut stage = Stage::new(ORCS);
    let (first, music) = (stage.spawn("orc"), stage.address("music"));
    let snapshot = stage.world.snapshot().unwrap();
    stage.world.set(stage.game, "n", 1).unwrap();
    stage.trace();
    stage.world.restore(&snapshot).unwrap();
    assert_eq!(stage.trace(), "");

    stage.world.destroy(first).unwrap();
    stage.spawn("orc");
    stage.trace();
    stage.world.restore(&snapshot).unwrap();
    assert_eq!(stage.trace(), "-whoosh Rollback, -roar Rollback, +roar Rollback, +whoosh Rollback");
    assert_eq!(stage.address("music"), music);

    stage.world.borrow_mut::<Sound>(stage.game, "music").unwrap().file = "fight".into();
    stage.world.restore(&snapshot).unwrap();
    assert_eq!(stage.trace(), "-theme Write, +fight Write, -fight Rollback, +theme Rollback");
}

#[test]
fn a_load_rebuilds_all_and_a_refused_one_nothing() {
    let mut stage = Stage::new(ORCS);
    stage.spawn("orc");
    let save = stage.world.save(&SaveHeader::default()).unwrap();
    stage.trace();
    stage.world.load(&save[1..], LoadOptions::default()).unwrap_err();
    stage.remount(r#"{ "mobs": [] }"#).unwrap_err();
    assert_eq!(stage.trace(), "");
    stage.world.load(&save, LoadOptions::default()).unwrap();
    assert_eq!(stage.trace(), "-whoosh Load, -roar Load, -theme Load, +theme Load, +roar Load, +whoosh Load");

    stage.world.clear(0).unwrap();
    assert_eq!(stage.trace(), "-whoosh Clear, -roar Clear, -theme Clear");
    stage.world.start_game("main").unwrap();
    stage.world = World::new();
    assert_eq!(stage.trace(), "+theme Start, -theme Clear");
}

#[test]
fn a_reload_keeps_what_is_unchanged() {
    let mut stage = Stage::new(&ORCS.replace(r#""n": 0"#, r#""well": { "depth": 1 }"#));
    stage.spawn("orc");
    let kept = ["music", "mobs/0/axe/swing"];
    let before = kept.map(|path| stage.address(path));
    stage.trace();
    let new =
        r#""well": { "drip": "=sound drip" }, "bell": { "ring": "=sound ding", "init": ["=fn", "'init' print"] }"#;
    stage.remount(&ORCS.replace("roar", "growl").replace(r#""n": 0"#, new)).unwrap();
    assert_eq!(stage.trace(), "-roar Reload, +drip Reload, +ding Reload, +growl Reload, init");
    assert_eq!(kept.map(|path| stage.address(path)), before);
    stage.remount(ORCS).unwrap();
    assert_eq!(stage.trace(), "-growl Reload, -ding Reload, -drip Reload, +roar Reload");
}

#[test]
fn a_failure_is_logged_where_the_value_is_written_and_the_game_cannot_tell() {
    let main = "{ \"mobs\": [], \"base\": { \"=\": \"prefab\",\n \"voice\": \"=sound lost\" },\n \
        \"orc\": { \"=\": \"prefab\", \"_INCL__\": \"=p -l &/&/base\", \"all\": [0,\n \"=sound lost\"] } }";
    let [mut stage, mut lucky] = [(); 2].map(|()| Stage::new(main));
    lucky.world.set_data(Found);
    let (orc, _) = (stage.spawn("orc"), lucky.spawn("orc"));
    let errors = stage.world.take_messages();
    let place = |error: &Error| error.location().map(|place| (place.file.clone(), place.line));
    assert_eq!(errors.iter().map(place).collect::<Vec<_>>(), [2, 4].map(|line| Some(("main.json".into(), line))));
    assert!(errors[0].message().ends_with("mobs/0 cannot be attached: there is no such file"), "{}", errors[0]);
    assert_eq!(failure(stage.world.resource::<Voice>(orc, "voice").map(drop)), ErrorKind::Io);
    assert_eq!(stage.world.hash().unwrap(), lucky.world.hash().unwrap());

    let snapshot = stage.world.snapshot().unwrap();
    stage.world.put(orc, "more", sound(&stage.world, "a")).unwrap();
    stage.world.restore(&snapshot).unwrap();
    assert_eq!((stage.trace(), stage.world.take_messages()), ("+a Write, -a Rollback".into(), vec![]));
    stage.world.set_data(Found);
    stage.remount(main).unwrap();
    assert_eq!(stage.trace(), "+lost Reload, +lost Reload");
}

#[test]
fn what_the_hosts_forms_and_templates_make_is_attached_too() {
    let stage = Stage::with(r#"{ "band": "=band", "radio": "=radio" }"#, |world| {
        let drum = Mutex::new(Value::List(vec![sound(world, "drum").into()]));
        world.register_form("band", move |_| {
            Ok(Value::Object(vec![("players".into(), drum.lock().unwrap().clone())]))
        })?;
        world.register_template("radio", Template::object().value("hiss", sound(world, "hiss")))
    });
    assert_eq!(stage.trace(), "+drum Start, +hiss Start");
}

#[test]
fn attach_reads_its_owner_and_the_resources_before_it() {
    #[derive(Clone, Default)]
    struct Echo;

    let echo = Type::<Echo>::new("echo").with_default().with_resource(
        |view, owner, _, _| {
            let is_early = view.resource::<Voice>(owner, "later").is_err();
            Ok((view.resource::<Voice>(owner, "voice")?.0.clone(), view.get::<i64>(owner, "delay")?, is_early))
        },
        |_, _| {},
    );
    let main = r#"{ "voice": "=sound hey", "echo": "=echo", "delay": 2, "later": "=sound ho" }"#;
    let Stage { mut world, game, .. } = Stage::with(main, |world| world.register_type(echo));
    assert_eq!(world.resource::<(String, i64, bool)>(game, "echo").unwrap(), &("hey".to_owned(), 2, true));
    assert_eq!(failure(world.resource::<Voice>(game, "echo").map(drop)), ErrorKind::WrongKind);
}
