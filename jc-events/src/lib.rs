//! Calls as events, scopes, the life cycle, and states. Games use `jc-runtime`, which offers what they need of this.
//!
//! This crate does not know what a wait or a timer is. The scheduler ties its own things to scopes and channels by a
//! [`Kind`] and a number, and is called back through [`Hooks`].

mod call;
mod channel;
mod crowd;
mod host;
mod life;
mod save;
mod scope;
mod states;

use jc_core::{FlatMap, Hasher, Invocation, Layer, NodeId, World, reusing_clone};
use slotmap::SlotMap;
use smallvec::SmallVec;

pub use call::{call, call_and, call_hook, method_of, raise_apart};
pub use channel::{SubscriptionId, cancel, has_subscribers, record, register, subscribe, unsubscribe, wait_for};
pub use crowd::{Crowd, Subscriber, set_crowd_runner};
pub use host::{
    Callback, Event, Hearing, HostId, connect, disconnect, drain, forget_dead_sources, names_heard_by_host,
};
pub use host::{Standing, Turns, Voice, connect_behind, give_voice, show_all_calls, standing, without_collecting};
pub use life::{spawn, start};
pub use save::{CatchUp, Loading, image, save, tie_ranks};
pub use scope::{Kind, TieId, state_in, tie, tie_in, untie};
pub use states::{active_states, can_goto, goto, is_in, state_of};

/// What the layer above does for this one.
#[derive(Clone, Copy)]
pub struct Hooks {
    /// Ends something whose scope is closing, or whose event can no longer come.
    pub end: fn(&mut World, Kind, u64),
    /// Wakes a method that waited for this call.
    pub wake: fn(&mut World, u64, &Invocation),
    /// A number by which waiting methods sort in the order in which they began to wait.
    pub order: fn(&World, u64) -> u64,
    /// Sets a timer going.
    pub begin_timer: fn(&mut World, NodeId),
    /// Puts a task in line.
    pub begin_task: fn(&mut World, NodeId),
}

reusing_clone! {
    /// The part of the events that is game state.
    #[derive(Default)]
    pub struct State {
        channels: SlotMap<channel::ChannelId, channel::Channel>,
        by_event: FlatMap<(NodeId, jc_core::Key), channel::ChannelId>,
        by_source: FlatMap<NodeId, SmallVec<[channel::ChannelId; 2]>>,
        subscriptions: SlotMap<SubscriptionId, channel::Subscription>,
        scopes: SlotMap<scope::ScopeId, scope::Ties>,
        /// The scope of each node that is marked as having one, by the node's index.
        node_scopes: Vec<scope::ScopeId>,
        ties: SlotMap<TieId, scope::Tie>,
        machines: SlotMap<states::MachineId, states::Machine>,
        machine_of: FlatMap<NodeId, states::MachineId>,
        /// Sources that have been stopped. Their subscribers hear them until the entry ends.
        stopped: Vec<NodeId>,
        /// Where the host's subscriptions stand among the game's.
        attached: FlatMap<HostId, SubscriptionId>,
    }
}

/// The layer.
pub struct Events {
    state: State,
    hosts: host::Hosts,
    hooks: Hooks,
    run_crowd: crowd::CrowdRunner,
    spare: life::Spare,
}

/// Adds events to `world`.
pub fn install(world: &mut World, hooks: Hooks) {
    world.layers.install(Events {
        state: State::default(),
        hosts: host::Hosts::default(),
        hooks,
        run_crowd: |_, crowd, _| crowd.positions.start,
        spare: life::Spare::default(),
    });
    world.on_stop = life::stop;
    world.on_tidy = channel::close_stopped;
}

#[inline(always)]
fn events(world: &mut World) -> &mut Events {
    world.layers.get_mut()
}

impl Layer for Events {
    const SLOT: usize = 0;
    type State = State;

    fn state(&mut self) -> &mut State {
        &mut self.state
    }

    fn hash(&self, hasher: &mut Hasher<'_>) {
        let channels = self.state.channels.values().filter_map(|channel| channel.hash(&self.state, hasher));
        let sum = channels.fold(0, u64::wrapping_add);
        let sum = self.state.machines.values().map(|machine| machine.hash(hasher)).fold(sum, u64::wrapping_add);
        hasher.about(|_| "the subscribers or the states".to_owned());
        hasher.add(sum);
    }

    fn restored(world: &mut World) {
        host::reattach(world);
    }
}
