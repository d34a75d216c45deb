//! Assets: loaded once, counted, and shared by worlds and threads.

use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use jc_runtime::{Asset, Assets, Budget, Error, ErrorKind, Handle, LoadOptions, SaveHeader, Source, World};

use crate::{at, failure, game_with, json};

/// `+NAME` for each load, and `-NAME` for each drop.
#[derive(Clone, Default)]
struct Trace(Arc<Mutex<Vec<String>>>);

impl Trace {
    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

struct Texture(String, Trace);

impl Drop for Texture {
    fn drop(&mut self) {
        self.1.0.lock().unwrap().push(format!("-{}", self.0));
    }
}

fn cache() -> (Assets, Trace) {
    let (assets, trace) = (Assets::new(), Trace::default());
    let own = trace.clone();
    let load = move |_: &Assets, name: &str| {
        own.0.lock().unwrap().push(format!("{}{name}", if name == "lost" { '!' } else { '+' }));
        match name {
            "lost" => Err(Error::new(ErrorKind::Io, "no such file")),
            _ => Ok(Texture(name.to_owned(), own.clone())),
        }
    };
    assets.register("texture", load).unwrap();
    assets.register("mesh", |_, name| Ok(name.len())).unwrap();
    (assets, trace)
}

fn game(main: &str, assets: &Assets) -> (World, Handle) {
    game_with(main, |world| world.use_assets(assets))
}

const ORCS: &str = r#"{
    "orc": { "=": "prefab", "skin": "=texture orc", "body": "=mesh big orc" },
    "mobs": [], "a": "=texture", "b": "=texture",
    "swap": ["=fn", "@a @b !a !b"],
    "respawn": ["=fn", "@mobs/0 destroy  @orc @mobs spawn drop"]
}"#;

fn spawn(world: &mut World, game: Handle) -> Handle {
    let (orc, mobs) = (at(world, game, "orc"), at(world, game, "mobs"));
    world.spawn(orc, mobs, ()).unwrap()
}

#[test]
fn a_name_loads_once_and_goes_with_its_last_user() {
    let (assets, trace) = cache();
    let [(mut one, game_one), (mut two, game_two)] = [(); 2].map(|()| game(ORCS, &assets));
    assert_eq!(trace.take(), "");
    let orcs = [spawn(&mut one, game_one), spawn(&mut one, game_one), spawn(&mut two, game_two)];
    assert_eq!((&*trace.take(), assets.users("texture", "orc")), ("+orc", 3));
    assert_eq!(*one.asset::<usize>(orcs[0], "body").unwrap(), "big orc".len());

    let held = two.asset::<Texture>(orcs[2], "skin").unwrap();
    one.destroy(orcs[0]).unwrap();
    drop(two);
    assert_eq!(assets.users("texture", "orc"), 2);
    one.destroy(orcs[1]).unwrap();
    assert_eq!((&*trace.take(), assets.users("mesh", "big orc")), ("", 0));
    drop((one, assets));
    assert_eq!(thread::spawn(move || Asset::name(&held).to_owned()).join().unwrap(), "orc");
    assert_eq!(trace.take(), "-orc");
}

#[test]
fn what_is_still_wanted_is_not_loaded_again() {
    let (assets, trace) = cache();
    let (mut world, game) = game(ORCS, &assets);
    spawn(&mut world, game);
    world.set(game, "a/name", "x").unwrap();
    world.set(game, "b", world.asset_value("texture", "y").unwrap()).unwrap();
    assert_eq!(trace.take(), "+orc +x +y");

    let (snapshot, save) = (world.snapshot().unwrap(), world.save(&SaveHeader::default()).unwrap());
    world.set(game, "a/name", "x").unwrap();
    world.call(game, "swap", ()).unwrap();
    assert_eq!(world.asset::<Texture>(game, "a").unwrap().0, "y");
    world.call(game, "respawn", ()).unwrap();
    world.restore(&snapshot).unwrap();
    world.load(&save, LoadOptions::default()).unwrap();
    assert_eq!((&*trace.take(), assets.users("texture", "orc")), ("", 1));

    world.set(game, "a/name", "z").unwrap();
    assert_eq!(trace.take(), "+z -x");
    world.load(&save, LoadOptions::default()).unwrap();
    assert_eq!(trace.take(), "+x -z");
    world
        .remount([Source::texts([("main.json", ORCS.replace("texture orc", "texture troll"))])], LoadOptions::default())
        .unwrap();
    assert_eq!(trace.take(), "+troll -orc");
}

