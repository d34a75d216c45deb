//! Words on objects and lists.

use std::cmp::Ordering;

use jc_core::{Error, ErrorKind, Flags, Intent, Name, NodeId, PackId, Result, Route, Step, Tag, Val, World};

use super::Body::World as Acts;
use super::{Inputs, Word, order, word};

pub(super) const WORDS: &[Word] = &[
    word("get", "x key -- value", "Reads a member, an item or a field.", Acts(get)),
    word(
        "put",
        "x key value --",
        "Sets a member, adding it or changing its kind if need be, or replaces an item.",
        Acts(put),
    ),
    word("has", "x key -- bool", "Whether `get` would find something.", Acts(has)),
    word("keys", "x -- list", "The names of an object's own members, or a list's indices.", Acts(keys)),
    word("len", "x -- int", "How many members, items or characters there are.", Acts(len))
        .or_quickly(|hot, list| hot.list_len(list.to_node()?).map(|len| Val::int(len.into()))),
    word("delete", "x key --", "Removes a member or an item.", Acts(delete)),
    word("destroy", "obj --", "Deletes an object or list from its parent.", Acts(destroy)),
    word("take", "obj -- obj", "Detaches it from its parent without stopping it, to be stored elsewhere.", Acts(take)),
    word("alive", "obj -- bool", "False once it has been removed, and for null.", Acts(alive)).or_quickly(
        |hot, object| match object.tag() {
            Tag::NULL => Some(Val::bool(false)),
            _ => object.to_node().map(|node| Val::bool(hot.is_alive(node))),
        },
    ),
    word("copy", "obj -- copy", "A lazy copy with no parent. It is not started.", Acts(copy)),
    word("strong", "obj -- obj", "The same object, to be stored as a strong reference.", Acts(strong)),
    word("list", "( … ) -- list", "A new list of its arguments.", Acts(list)),
    word("push", "list value --", "Adds an item at the end.", Acts(push)),
    word("insert", "list index value --", "Adds an item before the one at `index`, or at the end.", Acts(insert)),
    word("find", "list value -- index", "Where the first equal item is, or null.", Acts(find)),
    word("pick", "list -- item", "One of its items, by the game's next random number.", Acts(pick)),
    word(
        "spawn",
        "source parent ( … ) -- obj",
        "Adds a lazy copy to a list or an object, and starts it. The arguments go to `init`.",
        Acts(spawn),
    ),
    word("start", "obj --", "Starts it, and all in it that is not started yet.", Acts(start)),
    word("id", "obj -- int", "A number that stays with the object, and is never used for another.", Acts(id)),
    word("by_id", "int -- obj", "The object with that `id`, or null if it has been removed.", Acts(by_id)),
];

/// The second input, as a name in the first.
fn name(world: &mut World, inputs: Inputs) -> Result<Name> {
    let name = inputs.val(world, 1);
    world.spend(world.tree.text(name).map_or(0, str::len) / 16)?;
    world.tree.name(inputs.val(world, 0), name)
}

fn done(result: Result<()>) -> Result<Val> {
    result.map(|()| Val::NULL)
}

fn get(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (holder, name) = (inputs.val(world, 0), name(world, inputs)?);
    let val = match holder.to_node() {
        Some(node) => {
            world.tree.member(node, name.step, Intent::Use)?.ok_or_else(|| world.tree.missing_name(node, name))?
        }
        None => {
            let text = Route::escape(world.tree.text(name.val).unwrap_or_default()).into_owned();
            world.tree.read(holder, Route { text: &text, ..Route::here(&[name.step]) }, Intent::Use)?
        }
    };
    Ok(world.tree.detached(val))
}

fn pick(world: &mut World, inputs: Inputs) -> Result<Val> {
    let list = inputs.node(world, 0)?;
    if !world.tree.flags(list).has(Flags::LIST) {
        return Err(world.tree.wrong_kind("a list", inputs.val(world, 0)));
    }
    let len = world.tree.len(list);
    if len == 0 {
        return Err(Error::new(ErrorKind::NotFound, "`pick`: the list is empty"));
    }
    let index = (world.tree.random() * f64::from(len)) as u32;
    let item = world.tree.member(list, Step::item(index.min(len - 1)), Intent::Use)?.unwrap_or_default();
    Ok(world.tree.detached(item))
}

fn put(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (node, name) = (inputs.node(world, 0)?, name(world, inputs)?);
    done(world.put(node, name, inputs.val(world, 2)))
}

fn has(world: &mut World, inputs: Inputs) -> Result<Val> {
    let name = name(world, inputs)?;
    world.tree.has(inputs.val(world, 0), name.step, Intent::Use).map(Val::bool)
}

fn new_list(world: &mut World, items: &[Val]) -> Result<Val> {
    world.spend(items.len())?;
    let list = world.tree.new_list()?;
    world.tree.orphan(list);
    items.iter().try_for_each(|item| world.add(list, *item))?;
    Ok(list.into())
}

