//! Looking at the tree. Nothing here changes what the game does next, or its hash.

use jc_core::{Error, Handle, Intent, Kind, NodeId, Result, Route, Step, Target, Tree, Val, Value};
use jc_json::JsonOptions;

use crate::edit::last_name;
use crate::path::{follow, node_of};
use crate::{FromValue, ToPath, World};

#[inline]
fn read(world: &mut jc_core::World, from: Handle, path: impl ToPath) -> Result<Val> {
    follow(world, from, path, |world, from, route| world.tree.read(from, route, Intent::Look))
}

/// It is given the innermost object or list on the path, and the steps from there to the value.
type Placer = fn(&mut Tree, NodeId, &[Step], Error) -> Error;

/// Says first which value `error` is about.
#[cold]
fn about(world: &mut jc_core::World, from: Val, route: Route<'_>, place: Placer, error: Error) -> Error {
    let Ok((owner, steps)) = world.tree.owner_on(from, route) else { return error };
    let mut path = world.tree.describe(owner).into_owned();
    for step in steps {
        path = format!("{path}/{}", Route::escape(&last_name(world, route, *step).unwrap_or("?".into())));
    }
    place(&mut world.tree, owner, steps, error).with_prefix(&format!("{path}: "))
}

impl World {
    /// Reads a value and gives it to `then`, before anything that the read made is freed.
    #[inline]
    pub(crate) fn look<T>(
        &mut self,
        from: Handle,
        path: impl ToPath,
        then: impl FnOnce(&mut jc_core::World, Val) -> Result<T>,
    ) -> Result<T> {
        let result = read(&mut self.0, from, path).and_then(|val| then(&mut self.0, val));
        self.0.tidy();
        result
    }

    /// Reads a value that is to be borrowed. What the read makes has to last, so the next one frees it.
    #[inline]
    pub(crate) fn peek(&mut self, from: Handle, path: impl ToPath) -> Result<Val> {
        self.0.tidy();
        read(&mut self.0, from, path)
    }

