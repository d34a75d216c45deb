//! The host's types, to and from the tree through serde.

use std::collections::{BTreeMap, HashMap};

use jc_runtime::{
    ErrorKind, FromValue, Handle, IntoValue, Kind, Options, Serde, Source, Template, V2, V3, Value, World, native_type,
};
use jc_tests::start;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{at, failure, game, game_with, json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "=tint")]
struct Tint {
    r: u8,
    glow: f32,
    name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "=v2")]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Idle,
    Wait(f32),
    Go(i32, i32),
    Say { text: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Hero {
    name: String,
    xp: u64,
    pet: Option<Box<Hero>>,
    orders: Vec<Order>,
    slots: HashMap<i32, (char, bool, ())>,
    pos: V3,
    aim: Point,
    tint: Tint,
}

fn hero() -> Hero {
    let pet = Hero {
        name: "=p not a form".into(),
        xp: i64::MAX as u64,
        pet: None,
        orders: vec![Order::Idle, Order::Wait(0.1), Order::Go(1, -2), Order::Say { text: "hi".into() }],
        slots: (-2..11).map(|slot| (slot, ('é', true, ()))).collect(),
        pos: V3::new(1.0, 2.0, 3.0),
        aim: Point { x: 0.5, y: 4.0 },
        tint: Tint { r: 200, glow: 0.1, name: "red".into() },
    };
    Hero { pet: Some(Box::new(pet.clone())), ..pet }
}

fn register(world: &mut World) -> jc_runtime::Result<()> {
    world.register_type(native_type!(Tint as "tint" { r, glow, name }))?;
    world.register_word("recruit", |_, _, (xp,): (i64,)| Ok(Serde(Hero { xp: xp as u64, ..hero() })))
}

const MAIN: &str = r#"{ "hero": null, "party": [], "take": ["=fn who", "$who !hero"],
    "hire": ["=fn xp", "@party $xp recruit push"] }"#;

