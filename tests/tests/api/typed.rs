//! Rust's own numbers and collections as values.

use std::collections::{BTreeMap, HashMap};

use jc_runtime::{ErrorKind, Handle};

use crate::{at, failure, game, game_with, json};

const MAIN: &str = r#"{ "n": 0, "big": 1e300, "any": null, "grid": [[1, 2], [3, null]], "costs": { "b": 2, "a": 1 },
    "at": "=v2 1 2" }"#;

#[test]
fn every_width_of_int_is_taken_where_it_fits() {
    let (mut world, game) = game(MAIN);
    world.set(game, "n", 7_usize).and_then(|()| world.set(game, "any", i64::MAX as u64)).unwrap();
    assert_eq!((world.get(game, "n"), world.get(game, "any")), (Ok(7_isize), Ok(i64::MAX as u128)));
    let hash = world.hash();
    let error = world.set(game, "n", u64::MAX).unwrap_err();
    assert_eq!(error.message(), "18446744073709551615 does not fit an int, which has 64 bits and a sign");
    assert_eq!(failure(world.put(game, "new", vec![0, i128::MIN])), ErrorKind::WrongKind);
    assert_eq!(failure(world.get::<i128>(game, "big")), ErrorKind::WrongKind);
    assert_eq!(world.hash(), hash);
}

#[test]
fn lists_and_objects_are_read_as_collections() {
    let (mut world, game) = game(MAIN);
    assert_eq!(world.get(game, "grid"), Ok(vec![[Some(1), Some(2)], [Some(3), None]]));
    assert_eq!(world.get::<Option<Vec<Handle>>>(game, "grid").unwrap().unwrap()[1], at(&mut world, game, "grid/1"));
    let costs = [("a".to_owned(), 1_u8), ("b".to_owned(), 2)];
    assert_eq!(world.get(game, "costs"), Ok(HashMap::from(costs.clone())));
    assert_eq!(world.get(game, "costs"), Ok(BTreeMap::from(costs)));
    assert_eq!(failure(world.get::<Vec<i32>>(game, "costs")), ErrorKind::WrongKind);
    assert_eq!(failure(world.get::<BTreeMap<String, Handle>>(game, "grid")), ErrorKind::WrongKind);
}

#[test]
fn an_error_says_which_value_is_wrong() {
    let (mut world, game) = game(MAIN);
    let errors = [
        world.get::<String>(game, "at/x").unwrap_err(),
        world.get::<[i32; 3]>(game, "grid/0").unwrap_err(),
        world.get::<HashMap<String, bool>>(game, "costs").unwrap_err(),
    ];
    assert_eq!(
        errors.map(|error| error.to_string()),
        [
            "DOCS/main__json/at/x: expected a string, found the float 1.0",
            "DOCS/main__json/grid/0: expected 3 items, found 2",
            "DOCS/main__json/costs: `b`: expected a bool, found the int 2",
        ]
    );
}

#[test]
fn collections_are_written_in_a_fixed_order() {
    let (mut world, game) = game(MAIN);
    world.set(game, "any", ('a'..='f').map(|name| (name, [name])).collect::<HashMap<_, _>>()).unwrap();
    assert_eq!(world.keys(game, "any").unwrap(), ["a", "b", "c", "d", "e", "f"]);
    world.set(game, "grid", &[1.5_f32, 2.0][..]).unwrap();
    assert_eq!((json(&mut world, game, "any/c"), world.get(game, "grid")), (r#"["c"]"#.to_owned(), Ok([1.5, 2.0])));
}

#[test]
fn a_word_takes_a_list_as_a_vector() {
    let (mut world, game) = game_with(r#"{ "f": ["=fn", "( 1 2 3 ) list sum"] }"#, |world| {
        world.register_word("sum", |_, _, (numbers,): (Vec<usize>,)| Ok(numbers.iter().sum::<usize>()))
    });
    assert_eq!(world.call(game, "f", ()), Ok(6.into()));
}
