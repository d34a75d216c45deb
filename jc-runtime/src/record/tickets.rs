//! Numbers for tickets that are the same in a recording and in its replay.

use std::collections::HashMap;

use jc_sched::Ticket;

/// Those that were wanted at the start, in the order of the game's waits, and then each as it is issued.
#[derive(Default)]
pub struct Tickets {
    old: Vec<Ticket>,
    numbers: HashMap<Ticket, u64>,
    first_new: Ticket,
}

impl Tickets {
    pub fn new(world: &jc_core::World) -> Self {
        let old: Vec<Ticket> = jc_sched::open_tickets(world).into_iter().map(|(ticket, ..)| ticket).collect();
        Self { numbers: old.iter().copied().zip(0..).collect(), old, first_new: jc_sched::next_ticket(world) }
    }

    /// The number of a ticket that is wanted.
    pub fn number(&self, ticket: Ticket) -> u64 {
        let since = ticket.to_bits().wrapping_sub(self.first_new.to_bits());
        self.numbers.get(&ticket).copied().unwrap_or(since.wrapping_add(self.old.len() as u64))
    }

    pub fn ticket(&self, number: u64) -> Ticket {
        match number.checked_sub(self.old.len() as u64) {
            Some(since) => Ticket::from_bits(self.first_new.to_bits().wrapping_add(since)),
            None => self.old[number as usize],
        }
    }
}