fn keys(world: &mut World, inputs: Inputs) -> Result<Val> {
    let names: Vec<Val> = world.tree.names(inputs.node(world, 0)?).collect();
    new_list(world, &names)
}

fn len(world: &mut World, inputs: Inputs) -> Result<Val> {
    let val = inputs.val(world, 0);
    let len = match (val.to_node(), world.tree.text(val)) {
        (Some(node), _) => return Ok(Val::int(world.tree.len(node).into())),
        (_, Some(text)) => text.chars().count(),
        _ => return Err(world.tree.wrong_kind("an object, a list or a string", val)),
    };
    world.spend(len / 256).map(|()| Val::int(len as i64))
}

fn delete(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (node, name) = (inputs.node(world, 0)?, name(world, inputs)?);
    done(world.delete(node, name))
}

fn destroy(world: &mut World, inputs: Inputs) -> Result<Val> {
    done(world.destroy(inputs.node(world, 0)?))
}

fn take(world: &mut World, inputs: Inputs) -> Result<Val> {
    let node = inputs.node(world, 0)?;
    world.tree.take(node).map(|()| node.into())
}

/// The first input, which is an object, a list or null.
fn maybe_node(world: &World, inputs: Inputs) -> Result<Option<NodeId>> {
    (inputs.val(world, 0).tag() != Tag::NULL).then(|| inputs.node(world, 0)).transpose()
}

fn alive(world: &mut World, inputs: Inputs) -> Result<Val> {
    Ok(Val::bool(maybe_node(world, inputs)?.is_some_and(|node| world.tree.is_alive(node))))
}

fn copy(world: &mut World, inputs: Inputs) -> Result<Val> {
    let Some(source) = inputs.val(world, 0).to_node() else { return Ok(inputs.val(world, 0)) };
    world.loose_copy(source).map(Val::from)
}

fn strong(world: &mut World, inputs: Inputs) -> Result<Val> {
    Ok(maybe_node(world, inputs)?.map_or(Val::NULL, |node| Val::object(node).retagged(Tag::STRONG)))
}

fn list(world: &mut World, inputs: Inputs) -> Result<Val> {
    let items = smallvec::SmallVec::<[Val; 8]>::from_slice(&world.stack[inputs.0.args..][..inputs.0.count]);
    new_list(world, &items)
}

fn push(world: &mut World, inputs: Inputs) -> Result<Val> {
    done(world.add(world.tree.list(inputs.val(world, 0))?, inputs.val(world, 1)))
}

fn insert(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (list, index) = (world.tree.list(inputs.val(world, 0))?, world.tree.whole(inputs.val(world, 1))?);
    done(world.insert(list, index, inputs.val(world, 2)))
}

fn find(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (list, wanted) = (world.tree.list(inputs.val(world, 0))?, inputs.val(world, 1));
    let found = world.tree.find(list, wanted, Intent::Use)?;
    world.spend(found.unwrap_or(world.tree.len(list)) as usize)?;
    Ok(found.map_or(Val::NULL, |index| Val::int(index.into())))
}

/// Puts `list` in the order of `keys`, which has one for each item.
pub fn sort(world: &mut World, list: NodeId, keys: PackId) -> Result<()> {
    let (tree, keys) = (&world.tree, world.tree.pack(keys));
    if keys.len() != tree.len(list) as usize {
        return Err(Error::new(ErrorKind::Script, "the block of `sort` changed the length of the list"));
    }
    let by_text = keys.first().is_some_and(|key| key.is_string());
    let is_key =
        |key: &&Val| if by_text { key.is_string() } else { key.to_number().is_some_and(|number| !number.is_nan()) };
    if let Some(odd) = keys.iter().find(|key| !is_key(key)) {
        return Err(tree.wrong_kind("keys to sort by that are all numbers or all strings", *odd));
    }
    let mut indices: Vec<u32> = (0..keys.len() as u32).collect();
    indices.sort_by(|a, b| {
        let (a, b) = (keys[*a as usize], keys[*b as usize]);
        if by_text { tree.text(a).cmp(&tree.text(b)) } else { order(a, b).flatten().unwrap_or(Ordering::Equal) }
    });
    if indices.is_sorted() { Ok(()) } else { world.tree.reorder(list, &indices) }
}

fn spawn(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (source, parent) = (inputs.node(world, 0)?, inputs.node(world, 1)?);
    jc_events::spawn(world, parent, &inputs.rest(2, source)).map(Val::object)
}

fn start(world: &mut World, inputs: Inputs) -> Result<Val> {
    let node = inputs.node(world, 0)?;
    done(jc_events::start(world, &inputs.rest(1, node)))
}

fn id(world: &mut World, inputs: Inputs) -> Result<Val> {
    let node = inputs.node(world, 0)?;
    Ok(Val::int(world.tree.id(node)))
}

fn by_id(world: &mut World, inputs: Inputs) -> Result<Val> {
    Ok(world.tree.by_id(world.tree.whole(inputs.val(world, 0))?).map_or(Val::NULL, Val::object))
}
