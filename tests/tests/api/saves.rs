//! Saves as a host sees them. The rules for changed content are in `tests/cases/saves.cases`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jc_runtime::{
    ChangeKind, ErrorKind, LoadOptions, Options, Result, SaveHeader, Source, V2, V3, Value, World, native_type,
};
use jc_tests::Printed;

use crate::{at, failure, game, game_with, json, object};

const GAME: &str = r#"{
    "orc": { "=": "prefab", "hp": 10, "part": { "n": 1 }, "hurt": ["=fn", "@hp 1 - !hp"] },
    "mobs": [], "hero": { "hp": 5 },
    "mood": { "=": "states calm", "calm": { "t": ["=on CLOCK/tick", "@hero/hp 1 + !hero/hp"] } },
    "init": ["=fn", "@orc @mobs spawn drop 0.5 [ random print ] every drop 1 wait 'woke' print"]
}"#;

#[derive(Clone, Default)]
struct Badge {
    rank: i32,
}

fn save(world: &mut World) -> Vec<u8> {
    world.save(&SaveHeader::default()).unwrap()
}

fn load(world: &mut World, save: &[u8]) -> Result<usize> {
    world.load(save, LoadOptions::default()).map(|report| report.len())
}

fn unstarted(main: &str, prepare: impl FnOnce(&mut World) -> Result<()>) -> World {
    let mut world = World::new();
    prepare(&mut world).unwrap();
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world
}

#[test]
fn handles_and_connections_survive_wherever_their_object_does() {
    let (mut world, game) = game(GAME);
    let [orc, part, hp, hero] = ["mobs/0", "mobs/0/part", "mobs/0/hp", "hero"].map(|path| at(&mut world, game, path));
    let heard = Arc::new(AtomicUsize::new(0));
    let count = heard.clone();
    world.connect(orc, "hurt", move |_, _, ()| Ok(_ = count.fetch_add(1, Ordering::Relaxed))).unwrap();
    let saved = save(&mut world);

    world.call(game, "init", ()).unwrap();
    let later = at(&mut world, game, "mobs/1");
    assert_eq!(load(&mut world, &saved), Ok(0));

    world.call(orc, "hurt", ()).unwrap();
    assert_eq!((world.get(hp, ""), world.get(part, "n"), world.get(hero, "hp")), (Ok(9), Ok(1), Ok(5)));
    assert_eq!(heard.load(Ordering::Relaxed), 1);
    world.call(game, "init", ()).unwrap();
    assert_eq!(failure(world.get::<i64>(later, "hp")), ErrorKind::Stale);

    world.destroy(orc).and_then(|()| load(&mut world, &saved)).unwrap();
    assert_eq!(world.get(orc, "hp"), Ok(10));
}

#[test]
fn a_handle_never_names_an_object_of_another_games_save() {
    let ((mut other, _), (mut world, game)) = (game(GAME), game(GAME));
    other.frame(0.1).unwrap();
    let orc = at(&mut world, game, "mobs/0");
    load(&mut world, &save(&mut other)).unwrap();
    assert_eq!(failure(world.get::<i64>(orc, "hp")), ErrorKind::Stale);
    assert_eq!(world.get(game, "mobs/0/hp"), Ok(10));
}

#[test]
fn a_snapshot_outlasts_a_load() {
    let (mut world, game) = game(GAME);
    let (saved, orc) = (save(&mut world), at(&mut world, game, "mobs/0"));
    world.set(orc, "hp", 3).unwrap();
    let (snapshot, hash) = (world.snapshot().unwrap(), world.hash());
    load(&mut world, &saved).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!((world.hash(), world.get(orc, "hp")), (hash, Ok(3)));
}

#[test]
fn the_same_game_gives_the_same_bytes_however_it_was_looked_at() {
    let ((mut one, _), (mut other, game)) = (game(GAME), game(GAME));
    json(&mut other, game, "");
    assert_eq!(save(&mut one), save(&mut other));
}

