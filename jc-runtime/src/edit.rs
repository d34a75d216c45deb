//! Changing the tree, by the same rules as a script. A call that fails changes nothing.

use std::borrow::Cow;

use jc_core::{Error, ErrorKind, Handle, Intent, Name, NodeId, Result, Route, Step, Val, Value};

use crate::calls::push_arguments;
use crate::path::{follow, node_of, split_last};
use crate::record::Verb;
use crate::{Arguments, IntoValue, ToPath, World};

/// The value for the tree, and its handle if that is to name the member where it is stored.
#[inline]
fn import(world: &mut jc_core::World, value: impl IntoValue) -> Result<(Val, Option<Handle>)> {
    let mut moves = None;
    let val = value.into_tree(world, |world, value| {
        moves = if let Value::Handle(handle) = value { world.box_of(handle).map(|_| handle) } else { None };
        world.import(value)
    })?;
    Ok((val, moves))
}

/// The text of `step`, which is the last of `route`.
pub(crate) fn last_name<'a>(world: &jc_core::World, route: Route<'a>, step: Step) -> Option<Cow<'a, str>> {
    let known = || world.tree.defs.name(step.key).map(|name| name.to_owned().into());
    let digits = || (step.index != Step::NO_INDEX).then(|| step.index.to_string().into());
    route.name_of(step.key).or_else(digits).or_else(known)
}

fn named(world: &mut jc_core::World, step: Step, text: Option<Cow<'_, str>>) -> Result<Name> {
    let text = text.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "the world knows no name with this key, so give the name as text")
    })?;
    Ok(Name { step, val: world.tree.string(&text)? })
}

fn list_at(world: &mut jc_core::World, from: Handle, path: impl ToPath) -> Result<NodeId> {
    follow(world, from, path, |world, from, route| world.tree.read(from, route, Intent::Use))
        .and_then(|list| world.tree.list(list))
}

