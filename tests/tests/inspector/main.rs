//! The inspector's requests, and its server.

mod activity;
mod members;
mod server;
mod time;

use jc_runtime::{Handle, World};
use serde_json::{Value, json};

fn game(main: &str) -> (World, Handle) {
    let mut world = World::new();
    let game = world.start_json(main).unwrap();
    assert_eq!(world.take_messages(), []);
    (world, game)
}

fn reply(world: &mut World, request: &Value) -> Value {
    serde_json::from_str(&world.inspect(request.to_string())).unwrap()
}

#[track_caller]
fn ask(world: &mut World, request: Value) -> Value {
    let reply = reply(world, &request);
    reply.get("ok").unwrap_or_else(|| panic!("{reply}")).clone()
}

/// The message and the help of the error that a request gets.
#[track_caller]
fn refusal(world: &mut World, request: Value) -> String {
    let error = &reply(world, &request)["error"];
    format!("{} {}", error["message"].as_str().unwrap(), error["help"].as_str().unwrap_or_default())
}

/// The member `name` of each object in a list.
fn each(list: &Value, name: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

fn frames(world: &mut World, count: usize) {
    (0..count).for_each(|_| world.frame(0.5).unwrap());
}

#[test]
fn a_faulty_request_is_told_what_is_wrong_and_where() {
    let (mut world, _) = game(r#"{ "hp": 1 }"#);
    for (request, wanted) in [
        (json!({ "op": "lsit" }), "there is no `op` called `lsit` did you mean `list`?"),
        (json!({ "op": "list", "paht": "GAME" }), "`list` takes no `paht` did you mean `path`?"),
        (json!({ "op": "list", "from": -1 }), "`from` has to be a whole number"),
        (json!({ "op": "list", "count": 5000 }), "passes the limit of 1000"),
        (json!({ "op": "list", "path": "GAME/hp" }), "found an int"),
        (json!({ "op": "list", "object": "zz" }), "has to be an id"),
        (json!({ "op": "list", "object": "1234" }), "handle"),
        (json!({ "op": "set", "path": "GAME/hp" }), "`set` needs `value`"),
        (json!({ "op": "set", "path": "GAME/hp", "value": 1, "text": "1" }), "not both"),
        (json!({ "op": "search", "text": "a", "rest": ["x"] }), "as the last reply gave it"),
        (json!({}), "`request` needs `op`"),
        (json!(3), "`request` has to be an object"),
        (json!(vec![json!({ "op": "status" }); 1001]), "limit of 1000 requests"),
    ] {
        let said = refusal(&mut world, request);
        assert!(said.contains(wanted), "{said}");
    }
    let deep = "[".repeat(100_000);
    for text in
        [&b""[..], b"{ \"op\": ", b"\xff\xfe\x00", b"{ op: 'hash', op: 'pause' }", deep.as_bytes(), &[b' '; 2 << 20]]
    {
        assert!(world.inspect(text).starts_with(r#"{ "error": "#));
    }
    assert!(world.inspect("\n { \"op\": 7 }").contains(r#""file": "request", "line": 2, "column": 10"#));
    assert_eq!((world.error_count(), world.take_messages()), (0, Vec::new()));
}

#[test]
fn each_request_in_a_list_has_its_own_reply() {
    let (mut world, _) = game(r#"{ "hp": 1 }"#);
    let set = json!({ "op": "set", "path": "GAME/hp", "value": 2 });
    let replies =
        reply(&mut world, &json!([set, { "op": "get", "path": "GAME/mp" }, { "op": "get", "path": "GAME/hp" }]));
    assert_eq!((&replies[1]["error"]["help"], &replies[2]), (&json!("did you mean `hp`?"), &json!({ "ok": 2 })));
}

#[test]
fn a_callback_can_end_the_inspection_but_not_make_requests() {
    let mut world = World::new();
    world.register_word("pry", |world, _, ()| Ok(world.inspect(r#"{ "op": "pause" }"#))).unwrap();
    world
        .register_word("quit", |world, _, ()| {
            world.stop_inspecting();
            Ok(())
        })
        .unwrap();
    let game = world.start_json(r#"{ "said": "", "go": ["=on CLOCK/tick", "pry !said quit"] }"#).unwrap();
    ask(&mut world, json!({ "op": "profile", "methods": true }));
    frames(&mut world, 2);
    assert!(world.get_str(game, "said").unwrap().contains("inside a callback"));
    assert_eq!(world.now(game), Ok(1.0));
}
