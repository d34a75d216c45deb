//! What the host keeps for the members of started objects, such as a body in its physics engine.

use std::any::{Any, type_name};
use std::marker::PhantomData;

use jc_core::{Attacher, Error, ErrorKind, Handle, NativeValue, Result, Why};

use crate::path::follow;
use crate::{ToPath, View, World};

struct Hooks<A, D, R> {
    attach: A,
    detach: D,
    resource: PhantomData<fn(R) -> R>,
}

/// The two hooks, with their types erased.
pub(crate) fn attacher<R: Send + 'static>(
    attach: impl Fn(&mut View, Handle, &NativeValue, Why) -> Result<R> + Send + Sync + 'static,
    detach: impl Fn(R, Why) + Send + Sync + 'static,
) -> Box<dyn Attacher> {
    Box::new(Hooks { attach, detach, resource: PhantomData })
}

impl<A, D, R> Attacher for Hooks<A, D, R>
where
    A: Fn(&mut View, Handle, &NativeValue, Why) -> Result<R> + Send + Sync,
    D: Fn(R, Why) + Send + Sync,
    R: Send + 'static,
{
    fn attach(
        &self,
        world: &mut jc_core::World,
        owner: Handle,
        value: &NativeValue,
        why: Why,
    ) -> Result<Box<dyn Any + Send>> {
        Ok(Box::new((self.attach)(World::wrap(world).view(), owner, value, why)?))
    }

    fn detach(&self, resource: Box<dyn Any + Send>, why: Why) {
        (self.detach)(*resource.downcast().expect("`attach` has made it"), why);
    }
}

impl World {
    /// Borrows the resource of the native value at `path`: see [`Type::with_resource`](crate::Type::with_resource).
    /// It keeps its address until it is detached, and changing it is no change to the game.
    ///
    /// This fails if the value's owner is not started, and with the hook's error if that failed.
    ///
    /// ```
    /// # use jc_runtime::{V2, World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Trail { length: u8 }
    /// let trail = native_type!(Trail as "trail" { length });
    /// world.register_type(trail.with_resource(|_, _, _, _| Ok(Vec::<V2>::new()), |_, _| {}))?;
    /// let game = world.start_json(r#"{ "smoke": "=trail 8" }"#)?;
    /// let hash = world.hash()?;
    /// world.resource::<Vec<V2>>(game, "smoke")?.push(V2::new(1.0, 2.0));
    /// assert_eq!((world.resource::<Vec<V2>>(game, "smoke")?.len(), world.hash()?), (1, hash));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn resource<R: 'static>(&mut self, from: Handle, path: impl ToPath) -> Result<&mut R> {
        let wrong = || Error::new(ErrorKind::WrongKind, format!("the resource is not a {}", type_name::<R>()));
        self.any_resource(from, path)?.downcast_mut().ok_or_else(wrong)
    }

    pub(crate) fn any_resource(&mut self, from: Handle, path: impl ToPath) -> Result<&mut (dyn Any + Send)> {
        self.0.tidy();
        let id = follow(&mut self.0, from, path, |world, from, route| world.find_resource(from, route))?;
        self.0.tree.resource(id)
    }
}
