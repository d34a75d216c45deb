//! Leaving and entering states.
//!
//! While a machine is busy, scripts can only queue requests or remove its owner. So a transition's plan stays right, and
//! after each script it need only ask whether the machine is still there: the functions here give `None` if it is not.

use std::sync::Arc;

use jc_core::{Chart, Flags, NodeId, Result, World};
use smallvec::SmallVec;

use super::{Machine, MachineId, REQUEST_BYTES, Slot, Stay, find, methods, unmet_need};
use crate::{events, scope};

/// What entering or leaving a state costs, besides its methods.
const STEPS: i64 = 16;

fn machine(world: &mut World, id: MachineId) -> Option<&mut Machine> {
    events(world).state.machines.get_mut(id)
}

fn chart(world: &mut World, id: MachineId) -> Option<Arc<Chart>> {
    machine(world, id)?.chart.clone()
}

/// Has the groups of `owner` that have been started since the last call enter their states.
pub(crate) fn begin(world: &mut World, owner: NodeId) {
    let waits = world.tree.flags(owner).has(Flags::AWAITS_INIT.or(Flags::STOPPING));
    if let Some((id, Machine { has_grown: true, is_busy: false, .. })) = find(world, owner).filter(|_| !waits) {
        transact(world, id, |_| Some(()));
    }
}

pub(super) fn go(world: &mut World, id: MachineId, target: usize, force: bool) -> Result<()> {
    if let Some(way) = plan(world, id, target, force)?.filter(|way| !way.is_empty()) {
        transact(world, id, |world| follow(world, id, &way));
    }
    Ok(())
}

/// Does `first`, and then all that is asked for meanwhile.
fn transact(world: &mut World, id: MachineId, first: impl FnOnce(&mut World) -> Option<()>) -> Option<()> {
    machine(world, id)?.is_busy = true;
    first(world)?;
    loop {
        if std::mem::take(&mut machine(world, id)?.has_grown) {
            redraw(world, id)?;
            leave_unmet(world, id)?;
            settle(world, id)?;
            continue;
        }
        let Some(request) = machine(world, id)?.queue.pop_front() else { break };
        world.tree.refund(REQUEST_BYTES);
        let target = chart(world, id)?.state(request.group, request.state).filter(|_| !world.run.aborted);
        match target.map_or(Ok(None), |target| plan(world, id, target, request.force)) {
            Ok(way) => follow(world, id, &way.unwrap_or_default())?,
            Err(error) => {
                let callers = std::mem::replace(&mut world.run.callers, Vec::from_iter(request.caller));
                world.fail(error);
                world.run.callers = callers;
            }
        }
    }
    machine(world, id)?.is_busy = false;
    Some(())
}

/// Takes the chart that the owner has now. Groups are only ever added, and those that it had stay as they are.
fn redraw(world: &mut World, id: MachineId) -> Option<()> {
    let owner = machine(world, id)?.owner;
    let new = world.tree.chart(owner).map_err(|error| world.fail(error));
    let machine = machine(world, id)?;
    let old = machine.chart.get_or_insert_default().clone();
    let Ok(new) = new else { return Some(()) };
    let state = |state: usize| new.state(old.groups[old.states[state].group].name, old.states[state].name);
    let slot = |slot: Slot| Slot {
        stay: slot.stay.and_then(|stay| Some(Stay { state: state(stay.state)?, ..stay })),
        last: slot.last.and_then(state),
    };
    let slots = new.groups.iter().map(|group| old.group(group.name).map(|group| slot(machine.slots[group])));
    machine.slots = slots.map(Option::unwrap_or_default).collect();
    let entered = machine.entered.iter().filter_map(|group| new.group(old.groups[*group as usize].name));
    machine.entered = entered.map(|group| group as u32).collect();
    machine.chart = Some(new);
    Some(())
}

/// Leaves the states whose needs do not hold, as after a load under files that give them new ones.
fn leave_unmet(world: &mut World, id: MachineId) -> Option<()> {
    let chart = chart(world, id)?;
    loop {
        let machine = machine(world, id)?;
        let is_unmet =
            |group: &usize| machine.slots[*group].stay.is_some_and(|stay| machine.unmet(&chart, stay.state).is_some());
        let Some(group) = machine.entered.iter().rev().map(|group| *group as usize).find(is_unmet) else {
            return Some(());
        };
        leave_with_dependents(world, id, &chart, group)?;
    }
}

/// The states to enter for `target`, each after its needs.
fn plan(world: &mut World, id: MachineId, target: usize, force: bool) -> Result<Option<SmallVec<[usize; 4]>>> {
    let Some(chart) = chart(world, id) else { return Ok(None) };
    let machine = &events(world).state.machines[id];
    if let Some(need) = machine.unmet(&chart, target).filter(|_| !force) {
        return Err(unmet_need(world, &chart, target, need));
    }
    let (mut way, mut open) = (SmallVec::new(), SmallVec::<[usize; 4]>::new());
    open.extend((!machine.is_in(&chart, target)).then_some(target));
    while let Some(&state) = open.last() {
        match chart.states[state].needs.iter().find(|need| !machine.is_in(&chart, **need) && !way.contains(*need)) {
            Some(need) => open.push(*need),
            None => way.extend(open.pop()),
        }
    }
    Ok(Some(way))
}

