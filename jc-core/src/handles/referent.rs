//! What a handle names, in terms that another world with the same history understands.

use super::{Handle, Subject, Target};
use crate::defs::PlaceId;
use crate::{Address, Error, ErrorKind, Flags, NodeId, Result, Step, World};

/// What a handle names, as a recording has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent {
    /// Nothing that the host may use.
    Nothing,
    /// An object or list, or with steps, a plain value in it.
    Part(Address, Box<[Step]>),
    /// A plain value that the host made and has not stored, by its box.
    Boxed(Address),
    /// A method, by its id.
    Method(u64),
}

impl World {
    /// What `handle` names now. With `even_removed`, that can be a removed object which nothing keeps for the host.
    /// Fails if that has no number.
    pub fn referent(&mut self, handle: Handle, even_removed: bool) -> Result<Referent> {
        let (node, steps) = match if even_removed { self.any_target(handle) } else { self.target(handle) } {
            Ok(Target::Node(node)) => (node, [].into()),
            Ok(Target::Member(node, steps)) => (node, steps),
            Ok(Target::Method(method)) => return Ok(Referent::Method(self.tree.defs.method(method).id)),
            Err(_) => return Ok(Referent::Nothing),
        };
        let address = self.tree.address(node).ok_or_else(|| {
            let message = format!("the host used {} from before the recording began", self.tree.describe(node));
            Error::new(ErrorKind::Invalid, message)
        })?;
        Ok(if self.box_of(handle).is_some() { Referent::Boxed(address) } else { Referent::Part(address, steps) })
    }

    /// A handle that does here what the one behind `referent` did in its world. `None` if this world has no such thing.
    pub fn handle_for(&mut self, referent: &Referent) -> Option<Handle> {
        match referent {
            Referent::Nothing => Some(Handle::default()),
            Referent::Part(address, steps) => Some(match self.tree.origin_at(address)? {
                origin if origin.path == PlaceId::ROOT && steps.is_empty() => self.encode(origin.made, 0),
                origin => {
                    let node = self.tree.locate(origin).ok().flatten()?;
                    self.entry_for(Subject::Part(origin, steps.clone()), node)
                }
            }),
            Referent::Boxed(address) => {
                let origin = self.tree.origin_at(address)?;
                let tree = &self.tree;
                let is_box = |node: &NodeId| {
                    tree.is_alive(*node) && tree.flags(*node).has(Flags::LIST) && tree.parent(*node).is_none()
                };
                Some(origin.made).filter(is_box).map(|boxed| self.boxed_handle(boxed))
            }
            Referent::Method(id) => self.find_method(*id).map(|method| self.method_handle(method)),
        }
    }

    /// How many times the host has retained `handle`.
    pub fn retains(&self, handle: Handle) -> u32 {
        self.handles.retained.get(&handle).copied().unwrap_or(0)
    }

    /// The handles that the host retains.
    pub fn retained(&self) -> Vec<Handle> {
        let mut handles: Vec<Handle> = self.handles.retained.keys().copied().collect();
        handles.sort_unstable();
        handles
    }
}
