//! The built-in task that reads a folder's files, one in each slice.
//!
//! It does the same whether or not a file has been read before, since the game may not be able to tell.

use jc_core::{
    Blueprint, Error, ErrorKind, Intent, Invocation, MethodId, MethodKind, NodeId, Outcome, Piece, Result, Route, Val,
    Value, World,
};

use super::{complain, set_member};

pub(crate) fn register(world: &mut World) -> Result<()> {
    let defs = &mut world.tree.defs;
    defs.register_method("preload/slice", MethodKind::native(invoke), 0, None)?;
    let list = || Piece::Value(Value::List(Vec::new()));
    let members = [
        ("folders", list()),
        ("files", list()),
        ("read", Piece::Value(Value::Int(0))),
        ("faults", Piece::Value(Value::Int(0))),
        ("slice", Piece::Method("preload/slice".into())),
    ];
    let members = members.into_iter().map(|(name, piece)| (name.to_owned(), piece)).collect();
    let accept = |_: &str, path: &Value| match path {
        Value::String(_) => Ok(()),
        _ => Err(Error::new(ErrorKind::Content, "`preload` takes a path, such as DOCS/levels")),
    };
    defs.register_template("preload", Blueprint { form: Some("task".into()), members }, vec!["path".into()], accept)
}

fn invoke(world: &mut World, _: MethodId, call: &Invocation) -> Outcome {
    match slice(world, call.this) {
        Ok(is_done) => Outcome::Done(Val::bool(is_done)),
        Err(error) => {
            complain(world, call.this, error);
            Outcome::Failed
        }
    }
}

fn count(world: &mut World, task: NodeId, name: &str) -> Result<u32> {
    let count = world.tree.need(task, name).and_then(|count| world.tree.whole(count))?;
    Ok(count.try_into().unwrap_or(u32::MAX))
}

fn at(world: &mut World, task: NodeId, path: Val) -> Result<(String, Val)> {
    let path = world.tree.text(path).ok_or_else(|| world.tree.wrong_kind("a path", path))?.to_owned();
    Route::parsed(&path, |route| world.tree.read(task.into(), route, Intent::Look)).map(|found| (path, found))
}

/// `folders` and `files` are the paths found so far, and `read` how many of both have been dealt with, the folders first.
fn slice(world: &mut World, task: NodeId) -> Result<bool> {
    let [folders, files] =
        ["folders", "files"].map(|name| world.tree.need(task, name).and_then(|list| world.tree.list(list)));
    let (folders, files, read) = (folders?, files?, count(world, task, "read")?);
    if world.tree.len(folders) + world.tree.len(files) == 0 {
        let path = world.tree.need(task, "path")?;
        let is_folder = at(world, task, path)?.1.to_node().is_some_and(|node| world.tree.is_folder(node));
        world.add(if is_folder { folders } else { files }, path)?;
    }
    let (list, index) = read.checked_sub(world.tree.len(folders)).map_or((folders, read), |index| (files, index));
    if let Some(path) = world.tree.member(list, jc_core::Step::item(index), Intent::Use)? {
        let loaded = at(world, task, path).and_then(|(path, found)| match found.to_node() {
            Some(folder) if list == folders => {
                world.tree.entries(folder).into_iter().try_for_each(|(name, is_file)| {
                    let path = world.tree.string(&format!("{path}/{}", Route::escape(&name)))?;
                    world.add(if is_file { files } else { folders }, path)
                })
            }
            Some(file) => world.tree.preload(file),
            None => Ok(()),
        });
        if let Err(error) = loaded {
            complain(world, task, error);
            let faults = count(world, task, "faults")?;
            set_member(world, task, "faults", Val::int(i64::from(faults) + 1))?;
        }
    }
    let (read, listed, total) = (read.saturating_add(1), world.tree.len(folders), world.tree.len(files));
    set_member(world, task, "read", Val::int(read.into()))?;
    set_member(world, task, "progress", Val::float(f64::from(read.saturating_sub(listed)) / f64::from(total.max(1))))?;
    if read < listed + total {
        return Ok(false);
    }
    let faults = count(world, task, "faults")?;
    forget(world, task)?;
    match faults {
        0 => Ok(true),
        _ => Err(Error::new(ErrorKind::Content, format!("{faults} of the files and folders could not be read"))),
    }
}

/// Drops the notes of a run that is over, so that a copy of the task begins afresh.
fn forget(world: &mut World, task: NodeId) -> Result<()> {
    for name in ["folders", "files"] {
        let list = world.tree.new_list()?;
        world.tree.orphan(list);
        set_member(world, task, name, list.into())?;
    }
    ["read", "faults"].into_iter().try_for_each(|name| set_member(world, task, name, Val::int(0)))
}
