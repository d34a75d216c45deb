//! A machine, into a save and out of one. A state is saved as its object, and so follows that through a rename.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use jc_core::{ChangeKind, Chart, Flags, Key, Loader, NodeId, Result, Saver, World};
use smallvec::SmallVec;

use super::{Machine, REQUEST_BYTES, Request, Slot, Stay, find, open};
use crate::events;
use crate::save::image;
use crate::scope::{self, ScopeId};

fn node_of(world: &mut World, chart: &Chart, owner: NodeId, state: usize) -> Result<NodeId> {
    let group = &chart.groups[chart.states[state].group];
    let holder = group.inside.map_or(Ok(owner), |around| node_of(world, chart, owner, around))?;
    world.tree.state_node(holder, group.name, chart.states[state].name)
}

impl Machine {
    pub(crate) fn save(&self, saver: &mut Saver<'_>) -> Result<image::Machine> {
        let stays = self.entered.iter().filter_map(|group| self.slots[*group as usize].stay);
        let active = stays.map(|stay| saver.object(stay.node)).collect::<Result<_>>()?;
        let mut history = Vec::new();
        for (chart, last) in self.slots.iter().filter_map(|slot| self.chart.as_ref().zip(slot.last)) {
            history.push(node_of(saver.world, chart, self.owner, last).and_then(|node| saver.object(node))?);
        }
        let queue = self.queue.iter().map(|request| self.goto(saver, request)).collect::<Result<_>>()?;
        Ok(image::Machine { owner: saver.object(self.owner)?, groups: self.groups(saver), active, history, queue })
    }

    fn goto(&self, saver: &mut Saver<'_>, &Request { group, state, force, .. }: &Request) -> Result<image::Goto> {
        let chart = saver.world.tree.chart(self.owner).unwrap_or_default();
        let node = chart.state(group, state).and_then(|state| node_of(saver.world, &chart, self.owner, state).ok());
        let object = node.map(|node| saver.object(node)).transpose()?;
        Ok(image::Goto { group: saver.name(group), state: saver.name(state), object, force })
    }

    fn groups(&self, saver: &mut Saver<'_>) -> image::Groups {
        let Some(chart) = &self.chart else { return image::Groups::NoneYet };
        let mut left_out = saver.world.tree.groups(self.owner).unwrap_or_default();
        left_out.retain(|(name, _)| chart.group(*name).is_none_or(|group| chart.groups[group].inside.is_some()));
        match left_out.is_empty() {
            true => image::Groups::All,
            false => image::Groups::AllBut(left_out.iter().map(|(name, _)| saver.name(*name)).collect()),
        }
    }
}

/// The chart for a saved machine, if that has begun. A fault refuses the load only if it would cost an active state.
fn chart_of(loader: &mut Loader<'_>, owner: NodeId, saved: &image::Machine) -> Result<Option<Arc<Chart>>> {
    let left_out: HashSet<Key> = match &saved.groups {
        image::Groups::NoneYet => return Ok(None),
        image::Groups::All => HashSet::new(),
        image::Groups::AllBut(names) => names.iter().map(|name| loader.key(name)).collect::<Result<_>>()?,
    };
    let tree = &mut loader.world.tree;
    let chart = tree.chart(owner).or_else(|_| {
        let mut groups = tree.groups(owner)?;
        groups.retain(|(name, _)| !left_out.contains(name));
        tree.defs.chart(groups)
    });
    if saved.active.is_empty() { Ok(Some(chart.unwrap_or_default())) } else { chart.map(Some) }
}

/// The state of `owner` that the object `number` is now, and its node.
fn state_of(loader: &mut Loader<'_>, chart: &Chart, owner: NodeId, number: u32) -> Result<Option<(usize, NodeId)>> {
    let named = names_of(loader, owner, number)?;
    Ok(named.and_then(|((group, state), node)| Some((chart.state(group, state)?, node))))
}

/// The same, by the names of the group and the state.
fn names_of(loader: &Loader<'_>, owner: NodeId, number: u32) -> Result<Option<((Key, Key), NodeId)>> {
    let (node, tree) = (loader.object(number)?, &loader.world.tree);
    let node = node.filter(|node| tree.flags(*node).has(Flags::STATE) && tree.owner_of(*node) == Some(owner));
    Ok(node.and_then(|node| Some(((tree.key_of(tree.parent(node)?)?, tree.key_of(node)?), node))))
}