    /// The value at `path`, as a `T`. An object, a list or a method is read as a [`Handle`], and anything as a [`Value`].
    ///
    /// ```
    /// # use jc_runtime::{Handle, V2, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hero": { "pos": "=v2 3 4", "pet": null } }"#)?;
    /// let hero: Handle = world.get(game, "hero")?;
    /// assert_eq!(world.get::<V2>(hero, "pos")?, V2::new(3.0, 4.0));
    /// assert_eq!(world.get::<Option<Handle>>(hero, "pet")?, None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn get<T: FromValue>(&mut self, from: Handle, path: impl ToPath) -> Result<T> {
        match self.recall::<T, true>(from, &path) {
            Some(value) => Ok(value),
            None => self.get_or(from, path, |_, _, _, error| error),
        }
    }

    /// The short way to a plain value. See [`Tree::recall`].
    #[inline(always)]
    pub(crate) fn recall<T: FromValue, const LEARNS: bool>(&self, from: Handle, path: &impl ToPath) -> Option<T> {
        path.with_steps(
            #[inline(always)]
            |steps| T::from_plain(self.0.tree.recall::<LEARNS>(self.0.live_node(from)?, steps)?),
        )
    }

    /// The same, where `place` adds to the error of a value that is no `T`.
    #[inline(never)]
    pub(crate) fn get_or<T: FromValue>(&mut self, from: Handle, path: impl ToPath, place: Placer) -> Result<T> {
        let result = follow(&mut self.0, from, path, |world, from, route| {
            let val = world.tree.read(from, route, Intent::Look)?;
            T::from_tree(world, val).map_err(|error| about(world, from, route, place, error))
        });
        self.0.tidy();
        result
    }

    /// The string at `path`, without a copy.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hero": { "name": "Ann" } }"#)?;
    /// assert_eq!(world.get_str(game, "hero/name")?, "Ann");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn get_str(&mut self, from: Handle, path: impl ToPath) -> Result<&str> {
        let val = self.peek(from, path)?;
        self.0.tree.text(val).ok_or_else(|| self.0.tree.wrong_kind("a string", val))
    }

    /// A handle to whatever is at `path`. One to a plain value, a field too, reads and writes that member with the empty
    /// path; in a list, it stays with the index. Once its member is deleted, a new one of that name may need a new handle.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hero": { "hp": 10 } }"#)?;
    /// let hp = world.handle(game, "hero/hp")?;
    /// world.set(hp, "", 7)?;
    /// assert_eq!(world.get::<i64>(game, "hero/hp")?, 7);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn handle(&mut self, from: Handle, path: impl ToPath) -> Result<Handle> {
        let handle = follow(&mut self.0, from, path, |world, start, route| match start.to_method() {
            Some(_) if route.steps.is_empty() => Ok(from),
            _ => world.tree.owner_on(start, route).map(|owner| match owner {
                (node, []) => world.handle(node),
                (_, _) if world.box_of(from).is_some() && route.steps.len() == 1 => from,
                (node, steps) => world.member_handle(node, steps),
            }),
        });
        self.0.tidy();
        handle
    }

    /// Whether there is a member, an item or a field at `path`. All of the path before its last name has to be there.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hero": { "hp": 10 } }"#)?;
    /// assert!(world.has(game, "hero/hp")? && !world.has(game, "hero/mana")?);
    /// assert!(world.has(game, "villain/hp").is_err());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn has(&mut self, from: Handle, path: impl ToPath) -> Result<bool> {
        let has = follow(&mut self.0, from, path, |world, from, route| match route.steps.split_last() {
            None => Ok(true),
            Some((last, steps)) => {
                let holder = world.tree.read(from, Route { steps, ..route }, Intent::Look)?;
                world.tree.has(holder, *last, Intent::Look)
            }
        });
        self.0.tidy();
        has
    }

    /// The kind of the value at `path`.
    ///
    /// ```
    /// # use jc_runtime::{Kind, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "speed": 1.5, "bag": [] }"#)?;
    /// assert_eq!((world.kind(game, "speed")?, world.kind(game, "bag")?), (Kind::Float, Kind::List));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn kind(&mut self, from: Handle, path: impl ToPath) -> Result<Kind> {
        self.look(from, path, |world, val| Ok(world.tree.kind(val)))
    }

    /// The name of the value's kind, or of its registered type.
    ///
    /// ```
    /// # use jc_runtime::{World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
    /// world.register_type(native_type!(Color as "color" { r, g, b }))?;
    /// let game = world.start_json(r#"{ "hp": 10, "tint": "=color 255 0 0" }"#)?;
    /// assert_eq!([world.type_name(game, "hp")?, world.type_name(game, "tint")?], ["int", "color"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn type_name(&mut self, from: Handle, path: impl ToPath) -> Result<String> {
        self.look(from, path, |world, val| Ok(world.tree.type_name(val).to_owned()))
    }

    /// The names and kinds of the fields of the vector or native value at `path`.
    ///
    /// ```
    /// # use jc_runtime::{Kind, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "pos": "=v2 3 4" }"#)?;
    /// assert_eq!(world.fields(game, "pos")?, [("x".into(), Kind::Float), ("y".into(), Kind::Float)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn fields(&mut self, from: Handle, path: impl ToPath) -> Result<Vec<(String, Kind)>> {
        self.look(from, path, |world, val| match world.tree.native_at(val) {
            Some((info, _)) => Ok(info.fields().iter().map(|field| (field.name.clone(), field.kind)).collect()),
            None if val.is_vector() => {
                let lanes = (0..).zip(["x", "y", "z"]).filter(|(lane, _)| val.lane(*lane).is_some());
                Ok(lanes.map(|(_, name)| (name.to_owned(), Kind::Float)).collect())
            }
            None => Err(world.tree.wrong_kind("a vector or a native value", val)),
        })
    }

    /// How many members or items the object or list at `path` has.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!((world.len(game, "")?, world.len(game, "bag")?), (1, 2));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn len(&mut self, from: Handle, path: impl ToPath) -> Result<usize> {
        self.look(from, path, |world, val| Ok(world.tree.len(world.tree.node(val)?) as usize))
    }

    /// The names of the members of the object at `path`, in order; of a list, its indices.
    /// To read a member whatever is in its name, use the name's [`Key`](crate::Key) as the path.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "prices": { "rope": 2, "lamp": 5 } }"#)?;
    /// assert_eq!(world.keys(game, "prices")?, ["rope", "lamp"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn keys(&mut self, from: Handle, path: impl ToPath) -> Result<Vec<String>> {
        self.look(from, path, |world, val| {
            let tree = &world.tree;
            let text = |name: Val| tree.text(name).map_or_else(|| name.as_int().to_string(), str::to_owned);
            Ok(tree.names(tree.node(val)?).map(text).collect())
        })
    }

    /// The items of the list at `path`, or the values of an object's members, in order.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "prices": { "rope": 2, "lamp": 5 } }"#)?;
    /// assert_eq!(world.values::<u32>(game, "prices")?, [2, 5]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn values<T: FromValue>(&mut self, from: Handle, path: impl ToPath) -> Result<Vec<T>> {
        self.look(from, path, |world, val| {
            let vals = world.tree.values(world.tree.node(val)?, Intent::Look)?;
            vals.into_iter().map(|val| T::from_tree(world, val)).collect()
        })
    }

    /// The index of the first item of the list at `path` that is equal to `value`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.find(game, "bag", "lamp")?, Some(1));
    /// assert_eq!(world.find(game, "bag", "sword")?, None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn find(&mut self, from: Handle, path: impl ToPath, value: impl crate::IntoValue) -> Result<Option<usize>> {
        self.look(from, path, |world, list| {
            let wanted = match value.into_value() {
                // One that is yet to be made is in no list.
                Value::List(_) | Value::Object(_) => return world.tree.list(list).map(|_| None),
                Value::Handle(handle) | Value::Strong(handle) => world.resolve(handle, Intent::Look)?,
                plain => world.import(plain)?,
            };
            Ok(world.tree.find(world.tree.list(list)?, wanted, Intent::Look)?.map(|index| index as usize))
        })
    }

    /// Whether `handle` is of this world, and what it names has not been removed.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// assert!(world.is_alive(orc));
    /// world.destroy(orc)?;
    /// assert!(!world.is_alive(orc));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_alive(&mut self, handle: Handle) -> bool {
        match self.0.target(handle) {
            Ok(Target::Node(node)) => self.0.tree.is_alive(node),
            Ok(Target::Member(owner, _)) => self.0.tree.is_alive(owner) && self.look(handle, "", |_, _| Ok(())).is_ok(),
            Ok(Target::Method(_)) => true,
            Err(_) => false,
        }
    }

    /// The object or list that owns what `handle` names, if one does.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// assert_eq!(world.parent(orc)?, Some(game));
    /// world.take(orc)?;
    /// assert_eq!(world.parent(orc)?, None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn parent(&mut self, handle: Handle) -> Result<Option<Handle>> {
        let parent = match self.0.target(handle)? {
            Target::Node(node) => self.0.tree.parent(node),
            Target::Member(owner, _) => {
                Some(owner).filter(|_| self.0.box_of(handle).is_none() && !self.0.is_box(owner))
            }
            Target::Method(_) => None,
        };
        Ok(parent.map(|parent| self.0.handle(parent)))
    }

    /// The path from `ROOT` to an object or list, if it is in the tree.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "mobs": [{}] }"#)?;
    /// let mob = world.handle(game, "mobs/0")?;
    /// assert_eq!(world.path_of(mob)?.as_deref(), Some("ROOT/DOCS/main__json/mobs/0"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn path_of(&mut self, handle: Handle) -> Result<Option<String>> {
        node_of(&mut self.0, handle, Intent::Look).map(|node| self.0.tree.path(node))
    }

    /// The value at `path` and all that is in it, as JSON.
    ///
    /// ```
    /// # use jc_runtime::{JsonOptions, World};
    /// # let mut world = World::new();
    /// let main = r#"{ "orc": { "hp": 10 }, "chief": { "_INCL__": "=p -l FILE/orc", "hp": "=mul 3" } }"#;
    /// let game = world.start_json(main)?;
    /// assert_eq!(world.to_json(game, "chief", JsonOptions::default())?, r#"{"hp":30}"#);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn to_json(&mut self, from: Handle, path: impl ToPath, options: JsonOptions) -> Result<String> {
        self.look(from, path, |world, val| jc_json::to_json(&mut world.tree, val, options))
    }

    /// Keeps the handle's object readable through it even once it is removed, until a matching [`World::release`].
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": { "name": "Grub" } }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// world.retain(orc)?;
    /// world.destroy(orc)?;
    /// assert_eq!(world.get_str(orc, "name")?, "Grub");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn retain(&mut self, handle: Handle) -> Result<()> {
        self.0.retain(handle)?;
        if self.is_taped() {
            self.note_retain(handle);
        }
        Ok(())
    }

    /// Undoes a [`World::retain`]. If there is none to undo, gives up a value that the host made or took and has not
    /// stored, which is then removed.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let scratch = world.create(vec![1, 2, 3])?;
    /// assert!(world.is_alive(scratch));
    /// world.release(scratch)?;
    /// assert!(!world.is_alive(scratch));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn release(&mut self, handle: Handle) -> Result<()> {
        if self.is_taped() {
            return self.taped_release(handle);
        }
        self.0.entry(|world| world.release(handle))
    }
}