#[test]
fn untouched_data_adds_nothing() {
    let size = |items: usize| {
        let list = vec![r#"{ "name": "a thing that no script touches", "at": "=v2 1 2", "tags": [1, 2] }"#; items];
        let (mut world, game) =
            game(&format!(r#"{{ "things": [{}], "init": ["=fn", "'x' !things/3/name"] }}"#, list.join(",")));
        json(&mut world, game, "");
        save(&mut world).len()
    };
    // The second has 10 MB. Only the numbers that say how many items are alike grow.
    assert!(size(130_000) <= size(1_000) + 8 && size(1_000) < 400, "{} and {}", size(130_000), size(1_000));
}

#[test]
fn clearing_gives_the_game_of_a_new_world() {
    let (mut world, game) = game(GAME);
    let (fresh, orc) = (world.hash(), at(&mut world, game, "mobs/0"));
    (0..5).for_each(|_| world.frame(0.3).unwrap());
    world.clear(0).unwrap();
    assert_eq!(failure(world.get::<i64>(orc, "hp")), ErrorKind::Stale);
    assert_eq!(world.start_game("main"), Ok(game));
    assert_eq!(world.hash(), fresh);
}

#[test]
fn a_header_is_read_without_the_rest() {
    let mut world = World::new();
    world.mount(Source::texts([("main.json", "{}")]).with_version("base", "1.2")).unwrap();
    world.mount(Source::texts([("more.json", "{}")]).with_version("hats", "3")).unwrap();
    world.frame(2.5).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot 1.sav");
    world.save_file(&path, &SaveHeader::new("Höhle").with_data([1, 2, 3])).unwrap();

    let header = SaveHeader::from_file(&path).unwrap();
    assert_eq!((&*header.title, &header.data[..], header.time), ("Höhle", &[1, 2, 3][..], 2.5));
    let content: Vec<_> = header.content.iter().map(|content| (&*content.name, &*content.version)).collect();
    assert_eq!(content, [("base", "1.2"), ("hats", "3")]);
    let bytes = std::fs::read(&path).unwrap();
    assert_eq!(SaveHeader::from_bytes(&bytes[..bytes.len() - 10]), Ok(header));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);

    let mut newer = World::new();
    newer.mount(Source::texts([("main.json", "{}")]).with_version("base", "1.3")).unwrap();
    let report = newer.load_file(&path, LoadOptions::default()).unwrap();
    let kinds: Vec<_> = report.iter().map(|change| (change.kind, &*change.path)).collect();
    assert_eq!(kinds, [(ChangeKind::Content, "DOCS"), (ChangeKind::Content, "hats")]);
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    let (mut world, _) = game(GAME);
    let saved = world.save(&SaveHeader::new("title")).unwrap();
    world.frame(0.6).unwrap();
    let hash = world.hash();
    for at in 0..saved.len() {
        let message = load(&mut world, &saved[..at]).unwrap_err().to_string();
        assert!(message.contains(if at == 0 { "empty" } else { "cut short" }), "{message}");
        for flip in (0..8).map(|bit| 1 << bit).chain([255]) {
            let mut damaged = saved.clone();
            damaged[at] ^= flip;
            let message = load(&mut world, &damaged).unwrap_err().to_string();
            assert!(message.contains(if at < 8 { "not a save" } else { "damaged" }), "{message}");
        }
    }
    assert!(load(&mut world, &[&saved[..], b"\n"].concat()).is_err());
    assert_eq!(world.hash(), hash);
}

#[test]
fn a_save_from_a_later_version_says_so() {
    let (mut world, _) = game(GAME);
    let mut saved = save(&mut world);
    saved[8] += 1;
    jc_tests::seal(&mut saved);
    assert!(load(&mut world, &saved).unwrap_err().message().contains("too new"));
}

#[test]
fn a_type_that_is_not_registered_refuses_the_load() {
    let main = r#"{ "held": null, "n": 0 }"#;
    let (mut world, game) = game_with(main, |world| world.register_type(native_type!(Badge as "badge" { rank })));
    let badge = world.native(Badge { rank: 4 }).unwrap();
    world.set(game, "held", badge).unwrap();
    let saved = save(&mut world);

    let (mut other, game) = crate::game(main);
    other.set(game, "n", 7).unwrap();
    let hash = other.hash();
    assert!(load(&mut other, &saved).unwrap_err().message().contains("`badge`, which is not registered"));
    assert_eq!((other.hash(), other.get(game, "n")), (hash, Ok(7)));

    let mut third = unstarted(main, |world| world.register_type(native_type!(Badge as "badge" { rank })));
    let root = third.root();
    assert_eq!((load(&mut third, &saved), third.get(root, "GAME/held/rank")), (Ok(0), Ok(4)));
}

fn ask(world: &mut World) -> Result<()> {
    world.register_waiting_word("ask", true, |_, _, _: (String,), _| Ok(()))
}

#[test]
fn a_waiting_word_has_a_new_ticket_after_a_load() {
    let main = r#"{ "init": ["=fn", "'Which way?' ask print"] }"#;
    let (mut world, game) = game_with(main, ask);
    let (printed, old, saved) = (Printed::by(&mut world), world.open_tickets()[0].ticket, save(&mut world));
    load(&mut world, &saved).unwrap();
    assert_eq!(failure(world.finish_ticket(old, "stale")), ErrorKind::Stale);
    let open = world.open_tickets().remove(0);
    assert_eq!((&*open.word, open.object, open.inputs), ("ask", game, vec![Value::from("Which way?")]));
    world.finish_ticket(open.ticket, "left").unwrap();
    assert_eq!(printed.take(), ["left"]);
}

#[test]
fn code_that_no_longer_compiles_ends_and_is_reported() {
    let (mut world, _) = game_with(r#"{ "init": ["=fn", "1 wait 'Which way?' ask print"] }"#, ask);
    let mut other = unstarted("{}", |_| Ok(()));
    let report = other.load(&save(&mut world), LoadOptions::default()).unwrap();
    assert_eq!(report.iter().map(|change| change.kind).collect::<Vec<_>>(), [ChangeKind::Ended]);
    assert!(report[0].message.contains("`init`") && report[0].message.contains("`ask`"), "{report:?}");
    other.frame(2.0).unwrap();
    assert_eq!(other.take_messages(), []);
}

#[test]
fn what_only_the_host_has_is_not_saved() {
    let (mut world, _) = game(GAME);
    let before = save(&mut world);
    let made = world.create(object(1)).unwrap();
    assert_eq!(save(&mut world), before);
    load(&mut world, &before).unwrap();
    assert_eq!(failure(world.get::<i64>(made, "n")), ErrorKind::Stale);
}

#[test]
fn a_callback_cannot_save_load_or_clear() {
    let (mut world, game) = game(GAME);
    let saved = save(&mut world);
    let connection = world.connect(game, "poke", move |world, _, ()| {
        let kinds = [
            failure(world.save(&SaveHeader::default())),
            failure(load(world, &saved)),
            failure(world.clear(0)),
            failure(world.reload(&[""], LoadOptions::default())),
        ];
        world.set_data(kinds);
        Ok(())
    });
    connection.and_then(|_| world.call(game, "poke", ())).unwrap();
    assert_eq!(world.data::<[ErrorKind; 4]>(), Ok(&mut [ErrorKind::Busy; 4]));
}

#[test]
fn a_save_that_does_not_fit_in_memory_is_refused() {
    let (mut world, game) =
        game(r#"{ "all": [], "one": { "n": 1 }, "fill": ["=fn", "20000 [ drop @one @all spawn drop ] times"] }"#);
    world.call(game, "fill", ()).unwrap();
    let mut options = Options::default();
    options.limits.memory_bytes = 500_000;
    let mut small = World::with_options(options).unwrap();
    let game = jc_tests::start(&mut small, r#"{ "all": [], "one": { "n": 1 } }"#);
    assert_eq!(failure(load(&mut small, &save(&mut world))), ErrorKind::Limit);
    assert_eq!(json(&mut small, game, "all"), "[]");
}

#[test]
fn a_string_that_slots_share_is_saved_and_loaded_once() {
    let main = r#"{ "all": [], "one": {}, "init": ["=fn", "'x' ->long  16 [ drop $long $long concat ->long ] times",
        "1000 [ drop @one @all spawn $long $long put ] times"] }"#;
    let (mut world, _) = game(main);
    let (saved, hash) = (save(&mut world), world.hash());
    assert_eq!(load(&mut world, &saved), Ok(0));
    assert_eq!(world.hash(), hash);
    assert!(saved.len() < 100_000 && world.memory() < 1_000_000, "{} and {}", saved.len(), world.memory());
}

#[test]
fn a_save_that_would_be_too_long_to_load_is_not_made() {
    let mut options = Options::default();
    options.limits.memory_bytes = 500_000;
    let mut world = World::with_options(options).unwrap();
    assert_eq!(failure(world.save(&SaveHeader::default().with_data(vec![0; 500_000]))), ErrorKind::Limit);
}

/// Each of these leaves the game in a state that few do. `later` is called in the game that was saved and in its load.
#[test]
fn rare_states_load_as_the_same_game() {
    let games = [
        // A `deinit` that refills its own slot, so that the list does not close up.
        r#""mobs": [{ "deinit": ["=fn", "@&/& 0 null put"] }, { "hp": 1 }], "init": ["=fn", "2 !mobs/1/hp @mobs/0 destroy"]"#,
        // A part that is taken from a copy before that is placed.
        r#""ship": { "=": "prefab", "gun": { "aim": "=p -tw &/&/target" } }, "target": {}, "held": null,
            "init": ["=fn", "@ship copy 'gun' get take !held"]"#,
        // A weak reference whose target is gone, which is saved as null.
        r#""mob": {}, "target": null, "init": ["=fn", "@mob !target  @mob destroy"], "later": ["=fn", "self 'target' delete"]"#,
        r#""mob": {}, "target": null, "alias": "=p -r target", "init": ["=fn", "@mob !target  @mob destroy"],
            "later": ["=fn", "5 !alias"]"#,
        r#""keep": null, "c": null, "o": { "part": {}, "to": null },
            "init": ["=fn", "@o/part !o/to  @o strong !keep  @o destroy"], "later": ["=fn", "@keep copy !c"]"#,
        // The same for one that was bound.
        r#""p": { "=": "prefab", "t": {}, "w": "=p -tw t", "r": "=p -tr w" }, "c": null,
            "init": ["=fn", "@p copy !c  @c/t destroy"], "later": ["=fn", "null !c/r"]"#,
        // A reference that is bound through a strong one to a deleted member.
        r#""x": 1, "s": "=p -s x", "p": { "=": "prefab", "w": "=p -tw FILE/s" }, "c": null,
            "init": ["=fn", "self 'x' delete  @p copy !c"], "later": ["=fn", "7 !s"]"#,
        // What a `deinit` stores in a part, and then takes out with that.
        r#""loot": null, "coin": { "=": "prefab" }, "init": ["=fn", "@orc destroy"], "later": ["=fn", "@loot/0 destroy"],
            "orc": { "bag": [], "deinit": ["=fn", "@bag @FILE/coin copy push  @bag take !FILE/loot"] }"#,
        // Parts that have nodes only in the game that was saved, and that a `deinit` takes.
        r#""loot": null, "init": ["=fn", "@orc/belt/bag/inner len drop"], "later": ["=fn", "@orc destroy"],
            "orc": { "belt": { "bag": { "inner": {} } }, "soul": { "deinit": ["=fn", "@&/&/belt/bag take !FILE/loot"] } }"#,
    ];
    for members in games {
        let main = format!("{{ {members} }}");
        let (mut world, _) = game(&main);
        let mut twin = unstarted(&main, |_| Ok(()));
        assert_eq!(load(&mut twin, &save(&mut world)), Ok(0), "{main}");
        let [ours, theirs] = [&mut world, &mut twin].map(|world| {
            let (root, before) = (world.root(), world.hash().unwrap());
            if world.has(root, "GAME/later").unwrap() {
                world.call(root, "GAME/later", ()).unwrap();
            }
            (before, world.hash().unwrap(), world.take_messages())
        });
        assert!(ours == theirs && ours.2.is_empty(), "{main}: {ours:?} and {theirs:?}");
    }
}

#[test]
fn loading_again_and_again_takes_no_more_memory() {
    let (mut world, _) = game(GAME);
    let (saved, mut other) = (save(&mut world), unstarted(&GAME.replace("woke", "awake"), |_| Ok(())));
    let mut after = |loads| {
        (0..loads).for_each(|_| _ = load(&mut other, &saved).unwrap());
        other.memory()
    };
    assert_eq!(after(2), after(50));
}

#[test]
fn the_bits_of_a_nan_reach_no_save_or_recording() {
    let files = |wide: u64, narrow: u32| {
        let (mut world, game) = game(r#"{ "x": 0.0, "at": "=v2 0 0", "aim": "=v3 0 0 0" }"#);
        let lane = f32::from_bits(narrow);
        world.start_recording(1).unwrap();
        world.set(game, "x", f64::from_bits(wide)).unwrap();
        world.set(game, "at", V2 { x: lane, y: 1.0 }).unwrap();
        world.set(game, "aim", V3 { x: 1.0, y: 2.0, z: lane }).unwrap();
        assert!(world.get::<f64>(game, "x").unwrap().is_nan());
        (world.save(&SaveHeader::default()).unwrap(), world.stop_recording().unwrap())
    };
    assert_eq!(files(0x7ff8 << 48, 0x7fc0 << 16), files(0xfff8 << 48 | 5, 0xffc0 << 16 | 5));
}
