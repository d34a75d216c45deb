//! Where the host's callbacks stand among the game's subscribers, so that a replay can put stand-ins there.

use jc_core::{Handle, Result, World};

use super::{Callback, Hearing, HostId, connect};
use crate::channel::{self, Listener};
use crate::events;

/// One of the host's callbacks.
pub struct Standing {
    /// Its subscription.
    pub id: HostId,
    /// `None` for the event of every object.
    pub source: Option<Handle>,
    /// The event.
    pub event: String,
    /// How many of the game's subscribers are called before it.
    pub behind: usize,
}

/// The callbacks that can be called now. Those of one event are in the order in which they are.
pub fn standing(world: &mut World) -> Vec<Standing> {
    let crate::Events { state, hosts, .. } = events(world);
    let mut places = Vec::new();
    for channel in state.channels.values() {
        let mut behind = 0;
        for (listener, _) in &channel.listeners {
            match listener {
                Listener::Host(id) => places.push((*id, behind)),
                other => behind += usize::from(other.is_the_games()),
            }
        }
    }
    let standing = |(id, behind)| {
        let connection = hosts.connections.get(id).filter(|own| matches!(own.hearing, Hearing::Call(_)))?;
        Some(Standing { id, source: connection.source, event: connection.name.to_string(), behind })
    };
    places.into_iter().chain(hosts.hear_all.iter().map(|id| (*id, 0))).filter_map(standing).collect()
}

/// Subscribes `callback` behind that many of the game's subscribers, and behind the host's that stand there already.
/// No event may be under way.
pub fn connect_behind(
    world: &mut World,
    source: Option<Handle>,
    event: &str,
    behind: usize,
    callback: Callback,
) -> Result<HostId> {
    let id = connect(world, source, event, Hearing::Call(callback))?;
    if let Some(subscription) = events(world).state.attached.get(&id).copied() {
        channel::move_up(world, subscription, behind);
    }
    Ok(id)
}
