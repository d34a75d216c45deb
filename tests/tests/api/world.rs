//! The world as a whole: its log, its data and its snapshots.

use jc_runtime::{ErrorKind, Options, Sender, Snapshot, Source, Value, World};

use crate::{failure, game};

#[test]
fn a_world_and_its_snapshots_can_move_between_threads() {
    let (mut world, game) = game(r#"{ "n": 0, "count": ["=on CLOCK/tick", "@n 1 + !n"] }"#);
    let parts: (Snapshot, Sender, Value) = (world.snapshot().unwrap(), world.sender(), Value::Null);
    let moved = std::thread::spawn(move || world.frame(0.1).map(|()| (world, parts)));
    let (mut world, (snapshot, ..)) = moved.join().unwrap().unwrap();
    assert_eq!(world.get(game, "n"), Ok(1));
    world.restore(&snapshot).unwrap();
    assert_eq!(world.get(game, "n"), Ok(0));
}

#[test]
fn a_snapshot_belongs_to_the_world_that_it_was_last_taken_from() {
    let (mut first, mut second, mut snapshot) = (World::new(), World::default(), Snapshot::default());
    assert_eq!(failure(first.restore(&snapshot)), ErrorKind::Stale);
    first.snapshot_into(&mut snapshot).unwrap();
    assert_eq!(failure(second.restore(&snapshot)), ErrorKind::Stale);
    second.snapshot_into(&mut snapshot).unwrap();
    assert_eq!((second.restore(&snapshot), failure(first.restore(&snapshot))), (Ok(()), ErrorKind::Stale));
}

#[test]
fn an_error_in_a_script_goes_to_the_log_and_fails_neither_start_nor_frame() {
    let (mut world, (sender, logged)) = (World::new(), std::sync::mpsc::channel());
    world.on_log(move |error| sender.send(error.location().unwrap().to_string()).unwrap());
    jc_tests::start(&mut world, "{ \"init\": [\"=fn\", \"@a\"],\n\"f\": [\"=on CLOCK/tick\", \"@b\"] }");
    world.frame(0.1).unwrap();
    assert_eq!(logged.try_iter().collect::<Vec<_>>(), ["main.json:1:20", "main.json:2:26"]);
    assert_eq!((world.take_messages(), world.error_count()), (vec![], 2));
}

#[test]
fn without_a_log_the_first_messages_are_kept() {
    let (mut world, game) = game(r#"{ "f": ["=fn name", "self $name get"] }"#);
    assert_eq!((0..1100).filter(|n| world.call(game, "f", (format!("n{n}"),)).is_err()).count(), 1100);
    let messages = world.take_messages();
    assert_eq!((messages.len(), world.take_messages().len(), world.error_count()), (1024, 0, 1100));
    assert!(messages[0].message().contains("`n0`"));
}

#[test]
fn a_game_that_cannot_be_started_does_not_become_the_game() {
    let mut options = jc_runtime::Options::default();
    options.limits.expansion = 20;
    let mut world = World::with_options(options).unwrap();
    let main = r#"{ "a": [1, 2, 3, 4, 5, 6], "b": "=p -l a", "c": "=p -l a", "d": "=p -l a" }"#;
    world.mount(Source::texts([("main.json", main)])).unwrap();
    let (root, hash) = (world.root(), world.hash());
    assert_eq!(failure(world.start_game("main")), ErrorKind::Limit);
    assert_eq!((world.get(root, "ROOT/GAME"), world.hash()), (Ok(Value::Null), hash));
}

#[test]
fn the_hosts_data_is_kept_by_type_and_is_not_game_state() {
    let mut world = World::new();
    assert_eq!(failure(world.data::<u8>()), ErrorKind::NotFound);
    let (snapshot, hash) = (world.snapshot().unwrap(), world.hash());
    world.set_data(1_u8);
    world.set_data("text");
    *world.data::<u8>().unwrap() += 1;
    assert_eq!(world.hash(), hash);
    world.restore(&snapshot).unwrap();
    assert_eq!((world.data::<u8>().copied(), world.data::<&str>().copied()), (Ok(2), Ok("text")));
}

#[test]
fn options_out_of_range_are_refused() {
    let (mut inbox, mut nesting) = (Options::default(), Options::default());
    (inbox.inbox, nesting.limits.nesting) = (usize::MAX, u32::MAX);
    assert_eq!([inbox, nesting].map(|options| failure(World::with_options(options))), [ErrorKind::Invalid; 2]);
}
