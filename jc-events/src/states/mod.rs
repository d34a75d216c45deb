//! State machines: which state each group of an owner is in, and the requests to change that.

mod methods;
mod save;
mod transition;

use std::collections::VecDeque;
use std::sync::Arc;

use jc_core::{Chart, Digest, Error, ErrorKind, Flags, Hasher, Key, MethodId, NodeId, Result, Spot, World};
use slotmap::{Key as _, new_key_type};
use smallvec::SmallVec;

pub(crate) use self::methods::{as_owners, hears_owner};
pub(crate) use self::save::load;
pub(crate) use self::transition::{begin, leave_all};
use crate::scope::{self, ScopeId};
use crate::{Events, Kind, events};

const MACHINE_BYTES: usize = 2 * size_of::<Machine>();
const REQUEST_BYTES: usize = 2 * size_of::<Request>();

new_key_type! {
    pub(crate) struct MachineId;
}

/// The state that a group is in.
#[derive(Clone, Copy)]
struct Stay {
    state: usize,
    node: NodeId,
    scope: ScopeId,
    /// Its `exit` has been called.
    is_leaving: bool,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    stay: Option<Stay>,
    /// The state that it last had, if it keeps history.
    last: Option<usize>,
}

/// A `goto` that has to wait. It goes by names, since the chart is not settled until the groups begin.
#[derive(Clone, Copy)]
struct Request {
    group: Key,
    state: Key,
    force: bool,
    caller: Option<(MethodId, Spot)>,
}

#[derive(Clone)]
pub(crate) struct Machine {
    owner: NodeId,
    /// `None` until the groups first enter their states.
    chart: Option<Arc<Chart>>,
    /// One for each group of the chart.
    slots: SmallVec<[Slot; 2]>,
    /// The groups that have a state, in the order in which they entered it.
    entered: SmallVec<[u32; 4]>,
    queue: VecDeque<Request>,
    /// A transition is under way.
    is_busy: bool,
    /// A group has been started since the chart was drawn.
    has_grown: bool,
}

impl Machine {
    fn is_in(&self, chart: &Chart, state: usize) -> bool {
        self.slots[chart.states[state].group].stay.is_some_and(|stay| stay.state == state)
    }

    /// The first need of `state` that does not hold.
    fn unmet(&self, chart: &Chart, state: usize) -> Option<usize> {
        chart.states[state].needs.iter().copied().find(|need| !self.is_in(chart, *need))
    }

    pub fn hash(&self, hasher: &mut Hasher<'_>) -> u64 {
        let mut digest = Digest::of(hasher.node(self.owner)).and(self.chart.is_some().into());
        if let Some(chart) = &self.chart {
            let active = self.entered.iter().filter_map(|group| Some(self.slots[*group as usize].stay?.state));
            for states in [active.collect::<Vec<_>>(), self.slots.iter().filter_map(|slot| slot.last).collect()] {
                digest.add(states.len() as u64);
                for state in states.into_iter().map(|state| &chart.states[state]) {
                    digest = digest.and(chart.groups[state.group].name.to_bits()).and(state.name.to_bits());
                }
            }
        }
        for request in &self.queue {
            digest = digest.and(request.group.to_bits()).and(request.state.to_bits()).and(request.force.into());
        }
        hasher.part(digest.finish(), |tree| format!("the states of {}", tree.describe(self.owner)))
    }
}

fn find(world: &World, owner: NodeId) -> Option<(MachineId, &Machine)> {
    let state = &world.layers.get::<Events>().state;
    state.machine_of.get(&owner).map(|id| (*id, &state.machines[*id]))
}

/// Whether `owner` has groups that have begun, or are about to.
pub(crate) fn has_machine(world: &World, owner: NodeId) -> bool {
    world.tree.flags(owner).has(Flags::SCOPED) && find(world, owner).is_some()
}

/// The machine of `owner`, made if need be. `None` if that has been stopped.
pub(crate) fn open(world: &mut World, owner: NodeId) -> Result<Option<MachineId>> {
    if world.tree.flags(owner).has(Flags::STOPPING) {
        return Ok(None);
    }
    if let Some((id, _)) = find(world, owner) {
        return Ok(Some(id));
    }
    world.tree.charge(MACHINE_BYTES)?;
    let state = &mut events(world).state;
    let (slots, entered, queue) = Default::default();
    let id =
        state.machines.insert(Machine { owner, chart: None, slots, entered, queue, is_busy: false, has_grown: false });
    state.machine_of.insert(owner, id);
    scope::tie(world, owner, Kind::Machine, id.data().as_ffi());
    Ok(Some(id))
}

