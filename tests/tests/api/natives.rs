//! Rust types as values.

use std::sync::Arc;

use jc_runtime::{Error, ErrorKind, Handle, JsonOptions, Kind, NativeValue, Type, V2, Value, World, native_type};

use crate::{at, failure, game_with, json};

#[derive(Clone, Debug, Default, PartialEq)]
struct Color {
    r: u8,
    g: u8,
    b: u8,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Sign {
    text: String,
    at: V2,
    lit: bool,
    size: f32,
}

fn painted(main: &str) -> (World, Handle) {
    game_with(main, |world| {
        world.register_type(native_type!(Color as "color" { r, g, b }))?;
        world.register_type(native_type!(Sign as "sign" { text, at, lit, size }))
    })
}

#[test]
fn a_type_has_all_three_spellings() {
    let main = r#"{ "a": "=color 1 2 0", "b": ["=color", 1, 2, 0], "c": { "=": "color", "g": 2, "r": 1 },
        "same": ["=fn", "@a @c =="], "typed": "=p color -r a" }"#;
    let (mut world, game) = painted(main);
    for path in ["a", "b", "c", "typed"] {
        assert_eq!(world.borrow(game, path), Ok(&Color { r: 1, g: 2, b: 0 }), "{path}");
    }
    assert_eq!(
        (world.call(game, "same", ()), json(&mut world, game, "c")),
        (Ok(true.into()), r#""=color 1 2 0""#.into())
    );
    assert_eq!((world.kind(game, "a"), world.type_name(game, "a")), (Ok(Kind::Native), Ok("color".into())));
    assert_eq!(world.fields(game, "a").unwrap(), ["r", "g", "b"].map(|name| (name.into(), Kind::Int)));
}

#[test]
fn a_faulty_form_is_an_error_with_its_place() {
    for form in [r#""=color 1 2""#, r#""=color 1 2 256""#, r#""=color 1 2 x""#, r#"{ "=": "color", "q": 1 }"#] {
        let mut world = World::new();
        world.register_type(native_type!(Color as "color" { r, g, b })).unwrap();
        let game = jc_tests::start(&mut world, &format!("{{\n\"a\": {form} }}"));
        let error = world.get::<Value>(game, "a").unwrap_err();
        assert_eq!(error.location().map(|location| location.line), Some(2), "{error}");
    }
}

#[test]
fn paths_reach_fields_and_a_script_reads_a_copy() {
    let main = r#"{ "sign": { "=": "sign", "text": "inn", "at": "=v2 1 2" }, "other": "=p -c sign",
        "f": ["=fn", "@sign ->old 'shop' !sign/text 5 !sign/at/y @$old/text"] }"#;
    let (mut world, game) = painted(main);
    assert_eq!(world.call(game, "f", ()), Ok("inn".into()));
    let lit = at(&mut world, game, "sign/lit");
    world.set(lit, "", true).unwrap();
    assert_eq!(
        world.borrow(game, "sign"),
        Ok(&Sign { text: "shop".into(), at: V2::new(1.0, 5.0), lit: true, size: 0.0 })
    );
    assert_eq!(world.get_str(game, "other/text"), Ok("inn"));
}

#[test]
fn an_object_over_a_native_value_sets_or_modifies_its_fields() {
    let main = r#"{ "base": { "tint": "=color 1 2 3" }, "red": { "_INCL__b": "=p -l FILE/base", "tint": { "r": 9, "b": "=add 1" } } }"#;
    let (mut world, game) = painted(main);
    assert_eq!(world.borrow(game, "red/tint"), Ok(&Color { r: 9, g: 2, b: 4 }));
    assert_eq!(world.borrow(game, "base/tint"), Ok(&Color { r: 1, g: 2, b: 3 }));
}