#[test]
fn every_shape_of_type_comes_back_as_it_was_written() {
    let (mut world, game) = game_with(MAIN, register);
    world.set(game, "hero", Serde(&hero())).unwrap();
    assert_eq!(world.deserialize(game, "hero"), Ok(hero()));
    assert_eq!(json(&mut world, game, "hero/orders/2").replace(' ', ""), r#"{"Go":[1,-2]}"#);
    assert_eq!(
        ["pos", "aim", "tint"].map(|name| world.kind(game, format!("hero/{name}")).unwrap()),
        [Kind::V3, Kind::V2, Kind::Native]
    );
    assert_eq!(world.borrow(game, "hero/tint"), Ok(&hero().tint));
    assert_eq!(world.keys(game, "hero/slots").unwrap(), (-2..11).map(|slot| slot.to_string()).collect::<Vec<_>>());
    assert_eq!(world.deserialize(game, "hero/pos"), Ok([1.0, 2.0, 3.0]));
    assert_eq!(failure(world.deserialize::<V2>(game, "hero/pos")), ErrorKind::WrongKind);
    let text = serde_json::to_string(&world.subtree(game, "hero").unwrap()).unwrap();
    assert!(text.contains(r#""tint":{"r":200,"glow":0.1,"name":"red"}"#), "{text}");
    assert_eq!(serde_json::from_str::<Hero>(&text).unwrap(), hero());
}

/// Each way to give a value, and each once more with one that is refused.
fn write_all(world: &mut World, game: Handle) {
    for hero in [hero(), Hero { xp: u64::MAX, ..hero() }] {
        let results = [
            world.set(game, "hero", Serde(&hero)),
            world.put(game, "other", Serde(&hero)),
            world.push(game, "party", Serde(&hero)),
            world.call(game, "take", (Serde(&hero),)).map(drop),
            world.create(Serde(&hero)).and_then(|made| world.put(game, "made", made)),
            world.call(game, "hire", (hero.xp as i64,)).map(drop),
        ];
        assert_eq!(results.map(|result| result.is_ok()), [hero.xp != u64::MAX; 6]);
        world.sender().post(Some(game), "take", vec![Serde(&hero).into_value()]).unwrap();
        world.frame(0.1).unwrap();
    }
}

#[test]
fn writes_are_recorded_and_give_the_same_game() {
    let [(mut plain, first), (mut recorded, second), (mut replayed, _)] = [(); 3].map(|()| game_with(MAIN, register));
    write_all(&mut plain, first);
    recorded.start_recording(1).unwrap();
    write_all(&mut recorded, second);
    replayed.start_replay(&recorded.stop_recording().unwrap()).unwrap();
    let root = replayed.root();
    assert_eq!(failure(replayed.set(root, "GAME/hero", Serde(&hero()))), ErrorKind::Invalid);
    while replayed.replay_frame().unwrap() {}
    assert_eq!((recorded.hash(), replayed.hash()), (plain.hash(), plain.hash()));
    assert_eq!(replayed.deserialize(root, "GAME/party"), Ok(vec![hero(), hero()]));
}

#[test]
fn a_write_that_fails_names_the_path_and_changes_nothing() {
    #[derive(Serialize)]
    #[serde(rename = "=tint")]
    struct Wrong {
        r: i32,
    }
    let (mut world, game) = game_with(MAIN, register);
    let hash = world.hash();
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let errors = [
        world.set(game, "hero", Serde(BTreeMap::from([("a/b", [0, i128::MAX])]))),
        world.set(game, "hero", Serde([BTreeMap::from([((1, 2), 3)])])),
        world.set(game, "hero", Serde([Wrong { r: 256 }])),
        world.set(game, "hero", Serde(deep)),
    ];
    let [wide, key, field, deep] = errors.map(Result::unwrap_err);
    assert!(wide.message().contains("b/1`: 170141183460469231731687303715884105727 does not fit"), "{wide}");
    assert_eq!(key.message(), "`0`: a map's key has to be a string, a whole number or a bool");
    assert!(field.message().starts_with("`0`: the field `r` of `tint`: "), "{field}");
    assert_eq!((deep.kind(), world.hash()), (ErrorKind::Limit, hash));
    assert_eq!(failure(World::new().create(Serde(Tint::default()))), ErrorKind::NotFound);
}

#[test]
fn templates_forms_and_loose_values_take_serde_too() {
    let (mut world, game) = game_with(r#"{ "a": "=knight", "b": "=order" }"#, |world| {
        register(world)?;
        world.register_template("knight", Template::object().value("hero", Serde(hero())))?;
        world.register_form("order", |_| Ok(Serde(Order::Go(3, 4))))
    });
    assert_eq!((world.deserialize(game, "a/hero"), world.deserialize(game, "b")), (Ok(hero()), Ok(Order::Go(3, 4))));
    assert_eq!(Serde::from_value(Serde(Order::Go(5, 6)).into_value()), Ok(Serde(Order::Go(5, 6))));
    assert_eq!(failure(Serde::<Order>::from_value(Value::Handle(game))), ErrorKind::WrongKind);
}

#[derive(Debug, PartialEq, Deserialize)]
struct Stats {
    hp: u8,
}

#[test]
fn an_error_names_the_path_and_the_line() {
    let (mut world, game) = game(
        r#"{ "plain": [{ "hp": 1 },
            { "hp": -1 }],
            "base": { "hp": "ten" },
            "heir": { "_INCL__": "=p -l FILE/base" },
            "none": {},
            "mood": "Angry", "pair": [1, 2, 3] }"#,
    );
    let errors = [
        world.deserialize::<Vec<Stats>>(game, "plain").unwrap_err(),
        world.deserialize::<Stats>(game, "heir").unwrap_err(),
        world.deserialize::<Stats>(game, "none").unwrap_err(),
        world.deserialize::<Order>(game, "mood").unwrap_err(),
        world.deserialize::<(u8, u8)>(game, "pair").unwrap_err(),
        world.set(game, "plain/0/hp", 1.5).and_then(|()| world.deserialize::<Vec<Stats>>(game, "plain")).unwrap_err(),
    ];
    assert_eq!(
        errors.each_ref().map(|error| error.location().map(|place| place.line)),
        [Some(2), Some(3), Some(5), Some(6), Some(6), None]
    );
    assert_eq!(
        errors.each_ref().map(|error| error.message().strip_prefix("DOCS/main__json/").unwrap()),
        [
            "plain: `1/hp`: expected u8, found integer `-1`",
            r#"heir: `hp`: expected u8, found string "ten""#,
            "none: the member `hp` is missing",
            "mood: unknown variant `Angry`, expected one of `Idle`, `Wait`, `Go`, `Say`",
            "pair: expected 2 items, found 3",
            "plain: `0/hp`: expected u8, found floating point `1.5`",
        ]
    );
}