/// The same, for an owner one of whose groups is being started.
pub(crate) fn grow(world: &mut World, owner: NodeId) -> Result<()> {
    open(world, owner).map(|id| id.into_iter().for_each(|id| events(world).state.machines[id].has_grown = true))
}

/// Forgets a machine whose states have been left.
pub(crate) fn remove(world: &mut World, id: MachineId) {
    if let Some(machine) = events(world).state.machines.remove(id) {
        events(world).state.machine_of.remove(&machine.owner);
        world.tree.refund(MACHINE_BYTES + machine.queue.len() * REQUEST_BYTES);
    }
}

/// The chart of `owner`, and its machine if the groups have begun.
fn look(world: &mut World, owner: NodeId) -> Result<(Arc<Chart>, Option<MachineId>)> {
    match find(world, owner) {
        Some((id, Machine { chart: Some(chart), .. })) => Ok((chart.clone(), Some(id))),
        _ => Ok((world.tree.chart(owner)?, None)),
    }
}

/// Moves a group of `owner` to the state at `path`. With `force`, the needs that are missing are entered first.
pub fn goto(world: &mut World, owner: NodeId, path: &str, force: bool) -> Result<()> {
    let (chart, _) = look(world, owner)?;
    let target = chart.state_named(&world.tree.defs, path)?;
    let Some(id) = open(world, owner)? else { return Ok(()) };
    let machine = &events(world).state.machines[id];
    if machine.chart.is_some() && !machine.is_busy {
        return transition::go(world, id, target, force);
    }
    world.tree.charge(REQUEST_BYTES)?;
    let (target, caller) = (&chart.states[target], world.run.callers.last().copied());
    let request = Request { group: chart.groups[target.group].name, state: target.name, force, caller };
    events(world).state.machines[id].queue.push_back(request);
    Ok(())
}

/// Whether the state of `owner` at `path` is active.
pub fn is_in(world: &mut World, owner: NodeId, path: &str) -> Result<bool> {
    let (chart, id) = look(world, owner)?;
    let state = chart.state_named(&world.tree.defs, path)?;
    Ok(id.is_some_and(|id| events(world).state.machines[id].is_in(&chart, state)))
}

/// Whether the needs of the state of `owner` at `path` hold.
pub fn can_goto(world: &mut World, owner: NodeId, path: &str) -> Result<bool> {
    let (chart, id) = look(world, owner)?;
    let state = chart.state_named(&world.tree.defs, path)?;
    Ok(match id {
        _ if world.tree.flags(owner).has(Flags::STOPPING) => false,
        Some(id) => events(world).state.machines[id].unmet(&chart, state).is_none(),
        None => chart.states[state].needs.is_empty(),
    })
}

/// The name of the state that a group of `owner` is in.
pub fn state_of(world: &mut World, owner: NodeId, group: &str) -> Result<Option<Key>> {
    let (chart, id) = look(world, owner)?;
    let group = chart.group_named(&world.tree.defs, group)?;
    Ok(id.and_then(|id| events(world).state.machines[id].slots[group].stay).map(|stay| chart.states[stay.state].name))
}

/// The active states of `owner`, as scripts name them, in the order in which their groups are written.
pub fn active_states(world: &World, owner: NodeId) -> Vec<String> {
    let Some((_, Machine { chart: Some(chart), slots, .. })) = find(world, owner) else { return Vec::new() };
    slots.iter().filter_map(|slot| Some(chart.path(&world.tree.defs, slot.stay?.state))).collect()
}

fn unmet_need(world: &World, chart: &Chart, target: usize, need: usize) -> Error {
    let [target, need] = [target, need].map(|state| chart.path(&world.tree.defs, state));
    Error::new(ErrorKind::Script, format!("`{target}` needs `{need}`, which is not active"))
        .with_help("`can_goto` asks first, and `force_goto` enters what is missing")
}
