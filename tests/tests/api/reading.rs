//! Looking at the tree.

use jc_runtime::{ErrorKind, Handle, JsonOptions, Key, Kind, Path, V2, V3, Value};

use crate::{at, failure, game, json};

const MAIN: &str = r#"{
    "n": 300, "half": 0.5, "whole": 2.0, "yes": true, "none": null, "text": "hé", "at": "=v2 1 2", "up": "=v3 0 0 1",
    "stats": { "hp": 7, "a/b": 1 }, "items": [4, "x", { "n": 1 }], "link": "=p -w stats", "f": ["=fn"]
}"#;

#[test]
fn a_value_is_read_as_any_type_that_it_fits() {
    let (mut world, game) = game(MAIN);
    assert_eq!((world.get(game, "n"), world.get(game, "n"), world.get(game, "whole")), (Ok(300_u16), Ok(300.0), Ok(2)));
    assert_eq!((world.get(game, "yes"), world.get(game, "at")), (Ok(true), Ok(V2::new(1.0, 2.0))));
    assert_eq!((world.get(game, "up"), world.get(game, "up/z")), (Ok(V3::new(0.0, 0.0, 1.0)), Ok(1.0_f32)));
    assert_eq!((world.get(game, "none"), world.get(game, "n")), (Ok(None::<i32>), Ok(Some(300))));
    assert_eq!(world.get_str(game, "text"), Ok("hé"));
    assert_eq!(failure(world.get::<u8>(game, "n")), ErrorKind::WrongKind);
    assert_eq!(failure(world.get::<i64>(game, "half")), ErrorKind::WrongKind);
    assert_eq!(failure(world.get::<Handle>(game, "none")), ErrorKind::WrongKind);
    assert_eq!(failure(world.get_str(game, "n")), ErrorKind::WrongKind);
    assert_eq!(world.get::<Value>(game, "stats/hq").unwrap_err().help(), Some("did you mean `hp`?"));
    assert_eq!(world.error_count(), 0);
}

#[test]
fn every_way_to_write_a_path_leads_to_the_same_place() {
    const HP: [Key; 2] = [Key::new("stats"), Key::new("hp")];
    let (mut world, game) = game(MAIN);
    let (stats, items, parsed) =
        (at(&mut world, game, "stats"), at(&mut world, game, "items"), Path::new("link/hp").unwrap());
    for path in ["&/&/stats/hp", "GAME/stats/hp", "FILE/link/hp", "DOCS/main.json/stats/hp", "ROOT/DOCS/main/stats/hp"]
    {
        assert_eq!(world.get(items, path), Ok(7), "{path}");
    }
    assert_eq!([world.get(game, HP), world.get(game, &HP[..]), world.get(game, &parsed)], [Ok(7), Ok(7), Ok(7)]);
    assert_eq!(
        [world.get(stats, Key::new("a/b")), world.get(stats, "a~1b"), world.get(items, 0)],
        [Ok(1), Ok(1), Ok(4)]
    );
    assert_eq!(failure(world.get::<Value>(items, usize::MAX)), ErrorKind::NotFound);
    assert_eq!(failure(Path::new("a~2")), ErrorKind::Invalid);
}

#[test]
fn a_value_tells_its_kind_and_its_parts() {
    let (mut world, game) = game(MAIN);
    let kinds =
        [("n", Kind::Int), ("whole", Kind::Float), ("yes", Kind::Bool), ("none", Kind::Null), ("text", Kind::String)];
    let more = [("at", Kind::V2), ("up", Kind::V3), ("link", Kind::Object), ("items", Kind::List), ("f", Kind::Method)];
    for (path, kind) in kinds.into_iter().chain(more) {
        assert_eq!((world.kind(game, path), world.type_name(game, path)), (Ok(kind), Ok(kind.to_string())));
    }
    assert_eq!(world.fields(game, "at").unwrap(), [("x".into(), Kind::Float), ("y".into(), Kind::Float)]);
    assert_eq!(failure(world.fields(game, "stats")), ErrorKind::WrongKind);
    assert_eq!((world.len(game, "items"), world.values(game, "link")), (Ok(3), Ok(vec![7, 1])));
    assert_eq!(world.keys(game, "stats").unwrap(), ["hp", "a/b"]);
    assert_eq!(world.keys(game, "items").unwrap(), ["0", "1", "2"]);
    assert_eq!(failure(world.len(game, "n")), ErrorKind::WrongKind);
}

#[test]
fn has_asks_only_about_the_last_name() {
    let (mut world, game) = game(MAIN);
    let paths = ["", "stats/hp", "items/2", "at/y", "stats/mp", "items/3", "at/z"];
    assert_eq!(paths.map(|path| world.has(game, path).unwrap()), [true, true, true, true, false, false, false]);
    assert_eq!(failure(world.has(game, "nothing/hp")), ErrorKind::NotFound);
}

#[test]
fn find_compares_plain_values_by_content_and_objects_by_identity() {
    let (mut world, game) = game(MAIN);
    let (item, stats) = (at(&mut world, game, "items/2"), at(&mut world, game, "stats"));
    let wanted = [4.0.into(), "x".into(), item.into(), stats.into(), crate::object(1)];
    assert_eq!(
        wanted.map(|value: Value| world.find(game, "items", value).unwrap()),
        [Some(0), Some(1), Some(2), None, None]
    );
    assert_eq!(failure(world.find(game, "stats", 7)), ErrorKind::WrongKind);
}

#[test]
fn an_object_knows_where_it_is() {
    let (mut world, game) = game(MAIN);
    let (root, stats, hp) = (world.root(), at(&mut world, game, "link"), at(&mut world, game, "stats/hp"));
    let loose = world.copy(stats).unwrap();
    assert_eq!(
        [stats, hp, root, loose].map(|handle| world.parent(handle).unwrap()),
        [Some(game), Some(stats), None, None]
    );
    assert_eq!(world.path_of(stats).unwrap().unwrap(), "ROOT/DOCS/main__json/stats");
    assert_eq!(world.path_of(loose), Ok(None));
}

#[test]
fn json_is_one_line_unless_it_is_pretty() {
    let (mut world, game) = game(MAIN);
    assert_eq!(json(&mut world, game, "items"), r#"[4,"x",{"n":1}]"#);
    assert_eq!(world.to_json(game, "items/2", JsonOptions::default().pretty()).unwrap(), "{\n  \"n\": 1\n}");
    world.set(game, "half", f64::NAN).unwrap();
    assert_eq!(failure(world.to_json(game, "", JsonOptions::default())), ErrorKind::Invalid);
}
