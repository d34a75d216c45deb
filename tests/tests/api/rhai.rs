//! Rhai: the host's words and types, the hash, snapshots and limits.

use jc_runtime::{ErrorKind, Source, World};

#[test]
#[cfg(not(feature = "rhai"))]
fn a_build_without_rhai_names_the_feature() {
    let mut world = World::new();
    world.mount(Source::texts([("a.json", r#"{ "f": ["=rhai", "1"] }"#), ("b.rhai", "fn f() {}")])).unwrap();
    assert_eq!(world.check(), 2);
    for error in world.take_messages() {
        assert!(error.kind() == ErrorKind::Content && error.to_string().contains("feature `rhai`"), "{error}");
    }
}

#[cfg(feature = "rhai")]
mod with_the_feature {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use jc_runtime::{Error, Handle, JsonOptions, Options, Value, built_in_words, native_type};

    use super::*;
    use crate::{failure, game, game_with};

    #[derive(Clone, Debug, Default, PartialEq)]
    struct Sign {
        text: String,
        at: jc_runtime::V2,
    }

    /// An object with `members`, and `code` as its method `f`.
    fn object(members: &str, code: &str) -> String {
        format!(r#"{{ {members} "f": ["=rhai", {}] }}"#, serde_json::to_string(code).unwrap())
    }

    fn signed(main: &str) -> (World, Handle) {
        game_with(main, |world| world.register_type(native_type!(Sign as "sign" { text, at })))
    }

    fn error_of(code: &str) -> Error {
        let (mut world, game) = game(&object("", code));
        let error = world.call(game, "f", ()).expect_err(code);
        assert!(world.error_count() == 1 && error.location().is_some(), "{code}: {error}");
        error
    }

    #[test]
    fn the_hosts_words_are_functions_and_hide_others() {
        let code = r#"`${divide(7, 2)} ${own()} ${sqrt(4)} ${split("a")} ${loop_()} ${new()} ${word("a-b", 1)}`"#;
        let (mut world, game) = game_with(&object(r#""n": 4,"#, code), |world| {
            world.register_word("divide", |_, _, (a, b): (i64, i64)| Ok((a / b, a % b)))?;
            world.register_word("own", |world, this, ()| world.get::<i64>(this, "n"))?;
            world.register_word("sqrt", |_, _, (_,): (f64,)| Ok("root"))?;
            world.register_word("split", |_, _, (_,): (String,)| Ok("parts"))?;
            world.register_word("loop", |_, _, ()| Ok(1))?;
            world.register_word("new", |_, _, ()| Ok(()))?;
            world.register_word("a-b", |_, _, (n,): (i64,)| Ok(n + 1))
        });
        assert_eq!(world.call(game, "f", ()), Ok("[3, 1] 4 root parts 1 null 2".into()));
        assert_eq!(failure(world.register_word("own", |_, _, ()| Ok(()))), ErrorKind::Invalid);
    }

    #[test]
    fn every_built_in_word_with_a_name_is_known() {
        for word in built_in_words().filter(|word| word.name.starts_with(char::is_alphabetic)) {
            let is_keyword = ["in", "if", "while", "break", "return", "until"].contains(&word.name);
            let inputs = word.effect.split("--").next().unwrap().split_whitespace();
            let inputs = inputs.filter(|input| !input.contains(['(', '…', ')'])).count();
            let code = format!("{}{}({})", word.name, if is_keyword { "_" } else { "" }, "0,".repeat(inputs));
            let (mut world, _) = game(&object("", &code));
            world.check();
            for message in world.take_messages() {
                let refusals = ["cannot wait", "stack language only"];
                assert!(refusals.iter().any(|refusal| message.message().contains(refusal)), "{code}: {message}");
            }
        }
    }

    #[test]
    fn a_waiting_word_is_refused() {
        for code in ["fade()", r#"word("fade")"#] {
            let (mut world, game) =
                game_with(&object("", code), |world| world.register_waiting_word("fade", false, |_, _, (), _| Ok(())));
            assert_eq!(world.call(game, "f", ()).unwrap_err().message(), "`fade` waits, and Rhai cannot wait");
        }
    }

    #[test]
    fn a_word_can_call_back_into_rhai_and_can_panic() {
        let main = r#"{ "f": ["=rhai n", "if n == 0 { 0 } else { again(n - 1) + n }"], "g": ["=rhai", "for x in this { boom() }"] }"#;
        let (mut world, game) = game_with(main, |world| {
            world.register_word("again", |world, this, (n,): (i64,)| world.call(this, "f", (n,)))?;
            world.register_word("boom", |_, _, ()| -> jc_runtime::Result<()> { panic!("boom") })
        });
        assert_eq!(world.call(game, "f", (4,)), Ok(10.into()));
        assert!(catch_unwind(AssertUnwindSafe(|| world.call(game, "g", ()))).is_err());
    }

    #[test]
    fn a_native_value_is_a_copy_and_its_fields_are_set_in_place() {
        let code = r#"let old = this.sign; old.text += "?"; this.sign.at.x = 5; this.sign.text = "new";
            this.other = old; `${old.text} ${old.at} ${old == this.other} ${old == this.sign}`"#;
        let members = r#""sign": { "=": "sign", "text": "old" }, "other": { "=": "sign" },"#;
        let (mut world, game) = signed(&object(members, code));
        assert_eq!(world.call(game, "f", ()), Ok("old? =v2 0 0 true false".into()));
        let address = std::ptr::from_ref(world.borrow::<Sign>(game, "sign").unwrap());
        world.call(game, "f", ()).unwrap();
        let sign = world.borrow::<Sign>(game, "sign").unwrap();
        assert_eq!((std::ptr::from_ref(sign), sign.at.x, sign.text.as_str()), (address, 5.0, "new"));
    }

    /// The hash knows which members are written, and which are still the files' references.
    #[test]
    fn a_chain_writes_exactly_what_the_stack_language_does() {
        let members = r#""a": { "b": { "n": 1, "g": ["=fn"] }, "list": [{ "n": 2 }, 3], "name": "x,y", "pos": "=v2 1 2" },
            "to": "=p -r a/b", "weak": "=p -w a", "name": "=p -r a/name", "sign": { "=": "sign", "text": "t" },"#;
        for (rhai, words) in [
            ("this.a.b.n = 5", "5 !a/b/n"),
            ("this.a.b.n = 1", "1 !a/b/n"),
            (r#"this["a"]["b"].n += 1"#, "2 !a/b/n"),
            ("this.a.list[0].n = 4; this.a.list[1] = 3", "4 !a/list/0/n 3 !a/list/1"),
            ("this.to.n = 5; this.weak.b.n = 6", "6 !to/n"),
            ("this.weak.pos.x = 1", "1 !a/pos/x"),
            (r#"this.a.name = "x,y""#, "'x,y' !a/name"),
            ("this.sign.at.y = 2", "2 !sign/at/y"),
            ("let b = this.a.b; b.n = 2; this.to = b", "2 !a/b/n @a/b !to"),
            ("this.weak.list.push(1)", "@a/list 1 push"),
            ("this.to.g(); this.weak.b.g(); this.a.list.len(); this.a.pos.length(); this.a.b.n.abs()", ""),
            (r#"this.name.split(","); this.a["name"].split(","); this.sign.text.split(","); this.a.b.len()"#, ""),
            ("ROOT.TIME.now.floor(); CLOCK.now.to_string(); for x in this.a.list {}", ""),
            ("ROOT.TIME.scale = 2; DOCS.main.a.b.n = 3", "2 !ROOT/TIME/scale 3 !a/b/n"),
        ] {
            let main = object(&format!(r#"{members} "words": ["=fn", "{words}"],"#), rhai);
            let hashes = ["f", "words"].map(|method| {
                let (mut world, game) = signed(&main);
                world.call(game, method, ()).unwrap();
                world.hash().unwrap()
            });
            assert_eq!(hashes[0], hashes[1], "{rhai}");
            assert_eq!(hashes[0] == signed(&main).0.hash().unwrap(), words.is_empty(), "{rhai}");
        }
    }

    #[test]
    fn a_restored_world_repeats_itself_on_another_thread() {
        let (mut world, game) = game(&object(r#""log": [],"#, "this.log.push(#{ roll: random() }); this.log.len()"));
        world.call(game, "f", ()).unwrap();
        let snapshot = world.snapshot().unwrap();
        let first = (world.call(game, "f", ()), world.hash());
        world.restore(&snapshot).unwrap();
        let second = std::thread::spawn(move || (world.call(game, "f", ()), world.hash())).join().unwrap();
        assert_eq!((&first.0, &first), (&Ok(2.into()), &second));
    }

    #[test]
    fn the_methods_of_a_file_survive_being_written_as_json() {
        let mut world = World::new();
        world.mount(Source::texts([("ai.rhai", "fn f(n) {\n g(n) + \"\\\"\" // ok\n}\nfn g(n) { `${n}` }")])).unwrap();
        let root = world.root();
        let (mut world, game) = game(&world.to_json(root, "DOCS/ai", JsonOptions::default().keep_forms()).unwrap());
        assert_eq!(world.call(game, "f", (7,)), Ok("7\"".into()));
    }

    #[test]
    fn values_outlast_sweeps_and_garbage_does_not_pile_up() {
        let members = r#""name": "", "sign": { "=": "sign" },
            "churn": ["=fn", "'' 20000 [ drop 'x' concat ] times drop"],"#;
        let code = r#"this.name = "kept" + 1; this.sign.text = "too";
            let held = [this.name, this.sign]; this.name = ""; this.sign.text = ""; this.churn();
            let long = ""; long.pad(60000, 'x'); for i in 0..1000 { this.name = long; }
            held[0] + held[1].text"#;
        let mut options = Options::default();
        options.limits.memory_bytes = 16 << 20;
        let mut world = World::with_options(options).unwrap();
        world.register_type(native_type!(Sign as "sign" { text, at })).unwrap();
        let game = jc_tests::start(&mut world, &object(members, code));
        assert_eq!(world.call(game, "f", ()), Ok(Value::from("kept1too")));
    }

    #[test]
    fn no_script_outgrows_its_limits() {
        let big = "let a = []; a.pad(30000, 1); let s = \"\"; s.pad(60000, 'x');";
        for (code, limit) in [
            ("let s = \"x\"; loop { s += s; }".to_owned(), "65536 bytes"),
            ("let a = [1]; loop { a += a; }".to_owned(), "1048576 bytes"),
            ("let a = [1]; loop { a = [a, a]; }".to_owned(), "1048576 bytes"),
            ("let a = []; a.pad(1 << 60, 1);".to_owned(), "1048576 bytes"),
            ("let s = \"\"; s.pad(1 << 60, \"ab\");".to_owned(), "1048576 bytes"),
            (format!("{big} s.replace(\"x\", s);"), "1048576 bytes"),
            (format!("{big} [s.to_chars(), s.to_chars()];"), "1048576 bytes"),
            ("let a = []; loop { a = [a]; }".to_owned(), "32 levels"),
            ("let a = [0]; loop { a[0] = a; }".to_owned(), "32 levels"),
            ("let f = || 1; loop { f = || f; }".to_owned(), "32 levels"),
            ("let m = #{}; let i = 0; loop { m[`${i}`] = i; i += 1; }".to_owned(), "passes|ran out"),
            (format!("{big} loop {{ a.reverse(); }}"), "ran out"),
            (format!("{big} loop {{ a.contains(a); }}"), "ran out"),
            (format!("{big} loop {{ a.sort(); }}"), "ran out"),
            (format!("{big} loop {{ a.dedup(|x, y| {{ loop {{}} }}); }}"), "ran out"),
            (format!("{big} loop {{ try {{ [s.to_chars(), a]; }} catch {{}} }}"), "ran out"),
            ("loop { try { this.nope; } catch {} }".to_owned(), "ran out"),
            ("for i in 0..1 << 60 {}".to_owned(), "ran out"),
            ("let f = |f| f.call(f); f.call(f)".to_owned(), "depth limit"),
            ((0..300).map(|n| format!("let v{n};")).collect(), "256 variables"),
            ("(".repeat(5000), "levels of syntax"),
            ("1 + ".repeat(5000) + "1", "levels of syntax"),
            (format!("this{}", ".a".repeat(5000)), "levels of syntax"),
            (format!("this{}", "[0]".repeat(5000)), "levels of syntax"),
            (" ".repeat(70000), "bytes in a line"),
        ] {
            let error = error_of(&code);
            let names_it = limit.split('|').any(|limit| error.message().contains(limit));
            assert!(names_it && error.kind() == ErrorKind::Limit, "{code:.80}: {error}");
        }
    }

    #[test]
    fn the_deepest_calls_fit_a_small_stack() {
        let nested = |open: &str, close: &str, times| format!("{}this.g(){}", open.repeat(times), close.repeat(times));
        let mut codes = vec!["this.f()".to_owned(), "this.g()".to_owned(), "f()".to_owned(), "again()".to_owned()];
        codes.push("let f = |f| [1].map(|x| f.call(f)); f.call(f)".to_owned());
        for times in [1, 3, 10] {
            codes.extend([
                nested("abs(", ")", times),
                nested("[", "]", times),
                nested("this.h(", ")", times),
                nested("this[", "]", times),
                nested("`${", "}`", times),
                nested("for i in 0..1 { ", " }", times),
                nested("try { ", " } catch {}", times),
                nested("[1].map(|x| ", ")", times.min(6)),
                nested("[1, 2].sort(|a, b| ", ")", times.min(6)),
                format!("this{}.g()", ".me".repeat(times * 3)),
                nested("", " + 1", times * 4),
            ]);
        }
        for code in codes {
            // The deepest call's deferred block runs first, so the parser too goes as far as it may from there.
            let members = r#""g": ["=fn", "[ .deep ] defer ?f"], "me": "=p -r &","#;
            let main = object(&format!(r#"{members} "deep": ["=rhai", "{}"],"#, "|| ".repeat(500)), &code);
            let run = move || {
                let (mut world, game) =
                    game_with(&main, |world| world.register_word("again", |world, this, ()| world.call(this, "f", ())));
                world.call(game, "f", ()).unwrap_err()
            };
            let error = std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
            assert!(error.message().contains("depth limit"), "{code}: {error}");
        }
    }
}
