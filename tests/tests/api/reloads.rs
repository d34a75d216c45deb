//! Changing the files under a running game.

use std::fs;

use jc_runtime::{Change, ErrorKind, Handle, LoadOptions, Result, Source, World};
use jc_tests::Printed;
use tempfile::TempDir;

use crate::{at, failure, json, object};

const MAIN: &str = r#"{
    "mobs": [],
    "init": ["=fn", "3 [ drop @DOCS/mobs/orc @mobs spawn drop ] times .scene"],
    "scene": ["=fn", "'It begins.' print 4 !mobs/0/hp 2 wait 'It ends.' print"],
    "told": ["=on ROOT/reloaded path", "$path print"]
}"#;

const MOBS: &str = r#"{ "orc": { "hp": 10, "speed": 1, "roar": ["=fn", "'grr'"] } }"#;

struct Game {
    folder: TempDir,
    world: World,
    game: Handle,
    printed: Printed,
}

impl Game {
    fn new() -> Self {
        let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
        fs::write(folder.path().join("main.json"), MAIN).unwrap();
        fs::write(folder.path().join("mobs.json"), MOBS).unwrap();
        world.mount(Source::folder(folder.path())).unwrap();
        let game = world.start_game("main").unwrap();
        Self { printed: Printed::by(&mut world), folder, world, game }
    }