#[test]
fn the_form_has_three_spellings_and_misuse_is_an_error() {
    let (assets, _) = cache();
    let main = r#"{ "all": [["=texture 007"], ["=texture", "b"], { "=": "texture", "name": "c d" }], "no": "=mesh" }"#;
    let (mut world, game) = game(main, &assets);
    assert_eq!(json(&mut world, game, "all"), r#"["=texture 007","=texture b","=texture c d"]"#);
    assert_eq!(failure(world.asset::<usize>(game, "all/0")), ErrorKind::WrongKind);
    assert_eq!(failure(world.asset::<usize>(game, "all")), ErrorKind::WrongKind);
    assert_eq!(failure(world.asset::<usize>(game, "no")), ErrorKind::NotFound);
    assert_eq!(failure(world.asset_value("sound", "a")), ErrorKind::NotFound);
    assert_eq!(failure(assets.load::<usize>("mseh", "a")), ErrorKind::NotFound);
    for kind in ["mesh", "", "a b"] {
        assert_eq!(failure(assets.register(kind, |_, _| Ok(()))), ErrorKind::Invalid);
    }
    assert_eq!(failure(world.use_assets(&cache().0)), ErrorKind::Invalid);
    assets.register("sound", |_, _| Ok(())).unwrap();
    world.use_assets(&assets).unwrap();
    assert_eq!(world.asset_value("sound", "a").unwrap().type_name(), "sound");
}

const LEVEL: &str = r#"{
    "loading": "=load_assets FILE/level", "frames": 0,
    "count": ["=on CLOCK/tick", "@loading/status 'done' != [ @frames 1 + !frames ] if"],
    "level": { "=": "prefab", "sky": "=texture sky", "none": "=texture",
        "orc": { "=": "prefab", "skins": [["=texture orc"], "=texture sky",
            "=texture lost"], "body": "=mesh orc" } }
}"#;

#[test]
fn a_failure_names_the_line_that_asked() {
    let (assets, trace) = cache();
    let (mut world, game) = game(LEVEL, &assets);
    world.frame(0.1).unwrap();
    assert_eq!(trace.take(), "+sky +orc !lost");
    let (orc, loading) = (at(&mut world, game, "level/orc"), world.take_messages());
    world.start(orc, ()).unwrap();
    for messages in [loading, world.take_messages(), vec![world.asset::<Texture>(orc, "skins/2").unwrap_err()]] {
        let [error] = &messages[..] else { panic!("{messages:?}") };
        assert!(error.message().contains("cannot load the texture `lost`: no such file"), "{error}");
        assert_eq!(error.location().map(|place| (&*place.file, place.line)), Some(("main.json", 6)));
    }
}

#[test]
fn the_task_loads_one_in_each_slice_and_holds_them_until_it_is_removed() {
    let (assets, trace) = cache();
    let (mut world, game) = game(&LEVEL.replace("lost", "axe"), &assets);
    world.set_task_budget(Budget::Steps(1));
    for (loaded, progress) in [("+sky", 0.25), ("+orc", 0.5), ("+axe", 0.75), ("", 1.0)] {
        world.frame(0.1).unwrap();
        assert_eq!((&*trace.take(), world.get(game, "loading/progress")), (loaded, Ok(progress)));
        let save = world.save(&SaveHeader::default()).unwrap();
        world.load(&save, LoadOptions::default()).unwrap();
    }
    assert_eq!(world.get_str(game, "loading/status"), Ok("done"));
    let level = at(&mut world, game, "level");
    world.start(level, ()).unwrap();
    world.delete(game, "loading").unwrap();
    assert_eq!((&*trace.take(), assets.users("texture", "sky")), ("-axe -orc", 1));
    assert_eq!(world.take_messages(), []);
}

