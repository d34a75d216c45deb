//! What ends when its object is stopped, or its state is left. Subscriptions, waits, jobs and timers are each tied to a scope.

use jc_core::{Flags, Layers, NodeId, Scope, World};
use slotmap::{Key, KeyData, new_key_type};

use crate::{Events, State, channel, events, states};

new_key_type! {
    pub(crate) struct ScopeId;
    /// One thing's place in a scope.
    pub struct TieId;
}

/// What is tied to a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A subscription.
    Subscription,
    /// A waiting method or a job.
    Routine,
    /// A timer.
    Timer,
    /// A background task.
    Task,
    /// The state groups of an owner.
    Machine,
}

impl From<ScopeId> for Scope {
    fn from(id: ScopeId) -> Self {
        Self(id.data().as_ffi())
    }
}

/// A list of ties, in the order made. A null id ends it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ties {
    pub first: TieId,
    last: TieId,
    /// Of a state's scope: the state, and its owner.
    pub state: NodeId,
    pub owner: NodeId,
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
        state.node_scopes[owner.index()] = state.scopes.insert(Ties::default());
        state.node_scopes[owner.index()]
    });
    link(world, scope, kind, id)
}

/// Ties something to the state `scope`, or with none to `owner`. Returns `None` if that has been left or stopped.
pub fn tie_in(world: &mut World, owner: NodeId, scope: Scope, kind: Kind, id: u64) -> Option<TieId> {
    if scope == Scope::OBJECT {
        tie(world, owner, kind, id)
    } else {
        link(world, KeyData::from_ffi(scope.0).into(), kind, id)
    }
}

/// The state whose scope this is, unless it has been left.
pub fn state_in(layers: &Layers, scope: Scope) -> Option<NodeId> {
    let scopes = &layers.get::<Events>().state.scopes;
    scopes.get(KeyData::from_ffi(scope.0).into()).filter(|_| scope != Scope::OBJECT).map(|ties| ties.state)
}

pub(crate) fn open_state(world: &mut World, owner: NodeId, state: NodeId) -> ScopeId {
    events(world).state.scopes.insert(Ties { state, owner, ..Ties::default() })
}

pub(crate) fn link(world: &mut World, scope: ScopeId, kind: Kind, id: u64) -> Option<TieId> {
    let State { scopes, ties, .. } = &mut events(world).state;
    let previous = scopes.get(scope)?.last;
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

/// Ends all that is tied to `node`: its subscriptions, and then the rest in the order made. Ending one of those runs deferred
/// blocks, which may end others.
pub(crate) fn close(world: &mut World, node: NodeId) {
    scope_of(world, node).into_iter().for_each(|scope| end_subscriptions(world, scope));
    while let Some(scope) = scope_of(world, node) {
        if !end_first(world, scope) {
            return world.tree.flags_mut(node).clear(Flags::SCOPED);
        }
    }
}

/// The same for a state that is being left.
pub(crate) fn close_state(world: &mut World, scope: ScopeId) {
    end_subscriptions(world, scope);
    while end_first(world, scope) {}
}

/// These go first, so that what a deferred block raises is heard by none of them, whichever was made first.
fn end_subscriptions(world: &mut World, scope: ScopeId) {
    let mut next = events(world).state.scopes.get(scope).map(|ties| ties.first).unwrap_or_default();
    while let Some(&tie) = events(world).state.ties.get(next) {
        next = tie.next;
        if tie.kind == Kind::Subscription {
            channel::cancel(world, KeyData::from_ffi(tie.id).into());
        }
    }
}

/// Ends the oldest thing in `scope`. If there is none, it drops the scope and returns false.
fn end_first(world: &mut World, scope: ScopeId) -> bool {
    let layer = events(world);
    let first = layer.state.scopes.get(scope).map(|ties| ties.first).unwrap_or_default();
    let Some(&Tie { kind, id, .. }) = layer.state.ties.get(first) else {
        layer.state.scopes.remove(scope);
        return false;
    };
    let end = layer.hooks.end;
    untie(world, first);
    match kind {
        Kind::Subscription => channel::cancel(world, KeyData::from_ffi(id).into()),
        Kind::Machine => states::remove(world, KeyData::from_ffi(id).into()),
        _ => end(world, kind, id),
    }
    true
}
