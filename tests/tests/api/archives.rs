//! Native types that save themselves.

use jc_runtime::{
    ArchiveReader, ArchiveWriter, ErrorKind, Handle, LoadOptions, Result, SaveHeader, Source, Type, V2, V3, Value,
    World,
};

use crate::{at, failure, game_with, object};

const MAIN: &str = r#"{
    "route": null, "other": null, "orc": { "=": "prefab", "hand": {} }, "mobs": [], "door": {}, "gate": {},
    "is_same": ["=fn", "@route @other =="]
}"#;

#[derive(Clone, Debug, Default, PartialEq)]
struct Route {
    loops: bool,
    speed: f32,
    start: V2,
    up: V3,
    name: String,
    seen: Vec<u8>,
    stops: Vec<Handle>,
    /// The second version of the type has added this.
    laps: u8,
}

type Save = fn(&Route, &mut ArchiveWriter);
type Load = fn(&mut ArchiveReader) -> Result<Route>;

fn save(route: &Route, out: &mut ArchiveWriter) {
    out.write(route.loops).write(route.speed).write(route.start).write(route.up).write(&route.name);
    out.write_bytes(&route.seen).write(route.stops.len() as i64);
    route.stops.iter().for_each(|stop| _ = out.write(*stop));
}

fn load(from: &mut ArchiveReader) -> Result<Route> {
    Ok(Route {
        loops: from.read()?,
        speed: from.read()?,
        start: from.read()?,
        up: from.read()?,
        name: from.read()?,
        seen: from.read_bytes()?,
        stops: (0..from.read::<usize>()?).map(|_| from.read()).collect::<Result<_>>()?,
        laps: 0,
    })
}

const SECOND_VERSION: (Save, Load) = (
    |route, out| {
        save(route, out);
        out.write(route.laps);
    },
    |from| {
        let route = load(from)?;
        Ok(Route { laps: if from.is_at_end() { 3 } else { from.read()? }, ..route })
    },
);

fn game((save, load): (Save, Load)) -> (World, Handle) {
    game_with(MAIN, |world| world.register_type(Type::new("route").with_archive(save, load)))
}

fn set(world: &mut World, game: Handle, path: &str, route: &Route) {
    world.set(game, path, world.native(route.clone()).unwrap()).unwrap();
}

fn through(stops: &[Handle]) -> Route {
    Route { stops: stops.into(), ..Route::default() }
}

fn saved(world: &mut World) -> Vec<u8> {
    world.save(&SaveHeader::default()).unwrap()
}

fn save_of(hooks: (Save, Load), route: &Route) -> Vec<u8> {
    let (mut world, game) = game(hooks);
    set(&mut world, game, "route", route);
    saved(&mut world)
}

#[test]
fn a_value_and_the_hash_come_back_in_another_world() {
    let (mut world, main) = game((save, load));
    let (orc, mobs) = (at(&mut world, main, "orc"), at(&mut world, main, "mobs"));
    world.spawn(orc, mobs, ()).unwrap();
    let stops = |world: &mut World, main| ["door", "mobs/0", "mobs/0/hand"].map(|path| at(world, main, path)).to_vec();
    let (start, up, seen) = (V2::new(1.0, 2.0), V3::new(0.0, 0.0, 1.0), vec![0, 255, 7]);
    let route =
        Route { loops: true, speed: 0.1, start, up, name: "north".into(), seen, ..through(&stops(&mut world, main)) };
    set(&mut world, main, "route", &route);
    let bytes = saved(&mut world);

    let (mut other, main) = game((save, load));
    assert_eq!(other.load(&bytes, LoadOptions::default()).unwrap(), []);
    assert_eq!(other.hash().unwrap(), world.hash().unwrap());
    let wanted = Route { stops: stops(&mut other, main), ..route };
    assert_eq!(other.borrow::<Route>(main, "route").unwrap(), &wanted);
    assert_eq!(saved(&mut other), bytes);
}

