//! The size of diffs, and the limits on patches.

use jc_runtime::{ErrorKind, JsonFile, Options, Severity, World};
use serde_json::{Value, json};

fn file(value: &Value) -> JsonFile {
    JsonFile::text("a.json", value.to_string())
}

/// The operations from `old` to `new`, which are shown to lead there.
fn diff(old: &Value, new: &Value) -> Vec<Value> {
    let mut world = World::new();
    let patch = world.diff(&file(old), &file(new)).unwrap();
    let patched = world.patch(&file(old), &JsonFile::text("patch", patch.as_str())).unwrap();
    // As text, since the order of members counts.
    assert_eq!(serde_json::from_str::<Value>(&patched).unwrap().to_string(), new.to_string());
    serde_json::from_str(&patch).unwrap()
}

fn limited(change: impl FnOnce(&mut jc_runtime::Limits)) -> World {
    let mut options = Options::default();
    change(&mut options.limits);
    World::with_options(options).unwrap()
}

#[test]
fn one_change_to_a_long_list_is_one_operation() {
    let items: Vec<Value> = (0..20_000).map(|id| json!({ "id": id, "kind": "orc" })).collect();
    let changed = |change: fn(&mut Vec<Value>)| {
        let mut new = items.clone();
        change(&mut new);
        diff(&json!(items), &json!(new))
    };
    assert_eq!(changed(|items| items.insert(7, json!(1))), [json!({ "op": "add", "path": "/7", "value": 1 })]);
    assert_eq!(changed(|items| drop(items.remove(0))), [json!({ "op": "remove", "path": "/0" })]);
    assert_eq!(changed(|items| items.rotate_left(1)), [json!({ "op": "move", "from": "/0", "path": "/19999" })]);
    assert_eq!(
        changed(|items| items[9]["id"] = json!(9.0)),
        [json!({ "op": "replace", "path": "/9/id", "value": 9.0 })]
    );
    assert_eq!(diff(&json!(vec![0; 20_000]), &json!(vec![0; 20_001])).len(), 1);
}

#[test]
fn a_changed_item_is_found_beside_a_new_one() {
    let unit = |name: &str, cost: i32| json!({ "name": name.repeat(50), "cost": cost });
    let operations = diff(&json!([unit("a", 1), unit("b", 2)]), &json!([unit("new", 0), unit("a", 3), unit("b", 4)]));
    assert_eq!(operations.iter().map(|operation| &operation["path"]).collect::<Vec<_>>(), ["/0", "/1/cost", "/2/cost"]);
}

#[test]
fn long_lists_and_objects_that_are_shuffled_are_no_trouble() {
    let mut order: Vec<u32> = (0..30_000).collect();
    let both = |order: &[u32]| {
        let members: Value = order.iter().map(|id| (format!("k{id}"), "x".repeat(40))).collect();
        json!([order, members])
    };
    let old = both(&order);
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    assert!(diff(&old, &both(&order)).len() <= order.len() + 1);
}

#[test]
fn a_map_of_tiles_takes_linear_time() {
    let mut rng = fastrand::Rng::with_seed(1);
    let [old, other] = [(); 2].map(|()| (0..50_000).map(|_| rng.u8(..2)).collect::<Vec<_>>());
    assert_eq!(diff(&json!(old), &json!(other)).len(), 1);
    let mut new = old.clone();
    new.insert(100, 7);
    new[20_000] = 8;
    new.remove(40_000);
    assert_eq!(diff(&json!(old), &json!(new)).len(), 3);
}

#[test]
fn copies_that_double_meet_a_limit() {
    let patch = json!(vec![json!({ "op": "copy", "from": "/a", "path": "/a/-" }); 100]);
    let error =
        limited(|limits| limits.file_bytes = 1 << 20).patch(&file(&json!({ "a": [1] })), &file(&patch)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().contains("1048576 bytes") && error.location().unwrap().column > 1, "{error}");
}

#[test]
fn a_patch_that_goes_to_and_fro_in_a_long_list_meets_a_limit() {
    let patch = json!(vec![json!({ "op": "move", "from": "/0", "path": "/-" }); 1000]);
    let error = limited(|limits| limits.steps = 1000).patch(&file(&json!(vec![0; 10_000])), &file(&patch)).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Limit, "`move` fails: the patch passes the limit of 1000 steps")
    );
}

#[test]
fn a_patch_may_nest_as_deep_as_a_file_and_no_deeper() {
    let mut world = limited(|limits| limits.nesting = 3);
    let (old, new) = (file(&json!(1)), file(&json!([[[]]])));
    let patch = JsonFile::text("patch", world.diff(&old, &new).unwrap());
    assert!(world.patch(&old, &patch).is_ok());
    for op in ["add", "copy", "move"] {
        let patch = json!([{ "op": op, "from": "/1", "path": "/0/0/0", "value": [] }]);
        assert_eq!(world.patch(&file(&json!([[[]], []])), &file(&patch)).unwrap_err().kind(), ErrorKind::Limit);
    }
    assert_eq!(world.diff(&old, &file(&json!([[[[]]]]))).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn files_are_read_as_mounted_ones_are() {
    let mut world = limited(|limits| limits.file_bytes = 40);
    let loose = JsonFile::text("loose", "\u{feff}{ a: 0, a: 'x', /* c */ }");
    assert_eq!(world.diff(&loose, &file(&json!({ "a": "x" }))).as_deref(), Ok("[]"));
    assert_eq!(world.take_messages().iter().map(|message| message.severity()).collect::<Vec<_>>(), [Severity::Warning]);
    assert_eq!(world.diff(&loose, &file(&json!("x".repeat(40)))).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(world.diff(&JsonFile::path("no such file"), &loose).unwrap_err().kind(), ErrorKind::Io);
}
