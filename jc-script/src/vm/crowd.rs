//! Running the subscribers of a `tick` one after another, with the tree borrowed once for all of them.
//!
//! The fast loop calls out to nothing and leaves nothing to free, so between two methods that stay in it, all that is
//! left of an entry's end and the next one's start is a new budget.

use std::cell::Cell;
use std::hint::cold_path;

use jc_core::{Flags, Hinted, Hot, Invocation, Key, MethodId, Scope, Seat, Step, Val, World};
use jc_events::{Crowd, Subscriber};

use super::machine::{Machine, begin, window};
use super::{fast, open, take_over_all};
use crate::code::Callee;

/// An object's subscribers follow each other, so a few names come round and round.
const NAMES: usize = 4;

/// How many subscribers are warmed at a time, in a crowd that is too large to stay in the processor's near caches.
const BATCH: usize = 32;
const LARGE: usize = 1024;

/// How to run a subscriber, and the next one too if that is like it.
struct Plan {
    shape: u32,
    flags: Flags,
    name: Key,
    method: MethodId,
    /// Where the method is in the row of `self`, if it is there and nothing hears of calls. Otherwise beyond any row.
    slot: usize,
    /// The row and the flags of the state that has the method, if that is still exactly its definition.
    state: Option<(u32, Flags)>,
    callee: Callee,
    /// What is left of the budget once the call is paid for.
    steps: i64,
}

impl Plan {
    /// `None` if the general way is needed, as it is the first time, to compile and specialise the method.
    #[inline(always)]
    fn new(
        machine: &Machine<'_>,
        subscriber: Subscriber,
        seat: Seat,
        names: &mut [Hinted; NAMES],
        budget: i64,
    ) -> Option<Self> {
        let (Subscriber { holder, name, this, scope }, Seat { shape, flags, .. }) = (subscriber, seat);
        let (step, is_event) = (&mut names[name.to_bits() as usize % NAMES], scope == Scope::OBJECT);
        if step.step.key != name {
            cold_path();
            *step = Step::member(name).into();
        }
        let (method, holders) = machine.hot.method(holder, step)?;
        let callee = machine.callee(method, seat)?.get();
        let is_shared = is_event && shape != Seat::NO_SHAPE && !flags.has(Flags::HEARD);
        let slot = step.known_slot(shape).filter(|_| is_shared).map_or(usize::MAX, |slot| slot as usize);
        let state = (!is_event && holders.shape == Seat::NO_SHAPE).then_some((holders.row, holders.flags));
        // A call costs a step, and an event another.
        let steps = budget - 1 - i64::from(is_event);
        let can_run = steps > callee.cost && (!is_event || machine.events.is_quiet(this, flags, name));
        can_run.then(|| Self { shape, flags, name, method, slot, state, callee, steps: steps - callee.cost })
    }

    #[inline(always)]
    fn fits(&self, hot: &Hot<'_>, subscriber: Subscriber, seat: Seat, row: &[Cell<Val>]) -> bool {
        (self.shape, self.flags, self.name) == (seat.shape, seat.flags, subscriber.name)
            && match subscriber.scope {
                Scope::OBJECT => row.get(self.slot).is_some_and(|slot| slot.get().to_method() == Some(self.method)),
                _ => hot.seat(subscriber.holder).is_some_and(|state| self.state == Some((state.row, state.flags))),
            }
    }
}

/// A subscriber that has stopped for `slow`: how many methods it has left running, its scope, and what is left of its budget.
type Stopped = (usize, Scope, i64);

pub(crate) fn run_crowd(world: &mut World, crowd: Crowd, call: &Invocation) -> usize {
    // Only the general way makes a zone of each method.
    if world.is_profiled() {
        return crowd.positions.start;
    }
    let base = open(world, 0);
    let (done, stopped) = run_while_fast(world, &crowd, call, base);
    if let Some((left, scope, steps)) = stopped {
        world.entry(|world| {
            world.nested(None, |world| {
                world.run.steps = steps;
                take_over_all(world, left, scope)
            })
        });
    }
    crowd.positions.start + done
}

/// Returns how many subscribers were begun.
#[inline(never)]
fn run_while_fast(world: &mut World, crowd: &Crowd, call: &Invocation, base: usize) -> (usize, Option<Stopped>) {
    let World { tree, layers, stack, .. } = world;
    let budget = i64::try_from(tree.defs.limits.steps).unwrap_or(i64::MAX);
    let Some(room) = tree.defs.limits.call_depth.checked_sub(1) else { return (0, None) };
    let machine = &mut Machine::new(tree, layers, stack, room);
    let (arguments, events) = (&machine.stack[call.args..][..call.count], machine.events);
    let Some(own) = window(machine.stack, base) else { return (0, None) };
    let (mut names, mut done, mut last) = ([const { Hinted::NONE }; NAMES], 0, None::<Plan>);
    let is_large = crowd.positions.end >= LARGE;
    for subscriber in crowd.subscribers(events, 0) {
        done += 1;
        let Some(subscriber) = subscriber else { continue };
        let Some(seat) = machine.hot.seat(subscriber.this) else { return (done - 1, None) };
        let row = machine.hot.row(seat.row);
        if !last.as_ref().is_some_and(|plan| plan.fits(&machine.hot, subscriber, seat, row)) {
            if machine.hot.seat(subscriber.holder).is_some_and(|holder| holder.flags.has(Flags::MUTED)) {
                continue;
            }
            last = Plan::new(machine, subscriber, seat, &mut names, budget);
        }
        let Some(Plan { callee, steps, .. }) = &last else { return (done - 1, None) };
        if (crowd.positions.start + done).is_multiple_of(BATCH) && is_large {
            warm(machine, crowd, done, callee.first);
        }
        machine.steps = *steps;
        begin(own, subscriber.this, arguments, callee);
        if let Err(left) = fast::start(machine, callee, own, row) {
            return (done, Some((left, subscriber.scope, machine.steps)));
        }
    }
    (done, None)
}

/// Looks at what the next few subscribers are likely to read in other objects, if they run the method at `first` too.
#[inline(never)]
fn warm(machine: &Machine<'_>, crowd: &Crowd, done: usize, first: u32) {
    let (Machine { hot, library, events, .. }, mut objects) = (machine, [Val::NULL; BATCH]);
    let code = &library.codes[library.ops.code_at(first)];
    let mut next = crowd.subscribers(events, done).flatten().map(|subscriber| subscriber.this).peekable();
    let Some(&sample) = next.peek() else { return };
    let trails = library.trails[code.first_trail as usize..][..code.trails as usize].iter();
    let mut trails =
        trails.map(|trail| library.steps(*trail)).filter(|steps| hot.may_lead_far(sample, &steps[0])).peekable();
    if trails.peek().is_some() {
        objects.iter_mut().zip(next).for_each(|(object, this)| *object = this.into());
    }
    for steps in trails {
        hot.warm(objects, steps);
    }
}
