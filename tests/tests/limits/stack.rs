//! The deepest that a host can go, on 512 KiB of stack. The script `tests/limits` does the same for `jctool`.

use jc_runtime::{LoadOptions, SaveHeader, World};
use jc_tests::start;
use serde_json::json;

use crate::{LINKS, assert_names, dump, mounted, nested, series};

const DEPTH: &str = "depth limit of 200";

/// A world that `work` makes is dropped on that stack too.
fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_host_and_scripts_call_each_other_without_end() {
    for f in [r#"["=fn", "again"]"#, r#""=native again""#, r#"["=fn", ".heard"]"#] {
        on_a_small_stack(move || {
            let mut world = World::new();
            let again = |world: &mut World, this, ()| world.call(this, "f", ()).map(drop);
            world.register_word("again", again).unwrap();
            world.register_method("again", again).unwrap();
            let game = start(&mut world, &format!(r#"{{ "f": {f} }}"#));
            world.connect(game, "heard", again).unwrap();
            assert_names(&world.call(game, "f", ()).unwrap_err(), DEPTH);
        });
    }
}

#[test]
fn the_deepest_data_is_inspected_saved_and_reloaded() {
    let deep = (nested(r#"{ "f": ["=fn"], "a": "#, "1", "}", 127), ["a"; 127].join("/"));
    let chains = LINKS.map(|link| (series(r#"{"n":1}"#, link, 256), "m256/n".to_owned()));
    for (main, path) in chains.into_iter().chain([deep]) {
        on_a_small_stack(move || {
            let mut world = World::new();
            let game = start(&mut world, &main);
            world.set(game, &*path, 2).unwrap();
            let (snapshot, hash) = (world.snapshot().unwrap(), world.hash());
            let requests = ["member", "get", "explain"].map(|op| json!({ "op": op, "path": format!("GAME/{path}") }));
            let whole = ["list", "get", "locate", "waits"].map(|op| json!({ "op": op, "path": "GAME" }));
            for request in requests.into_iter().chain(whole).chain([json!({ "op": "search", "text": "absent" })]) {
                let reply = world.inspect(request.to_string());
                assert!(reply.trim_start_matches(['{', ' ', '\n']).starts_with(r#""ok""#), "{request}: {reply}");
            }
            let save = world.save(&SaveHeader::default()).unwrap();
            world.restore(&snapshot).unwrap();
            world.load(&save, LoadOptions::default()).unwrap();
            assert_eq!(world.hash(), hash);
            world.reload(&["main.json"], LoadOptions::default()).unwrap();
            assert_eq!(dump(&mut world, &path).unwrap(), "2");
        });
    }
}

#[test]
fn long_chains_that_end_in_each_other_take_the_stack_of_one() {
    let chain = |n: i32| series(&format!(r#""=p -c FILE/c{}/m250""#, n - 1), LINKS[0], 250);
    let chains: String = (1..20).map(|n| format!(r#","c{n}":{}"#, chain(n))).collect();
    let main = format!(r#"{{"c0":{{"m250":7}}{chains}}}"#);
    on_a_small_stack(move || assert_eq!(dump(&mut mounted(World::new(), &main), "c19/m0").unwrap(), "7"));
}

#[test]
fn forms_that_need_the_whole_of_each_other() {
    for levels in [1, 120] {
        on_a_small_stack(move || {
            let mut world = World::new();
            world.register_form("count", |form| Ok(form.args.len() as i64)).unwrap();
            let link = format!(r#"["=count", {}]"#, nested(r#"{"a":"#, r##""=p -c FILE/#""##, "}", levels));
            let mut world = mounted(world, &series("0", &link, 200));
            assert_eq!(dump(&mut world, "m2").unwrap(), "1");
            assert_names(&dump(&mut world, "m200").unwrap_err(), "32 levels");
        });
    }
}