#[test]
fn a_struct_reads_what_a_path_would_and_no_more() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Docs {
        orc: Stats,
    }
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Strict {}
    let mut world = World::new();
    let orc = r#"{ "_INCL__": "=p -r DOCS/base", "self": "=p -r FILE", "roar": ["=fn"] }"#;
    let base = r#"{ "hp": 4.0, "f": ["=fn"], "text": ["=raw", { "a": "=b" }] }"#;
    world.mount(Source::texts([("orc.json", orc), ("base.json", base), ("broken.json", "{")])).unwrap();
    let root = world.root();
    assert_eq!(world.deserialize(root, "DOCS"), Ok(Docs { orc: Stats { hp: 4 } }));
    assert_eq!(world.deserialize(root, "DOCS/base"), Ok(json!({ "hp": 4.0, "text": { "a": "=b" } })));
    assert!(world.deserialize::<Strict>(root, "DOCS/base").unwrap_err().message().contains("unknown field `hp`"));
    assert_eq!(failure(world.deserialize::<Json>(root, "DOCS/base/f")), ErrorKind::WrongKind);
    assert_eq!(world.deserialize::<Json>(root, "DOCS/broken").unwrap_err().location().unwrap().file, "broken.json");
}

#[test]
fn references_are_followed_unless_a_handle_is_asked_for() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Link<T> {
        pal: T,
    }
    let (mut world, game) = game(
        r#"{ "a": { "hp": 1, "pal": "=p -r FILE/b" }, "b": { "hp": 2, "pal": "=p -r FILE/a" },
            "plain": [{ "pal": {} }], "any": null }"#,
    );
    assert_eq!(world.deserialize(game, "a"), Ok(Link { pal: Link { pal: Stats { hp: 1 } } }));
    let cycle = "references lead in a cycle through DOCS/main__json/a";
    assert!(world.deserialize::<Json>(game, "a").unwrap_err().message().ends_with(cycle));
    assert!(serde_json::to_string(&world.subtree(game, "a").unwrap()).unwrap_err().to_string().contains(cycle));

    let [link]: [Link<Handle>; 1] = world.deserialize(game, "plain").unwrap();
    assert_eq!(link.pal, at(&mut world, game, "plain/0/pal"));
    world.set(game, "any", Serde(&link)).unwrap();
    assert_eq!(at(&mut world, game, "any/pal"), link.pal);
}

#[test]
fn chains_and_fans_of_references_meet_the_limits() {
    let mut options = Options::default();
    options.limits.expansion = 5000;
    let mut world = World::with_options(options).unwrap();
    let level = |n: u32| format!(r#""n{n}": [0, "=p -r FILE/n{0}", "=p -r FILE/n{0}"],"#, n + 1);
    let game = start(&mut world, &format!(r#"{{ {} "n200": 0 }}"#, (0..200).map(level).collect::<String>()));
    assert!(world.deserialize::<Json>(game, "n195").is_ok());
    for (path, limit) in [("n0", "128 levels"), ("n140", "5000 values")] {
        assert!(world.deserialize::<Json>(game, path).unwrap_err().message().ends_with(limit));
        assert!(serde_json::to_string(&world.subtree(game, path).unwrap()).unwrap_err().to_string().ends_with(limit));
    }
}

#[test]
fn reading_changes_nothing_and_leaves_lazy_data_lazy() {
    let rows = vec![r#"{ "hp": 1, "tags": ["a"] }"#; 2000].join(",");
    let main = format!(r#"{{ "all": [], "orc": {{ "=": "prefab", "rows": [{rows}], "first": "=p -tw rows/0" }} }}"#);
    let (mut world, game) = game(&main);
    let [orc, all] = ["orc", "all"].map(|path| at(&mut world, game, path));
    let copy = world.spawn(orc, all, ()).unwrap();
    world.len(copy, "first").unwrap();
    let (hash, memory) = (world.hash(), world.memory());
    let read: Json = world.view().deserialize(copy, "").unwrap();
    assert_eq!(read["rows"][1999], read["first"]);
    assert_eq!(serde_json::to_value(world.subtree(copy, "").unwrap()).unwrap(), read);
    assert_eq!((world.hash(), world.memory()), (hash, memory));
}
