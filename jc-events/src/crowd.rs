//! Letting the VM go through the subscribers of a `tick` by itself.
//!
//! A frame is mostly thousands of short methods, and the general way from one to the next costs more than they do.

use std::ops::Range;

use jc_core::{Flags, Invocation, Key, NodeId, Scope, World};

use crate::channel::{ChannelId, Listener};
use crate::{Events, events};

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

/// A subscriber that is a method.
#[derive(Clone, Copy)]
pub struct Subscriber {
    /// The object or the state that has the method, and that may be disabled.
    pub holder: NodeId,
    /// The method's name.
    pub name: Key,
    /// Its `self`.
    pub this: NodeId,
    /// The stay in that state. Unless this is [`Scope::OBJECT`], the call is no event.
    pub scope: Scope,
}

impl Crowd {
    /// Each subscriber after the first `skipped`, with `None` for a gap. It ends before any that is not a method.
    #[inline(always)]
    pub fn subscribers<'a>(
        &self,
        events: &'a Events,
        skipped: usize,
    ) -> impl Iterator<Item = Option<Subscriber>> + use<'a> {
        let listeners = events
            .state
            .channels
            .get(self.channel)
            .and_then(|channel| channel.listeners.get(self.positions.start + skipped..self.positions.end));
        listeners.unwrap_or_default().iter().map_while(|(listener, _)| match *listener {
            Listener::Method(this, name) => Some(Some(Subscriber { holder: this, name, this, scope: Scope::OBJECT })),
            Listener::State(scope, name) => {
                let ties = events.state.scopes.get(scope)?;
                Some(Some(Subscriber { holder: ties.state, name, this: ties.owner, scope: scope.into() }))
            }
            Listener::Gone => Some(None),
            _ => None,
        })
    }
}

impl Events {
    /// Whether a call of `name` on `node`, which has these flags, is nothing but its method.
    #[inline(always)]
    pub fn is_quiet(&self, node: NodeId, flags: Flags, name: Key) -> bool {
        !self.hosts.may_hear(name)
            && (!flags.has(Flags::HEARD.or(Flags::STATE)) || self.has_no_channel(node, flags, name))
    }

    #[inline(never)]
    fn has_no_channel(&self, node: NodeId, flags: Flags, name: Key) -> bool {
        !flags.has(Flags::STATE) && !self.state.by_event.contains_key(&(node, name))
    }
}
