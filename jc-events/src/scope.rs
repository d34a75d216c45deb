//! What ends when its object is stopped. Subscriptions, waits, jobs and timers are each tied to a scope.

use jc_core::{Flags, NodeId, World};
use slotmap::{Key, KeyData, new_key_type};

use crate::{State, channel, events};

new_key_type! {
    pub(crate) struct ScopeId;
    /// One thing's place in a scope.
    pub struct TieId;
}

/// What is tied to a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A subscription.
    Subscription,
    /// A waiting method or a job.
    Routine,
    /// A timer.
    Timer,
}

/// A list of ties, in the order made. A null id ends it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub first: TieId,
    last: TieId,
}

#[derive(Clone, Copy)]
pub(crate) struct Tie {
    scope: ScopeId,
    previous: TieId,
    pub next: TieId,
    pub kind: Kind,
    pub id: u64,
}

pub(crate) fn scope_of(world: &mut World, node: NodeId) -> Option<ScopeId> {
    world.tree.flags(node).has(Flags::SCOPED).then(|| events(world).state.node_scopes[node.index()])
}

/// Ties something to `owner`, so that stopping that ends it. Returns `None` if it has been stopped.
pub fn tie(world: &mut World, owner: NodeId, kind: Kind, id: u64) -> Option<TieId> {
    if world.tree.flags(owner).has(Flags::CLOSED) {
        return None;
    }
    let scope = scope_of(world, owner).unwrap_or_else(|| {
        world.tree.flags_mut(owner).set(Flags::SCOPED);
        let state = &mut events(world).state;
        if state.node_scopes.len() <= owner.index() {
            state.node_scopes.resize(owner.index() + 1, ScopeId::null());
        }
        state.node_scopes[owner.index()] = state.scopes.insert(Scope::default());
        state.node_scopes[owner.index()]
    });
    let State { scopes, ties, .. } = &mut events(world).state;
    let previous = scopes[scope].last;
    let tie = ties.insert(Tie { scope, previous, next: TieId::null(), kind, id });
    *ties.get_mut(previous).map_or(&mut scopes[scope].first, |previous| &mut previous.next) = tie;
    scopes[scope].last = tie;
    Some(tie)
}

/// Takes something that has ended out of its scope, unless it is out already.
pub fn untie(world: &mut World, tie: TieId) {
    let State { scopes, ties, .. } = &mut events(world).state;
    if let Some(Tie { scope, previous, next, .. }) = ties.remove(tie) {
        *ties.get_mut(previous).map_or(&mut scopes[scope].first, |previous| &mut previous.next) = next;
        *ties.get_mut(next).map_or(&mut scopes[scope].last, |next| &mut next.previous) = previous;
    }
}

/// Ends all that is tied to `node`, in the order made. Ending one runs deferred blocks, which may end others.
pub(crate) fn close(world: &mut World, node: NodeId) {
    while let Some(scope) = scope_of(world, node) {
        let layer = events(world);
        let first = layer.state.scopes[scope].first;
        let Some(&Tie { kind, id, .. }) = layer.state.ties.get(first) else {
            layer.state.scopes.remove(scope);
            return world.tree.flags_mut(node).clear(Flags::SCOPED);
        };
        let end = layer.hooks.end;
        untie(world, first);
        match kind {
            Kind::Subscription => channel::cancel(world, KeyData::from_ffi(id).into()),
            _ => end(world, kind, id),
        }
    }
}
