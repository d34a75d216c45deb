//! Reads and writes along a path, for the fast loop. Walking one takes many machine registers, so it is kept out of the
//! loop itself, where that would cost every instruction.

use std::cell::Cell;

use jc_core::{Hinted, Hot, Val, poke_lane, poke_slot};

// Each of these ends in its one call, so that it has no machine register to save.

/// Puts in `to` what `step` leads to from `from`, which is a register or a slot.
#[inline(never)]
pub(super) fn read_member(hot: &Hot<'_>, to: &Cell<Val>, from: &Cell<Val>, step: &Hinted) -> Option<()> {
    match hot.just_under(from.get(), step).and_then(|raw| hot.value(raw)) {
        Some(val) => {
            to.set(val);
            Some(())
        }
        None => read_any(hot, to, from, std::slice::from_ref(step)),
    }
}

#[inline(never)]
pub(super) fn read(hot: &Hot<'_>, to: &Cell<Val>, from: &Cell<Val>, steps: &[Hinted]) -> Option<()> {
    let mut raw = from.get();
    for step in steps {
        let Some(next) = hot.just_under(raw, step) else { return read_any(hot, to, from, steps) };
        raw = next;
    }
    hot.value(raw).map(|val| to.set(val))
}

#[cold]
#[inline(never)]
fn read_any(hot: &Hot<'_>, to: &Cell<Val>, from: &Cell<Val>, steps: &[Hinted]) -> Option<()> {
    hot.reach(from.get(), steps).map(|val| to.set(val))
}

#[inline(never)]
pub(super) fn write_member(hot: &Hot<'_>, into: &Cell<Val>, step: &Hinted, value: &Cell<Val>) -> Option<()> {
    match hot.slot_just_under(into.get(), step) {
        Some(slot) => poke_slot(slot, value.get()).then_some(()),
        None => write(hot, into.get(), std::slice::from_ref(step), value.get()),
    }
}

#[inline(never)]
pub(super) fn write(hot: &Hot<'_>, mut raw: Val, mut steps: &[Hinted], value: Val) -> Option<()> {
    loop {
        let (step, rest) = steps.split_first()?;
        let member = if rest.is_empty() { Val::NULL } else { hot.under(raw, step)? };
        let is_written = match rest {
            [] => poke_slot(hot.slot_under(raw, step)?, value),
            [lane] if member.is_vector() => poke_lane(hot.slot_under(raw, step)?, lane.lane?, value.to_number()?),
            _ => {
                (raw, steps) = (member, rest);
                continue;
            }
        };
        return is_written.then_some(());
    }
}
