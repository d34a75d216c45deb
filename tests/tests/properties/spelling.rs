//! A file of strict JSON is not kept as text, yet the world knows every byte of it.

use fastrand::Rng;
use jc_runtime::{JsonOptions, LoadOptions, Source};
use jc_tests::Printed;

use crate::{for_seeds, pick, world_of};

const MAIN: &str = r#"{ "told": ["=on ROOT/reloaded path", "$path print"] }"#;

fn spaces(rng: &mut Rng) -> String {
    let len = pick(rng, &[0, 0, 0, 0, 1, 1, 2, 3, 70, 200]);
    (0..len).map(|_| pick(rng, &[' ', ' ', ' ', '\t', '\n', '\r'])).collect()
}

fn digits(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| if rng.u8(..4) == 0 { '0' } else { rng.digit(10) }).collect()
}

fn number(rng: &mut Rng) -> String {
    let most = pick(rng, &[1, 3, 8, 18]);
    let whole = format!("{}{}", pick(rng, &["", "-"]), digits(rng, most).parse::<u64>().unwrap());
    let exponent = |rng: &mut Rng| format!("{}{}", pick(rng, &["e", "E", "e+", "E-"]), digits(rng, 2));
    match rng.u8(..6) {
        0 | 1 => whole,
        2 => format!("{whole}{}", exponent(rng)),
        3 => format!("{whole}.{}{}", digits(rng, most), exponent(rng)),
        _ => format!("{whole}.{}", digits(rng, most)),
    }
}

fn text(rng: &mut Rng) -> String {
    let pieces =
        ["a", "name", " ", ",", ":", "1.50", "é", "🐉", r#"\""#, r"\\", r"\/", r"\n", r"\u0041", r"\ud83d\udc09"];
    (0..rng.u8(..4)).map(|_| pick(rng, &pieces)).collect()
}

fn value(rng: &mut Rng, depth: u8) -> String {
    let parts = |rng: &mut Rng, is_object: bool| {
        let part = |index| match is_object {
            true => format!("{}\"{}_{index}\"{}:{}", spaces(rng), text(rng), spaces(rng), value(rng, depth + 1)),
            false => value(rng, depth + 1),
        };
        let len = if depth == 0 { 12 } else { usize::from(depth) % 3 * 2 };
        (0..len).map(part).collect::<Vec<_>>().join(",")
    };
    let token = match rng.u8(if depth == 0 { 0..5 } else { 0..10 }) {
        0 => format!("[{}{}]", parts(rng, false), spaces(rng)),
        1..=3 => format!("{{{}{}}}", parts(rng, true), spaces(rng)),
        5 => pick(rng, &["null", "true", "false"]).to_owned(),
        6 | 7 => format!("\"{}\"", text(rng)),
        _ => number(rng),
    };
    format!("{}{token}{}", spaces(rng), spaces(rng))
}

#[test]
fn a_remount_tells_the_same_text_from_one_with_a_space_more() {
    for_seeds(300, |rng| {
        let data = value(rng, 0);
        let mut world = world_of(&[("main.json", MAIN), ("data.json", &data)]);
        let (printed, root) = (Printed::by(&mut world), world.root());
        world.start_game("main").and_then(|_| world.kind(root, "DOCS/data")).unwrap();
        for (data, changed) in [(data.clone(), &[][..]), (data + " ", &["data.json"])] {
            world
                .remount([Source::texts([("main.json", MAIN), ("data.json", &data)])], LoadOptions::default())
                .unwrap();
            assert_eq!(printed.take(), changed, "{data}");
        }
    });
}

#[test]
fn a_comment_at_the_end_changes_no_value_and_no_message() {
    for_seeds(300, |rng| {
        let data = format!(r#"{{"value":{},"fault":"=nonsense"}}{}"#, value(rng, 0), "\n");
        let [strict, loose] = [data.clone(), data + "// Not JSON."].map(|data| {
            let mut world = world_of(&[("data.json", data)]);
            let root = world.root();
            let fault = world.kind(root, "DOCS/data/fault").unwrap_err();
            (
                world.to_json(root, "DOCS/data/value", JsonOptions::default()).unwrap(),
                fault.location().cloned().unwrap(),
            )
        });
        assert_eq!(strict, loose);
    });
}