impl World {
    /// Writes to the member at `path`, which has to be there, and keeps its kind.
    ///
    /// An object or list with no parent is moved there. One that has a parent is stored as a weak reference, or as a
    /// strong one if it is given as [`Value::Strong`].
    #[inline]
    pub fn set(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(Verb::Set, from, path, (value,));
        }
        self.0.entry(|world| {
            follow(world, from, path, |world, from, route| {
                let (val, moves) = import(world, value)?;
                world.write(from, route, val)?;
                if let Some(handle) = moves {
                    let (owner, steps) = world.tree.owner_on(from, route)?;
                    world.rehome(handle, owner, steps);
                }
                Ok(())
            })
        })
    }

    /// Sets the member at `path`, adding it or changing its kind if need be, or replaces an item.
    pub fn put(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        if self.is_taped() {
            return self.taped_put(from, path, value);
        }
        self.put_named(from, path, value, last_name)
    }

    pub(crate) fn put_named(
        &mut self,
        from: Handle,
        path: impl ToPath,
        value: impl IntoValue,
        text: impl for<'a> FnOnce(&jc_core::World, Route<'a>, Step) -> Option<Cow<'a, str>>,
    ) -> Result<()> {
        self.0.entry(|world| {
            follow(world, from, path, |world, from, route| {
                let (holder, step) = split_last(world, from, route, Intent::Use)?;
                let (name, (val, moves)) = (named(world, step, text(world, route, step))?, import(world, value)?);
                world.put(holder, name, val)?;
                moves.into_iter().for_each(|handle| world.rehome(handle, holder, &[step]));
                Ok(())
            })
        })
    }

    /// Removes the member or item at `path`.
    pub fn delete(&mut self, from: Handle, path: impl ToPath) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(Verb::Delete, from, path, ());
        }
        self.0.entry(|world| {
            follow(world, from, path, |world, from, route| {
                let (holder, step) = split_last(world, from, route, Intent::Use)?;
                let val = named(world, step, last_name(world, route, step)).map_or(Val::NULL, |name| name.val);
                world.delete(holder, Name { step, val })
            })
        })
    }

    /// Adds an item at the end of the list at `path`.
    pub fn push(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        self.add_item(from, path, None, value)
    }

    /// Adds an item to the list at `path`, before the one at `index` or at the end.
    pub fn insert(&mut self, from: Handle, path: impl ToPath, index: usize, value: impl IntoValue) -> Result<()> {
        self.add_item(from, path, Some(index.try_into().unwrap_or(i64::MAX)), value)
    }

    pub(crate) fn add_item(
        &mut self,
        from: Handle,
        path: impl ToPath,
        index: Option<i64>,
        value: impl IntoValue,
    ) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(|way| Verb::Insert(way, index), from, path, (value,));
        }
        self.0.entry(|world| {
            let (list, (val, moves)) = (list_at(world, from, path)?, import(world, value)?);
            let index = index.unwrap_or(world.tree.len(list).into());
            world.insert(list, index, val)?;
            moves.into_iter().for_each(|handle| world.rehome(handle, list, &[Step::numbered(index)]));
            Ok(())
        })
    }

    /// Sorts the list at `path` in place, stably, by `keys`: a number for each item, or a string for each.
    pub fn sort(&mut self, from: Handle, path: impl ToPath, keys: impl Arguments) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(Verb::Sort, from, path, keys);
        }
        self.0.entry(|world| {
            let list = list_at(world, from, path)?;
            let keys = push_arguments(world, list, keys)?;
            if keys.count != world.tree.len(list) as usize {
                return Err(Error::new(ErrorKind::Invalid, "sorting needs one key for each item"));
            }
            let keys = world.tree.new_pack(list, &world.stack[keys.args..world.top])?;
            jc_script::sort(world, list, keys)
        })
    }

    /// Makes a value with no parent, a plain one too, which is the host's until it stores or releases it.
    ///
    /// Once it is stored, by [`World::put`] or its kin, the handle reads and writes that member.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let chest = world.create(Value::Object(vec![]))?;
    /// let gold = world.create(10)?;
    /// world.put(chest, "gold", gold)?;
    /// world.set(gold, "", 25)?;
    /// assert_eq!(world.get::<i64>(chest, "gold")?, 25);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn create(&mut self, value: impl IntoValue) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::Create, &[], (value,));
        }
        let import = |world: &mut jc_core::World, value| match value {
            Value::Handle(_) | Value::Strong(_) => {
                Err(Error::new(ErrorKind::Invalid, "a handle's value has been made already")
                    .with_help("`copy` makes another"))
            }
            value => world.import(value),
        };
        self.0.entry(|world| value.into_tree(world, import).and_then(|val| world.hand_over(val)))
    }

    /// Makes an empty object with no parent, which keeps its members in byte order of their names.
    pub fn create_sorted(&mut self) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::CreateSorted, &[], ());
        }
        let object = self.0.tree.new_object(true)?;
        self.0.hand_over(object.into())
    }

    /// A lazy copy with no parent, which is the host's until it stores or releases it. It is not started.
    pub fn copy(&mut self, source: Handle) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::Copy, &[source], ());
        }
        self.0.entry(|world| {
            let source = world.resolve(source, Intent::Use)?;
            let copy =
                source.to_node().map_or(Ok(source), |node| world.tree.copy(node).map(|(copy, _)| copy.into()))?;
            world.hand_over(copy)
        })
    }

    /// Detaches an object or list from its parent without stopping it. It is the host's until it stores or releases it.
    pub fn take(&mut self, object: Handle) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Take, &[object], ());
        }
        self.0.entry(|world| {
            let node = node_of(world, object, Intent::Use)?;
            world.tree.take(node)?;
            world.hand_over(node.into()).map(drop)
        })
    }

    /// Stops an object or list, and deletes it from its parent.
    #[inline]
    pub fn destroy(&mut self, object: Handle) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Destroy, &[object], ());
        }
        self.0.entry(|world| node_of(world, object, Intent::Use).and_then(|node| world.destroy(node)))
    }

    /// Adds a lazy copy of `source` to `parent`, at the end of a list or under a fresh key, and starts it.
    /// The arguments go to its `init`.
    #[inline]
    pub fn spawn(&mut self, source: Handle, parent: Handle, arguments: impl Arguments) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::Spawn, &[source, parent], arguments);
        }
        self.0.entry(|world| {
            let (source, parent) = (node_of(world, source, Intent::Use)?, node_of(world, parent, Intent::Use)?);
            let call = push_arguments(world, source, arguments)?;
            jc_events::spawn(world, parent, &call).map(|copy| world.handle(copy))
        })
    }

    /// Starts an object, and all in it that is not started yet. The arguments go to its `init`.
    pub fn start(&mut self, object: Handle, arguments: impl Arguments) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Start, &[object], arguments);
        }
        self.0.entry(|world| {
            let node = node_of(world, object, Intent::Use)?;
            push_arguments(world, node, arguments).and_then(|call| jc_events::start(world, &call))
        })
    }

    /// A number that stays with the object, and is never used for another. Asking for the first time is a change to the
    /// game, as it is in a script.
    pub fn id(&mut self, object: Handle) -> Result<i64> {
        if self.is_taped() {
            return self.taped(Verb::Id, &[object], ());
        }
        node_of(&mut self.0, object, Intent::Use).map(|node| self.0.tree.id(node))
    }

    /// The object with this [`World::id`], unless it has been removed.
    pub fn by_id(&mut self, id: i64) -> Option<Handle> {
        self.0.tree.by_id(id).map(|node| self.0.handle(node))
    }

    /// The game's next random number, from 0 up to but not including 1. During a replay it is 0, and takes none.
    pub fn random(&mut self) -> f64 {
        if self.is_taped() {
            return self.taped(Verb::Random, &[], ()).unwrap_or_default();
        }
        self.0.tree.random()
    }
}
