//! The ways to write a path, and following one from a handle.

use jc_core::{Error, ErrorKind, Handle, Intent, Key, NodeId, Path, Result, Route, Start, Step, Target, Val};
use smallvec::SmallVec;

/// A path from some object.
///
/// - Text, such as `"stats/hp"`, `"slots/0/id"`, `"&/&/door"` or `"GAME/hero"`. The empty path is the object itself.
/// - A [`&Path`](Path): the same, parsed once.
/// - A [`Key`], or an array or slice of them, which can be constants.
/// - An index into a list.
///
/// The trait is sealed.
///
/// ```
/// # use jc_runtime::{Key, Path, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "bag": [{ "gold": 7 }] }"#)?;
/// let (bag, purse) = (world.handle(game, "bag")?, world.handle(game, "bag/0")?);
/// assert_eq!(world.handle(game, &Path::new("bag/0")?)?, purse);
/// assert_eq!(world.handle(bag, 0)?, purse);
/// assert_eq!(world.get::<i64>(purse, Key::new("gold"))?, 7);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait ToPath: Sealed {}

pub trait Sealed {
    fn with_route<T>(self, then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T>;

    /// Lends the steps to `then`, if they are at hand and begin at the object itself.
    #[inline(always)]
    fn with_steps<T>(&self, _then: impl FnOnce(&[Step]) -> Option<T>) -> Option<T> {
        None
    }
}

impl<P: Sealed> ToPath for P {}

macro_rules! paths {
    ($([$($generics:tt)*] $type:ty: |$path:ident, $then:ident| $body:expr $(, $steps:expr)?;)*) => {$(
        impl<$($generics)*> Sealed for $type {
            #[inline]
            fn with_route<T>(self, $then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T> {
                let $path = self;
                $body
            }

            $(#[inline(always)]
            fn with_steps<T>(&self, $then: impl FnOnce(&[Step]) -> Option<T>) -> Option<T> {
                let $path = *self;
                $then($steps)
            })?
        }
    )*};
}

paths! {
    [] &str: |text, then| Route::parsed(text, then);
    [] &String: |text, then| Route::parsed(text, then);
    [] String: |text, then| Route::parsed(&text, then);
    [] &Path: |path, then| then(path.into()), path.steps_from_here()?;
    [] Key: |key, then| then(Route::here(&[Step::member(key)])), &[Step::member(key)];
    [const N: usize] [Key; N]: |keys, then| then(Route::here(&keys.map(Step::member))), &keys.map(Step::member);
    [] &[Key]: |keys, then| then(Route::here(&keys.iter().copied().map(Step::member).collect::<SmallVec<[_; 8]>>()));
    [] usize: |index, then| then(Route::here(&[Step::numbered(index.try_into().unwrap_or(i64::MAX))]));
}

/// Runs `then` on where `path` from `from` starts, and the whole way from there.
/// For a handle to a plain member that is its owner, so that the member can be written.
#[inline]
pub(crate) fn follow<T>(
    world: &mut jc_core::World,
    from: Handle,
    path: impl ToPath,
    then: impl FnOnce(&mut jc_core::World, Val, Route<'_>) -> Result<T>,
) -> Result<T> {
    path.with_route(|route| {
        let mut steps = SmallVec::new();
        let (start, joined) = match world.live_node(from) {
            Some(node) => (node.into(), false),
            None => start_of(world, from, route, &mut steps)?,
        };
        then(world, start, if joined { Route { steps: &steps, ..route } } else { route })
    })
}

fn start_of(
    world: &mut jc_core::World,
    from: Handle,
    route: Route<'_>,
    steps: &mut SmallVec<[Step; 4]>,
) -> Result<(Val, bool)> {
    let val = world.resolve(from, Intent::Look)?;
    match world.target(from)? {
        Target::Member(owner, own) if route.start == Start::Up(0) => {
            steps.extend(own.iter().chain(route.steps).copied());
            Ok((owner.into(), true))
        }
        Target::Member(owner, _) if val.to_node().is_none() => match route.start {
            Start::Up(_) => Err(Error::new(ErrorKind::Invalid, "a path cannot go up from a plain value")),
            _ => Ok((owner.into(), false)),
        },
        _ => Ok((val, false)),
    }
}

/// The object or list that all of `route` but its last name leads to, and that name.
#[inline]
pub(crate) fn split_last(
    world: &mut jc_core::World,
    from: Val,
    route: Route<'_>,
    intent: Intent,
) -> Result<(NodeId, Step)> {
    let (last, steps) =
        route.steps.split_last().ok_or_else(|| Error::new(ErrorKind::Invalid, "the path has to end in a name"))?;
    let holder = world.tree.read(from, Route { steps, ..route }, intent)?;
    Ok((world.tree.node(holder)?, *last))
}

/// The object or list that `handle` has to name.
#[inline(always)]
pub(crate) fn node_of(world: &mut jc_core::World, handle: Handle, intent: Intent) -> Result<NodeId> {
    match world.live_node(handle) {
        Some(node) => Ok(node),
        None => node_of_other(world, handle, intent).map(NodeId::from_bits),
    }
}

/// A `NodeId` would come back through memory, and the usual case would then go that way too.
#[inline(never)]
fn node_of_other(world: &mut jc_core::World, handle: Handle, intent: Intent) -> Result<u64> {
    // Reading a text field in its place has made a string.
    world
        .resolve(handle, intent)
        .and_then(|val| world.tree.node(val))
        .map(NodeId::to_bits)
        .inspect_err(|_| world.tidy())
}