    fn edit(&mut self, files: &[(&str, &str)]) -> Result<Vec<Change>> {
        for (path, text) in files {
            let path = self.folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
        self.world.reload(&files.iter().map(|(path, _)| path).collect::<Vec<_>>(), LoadOptions::default())
    }

    fn each(&mut self, member: &str) -> Vec<i64> {
        (0..3).map(|mob| self.world.get(self.game, format!("mobs/{mob}/{member}")).unwrap()).collect()
    }
}

#[test]
fn a_reload_in_mid_cutscene_changes_what_is_untouched_and_lets_the_scene_finish() {
    let mut game = Game::new();
    game.world.frame(1.0).unwrap();
    let (main, mobs) = (MAIN.replace("It ends.", "Fin."), MOBS.replace(": 10", ": 20").replace(": 1,", ": 3,"));
    assert_eq!(game.edit(&[("main.json", &main), ("mobs.json", &mobs)]), Ok(Vec::new()));
    assert_eq!((game.each("speed"), game.each("hp")), (vec![3, 3, 3], vec![4, 20, 20]));
    game.world.frame(1.0).unwrap();
    assert_eq!(game.printed.take(), ["main.json", "mobs.json", "It ends."]);
    assert_eq!(game.world.take_messages(), []);
}

#[test]
fn a_file_with_an_error_changes_nothing() {
    let faults = [
        MOBS.replace("\"hp\":", "\"hp\""),
        MOBS.replace("'grr'", "grr"),
        MOBS.replace("10", "\"=p -c DOCS/nowhere\""),
        String::new(),
    ];
    for fault in faults {
        let mut game = Game::new();
        let (hash, snapshot) = (game.world.hash(), game.world.snapshot().unwrap());
        let error = game.edit(&[("main.json", &MAIN.replace("ends", "stops")), ("mobs.json", &fault)]).unwrap_err();
        assert!(error.to_string().contains("mobs.json:1:"), "{error}");
        assert_eq!(game.world.take_messages(), [error]);
        assert_eq!((game.world.hash(), game.printed.take()), (hash, Vec::new()));
        game.world.restore(&snapshot).unwrap();
        assert_eq!(game.world.call(game.game, "mobs/0/roar", ()), Ok("grr".into()));
    }
}

#[test]
fn an_edit_that_breaks_another_file_changes_nothing() {
    let mut game = Game::new();
    game.edit(&[("boss.json", r#"{ "_INCL__": "=p -l DOCS/mobs/orc", "speed": "=mul 2" }"#)]).unwrap();
    let error = game.edit(&[("mobs.json", &MOBS.replace("speed", "pace"))]).unwrap_err();
    assert!(error.to_string().contains("boss.json:1:"), "{error}");
    assert_eq!(game.each("speed"), [1, 1, 1]);
}

#[test]
fn a_file_that_is_not_named_stays_as_it_was_read() {
    let mut game = Game::new();
    fs::write(game.folder.path().join("mobs.json"), "half writ").unwrap();
    game.edit(&[("main.json", MAIN)]).unwrap();
    assert_eq!(game.each("speed"), [1, 1, 1]);
}

#[test]
fn files_and_folders_come_and_go() {
    let mut game = Game::new();
    let root = game.world.root();
    game.edit(&[("maps/cave.json", r#"{ "depth": 3 }"#)]).unwrap();
    game.world.set(root, "DOCS/maps/cave/depth", 4).unwrap();
    fs::remove_dir_all(game.folder.path().join("maps")).unwrap();
    let report = game.world.reload(&["maps"], LoadOptions::default()).unwrap();
    assert_eq!(report.iter().map(|change| &*change.path).collect::<Vec<_>>(), ["DOCS/maps/cave__json/depth"]);
    assert_eq!(game.printed.take(), ["maps/cave.json", "maps/cave.json"]);
    assert_eq!(failure(game.world.reload(&["mpas"], LoadOptions::default())), ErrorKind::NotFound);
}

#[test]
fn all_that_the_host_has_survives() {
    let mut game = Game::new();
    let (world, main) = (&mut game.world, game.game);
    let [orc, hp, prefab] = ["mobs/1", "mobs/0/hp", "DOCS/mobs/orc"].map(|path| at(world, main, path));
    let (made, heard) = (world.create(object(7)).unwrap(), world.collect(Some(orc), "roar").unwrap());
    let removed = at(world, main, "mobs/2");
    world.retain(removed).and_then(|()| world.destroy(removed)).unwrap();

    let renamed = MOBS.replace(r#""hp": 10"#, r#""_WAS": { "life": "hp" }, "life": 30"#);
    game.edit(&[("mobs.json", &renamed)]).unwrap();
    let world = &mut game.world;
    assert_eq!([orc, prefab, removed].map(|handle| world.get(handle, "life")), [Ok(30), Ok(30), Ok(30)]);
    assert_eq!((world.get(hp, ""), json(world, made, "")), (Ok(4), r#"{"n":7}"#.to_owned()));
    world.call(orc, "roar", ()).unwrap();
    assert_eq!(world.drain_events().count(), 1);
    assert_eq!(world.disconnect(heard), Ok(()));
}

#[test]
fn a_ticket_survives() {
    let mut world = World::new();
    world.register_waiting_word("ask", true, |_, _, (), _| Ok(())).unwrap();
    jc_tests::start(&mut world, r#"{ "init": ["=fn", "ask print"] }"#);
    let (printed, ticket) = (Printed::by(&mut world), world.open_tickets()[0].ticket);
    world.remount([Source::texts([("main.json", "{}")])], LoadOptions::default()).unwrap();
    world.finish_ticket(ticket, 5).unwrap();
    assert_eq!(printed.take(), ["5"]);
}

#[test]
fn a_snapshot_from_before_a_reload_is_refused() {
    let mut game = Game::new();
    let mut snapshot = game.world.snapshot().unwrap();
    game.edit(&[("mobs.json", MOBS)]).unwrap();
    assert!(game.world.restore(&snapshot).unwrap_err().message().contains("before a reload"));
    game.world.snapshot_into(&mut snapshot).unwrap();
    assert_eq!(game.world.restore(&snapshot), Ok(()));
}

#[test]
fn reloading_again_and_again_takes_no_more_memory() {
    let mut game = Game::new();
    let mut after = |reloads| {
        (0..reloads).for_each(|turn| _ = game.edit(&[("main.json", &format!("{MAIN} // {}", turn % 2))]).unwrap());
        game.world.memory()
    };
    assert_eq!(after(2), after(40));
}
