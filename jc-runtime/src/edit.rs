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
    ///
    /// ```
    /// # use jc_runtime::{ErrorKind, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hero": { "hp": 10 } }"#)?;
    /// world.set(game, "hero/hp", 5)?;
    /// assert_eq!(world.get::<i64>(game, "hero/hp")?, 5);
    /// assert_eq!(world.set(game, "hero/hp", "full").unwrap_err().kind(), ErrorKind::WrongKind);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn set(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        let written = value.to_plain().filter(|_| !self.is_taped()).and_then(
            #[inline(always)]
            |val| {
                let node = self.0.live_node(from)?;
                path.with_steps(
                    #[inline(always)]
                    |steps| self.0.tree.write_plainly(node, steps, val),
                )
            },
        );
        if written.is_some() { Ok(()) } else { self.set_slowly(from, path, value) }
    }

    #[inline(never)]
    fn set_slowly(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// world.put(game, "hp", "full")?;
    /// world.put(game, "mana", 5)?;
    /// assert_eq!(world.keys(game, "")?, ["hp", "mana"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// world.delete(game, "bag/0")?;
    /// assert_eq!(world.values::<String>(game, "bag")?, ["lamp"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope"] }"#)?;
    /// world.push(game, "bag", "lamp")?;
    /// assert_eq!(world.values::<String>(game, "bag")?, ["rope", "lamp"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn push(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        self.add_item(from, path, None, value)
    }

    /// Adds an item to the list at `path`, before the one at `index` or at the end.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope"] }"#)?;
    /// world.insert(game, "bag", 0, "lamp")?;
    /// assert_eq!(world.values::<String>(game, "bag")?, ["lamp", "rope"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "runners": ["Ann", "Bo", "Cy"] }"#)?;
    /// world.sort(game, "runners", [12.5, 9.8, 11.0])?;
    /// assert_eq!(world.values::<String>(game, "runners")?, ["Bo", "Cy", "Ann"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let scores = world.create_sorted()?;
    /// world.put(scores, "zoe", 3)?;
    /// world.put(scores, "ann", 5)?;
    /// assert_eq!(world.keys(scores, "")?, ["ann", "zoe"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn create_sorted(&mut self) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::CreateSorted, &[], ());
        }
        let object = self.0.tree.new_object(true)?;
        self.0.hand_over(object.into())
    }

    /// A lazy copy with no parent, which is the host's until it stores or releases it. It is not started.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "sword": { "damage": 5 } }"#)?;
    /// let sword = world.handle(game, "sword")?;
    /// let spare = world.copy(sword)?;
    /// world.set(sword, "damage", 1)?;
    /// assert_eq!(world.get::<i64>(spare, "damage")?, 5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "chest": [{ "name": "lamp" }], "hand": null }"#)?;
    /// let lamp = world.handle(game, "chest/0")?;
    /// world.take(lamp)?;
    /// world.set(game, "hand", lamp)?;
    /// assert_eq!((world.len(game, "chest")?, world.get_str(game, "hand/name")?), (0, "lamp"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "kills": 0, "mobs": [{ "deinit": ["=fn", "1 !GAME/kills"] }] }"#)?;
    /// let mob = world.handle(game, "mobs/0")?;
    /// world.destroy(mob)?;
    /// assert_eq!((world.len(game, "mobs")?, world.get::<i64>(game, "kills")?), (0, 1));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn destroy(&mut self, object: Handle) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Destroy, &[object], ());
        }
        self.0.entry(|world| node_of(world, object, Intent::Use).and_then(|node| world.destroy(node)))
    }

    /// Adds a lazy copy of `source` to `parent`, at the end of a list or under a fresh key, and starts it.
    /// The arguments go to its `init`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let main = r#"{ "orc": { "=": "prefab", "hp": 0, "init": ["=fn hp", "$hp !hp"] }, "mobs": [] }"#;
    /// let game = world.start_json(main)?;
    /// let (prefab, mobs) = (world.handle(game, "orc")?, world.handle(game, "mobs")?);
    /// let orc = world.spawn(prefab, mobs, (25,))?;
    /// assert_eq!(world.get::<i64>(orc, "hp")?, 25);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spawn(&mut self, source: Handle, parent: Handle, arguments: impl Arguments) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::Spawn, &[source, parent], arguments);
        }
        self.0.entry(
            #[inline(always)]
            |world| {
                let (source, parent) = (node_of(world, source, Intent::Use)?, node_of(world, parent, Intent::Use)?);
                let call = push_arguments(world, source, arguments)?;
                let copy = jc_events::spawn(world, parent, &call)?;
                Ok(world.handle(copy))
            },
        )
    }

    /// Starts an object, and all in it that is not started yet. The arguments go to its `init`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "boss": { "=": "prefab", "hp": 0, "init": ["=fn hp", "$hp !hp"] } }"#)?;
    /// let boss = world.handle(game, "boss")?;
    /// world.start(boss, (500,))?;
    /// assert_eq!(world.get::<i64>(boss, "hp")?, 500);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "own_id": ["=fn", "self id"] }"#)?;
    /// let id = world.id(game)?;
    /// assert_eq!(world.call(game, "own_id", ())?, Value::Int(id));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn id(&mut self, object: Handle) -> Result<i64> {
        if self.is_taped() {
            return self.taped(Verb::Id, &[object], ());
        }
        node_of(&mut self.0, object, Intent::Use).map(|node| self.0.tree.id(node))
    }

    /// The object with this [`World::id`], unless it has been removed.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// let id = world.id(orc)?;
    /// assert_eq!(world.by_id(id), Some(orc));
    /// world.destroy(orc)?;
    /// assert_eq!(world.by_id(id), None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn by_id(&mut self, id: i64) -> Option<Handle> {
        self.0.tree.by_id(id).map(|node| self.0.handle(node))
    }

    /// The game's next random number, from 0 up to but not including 1. Taking one is a change to the game.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let before = world.snapshot()?;
    /// let roll = world.random()?;
    /// world.restore(&before)?;
    /// assert_eq!(world.random()?, roll);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn random(&mut self) -> Result<f64> {
        if self.is_taped() {
            return self.taped(Verb::Random, &[], ());
        }
        Ok(self.0.tree.random())
    }

    /// The address of the native value at `path`, which counts as written. `accept` may refuse it.
    pub(crate) fn native_to_change(
        &mut self,
        from: Handle,
        path: impl ToPath,
        accept: impl FnOnce(&jc_core::Tree, Val) -> Result<()>,
    ) -> Result<std::ptr::NonNull<u8>> {
        if self.is_taped() {
            return self.taped_borrow(from, path, accept);
        }
        self.0.tidy();
        follow(&mut self.0, from, path, |world, from, route| world.tree.native_to_change(from, route, accept))
    }
}
