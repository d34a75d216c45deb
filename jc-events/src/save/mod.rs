//! Subscriptions and states, into a save and out of one.

pub mod image;
mod load;

use hashbrown::HashMap;
use jc_core::image::MemberName;
use jc_core::{Digest, Flags, Key, MethodId, NodeId, Result, Saver, Start, World};
use smallvec::SmallVec;

use self::image::{Channel, Declared, Image, Listener};
pub use self::load::{CatchUp, Loading};
use crate::{Events, Kind, channel, events, states};

/// In place of the digest of a path, for the method of a state that hears the event of its own name.
const OWN_NAME: u64 = 0;

/// The methods of `node` that subscribe by themselves, each with a digest of the path of its event.
fn declared(world: &mut World, node: NodeId) -> SmallVec<[(Key, u64, MethodId); 4]> {
    let (flags, mut declared) = (world.tree.flags(node), SmallVec::new());
    let is_state = flags.has(Flags::STATE);
    for (name, method) in (!flags.has(Flags::LIST)).then(|| world.tree.methods(node, is_state)).into_iter().flatten() {
        let path = world.tree.defs.method(method).listens.as_ref().map(|listens| {
            let start = match listens.start {
                Start::Up(levels) => 5 + u64::from(levels),
                other => [Start::Root, Start::Docs, Start::Game, Start::File]
                    .iter()
                    .take_while(|start| **start != other)
                    .count() as u64,
            };
            listens
                .steps
                .iter()
                .map(|step| step.key)
                .chain([listens.event])
                .map(Key::to_bits)
                .fold(Digest::of(start), Digest::and)
                .finish()
        });
        declared.extend(
            path.or((is_state && states::hears_owner(name)).then_some(OWN_NAME)).map(|path| (name, path, method)),
        );
    }
    declared
}

/// For each wait, job, timer and task, its place among those of its scope. They are ended in that order.
pub fn tie_ranks(world: &World) -> HashMap<(Kind, u64), u32> {
    let (state, mut ranks) = (&world.layers.get::<Events>().state, HashMap::new());
    for scope in state.scopes.values() {
        let ties = std::iter::successors(state.ties.get(scope.first), |tie| state.ties.get(tie.next));
        ranks.extend(ties.filter(|tie| tie.kind != Kind::Subscription).map(|tie| (tie.kind, tie.id)).zip(0..));
    }
    ranks
}

/// Saves the layer. `waiter` gives the number of a waiting method. With `is_reload`, the host's subscriptions are in it.
/// This has to come after all that names objects, since it says something of each.
pub fn save(saver: &mut Saver<'_>, waiter: impl Fn(u64) -> u32, is_reload: bool) -> Result<Image> {
    let (state, mut image) = (events(saver.world).state.clone(), Image::default());
    // The objects in the tree get their numbers first, so that those do not depend on the order of any pool.
    saver.write_objects()?;
    let mut channels = Vec::new();
    for own in state.channels.values() {
        let mut listeners = Vec::new();
        for (listener, id) in &own.listeners {
            listeners.push(match *listener {
                channel::Listener::Method(node, name) if state.subscriptions[*id].is_declared => {
                    Listener::Declared(saver.object(node)?, saver.member_name(node, name))
                }
                channel::Listener::Method(node, name) => {
                    Listener::Method(saver.object(node)?, saver.member_name(node, name))
                }
                channel::Listener::State(scope, name) => {
                    let node = state.scopes[scope].state;
                    Listener::State(saver.object(node)?, saver.member_name(node, name))
                }
                channel::Listener::Waiter(id) => Listener::Waiter(waiter(id)),
                channel::Listener::Host(id) if is_reload => Listener::Host(id.to_bits()),
                channel::Listener::Host(_) | channel::Listener::Gone => continue,
            });
        }
        if own.record.is_some() || !listeners.is_empty() {
            let (source, event) = (saver.object(own.source)?, saver.member_name(own.source, own.event));
            channels.push((own.event, Channel { source, event, record: own.record, listeners }));
        }
    }
    channels.sort_unstable_by_key(|(event, channel)| (channel.source, *event));
    image.channels = channels.into_iter().map(|(_, channel)| channel).collect();
    image.machines = state.machines.values().map(|machine| machine.save(saver)).collect::<Result<_>>()?;
    image.machines.sort_unstable_by_key(|machine| machine.owner);

    let active: hashbrown::HashSet<u32> =
        image.machines.iter().flat_map(|machine| machine.active.iter().copied()).collect();
    let mut sets = HashMap::<SmallVec<[(Key, Option<u64>, u64); 4]>, u32>::new();
    for (number, node) in (0..).zip(saver.write_objects()?.to_vec()) {
        let flags = saver.world.tree.flags(node);
        let acts = if flags.has(Flags::STATE) { active.contains(&number) } else { flags.has(Flags::STARTED) };
        let set: SmallVec<_> = acts
            .then(|| declared(saver.world, node))
            .into_iter()
            .flatten()
            .map(|(name, path, _)| (name, saver.renamed_in(node, name), path))
            .collect();
        if !set.is_empty() {
            let set = sets.entry(set).or_insert_with_key(|set| {
                let declared = |&(name, not, path)| Declared {
                    method: MemberName { name: saver.name(name), not, is_defined: true },
                    path,
                };
                image.declarations.push(set.iter().map(declared).collect());
                image.declarations.len() as u32 - 1
            });
            image.declared.push((number, *set));
        }
    }
    Ok(image)
}
