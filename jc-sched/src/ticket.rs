//! Tickets: how a host's word waits with no native frame suspended.

use jc_core::{Error, ErrorKind, NodeId, Outcome, Result, Scope, Val, World};

use crate::routine::{self, Action, Routine, Waits};
use crate::{RoutineId, Scheduler, scheduler, state};

/// A host word's promise to finish later. The script that used the word waits until then.
///
/// ```
/// # use jc_runtime::{Ticket, Value, World};
/// # let mut world = World::new();
/// world.register_waiting_word("fade_out", false, |world, _, (), ticket| Ok(world.set_data(ticket.to_bits())))?;
/// let game = world.start_json(r#"{ "dark": false, "init": ["=fn", "fade_out  true !dark"] }"#)?;
/// let ticket = Ticket::from_bits(*world.data::<u64>()?);
/// world.finish_ticket(ticket, Value::Null)?;
/// assert!(world.get::<bool>(game, "dark")?);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ticket(u64);

impl Ticket {
    /// The ticket as a number, for a host to keep in its own data.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The ticket that [`Ticket::to_bits`] gave. Any other number is a ticket that is refused.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A ticket for a method of `owner`, and a claimed routine for that method to join. If `owner` has been stopped, there
/// is no routine, and the ticket is stale from the start.
pub fn issue(world: &mut World, owner: NodeId) -> Result<(Ticket, RoutineId)> {
    let id = routine::create(world, owner, Scope::OBJECT)?;
    let ticket = next(world);
    if let Some(id) = id {
        state(world).tickets.insert(ticket, id);
        state(world).routines[id].claimed = true;
        routine::block(state(world), id, Waits::Ticket(ticket));
    }
    Ok((ticket, id.unwrap_or_default()))
}

/// The ticket that will be issued next. The bits of those after it count up from its own.
pub fn next_ticket(world: &World) -> Ticket {
    Ticket(world.tag() << 48 | (world.layers.get::<Scheduler>().last_ticket + 1))
}

pub(crate) fn next(world: &mut World) -> Ticket {
    scheduler(world).last_ticket += 1;
    Ticket(world.tag() << 48 | scheduler(world).last_ticket)
}

/// The tickets that scripts wait on, the oldest first, each with its object and its routine's luggage.
pub fn open_tickets(world: &World) -> Vec<(Ticket, NodeId, Vec<Val>)> {
    let state = &world.layers.get::<Scheduler>().state;
    let mut open: Vec<_> = state.tickets.iter().map(|(ticket, id)| (*ticket, &state.routines[*id])).collect();
    open.sort_unstable_by_key(|(_, routine)| routine.order);
    let luggage = |routine: &Routine| routine.luggage.map_or(Vec::new(), |luggage| world.tree.pack(luggage).to_vec());
    open.into_iter().map(|(ticket, routine)| (ticket, routine.owner, luggage(routine))).collect()
}

/// Whether a script still waits on `ticket`.
pub fn is_wanted(world: &World, ticket: Ticket) -> bool {
    world.layers.get::<Scheduler>().state.tickets.contains_key(&ticket)
}

/// Lets the script that waits on `ticket` go on with `result` now, or fail with it.
pub fn finish(world: &mut World, ticket: Ticket, result: Result<Val>) -> Result<()> {
    let id = state(world).tickets.get(&ticket).copied();
    let id = id.ok_or_else(|| Error::new(ErrorKind::Stale, "no script waits on this ticket"))?;
    let outcome = result.map_or_else(
        |error| {
            let routines = &state(world).routines;
            let error = match routines[id].parent.map(|parent| &routines[parent]) {
                Some(&Routine { action: Action::Resume(code), .. }) => world.tree.defs.at(code.spot, error),
                _ => error,
            };
            world.fail(error)
        },
        Outcome::Done,
    );
    routine::wake(world, id, outcome);
    Ok(())
}