fn follow(world: &mut World, id: MachineId, way: &[usize]) -> Option<()> {
    let chart = chart(world, id)?;
    for state in way {
        leave_with_dependents(world, id, &chart, chart.states[*state].group)?;
        enter(world, id, &chart, *state)?;
    }
    if way.is_empty() { Some(()) } else { settle(world, id) }
}

/// Has each empty group enter a state if it can, until none does.
fn settle(world: &mut World, id: MachineId) -> Option<()> {
    let (chart, mut has_changed) = (chart(world, id)?, true);
    while std::mem::take(&mut has_changed) {
        world.run.steps -= chart.groups.len() as i64 / 8;
        for (index, group) in chart.groups.iter().enumerate() {
            let machine = machine(world, id)?;
            let Slot { stay: None, last } = machine.slots[index] else { continue };
            if let Some(state) =
                last.into_iter().chain([group.initial]).find(|state| machine.unmet(&chart, *state).is_none())
            {
                has_changed |= enter(world, id, &chart, state)?;
            }
        }
    }
    Some(())
}

/// Returns false if the state could not be entered, for want of memory.
fn enter(world: &mut World, id: MachineId, chart: &Chart, state: usize) -> Option<bool> {
    let (group, entering) = (chart.states[state].group, machine(world, id)?);
    if entering.unmet(chart, state).is_some() {
        return Some(false);
    }
    let around = chart.groups[group].inside.and_then(|around| entering.slots[chart.states[around].group].stay);
    let (owner, holder) = (entering.owner, around.map_or(entering.owner, |around| around.node));
    let node = world.tree.state_node(holder, chart.groups[group].name, chart.states[state].name);
    let Ok(node) = node.map_err(|error| world.fail(error)) else { return Some(false) };
    let stay = Stay { state, node, scope: scope::open_state(world, owner, node), is_leaving: false };
    let entering = machine(world, id)?;
    entering.slots[group] = Slot { stay: Some(stay), last: chart.groups[group].has_history.then_some(state) };
    entering.entered.push(group as u32);
    world.run.steps -= STEPS;
    methods::enter(world, owner, stay);
    machine(world, id).map(|_| true)
}

/// Leaves the state of `group`, and before that each state that needs it, the last entered first.
fn leave_with_dependents(world: &mut World, id: MachineId, chart: &Chart, group: usize) -> Option<()> {
    let mut open = SmallVec::<[usize; 4]>::from_slice(&[group]);
    while let Some(&group) = open.last() {
        let Machine { slots, entered, .. } = machine(world, id)?;
        let needs_it = |other: &usize| {
            let states = slots[*other].stay.zip(slots[group].stay);
            states.is_some_and(|(other, stay)| chart.states[other.state].needs.contains(&stay.state))
        };
        // A state is entered after all that it needs, so the search can stop at the state itself.
        let later = entered.iter().rev().map(|other| *other as usize).take_while(|other| *other != group);
        let mut searched = 0;
        let dependent = later.inspect(|_| searched += 1).find(needs_it);
        world.run.steps -= searched / 8;
        match dependent {
            Some(dependent) => open.push(dependent),
            None => leave(world, id, open.pop()?)?,
        }
    }
    Some(())
}

fn leave(world: &mut World, id: MachineId, group: usize) -> Option<()> {
    let leaving = machine(world, id)?;
    let Some(stay) = &mut leaving.slots[group].stay else { return Some(()) };
    // The owner can be removed by this very `exit`, which then comes back here.
    let (is_first, stay) = (!std::mem::replace(&mut stay.is_leaving, true), *stay);
    if is_first {
        world.run.steps -= STEPS;
        methods::exit(world, stay);
    }
    scope::close_state(world, stay.scope);
    let left = machine(world, id)?;
    left.slots[group].stay = None;
    left.entered.iter().rposition(|other| *other as usize == group).map(|position| left.entered.remove(position));
    Some(())
}

/// Leaves all the states of `owner`, which is being stopped, the last entered first.
pub(crate) fn leave_all(world: &mut World, owner: NodeId) {
    let Some((id, _)) = find(world, owner) else { return };
    // An `exit` may take the owner out of what is being removed, and a `goto` would then count again.
    machine(world, id).into_iter().for_each(|machine| machine.is_busy = true);
    while let Some(group) = machine(world, id).and_then(|machine| machine.entered.last().copied()) {
        leave(world, id, group as usize);
    }
    super::remove(world, id);
}
