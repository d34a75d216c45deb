//! What the fast loop hands on, but that needs nothing made or freed either. It is done with the tree still borrowed.
//!
//! Each costs the steps that it would in `slow`, but for those that `slow` spends only by chance.

use std::cell::Cell;
use std::cmp::Ordering;

use jc_core::{Hinted, Hot, NodeId, Step, Tag, Val};

use super::access;
use super::machine::Machine;
use crate::code::HOLE;
use crate::op::{Op, Reg, SELF};
use crate::words::{self, WORDS};

/// A name that is shorter than this costs no step to hash.
const FREE_NAME: usize = 16;

/// The list and the next index of an `each` loop that has no cursor, from the two registers that it keeps.
/// No other loop keeps an object and an int.
#[inline(always)]
pub(super) fn bare_loop(first: Val, second: Val) -> Option<(NodeId, i64)> {
    first.to_node().filter(|_| second.tag() == Tag::INT).map(|list| (list, second.as_int()))
}

/// Does the instruction at `position` of a method, and returns the position of the next.
#[inline(never)]
pub(super) fn run(machine: &mut Machine<'_>, code: usize, position: u32, registers: &[Cell<Val>]) -> Option<u32> {
    let (library, hot) = (machine.library, &mut machine.hot);
    let code = &library.codes[code];
    let op = &library.ops[(code.first + position) as usize];
    let get = |register: Reg| registers[usize::from(register)].get();
    let set = |register: Reg, val| registers[usize::from(register)].set(val);
    if machine.steps <= 0 {
        return None;
    }
    let mut next = position + 1;
    match *op {
        Op::Read { to, from, steps } => set(to, hot.reach(get(from), library.steps(steps))?),
        Op::Write { into, value, steps } => write(hot, get(into), library.steps(steps), get(value))?,
        Op::ReadNamed { to, from, names, steps } => {
            set(to, reach_named(hot, get(from), library.steps(steps), &registers[names.into()..])?)
        }
        Op::WriteNamed { into, value, names, steps } => {
            let (steps, names) = (library.steps(steps), &registers[names.into()..]);
            let last_hole = steps.iter().rposition(|step| step.step == HOLE)?;
            let (to_hole, rest) = steps.split_at(last_hole + usize::from(last_hole + 1 < steps.len()));
            let holder = reach_named(hot, get(into), to_hole, names)?;
            match rest {
                [only] if only.step == HOLE => {
                    let name = names[to_hole.iter().filter(|step| step.step == HOLE).count()].get();
                    write(hot, holder, &[step_in(hot, holder, name)?.into()], get(value))?
                }
                _ => write(hot, holder, rest, get(value))?,
            }
        }
        Op::Start { to, start } => set(to, hot.start(get(SELF).to_node()?, start, code.method)?.into()),
        Op::Word { word, args, .. } => set(args, WORDS[usize::from(word)].quick?(hot, get(args))?),

        Op::Div { to, a, b } => set(to, words::divide(get(a), get(b)).ok()?),
        Op::Equal { to, a, b, is } => set(to, Val::bool(equal(get(a), get(b))? == is)),
        Op::SkipEqual { a, b, is, goal } => next = if equal(get(a), get(b))? == is { next } else { goal },

        Op::BeginTimes { state, count } => {
            set(state + 1, Some(get(count)).filter(|count| count.tag() == Tag::INT)?);
            set(state, Val::int(0));
        }
        Op::BeginEach { state, of } => {
            set(state, get(of).to_node().filter(|list| hot.list_len(*list).is_some())?.into());
            set(state + 1, Val::int(0));
        }
        Op::NextEach { to, state, goal } => {
            let item = match bare_loop(get(state), get(state + 1)) {
                Some((list, index)) if index >= hot.list_len(list)?.into() => None,
                Some((list, index)) => Some(hot.item(list, index).inspect(|_| set(state + 1, Val::int(index + 1)))?),
                None => hot.next_in_each(get(state).to_pack()?)?,
            };
            item.map_or_else(|| next = goal, |item| set(to, item));
        }
        Op::EndEach { state } => {
            bare_loop(get(state), get(state + 1))?;
            [state, state + 1].into_iter().for_each(|register| set(register, Val::NULL));
        }
        _ => return None,
    }
    machine.steps -= i64::from(op.costs_a_step());
    Some(next)
}

fn equal(a: Val, b: Val) -> Option<bool> {
    words::order(a, b).map(|order| order == Some(Ordering::Equal))
}

/// The step that the value of a local stands for in `holder`.
fn step_in(hot: &Hot<'_>, holder: Val, name: Val) -> Option<Step> {
    match name.tag() {
        Tag::INT => hot.list_len(holder.to_node()?).and(name.as_int().try_into().ok()).map(Step::item),
        _ => hot.text(name).filter(|text| text.len() < FREE_NAME).map(Step::named),
    }
}

fn reach_named(hot: &Hot<'_>, mut at: Val, steps: &[Hinted], names: &[Cell<Val>]) -> Option<Val> {
    let mut names = names.iter();
    for (index, run) in steps.split(|step| step.step == HOLE).enumerate() {
        if index > 0 {
            at = match names.next()?.get() {
                name if name.tag() == Tag::INT => hot.item(at.to_node()?, name.as_int())?,
                name => hot.reach(at, [&step_in(hot, at, name)?.into()])?,
            };
        }
        if !run.is_empty() {
            at = hot.reach(at, run)?;
        }
    }
    Some(at)
}

/// A write whose way leads through a reference, or whose value is one.
fn write(hot: &Hot<'_>, from: Val, steps: &[Hinted], value: Val) -> Option<()> {
    // The last step may be a component of a vector, which is written in the object that holds that.
    let (holder, rest) = [1, 2].into_iter().find_map(|last| {
        let (way, rest) = steps.split_at(steps.len().checked_sub(last)?);
        Some((hot.reach(from, way)?.to_node()?, rest))
    })?;
    match rest {
        [step] if matches!(value.tag(), Tag::NULL | Tag::OBJECT) => hot.poke_reference(holder, step, value),
        _ => access::write(hot, Val::object(holder).retagged(Tag::STRONG), rest, value),
    }
}