fn request(loader: &mut Loader<'_>, owner: NodeId, saved: &image::Goto) -> Result<Option<Request>> {
    let names = match saved.object {
        Some(object) => names_of(loader, owner, object)?.map(|(names, _)| names),
        None => Some((loader.key(&saved.group)?, loader.key(&saved.state)?)),
    };
    if let (Some(object), None) = (saved.object, names) {
        loader.note_loss(object, None, "the state is gone, and so is the `goto` that was waiting for it");
    }
    Ok(names.map(|(group, state)| Request { group, state, force: saved.force, caller: None }))
}

/// Adds the scopes of the states that are still active to `scopes`.
pub(crate) fn load(loader: &mut Loader<'_>, saved: &image::Machine, scopes: &mut HashMap<u32, ScopeId>) -> Result<()> {
    let Some(owner) = loader.live_object(saved.owner)? else {
        saved.active.iter().for_each(|state| loader.note_loss(*state, None, "the active state goes with its owner"));
        return Ok(());
    };
    if find(loader.world, owner).is_some() {
        return Err(Loader::corrupt("a state machine"));
    }
    let Some(id) = open(loader.world, owner)? else { return Ok(()) };
    for goto in &saved.queue {
        let Some(request) = request(loader, owner, goto)? else { continue };
        loader.world.tree.charge(REQUEST_BYTES)?;
        events(loader.world).state.machines[id].queue.push_back(request);
    }
    let Some(chart) = chart_of(loader, owner, saved)? else { return Ok(()) };
    let (mut slots, mut entered) = (SmallVec::<[Slot; 2]>::from_elem(Slot::default(), chart.groups.len()), Vec::new());
    let slot_of = |state: usize| chart.states[state].group;
    let active: HashSet<u32> = saved.active.iter().copied().filter(|_| !saved.history.is_empty()).collect();
    for number in &saved.history {
        match state_of(loader, &chart, owner, *number)? {
            Some((state, _)) if chart.groups[slot_of(state)].has_history => slots[slot_of(state)].last = Some(state),
            None if !active.contains(number) => {
                loader.note_loss(*number, None, "the state that its group last had is gone")
            }
            _ => {}
        }
    }
    for number in &saved.active {
        let Some((state, node)) =
            state_of(loader, &chart, owner, *number)?.filter(|(state, _)| slots[slot_of(*state)].stay.is_none())
        else {
            loader.note(
                ChangeKind::Dropped,
                Some(*number),
                None,
                "the active state is gone, so its group begins again".to_owned(),
            );
            continue;
        };
        let (scope, group) = (scope::open_state(loader.world, owner, node), slot_of(state));
        let last = chart.groups[group].has_history.then_some(state);
        slots[group] = Slot { stay: Some(Stay { state, node, scope, is_leaving: false }), last };
        entered.push(group);
        scopes.insert(*number, scope);
    }
    let (entered, machine) = (needs_first(&chart, &slots, &entered), &mut events(loader.world).state.machines[id]);
    (machine.chart, machine.slots, machine.entered) = (Some(chart), slots, entered.into_iter().collect());
    Ok(())
}

/// The groups in the order entered, but for a state that now needs a later one. Transitions count on needs coming first.
fn needs_first(chart: &Chart, slots: &[Slot], entered: &[usize]) -> Vec<u32> {
    let (mut is_met, mut order) = (vec![false; slots.len()], Vec::new());
    let mut open: Vec<(usize, bool)> = entered.iter().rev().map(|group| (*group, false)).collect();
    while let Some((group, has_needs)) = open.pop() {
        if has_needs {
            order.push(group as u32);
        } else if let Some(stay) = slots[group].stay.filter(|_| !std::mem::replace(&mut is_met[group], true)) {
            open.push((group, true));
            open.extend(chart.states[stay.state].needs.iter().map(|need| (chart.states[*need].group, false)));
        }
    }
    order
}