#[test]
fn every_item_counts_in_the_hash_and_in_equality() {
    let (mut world, main) = game((save, load));
    let (door, gate) = (at(&mut world, main, "door"), at(&mut world, main, "gate"));
    let routes = [
        through(&[door]),
        through(&[gate]),
        through(&[Handle::default()]),
        Route { seen: vec![0], ..through(&[door]) },
        Route { seen: vec![1], ..through(&[door]) },
        Route { name: "a".into(), ..through(&[door]) },
    ];
    set(&mut world, main, "other", &routes[0]);
    let mut hashes = std::collections::HashSet::new();
    for route in &routes {
        set(&mut world, main, "route", route);
        assert!(hashes.insert(world.hash().unwrap()), "{route:?}");
        assert_eq!(world.call(main, "is_same", ()).unwrap(), Value::Bool(*route == routes[0]));
    }
}

#[test]
fn a_handle_to_what_is_gone_loads_as_none_with_the_same_hash() {
    let (mut world, main) = game((save, load));
    let door = at(&mut world, main, "door");
    set(&mut world, main, "route", &through(&[door]));
    world.retain(door).unwrap();
    world.destroy(door).unwrap();

    let (mut other, main) = game((save, load));
    other.load(&saved(&mut world), LoadOptions::default()).unwrap();
    assert_eq!(other.borrow::<Route>(main, "route").unwrap().stops, [Handle::default()]);
    assert_eq!(other.hash().unwrap(), world.hash().unwrap());
}

#[test]
fn handles_in_a_value_outlast_a_rollback_and_a_reload() {
    let (mut world, main) = game((save, load));
    let before_it_has_a_node = world.snapshot().unwrap();
    let door = at(&mut world, main, "door");
    set(&mut world, main, "route", &through(&[door]));
    let hash = world.hash().unwrap();
    world.restore(&before_it_has_a_node).unwrap();
    set(&mut world, main, "route", &through(&[door]));
    assert_eq!(world.hash().unwrap(), hash);

    world
        .remount([Source::texts([("main.json", MAIN.replacen('{', r#"{ "new": {},"#, 1))])], LoadOptions::default())
        .unwrap();
    let stop = world.borrow::<Route>(main, "route").unwrap().stops[0];
    assert_eq!(world.path_of(stop).unwrap().unwrap(), "ROOT/DOCS/main__json/door");
}

#[test]
fn a_later_version_can_tell_that_an_archive_has_ended() {
    let route = Route { laps: 9, ..Route::default() };
    for (hooks, laps) in [((save as Save, load as Load), 3), (SECOND_VERSION, 9)] {
        let (mut world, main) = game(SECOND_VERSION);
        world.load(&save_of(hooks, &route), LoadOptions::default()).unwrap();
        assert_eq!(world.borrow::<Route>(main, "route").unwrap().laps, laps);
    }
}

#[test]
fn a_misread_archive_refuses_the_load() {
    let bytes = save_of(SECOND_VERSION, &Route::default());
    let cases: [(Load, &str); 4] = [
        (|from| from.read::<String>().and(load(from)), "item 1 of its archive: expected a string, found a bool"),
        (|from| from.read_bytes().and(load(from)), "item 1 of its archive: expected bytes"),
        (|from| SECOND_VERSION.1(from).and(load(from)), "its archive ends before item 9"),
        (load, "its archive has 8 items, and the type reads only 7"),
    ];
    for (load, says) in cases {
        let (mut world, main) = game((save, load));
        set(&mut world, main, "route", &through(&[main]));
        let hash = world.hash().unwrap();
        let error = world.load(&bytes, LoadOptions::default()).unwrap_err();
        assert!(error.message().contains("`route`") && error.message().contains(says), "{error}");
        assert_eq!(world.hash().unwrap(), hash);
    }
}

#[test]
fn what_an_archive_cannot_hold_fails_the_save() {
    let (mut world, main) = game((|_, out| _ = out.write(object(1)), load));
    set(&mut world, main, "route", &Route::default());
    assert_eq!(failure(world.save(&SaveHeader::default())), ErrorKind::Invalid);

    let (mut world, main) = game((save, load));
    let member = at(&mut world, main, "other");
    set(&mut world, main, "route", &through(&[member]));
    let error = world.save(&SaveHeader::default()).unwrap_err();
    assert!(error.message().contains("has to be to an object or a list"), "{error}");
}
