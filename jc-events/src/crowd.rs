//! Letting the VM go through the subscribers of a `tick` by itself.
//!
//! A frame is mostly thousands of short methods, and the general way from one to the next costs more than they do.

use std::ops::Range;

use jc_core::{Invocation, Key, Layers, NodeId, World};

use crate::channel::{ChannelId, Listener};
use crate::{Events, SubscriptionId, events};

/// Some of an event's subscribers, each of which is an entry of its own.
pub struct Crowd {
    pub(crate) channel: ChannelId,
    /// Where they stand among all.
    pub positions: Range<usize>,
}

/// Calls subscribers from the first of a crowd on, for as long as it can, and returns the position that it reached.
/// The effect has to be exactly that of calling them one by one.
pub type CrowdRunner = fn(&mut World, Crowd, &Invocation) -> usize;

/// Has `runner` offered the subscribers of each `tick`.
pub fn set_crowd_runner(world: &mut World, runner: CrowdRunner) {
    events(world).run_crowd = runner;
}

/// The subscribers of a crowd, while nothing can change them.
pub struct Members<'a> {
    listeners: &'a [(Listener, SubscriptionId)],
    events: &'a Events,
}

impl Crowd {
    /// Borrows the subscribers.
    #[inline]
    pub fn members<'a>(&self, layers: &'a Layers) -> Members<'a> {
        let events = layers.get::<Events>();
        let listeners =
            events.state.channels.get(self.channel).and_then(|channel| channel.listeners.get(self.positions.clone()));
        Members { listeners: listeners.unwrap_or_default(), events }
    }
}

impl Members<'_> {
    /// The object and the method of each, with `None` for a gap. It ends before any other kind of subscriber.
    #[inline(always)]
    pub fn methods(&self) -> impl Iterator<Item = Option<(NodeId, Key)>> {
        self.listeners.iter().map_while(|(listener, _)| match *listener {
            Listener::Method(node, name) => Some(Some((node, name))),
            Listener::Gone => Some(None),
            _ => None,
        })
    }

    /// False only if the host hears no call of `name` on every object.
    pub fn host_may_hear(&self, name: Key) -> bool {
        self.events.hosts.may_hear(name)
    }
}
