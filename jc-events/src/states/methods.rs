//! A state's methods. Their `self` is the owner, and what they begin belongs to the stay.

use jc_core::{Flags, Invocation, Key, NodeId, Result, Scope, World};

use super::{Stay, find};
use crate::scope::ScopeId;
use crate::{call, channel, life};

const ENTER: Key = Key::new("enter");
const EXIT: Key = Key::new("exit");

/// Whether a state's plain method of this name subscribes to the owner's event.
pub(crate) fn hears_owner(name: Key) -> bool {
    !matches!(name, ENTER | EXIT)
}

pub(super) fn enter(world: &mut World, owner: NodeId, stay: Stay) {
    world.run.steps -= i64::from(world.tree.len(stay.node) / 8);
    for (name, method) in world.tree.methods(stay.node, true) {
        let subscribe = |world: &mut World| -> Result<()> {
            let (source, event) = match life::listened_to(world, owner, method)? {
                None if !hears_owner(name) => return Ok(()),
                heard => heard.unwrap_or((owner, name)),
            };
            channel::add_for_state(world, source, event, stay.scope, name)
        };
        world.run.steps -= 4;
        subscribe(world).unwrap_or_else(|error| _ = world.fail(error));
    }
    raise(world, stay, ENTER);
}

pub(super) fn exit(world: &mut World, stay: Stay) {
    raise(world, stay, EXIT);
}

/// Like deferred blocks, these run even if the entry has been aborted, so that they stay in pairs.
fn raise(world: &mut World, stay: Stay, event: Key) {
    world.reprieve(|world| call::call_hook(world, event, &Invocation::new(stay.node, world.top, 0)));
}

/// `call`, which is of a state, as its method gets it. If the state is not active, the method ends where it would wait.
pub(crate) fn as_owners(world: &World, call: &Invocation) -> Invocation {
    debug_assert!(world.tree.flags(call.this).has(Flags::STATE));
    let Some(owner) = world.tree.owner_of(call.this) else { return *call };
    // The state whose `enter` or `exit` this is, is mostly the last that was entered.
    let stay = find(world, owner).and_then(|(_, machine)| {
        let mut stays = machine.entered.iter().rev().filter_map(|group| machine.slots[*group as usize].stay);
        stays.find(|stay| stay.node == call.this)
    });
    Invocation { scope: Scope::from(stay.map_or(ScopeId::default(), |stay| stay.scope)), ..call.to(owner) }
}
