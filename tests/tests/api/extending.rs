//! The host's words, methods and forms, and tickets.

use jc_runtime::{Error, ErrorKind, Form, Handle, Source, Ticket, Value, World, built_in_words, native_type};
use jc_tests::Printed;

use crate::{at, failure, game, game_with, json};

fn refusal() -> Error {
    Error::new(ErrorKind::Script, "no")
}

#[test]
fn a_word_takes_its_inputs_deepest_first_and_leaves_its_outputs() {
    let main =
        r#"{ "n": 4, "f": ["=fn", "7 2 divide concat 1 2 3 reverse concat concat concat own concat 1 sqrt concat"] }"#;
    let (mut world, game) = game_with(main, |world| {
        world.register_word("divide", |_, _, (a, b): (i64, i64)| Ok((a / b, a % b)))?;
        world.register_word("own", |world, this, ()| world.get::<i64>(this, "n"))?;
        world.register_word("sqrt", |_, _, (_,): (f64,)| Ok("hidden"))?;
        world.register_dynamic_word("reverse", 3, 3, |_, _, values| Ok(values.into_iter().rev().collect()))
    });
    assert_eq!(world.call(game, "f", ()), Ok("313214hidden".into()));
    assert!(built_in_words().into_iter().any(|word| word.name == "sqrt"));
}

#[test]
fn a_failing_word_ends_its_script_with_the_place_of_the_word() {
    for word in ["refuse", "'x' number", "few drop"] {
        let main = format!("{{ \"n\": 0, \"f\": [\"=fn\",\n\"{word}\",\n\"1 !n\"] }}");
        let (mut world, game) = game_with(&main, |world| {
            world.register_word("refuse", |_, _, ()| Err::<(), _>(refusal()))?;
            world.register_word("number", |_, _, (_,): (f64,)| Ok(()))?;
            world.register_dynamic_word("few", 0, 1, |_, _, _| Ok(vec![]))
        });
        let error = world.call(game, "f", ()).unwrap_err();
        assert_eq!(
            (error.location().unwrap().line, world.get(game, "n"), world.error_count()),
            (2, Ok(0), 1),
            "{word}"
        );
    }
}

#[test]
fn a_word_needs_a_plain_name_and_a_fixed_number_of_inputs() {
    let mut world = World::new();
    for name in ["", "two words", "@x", "3", "true", "$x", "["] {
        assert_eq!(failure(world.register_word(name, |_, _, ()| Ok(()))), ErrorKind::Invalid, "{name}");
    }
    assert_eq!(failure(world.register_word("any", |_, _, _: Vec<Value>| Ok(()))), ErrorKind::Invalid);
}

#[test]
fn registering_fails_once_a_file_has_used_the_name() {
    #[derive(Clone, Default)]
    struct Late {}
    let (mut world, game) = game(r#"{ "at": "=v2 1 2", "it": "=late", "f": ["=fn", "4 sqrt"], "m": "=native m" }"#);
    world.call(game, "f", ()).unwrap();
    assert_eq!(["at", "it", "m"].map(|path| world.get::<Value>(game, path).is_ok()), [true, false, false]);
    assert_eq!(failure(world.register_word("sqrt", |_, _, ()| Ok(()))), ErrorKind::Invalid);
    assert_eq!(failure(world.register_form("v2", |_| Ok(1))), ErrorKind::Invalid);
    assert_eq!(failure(world.register_type(native_type!(Late as "late" {}))), ErrorKind::Invalid);
    assert_eq!(failure(world.register_method("m", |_, _, ()| Ok(()))), ErrorKind::Invalid);
    assert_eq!(world.register_word("unused", |_, _, ()| Ok(())), Ok(()));
}

#[test]
fn a_form_is_given_its_words_items_and_members() {
    let main = r#"{ "n": 5, "a": "=echo 1 x true", "b": ["=echo 1", "=p -c FILE/n", [2]], "c": { "=": "echo", "k": "=v2 1 2" },
        "first": { "=": "first", "x": 3 }, "root": "=root", "over": "=v3" }"#;
    let (mut world, game) = game_with(main, |world| {
        let echo = |form: &Form| Ok(vec![Value::List(form.args.clone()), Value::Object(form.members.clone())]);
        let root = world.root();
        world.register_form("echo", echo)?;
        world.register_form("first", |form| Ok(form.get(0, "x").cloned()))?;
        world.register_form("v3", |_| Ok("hidden"))?;
        world.register_form("root", move |_| Ok(root))
    });
    let made = ["a", "b", "c", "first", "over"].map(|path| json(&mut world, game, path));
    assert_eq!(made, [r#"[[1,"x",true],{}]"#, "[[1,5,[2]],{}]", r#"[[],{"k":"=v2 1 2"}]"#, "3", r#""hidden""#]);
    assert_eq!(failure(world.get::<Value>(game, "root")), ErrorKind::Invalid);
}

#[test]
fn a_native_method_is_named_in_a_file_or_put_in_an_object() {
    let main = r#"{ "n": 1, "add": "=native add", "other": { "n": 10 }, "heard": 0, "hear": ["=on add x", "$x !heard"],
        "sub": { "_INCL__b": "=p -l FILE/base", "add": ["=fn x", "( $x ) ?super 2 *"] }, "base": { "n": 3, "add": "=native add" } }"#;
    let mut world = World::new();
    let add = world.register_method("add", |world, this, (x,): (i64,)| Ok(world.get::<i64>(this, "n")? + x)).unwrap();
    let game = jc_tests::start(&mut world, main);
    world.put(game, "other/plus", add).unwrap();
    assert_eq!(
        ["add", "other/plus", "sub/add"].map(|path| world.call(game, path, (2, "extra")).unwrap()),
        [3, 12, 10].map(Value::from)
    );
    assert_eq!((world.get(game, "heard"), world.get(game, "add")), (Ok(2), Ok(add)));
    assert_eq!(failure(world.call(game, "add", ())), ErrorKind::WrongKind);
}

/// `load` leaves its ticket in the world's data, except that it deals with 0 and -1 at once.
fn loading() -> (World, Handle, Printed) {
    let main = r#"{ "job": { "f": ["=fn x", "[ 'end' print ] defer", "'got ' $x load concat print"],
        "race": ["=fn", "[ [ 1 load drop ] [ 1 wait ] ] race"] } }"#;
    let (mut world, game) = game_with(main, |world| {
        world.register_waiting_word("load", true, |world, _, (x,): (i64,), ticket| {
            world.set_data(ticket);
            match x {
                0 => world.finish_ticket(ticket, "at once"),
                -1 => world.fail_ticket(ticket, refusal()),
                -2 => Err(refusal()),
                _ => Ok(()),
            }
        })
    });
    let (job, printed) = (at(&mut world, game, "job"), Printed::by(&mut world));
    (world, job, printed)
}

