//! A state's methods. Their `self` is the owner, and what they begin belongs to the stay.

use jc_core::{Flags, Invocation, Key, NodeId, Result, Scope, Step, World};

use super::{Stay, find};
use crate::scope::ScopeId;
use crate::{call, channel, life};

const ENTER: Key = Key::new("enter");
const EXIT: Key = Key::new("exit");

pub(super) fn enter(world: &mut World, owner: NodeId, stay: Stay) {
    for (name, method) in world.tree.methods(stay.node) {
        let subscribe = |world: &mut World| -> Result<()> {
            let (source, event) = match life::listened_to(world, owner, method)? {
                None if matches!(name, ENTER | EXIT) => return Ok(()),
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
    world.reprieve(|world| _ = call::call(world, Step::member(event), &Invocation::new(stay.node, world.top, 0)));
}

/// `call`, which is of a state, as its method gets it. If the state is not active, the method ends where it would wait.
pub(crate) fn as_owners(world: &World, call: &Invocation) -> Invocation {
    debug_assert!(world.tree.flags(call.this).has(Flags::STATE));
    let Some(owner) = world.tree.owner_of(call.this) else { return *call };
    let slots = find(world, owner).map_or(&[][..], |(_, machine)| &machine.slots);
    let stay = slots.iter().find_map(|slot| slot.stay.filter(|stay| stay.node == call.this));
    Invocation { scope: Scope::from(stay.map_or(ScopeId::default(), |stay| stay.scope)), ..call.to(owner) }
}
