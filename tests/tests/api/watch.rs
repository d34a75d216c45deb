//! The watcher, on real folders. Each step waits for what it expects, and none for a fixed time.

#[test]
#[cfg(not(feature = "watch"))]
fn without_the_feature_watching_is_an_error() {
    let mut world = jc_runtime::World::new();
    assert!(world.watch(true).unwrap_err().to_string().contains("feature `watch`"));
    world.watch(false).unwrap();
}

#[cfg(feature = "watch")]
mod on_disk {
    use std::fs;
    use std::path::Path;
    use std::time::{Duration, Instant};

    use jc_runtime::{Handle, LoadOptions, Severity, Source, Value, World};
    use tempfile::TempDir;

    fn write(folder: &Path, file: &str, text: &str) {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        fs::write(folder.join(file), text).unwrap();
    }

    fn watched(files: &[(&str, &str)]) -> (TempDir, World, Handle) {
        let (folder, mut world) = (TempDir::new().unwrap(), World::new());
        files.iter().for_each(|(file, text)| write(folder.path(), file, text));
        world.watch(true).unwrap();
        world.mount(Source::folder(folder.path())).unwrap();
        world.collect(None, "reloaded").unwrap();
        let game = world.start_game("main").unwrap();
        (folder, world, game)
    }

    #[track_caller]
    fn run_until(world: &mut World, mut is_done: impl FnMut(&mut World) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done(world) {
            assert!(Instant::now() < deadline, "{:?}", world.take_messages());
            std::thread::sleep(Duration::from_millis(5));
            world.frame(0.0).unwrap();
        }
    }

    #[track_caller]
    fn run_until_int(world: &mut World, from: Handle, path: &str, wanted: i64) {
        run_until(world, |world| world.get::<i64>(from, path) == Ok(wanted));
    }

    #[test]
    fn a_save_by_renaming_is_reloaded_and_the_editors_own_files_are_not() {
        let (folder, mut world, game) = watched(&[("main.json", r#"{ "speed": 1, "hp": 9, "gone": 0 }"#)]);
        world.set(game, "hp", 4).unwrap();
        world.set(game, "gone", 1).unwrap();
        let folder = folder.path();
        for junk in [".main.json.swp", ".#main.json", "main.json~", "4913", ".git/index.json", "notes.txt"] {
            write(folder, junk, "{ not JSON");
        }
        fs::remove_file(folder.join("4913")).unwrap();
        write(folder, "main.json.tmp", r#"{ "speed": 2, "hp": 9 }"#);
        fs::rename(folder.join("main.json.tmp"), folder.join("main.json")).unwrap();

        run_until_int(&mut world, game, "speed", 2);
        assert_eq!(world.get::<i64>(game, "hp"), Ok(4));
        let files: Vec<Value> = world.drain_events().flat_map(|event| event.args).collect();
        assert_eq!(files, ["main.json".into()]);
        let [report] = &world.take_messages()[..] else { panic!("the report has one line") };
        assert!(report.severity() == Severity::Warning && report.message().starts_with("dropped DOCS/main__json/gone"));
    }

    #[test]
    fn a_mods_patch_is_reloaded_as_it_comes_and_goes() {
        let (folder, mut world, game) = watched(&[("main.json", r#"{ "hp": 1 }"#)]);
        let changes = TempDir::new().unwrap();
        world.remount([&folder, &changes].map(|top| Source::folder(top.path())), LoadOptions::default()).unwrap();
        write(changes.path(), "main.json.patch", r#"[{ "op": "replace", "path": "/hp", "value": 2 }]"#);
        run_until_int(&mut world, game, "hp", 2);
        fs::remove_file(changes.path().join("main.json.patch")).unwrap();
        run_until_int(&mut world, game, "hp", 1);
    }

    #[test]
    fn a_refused_file_is_tried_again_when_another_completes_the_edit() {
        let (folder, mut world, game) =
            watched(&[("main.json", r#"{ "n": "=p -c DOCS/b/old" }"#), ("b.json", "{ old: 1 }")]);
        assert_eq!(world.get::<i64>(game, "n"), Ok(1));
        write(folder.path(), "main.json", r#"{ "n": "=p -c DOCS/b/new" }"#);
        run_until(&mut world, |world| world.error_count() > 0);
        assert_eq!(world.get::<i64>(game, "n"), Ok(1));

        write(folder.path(), "b.json", "{ new: 2 }");
        run_until_int(&mut world, game, "n", 2);
    }

    #[test]
    fn files_and_folders_come_and_go() {
        let (folder, mut world, game) = watched(&[("main.json", "{}"), ("unread/a.json", "1")]);
        let folder = folder.path();
        write(folder, "mobs/cave/bat.json", "3");
        run_until_int(&mut world, game, "DOCS/mobs/cave/bat", 3);
        fs::rename(folder.join("mobs"), folder.join("foes")).unwrap();
        run_until(&mut world, |world| world.has(game, "DOCS/mobs") == Ok(false));
        write(folder, "foes/cave/bat.json", "4");
        run_until_int(&mut world, game, "DOCS/foes/cave/bat", 4);
        fs::remove_file(folder.join("foes/cave/bat.json")).unwrap();
        run_until(&mut world, |world| world.has(game, "DOCS/foes/cave/bat") == Ok(false));
        fs::remove_dir_all(folder.join("unread")).unwrap();
        run_until(&mut world, |world| world.has(game, "DOCS/unread") == Ok(false));
    }

    #[test]
    fn a_mounted_folder_that_is_replaced_is_still_watched() {
        let (folder, mut world, game) = watched(&[("main.json", "{ n: 1 }")]);
        fs::remove_dir_all(folder.path()).unwrap();
        for n in [2, 3] {
            write(folder.path(), "main.json", &format!("{{ n: {n} }}"));
            run_until_int(&mut world, game, "n", n);
        }
    }

    #[test]
    fn the_watcher_follows_a_remount() {
        let ((base, mut world, game), extra) = (watched(&[("main.json", "{ n: 1 }")]), TempDir::new().unwrap());
        let sources = [Source::folder(base.path()), Source::folder(extra.path()).with_ending("tmj")];
        world.remount(sources, LoadOptions::default()).unwrap();
        write(extra.path(), "main.json", r#"{ n: "=add 10" }"#);
        run_until_int(&mut world, game, "n", 11);
        write(base.path(), "main.json", "{ n: 2 }");
        run_until_int(&mut world, game, "n", 12);
        write(extra.path(), "map.tmj", "5");
        run_until_int(&mut world, game, "DOCS/map", 5);
    }
}
