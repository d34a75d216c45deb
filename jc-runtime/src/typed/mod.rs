//! The host's own types, to and from the tree, through serde.

mod collections;
mod fault;
mod key;
mod read;
mod subtree;
mod trail;
mod write;

use jc_core::{Error, ErrorKind, Handle, Limits, NodeId, Pending, Result, Step, Tree, Val, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::subtree::Subtree;
use self::trail::{Trail, Walk};
use self::write::{Built, Writer};
use crate::{FromValue, IntoValue, ToPath, World};

/// Any type that serde knows, wherever a value is taken or given: writes, arguments, and the inputs and outputs of words.
///
/// ```
/// # use jc_runtime::{Serde, Source, World};
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Hit { damage: u32, tags: Vec<String> }
///
/// # let mut world = World::new();
/// world.register_word("doubled", |_, _, (Serde(hit),): (Serde<Hit>,)| Ok(Serde(Hit { damage: 2 * hit.damage, ..hit })))?;
/// world.mount(Source::texts([("main.json", r#"{ "last": null, "hurt": ["=fn hit", "$hit doubled !last"] }"#)]))?;
/// let game = world.start_game("main")?;
///
/// world.call(game, "hurt", (Serde(&Hit { damage: 4, tags: vec!["fire".into()] }),))?;
/// assert_eq!(world.get::<i64>(game, "last/damage")?, 8);
/// assert_eq!(world.get_str(game, "last/tags/0")?, "fire");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
///
/// Structs and maps are objects, sequences and tuples are lists, and enums are as in `serde_json`. A struct that is
/// renamed `"=v2"`, `"=v3"` or `"=TYPE"` is written as that vector or native type. A map's keys are sorted, so that a
/// `HashMap` gives the same game in each run. [`World::deserialize`] has the rules for reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoValue for Serde<T> {
    fn into_value(self) -> Value {
        match self.0.serialize(Writer::new(None)) {
            Ok(built) => built.into_value(),
            Err(fault) => Pending::Refused(fault.into_error()).into(),
        }
    }

    fn into_tree(
        self,
        world: &mut jc_core::World,
        import: impl FnOnce(&mut jc_core::World, Value) -> Result<Val>,
    ) -> Result<Val> {
        match self.0.serialize(Writer::new(Some(world))).map_err(fault::Fault::into_error)? {
            Built::Value(value) => import(world, value),
            Built::Node(node) => Ok(node.into()),
        }
    }
}

impl<T: DeserializeOwned> FromValue for Serde<T> {
    /// A value that is in no world is read from one of its own, so that the rules are the same.
    fn from_value(value: Value) -> Result<Self> {
        if matches!(value, Value::Handle(_) | Value::Strong(_) | Value::Native(_)) {
            let error = Error::new(ErrorKind::WrongKind, "only its world can read a handle or a native value");
            return Err(error.with_help("use `World::deserialize`"));
        }
        let mut world = jc_core::World::new(Limits::default(), 0);
        world.import(value).and_then(|val| Self::from_tree(&mut world, val))
    }

    fn from_plain(_: Val) -> Option<Self> {
        None
    }

    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        read::read(&mut Walk::new(world), &Trail::top(val), std::marker::PhantomData)
            .map(Serde)
            .map_err(fault::Fault::into_error)
    }
}

/// Places an error about the plain value that `steps` lead to. Only an object or a list knows its own place.
fn at_member(tree: &mut Tree, owner: NodeId, steps: &[Step], error: Error) -> Error {
    steps.first().into_iter().fold(error, |error, step| tree.at_member(owner, *step, error))
}

impl World {
    /// The value at `path` and all that is in it, as a `T`. It only looks, and plain data that is lazy stays so.
    ///
    /// References are followed, unless a [`Handle`] is asked for. Methods are passed over, a struct also finds the members
    /// that it inherits by reference, and a vector or a native value is read by its fields. An error names the path, and
    /// the file and line of a value that is still as the file has it.
    ///
    /// ```
    /// # use jc_runtime::{Source, V2, World};
    /// #[derive(Debug, serde::Deserialize)]
    /// struct Orc { hp: u8, pos: V2, loot: Option<String> }
    ///
    /// # let mut world = World::new();
    /// let main = r#"{ "orc": { "hp": 10, "pos": "=v2 3 4" }, "boss": { "hp": 900 } }"#;
    /// world.mount(Source::texts([("main.json", main)]))?;
    /// let game = world.start_game("main")?;
    ///
    /// let orc: Orc = world.deserialize(game, "orc")?;
    /// assert_eq!((orc.hp, orc.pos, orc.loot), (10, V2::new(3.0, 4.0), None));
    /// assert_eq!(
    ///     world.deserialize::<Orc>(game, "boss").unwrap_err().to_string(),
    ///     "main.json:1:58: DOCS/main__json/boss: `hp`: expected u8, found integer `900`"
    /// );
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn deserialize<T: DeserializeOwned>(&mut self, from: Handle, path: impl ToPath) -> Result<T> {
        self.get_or(from, path, at_member).map(|Serde(value)| value)
    }

    /// The value at `path` and all that is in it, for any of serde's formats to write.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", r#"{ "at": "=v2 1 2", "also": "=p -r at", "f": ["=fn"] }"#)]))?;
    /// let game = world.start_game("main")?;
    /// let text = serde_json::to_string(&world.subtree(game, "")?)?;
    /// assert_eq!(text, r#"{"at":{"x":1.0,"y":2.0},"also":{"x":1.0,"y":2.0}}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn subtree(&mut self, from: Handle, path: impl ToPath) -> Result<Subtree<'_>> {
        self.peek(from, path).map(|val| Subtree::new(&mut self.0, val))
    }
}