#[test]
fn every_typed_access_is_checked() {
    let (mut world, game) = painted(r#"{ "tint": "=color 1 2 3", "n": 1 }"#);
    let (hash, sign) = (world.hash(), world.native(Sign::default()).unwrap());
    assert_eq!(failure(world.borrow::<Sign>(game, "tint")), ErrorKind::WrongKind);
    assert_eq!(failure(world.borrow_mut::<Sign>(game, "tint")), ErrorKind::WrongKind);
    assert_eq!(failure(world.borrow_mut::<Color>(game, "n")), ErrorKind::WrongKind);
    assert_eq!(failure(world.borrow::<u8>(game, "tint")), ErrorKind::Invalid);
    assert_eq!(failure(world.native(0_u8)), ErrorKind::Invalid);
    assert_eq!(failure(world.set(game, "tint", sign)), ErrorKind::WrongKind);
    assert_eq!(failure(world.set(game, "tint/r", 256)), ErrorKind::WrongKind);
    assert_eq!(failure(world.set(game, "tint/q", 1)), ErrorKind::NotFound);
    let foreign = painted("{}").0.native(Color::default()).unwrap();
    assert_eq!(failure(world.set(game, "tint", foreign)), ErrorKind::Invalid);
    assert_eq!(world.hash(), hash);
    let copy: NativeValue = world.get(game, "tint").unwrap();
    assert_eq!((copy.type_name(), copy.downcast_ref::<Sign>()), ("color", None));
    assert_eq!(copy.downcast_ref(), Some(&Color { r: 1, g: 2, b: 3 }));
}

#[test]
fn a_change_through_a_borrow_is_a_write_to_that_value_alone() {
    let (mut world, game) = painted(r#"{ "a": { "tint": "=color 1 2 3" }, "b": "=p -l a" }"#);
    let (a, hash) = (at(&mut world, game, "a"), world.hash());
    world.borrow_mut::<Color>(a, "tint").unwrap().r = 4;
    assert_ne!(world.hash(), hash);
    let (copy, snapshot) = (world.copy(a).unwrap(), world.snapshot().unwrap());
    world.borrow_mut::<Color>(a, "tint").unwrap().r = 5;
    assert_eq!([world.get(a, "tint/r"), world.get(copy, "tint/r"), world.get(game, "b/tint/r")], [Ok(5), Ok(4), Ok(1)]);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.get(a, "tint/r"), Ok(4));
}

#[test]
fn a_value_keeps_its_address() {
    let (mut world, game) = painted(r#"{ "tint": "=color 1 2 3", "more": [] }"#);
    let address = std::ptr::from_mut(world.borrow_mut::<Color>(game, "tint").unwrap()).cast_const();
    (0..5000).for_each(|_| world.push(game, "more", world.native(Color::default()).unwrap()).unwrap());
    world.set(game, "tint/g", 9).unwrap();
    assert_eq!(std::ptr::from_ref(world.borrow::<Color>(game, "tint").unwrap()), address);
}

#[test]
fn a_type_can_have_a_form_and_a_hash_of_its_own() {
    #[derive(Clone, Debug, PartialEq)]
    struct Dice(u64, u64);
    let parse = |form: &jc_runtime::Form| {
        let numbers = form.words.split_once('d').and_then(|(count, sides)| count.parse().ok().zip(sides.parse().ok()));
        numbers.map(|(count, sides)| Dice(count, sides)).ok_or_else(|| Error::new(ErrorKind::Content, "write NdM"))
    };
    let dice = Type::new("dice")
        .with_form(parse, |dice| format!("{}d{}", dice.0, dice.1))
        .with_hash(|dice| dice.0 << 32 | dice.1);
    let main = r#"{ "a": "=dice 2d6", "b": "=dice 2d6", "bad": "=dice 6", "same": ["=fn", "@a @b =="] }"#;
    let (mut world, game) = game_with(main, |world| world.register_type(dice));
    assert_eq!(world.call(game, "same", ()), Ok(true.into()));
    assert_eq!(world.get::<Value>(game, "bad").unwrap_err().message(), "write NdM");
    let hashes = [8, 10]
        .map(|sides| world.borrow_mut(game, "a").map(|dice: &mut Dice| dice.1 = sides).and_then(|()| world.hash()));
    assert_ne!(hashes[0], hashes[1]);
    assert_eq!(world.call(game, "same", ()), Ok(false.into()));
    assert_eq!(world.to_json(game, "a", JsonOptions::default().keep_forms()).unwrap(), r#""=dice 2d10""#);
}

#[test]
fn every_clone_is_dropped_once() {
    #[derive(Clone)]
    struct Counted(#[expect(dead_code, reason = "only its count matters")] Arc<()>);
    let count = Arc::new(());
    let seed = Counted(count.clone());
    let counted = Type::new("counted").with_form(move |_| Ok(seed.clone()), |_| String::new());
    let main = r#"{ "orc": { "it": "=counted", "nap": ["=fn x", "@it ->y 1 wait $y !it"] }, "mobs": [] }"#;
    let (mut world, game) = game_with(main, |world| world.register_type(counted));
    let [orc, mobs] = ["orc", "mobs"].map(|path| at(&mut world, game, path));
    world.borrow_mut::<Counted>(orc, "it").unwrap();
    let (level, mut snapshot) = (Arc::strong_count(&count), world.snapshot().unwrap());
    for round in 0..300 {
        let (mob, value) = (world.spawn(orc, mobs, ()).unwrap(), world.get::<Value>(orc, "it").unwrap());
        world.call(mob, "nap", (value.clone(),)).and_then(|_| world.post(mob, "nap", (value.clone(),))).unwrap();
        assert_eq!(failure(world.set(mob, "nap", value)), ErrorKind::WrongKind);
        match round % 7 {
            0 => world.snapshot_into(&mut snapshot).unwrap(),
            3 => world.restore(&snapshot).unwrap(),
            _ => world.frame(0.4).unwrap(),
        }
    }
    assert!(Arc::strong_count(&count) > level + 100);
    drop(snapshot);
    while world.delete(mobs, 0).is_ok() {}
    world.frame(0.1).unwrap();
    assert_eq!(Arc::strong_count(&count), level);
    let outlives = (world.snapshot().unwrap(), world.get::<Value>(orc, "it").unwrap());
    drop(world);
    assert!(Arc::strong_count(&count) > 1);
    drop(outlives);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn a_value_is_dropped_as_soon_as_its_object_is_removed() {
    let count = Arc::new(());
    let (mut world, game) =
        game_with(r#"{ "mobs": [] }"#, |world| world.register_type(Type::<Arc<()>>::new("counted")));
    let it = Value::Object(vec![("it".into(), world.native(count.clone()).unwrap().into())]);
    world.push(game, "mobs", it).unwrap();
    assert_eq!(Arc::strong_count(&count), 2);
    world.delete(game, "mobs/0").unwrap();
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn over_aligned_and_zero_sized_types_work() {
    #[derive(Clone, Default)]
    #[repr(align(256))]
    struct Wide {
        n: i32,
    }
    #[derive(Clone, Debug, Default, PartialEq)]
    #[repr(align(64))]
    struct Mark {}
    let (mut world, game) = game_with(r#"{ "all": [], "wide": "=wide 0", "mark": "=mark" }"#, |world| {
        world.register_type(native_type!(Wide as "wide" { n }))?;
        world.register_type(native_type!(Mark as "mark" {}))
    });
    for n in 0..200 {
        let pair = vec![world.native(Wide { n }).unwrap(), world.get(game, "mark").unwrap()];
        world.push(game, "all", pair).unwrap();
    }
    world.snapshot().and_then(|snapshot| world.restore(&snapshot)).unwrap();
    for n in 0..200 {
        let wide = world.borrow::<Wide>(game, format!("all/{n}/0")).unwrap();
        assert_eq!((wide.n, std::ptr::from_ref(wide).addr() % 256), (n, 0));
        assert_eq!(std::ptr::from_mut(world.borrow_mut::<Mark>(game, format!("all/{n}/1")).unwrap()).addr() % 64, 0);
    }
}

#[test]
fn a_type_or_a_field_cannot_be_registered_twice() {
    let mut world = World::new();
    assert_eq!(failure(world.register_type(native_type!(Color as "color" { r, r }))), ErrorKind::Invalid);
    assert_eq!(failure(world.register_type(native_type!(Color as "two words" { r }))), ErrorKind::Invalid);
    world.register_type(native_type!(Color as "color" { r })).unwrap();
    assert_eq!(failure(world.register_type(native_type!(Sign as "color" { lit }))), ErrorKind::Invalid);
    assert_eq!(failure(world.register_type(native_type!(Color as "tint" { r }))), ErrorKind::Invalid);
}