#[test]
fn the_task_fails_for_a_wrong_path_and_is_done_at_once_with_nothing_to_load() {
    let (mut world, game) = game(r#"{ "a": "=load_assets FILE/no", "b": "=load_assets FILE" }"#, &cache().0);
    world.frame(0.1).unwrap();
    assert_eq!([json(&mut world, game, "a/status"), json(&mut world, game, "b/status")], ["\"failed\"", "\"done\""]);
    assert!(world.take_messages()[0].location().is_some());
}

#[test]
fn a_replay_agrees_whatever_is_cached_fails_or_is_only_in_a_manifest() {
    let (cold, _) = cache();
    let (mut world, game) = game(LEVEL, &cold);
    world.set_task_budget(Budget::Steps(1));
    world.start_recording(1).unwrap();
    world.put(game, "extra", world.asset_value("texture", "a b").unwrap()).unwrap();
    (0..6).for_each(|_| world.frame(0.1).unwrap());
    assert_eq!(world.get(game, "frames"), Ok(4));
    let (recording, manifest) = (world.stop_recording().unwrap(), world.manifest());

    let [mut warm, mut tool] = [World::new(), World::new()];
    warm.use_assets(&cold).unwrap();
    tool.register_manifest("host.json", &manifest).unwrap();
    assert_eq!(tool.manifest(), manifest);
    for mut other in [warm, tool] {
        other.mount(Source::texts([("main.json", LEVEL)])).unwrap();
        assert_eq!(other.check(), 0);
        other.start_replay(&recording).unwrap();
        while other.replay_frame().unwrap() {}
        assert_eq!(other.hash(), world.hash());
    }
}

#[test]
fn threads_never_have_one_name_loaded_twice() {
    let (assets, trace) = cache();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..500).for_each(|_| assert_eq!(assets.load::<Texture>("texture", "a").unwrap().0, "a")));
        }
    });
    let trace = trace.take();
    assert_eq!(trace, vec!["+a -a"; trace.matches('+').count().max(1)].join(" "));
}

#[test]
fn a_cycle_of_loaders_on_two_threads_is_an_error() {
    let (assets, both_began, began) = (Assets::new(), Barrier::new(2), Mutex::new(0));
    let load = move |assets: &Assets, name: &str| {
        let is_early = began.lock().map(|mut count| (*count += 1, *count <= 2).1).unwrap();
        is_early.then(|| both_began.wait());
        assets.load::<()>("ring", if name == "a" { "b" } else { "a" }).map(drop)
    };
    assets.register("ring", load).unwrap();
    let threads = ["a", "b"].map(|name| (assets.clone(), name));
    for thread in threads.map(|(assets, name)| thread::spawn(move || assets.load::<()>("ring", name))) {
        assert!(thread.join().unwrap().unwrap_err().message().ends_with("it needs itself"));
    }
}

#[test]
fn an_endless_chain_or_a_panic_leaves_the_cache_working() {
    let assets = Assets::new();
    let load = |assets: &Assets, name: &str| match name {
        "panic" => panic!("on purpose"),
        "plain" => Ok(()),
        _ => assets.load::<()>("chain", &format!("{name}+")).map(drop),
    };
    assets.register("chain", load).unwrap();
    assert_eq!(failure(assets.load::<()>("chain", "a")), ErrorKind::Limit);
    for _ in 0..2 {
        assert!(thread::scope(|scope| scope.spawn(|| assets.load::<()>("chain", "panic")).join().is_err()));
    }
    assert!(assets.load::<()>("chain", "plain").is_ok());
}
