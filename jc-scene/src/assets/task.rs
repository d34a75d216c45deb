//! The task that loads the assets which a part of the files names, one in each slice.
//!
//! It loads one by adding it to its own list `assets`. So the task is a user like any other, and is saved and rolled back
//! with no help. It does the same whether an asset was in the cache, was loaded or failed, since the game may not tell.

use hashbrown::HashSet;
use jc_core::{
    Blueprint, Error, ErrorKind, Intent, Invocation, MethodId, MethodKind, Name, NativeValue, NodeId, Outcome, Piece,
    Result, Route, Site, Step, Val, Value, World,
};

use super::AssetName;

const SLICE: &str = "load_assets/slice";

/// Registers the form `load_assets`.
pub fn register_asset_task(world: &mut World) -> Result<()> {
    let defs = &mut world.tree.defs;
    defs.register_method(SLICE, MethodKind::native(invoke), 0, None)?;
    let list = || Piece::Value(Value::List(Vec::new()));
    let members = [("wanted", list()), ("assets", list()), ("slice", Piece::Method(SLICE.into()))];
    let members = members.into_iter().map(|(name, piece)| (name.to_owned(), piece)).collect();
    let accept = |_: &str, path: &Value| match path {
        Value::String(_) => Ok(()),
        _ => Err(Error::new(ErrorKind::Content, "`load_assets` takes a path, such as DOCS/levels/cave")),
    };
    let blueprint = Blueprint { form: Some("task".into()), members };
    defs.register_template("load_assets", blueprint, vec!["path".into()], accept)
}

fn invoke(world: &mut World, _: MethodId, call: &Invocation) -> Outcome {
    match slice(world, call.this) {
        Ok(is_done) => Outcome::Done(Val::bool(is_done)),
        Err(error) => {
            let error = world.tree.at(call.this, error);
            world.fail(error)
        }
    }
}

fn text(world: &World, val: Val) -> Result<String> {
    world.tree.text(val).map(str::to_owned).ok_or_else(|| world.tree.wrong_kind("a string", val))
}

/// The assets at the task's path, each once, as `KIND NAME` and with the first place that asks for it.
fn find(world: &mut World, task: NodeId) -> Result<Vec<(String, Site)>> {
    let path = world.tree.need(task, "path").and_then(|path| text(world, path))?;
    let found = Route::parsed(&path, |route| world.tree.read(task.into(), route, Intent::Look))?;
    let (node, mut seen) = (world.tree.node(found)?, HashSet::new());
    let named = world.tree.shared_values(node)?.into_iter().filter(|(value, _)| !AssetName::of(value).is_empty());
    let spelled = named.map(|(value, site)| (format!("{} {}", value.type_name(), AssetName::of(&value)), site));
    Ok(spelled.filter(|(wanted, _)| seen.insert(wanted.clone())).collect())
}

fn value_of(world: &World, wanted: &str) -> Result<NativeValue> {
    let (kind, name) = wanted.split_once(' ').unwrap_or((wanted, ""));
    AssetName::value(world, kind, name)
}

fn slice(world: &mut World, task: NodeId) -> Result<bool> {
    let [wanted, assets] =
        ["wanted", "assets"].map(|name| world.tree.need(task, name).and_then(|it| world.tree.list(it)));
    let (wanted, assets) = (wanted?, assets?);
    if world.tree.len(wanted) == 0 {
        for (spelled, _) in find(world, task)? {
            world.tree.string(&spelled).and_then(|spelled| world.add(wanted, spelled))?;
        }
    }
    let (index, total) = (world.tree.len(assets), world.tree.len(wanted));
    let Some(next) = world.tree.member(wanted, Step::item(index), Intent::Use)? else { return Ok(true) };
    let next = text(world, next)?;
    let value = value_of(world, &next).and_then(|value| world.import(Value::Native(value)))?;

    // The report would point at this task, and not at the line that names the asset.
    let failure = world.silently(|world| -> Result<Option<Error>> {
        world.add(assets, value)?;
        let resource = world.find_resource(assets.into(), Route::here(&[Step::item(index)]))?;
        Ok(world.tree.resource(resource).err())
    })?;
    if let Some(failure) = failure {
        let asked = find(world, task).unwrap_or_default().into_iter().find(|(spelled, _)| *spelled == next);
        let site = asked.map_or(world.tree.site(task), |(_, site)| site);
        let error = world.tree.defs.at(site, Error::new(failure.kind(), failure.message()));
        world.report(error);
    }

    let name = Name { step: Step::named("progress"), val: world.tree.string("progress")? };
    world.put(task, name, Val::float(f64::from(index + 1) / f64::from(total)))?;
    Ok(index + 1 == total)
}