fn ticket_of(world: &mut World, job: Handle, method: &str, x: i64) -> Ticket {
    _ = world.call(job, method, (x,));
    *world.data().unwrap()
}

#[test]
fn a_ticket_is_finished_at_once_or_later_but_only_once() {
    let (mut world, job, printed) = loading();
    let (quick, slow) = (ticket_of(&mut world, job, "f", 0), ticket_of(&mut world, job, "f", 1));
    world.frame(10.0).unwrap();
    assert_eq!(printed.take(), ["got at once", "end"]);
    assert_eq!((world.is_ticket_wanted(quick), world.is_ticket_wanted(slow)), (false, true));
    assert_eq!(failure(world.finish_ticket(slow, Handle::default())), ErrorKind::Invalid);
    world.finish_ticket(Ticket::from_bits(slow.to_bits()), "later").unwrap();
    assert_eq!(printed.take(), ["got later", "end"]);
    let (mut other, other_job, _) = loading();
    let foreign = [1, 2, 3].map(|x| ticket_of(&mut other, other_job, "f", x))[2];
    ticket_of(&mut world, job, "f", 1);
    for stale in [quick, slow, foreign, Ticket::default()] {
        assert_eq!(failure(world.finish_ticket(stale, 1)), ErrorKind::Stale);
    }
}

#[test]
fn a_failed_ticket_ends_its_script_and_is_logged_once() {
    for x in [1, -1, -2] {
        let (mut world, job, printed) = loading();
        let ticket = ticket_of(&mut world, job, "f", x);
        assert_eq!(world.fail_ticket(ticket, refusal()).is_ok(), x == 1);
        let messages = world.take_messages();
        let seen: Vec<_> =
            messages.iter().map(|error| (error.message(), error.location().map(|place| place.line))).collect();
        assert_eq!((seen, printed.take()), (vec![("no", Some(1))], vec!["end".into()]), "{x}");
    }
}

#[test]
fn a_ticket_is_not_wanted_once_its_script_is_cancelled() {
    let (mut world, job, printed) = loading();
    let (outrun, stopped) = (ticket_of(&mut world, job, "race", 1), ticket_of(&mut world, job, "f", 1));
    world.frame(1.0).unwrap();
    assert_eq!((world.is_ticket_wanted(outrun), world.is_ticket_wanted(stopped)), (false, true));
    world.destroy(job).unwrap();
    assert_eq!((failure(world.finish_ticket(stopped, 1)), printed.take()), (ErrorKind::Stale, vec!["end".into()]));
}

#[test]
fn a_rollback_brings_a_ticket_back_or_undoes_it() {
    let (mut world, job, printed) = loading();
    let early = ticket_of(&mut world, job, "f", 1);
    let snapshot = world.snapshot().unwrap();
    world.finish_ticket(early, 1).unwrap();
    let (undone, hash) = (ticket_of(&mut world, job, "f", 1), world.hash());
    world.restore(&snapshot).and_then(|()| world.finish_ticket(early, 2)).unwrap();
    let again = ticket_of(&mut world, job, "f", 1);
    assert_eq!((world.is_ticket_wanted(undone), world.is_ticket_wanted(again), world.hash()), (false, true, hash));
    assert_eq!(printed.take(), ["got 1", "end", "got 2", "end"]);
}

#[test]
fn a_form_runs_when_its_member_is_first_needed() {
    let (sender, runs) = std::sync::mpsc::channel();
    let mut world = World::new();
    world.register_form("noted", move |form| Ok(sender.send(form.words.clone()).is_ok())).unwrap();
    world.mount(Source::texts([("data.json", r#"{ "a": "=noted a", "b": "=noted b" }"#)])).unwrap();
    let root = world.root();
    assert_eq!([world.get(root, "DOCS/data/b"), world.get(root, "DOCS/data/b")], [Ok(true), Ok(true)]);
    assert_eq!(runs.try_iter().collect::<Vec<_>>(), ["b"]);
}
