//! Subscriptions and states out of a save. What the files subscribe follows the files as they are now.

use hashbrown::{HashMap, HashSet};
use jc_core::image::MemberName;
use jc_core::{ChangeKind, Flags, Invocation, Key, Loader, MethodId, NodeId, Result, Scope, World};
use slotmap::Key as _;
use smallvec::SmallVec;

use super::image::{Channel, Image, Listener};
use super::{OWN_NAME, declared};
use crate::scope::ScopeId;
use crate::{HostId, SubscriptionId, channel, events, life, states};

/// The layer, while it is being loaded.
pub struct Loading<'a> {
    image: &'a Image,
    /// The scope of each active state, by the number of its object.
    scopes: HashMap<u32, ScopeId>,
}

/// Methods, each by its object and its name there.
type Names = HashSet<(NodeId, Key)>;

/// A method that the files have subscribe.
#[derive(Clone, Copy)]
struct Declaration {
    /// Its object, or its state.
    holder: NodeId,
    scope: Option<ScopeId>,
    name: Key,
    method: MethodId,
    /// It is new or its event is another, and no subscription has been kept for it.
    is_due: bool,
}

impl Declaration {
    fn event(self, world: &mut World) -> Result<(NodeId, Key)> {
        let owner = self.scope.map_or(self.holder, |scope| events(world).state.scopes[scope].owner);
        Ok(life::listened_to(world, owner, self.method)?.unwrap_or((owner, self.name)))
    }
}

/// What brings a game that has been loaded into line with the files. It runs scripts.
pub struct CatchUp {
    due: Vec<Declaration>,
    owners: Vec<NodeId>,
}

impl<'a> Loading<'a> {
    /// Loads the states, whose scopes the scheduler needs.
    pub fn begin(loader: &mut Loader<'_>, image: &'a Image) -> Result<Self> {
        let mut scopes = HashMap::new();
        image.machines.iter().try_for_each(|machine| states::load(loader, machine, &mut scopes))?;
        Ok(Self { image, scopes })
    }

    /// The scope of the state with this number, if that is still active.
    pub fn scope(&self, state: u32) -> Option<Scope> {
        self.scopes.get(&state).map(|scope| (*scope).into())
    }

    /// The scope of a state that has been left.
    pub fn left_scope() -> Scope {
        ScopeId::null().into()
    }

    /// Loads the subscriptions. `waiter` gives the scheduler's number for a routine that still has to wait for an event,
    /// and `waits` is told its subscription.
    pub fn finish(
        self,
        loader: &mut Loader<'_>,
        mut waiter: impl FnMut(u32) -> Option<u64>,
        waits: fn(&mut World, u64, SubscriptionId, NodeId, Key),
    ) -> Result<CatchUp> {
        let started = loader.started();
        let (mut declarations, gone) = self.declarations(loader, &started)?;
        let by_name: HashMap<(NodeId, Key), usize> = declarations
            .iter()
            .enumerate()
            .map(|(index, declaration)| ((declaration.holder, declaration.name), index))
            .collect();
        for Channel { source: number, event, record, listeners } in &self.image.channels {
            let (source, old) = (loader.live_object(*number)?, loader.key(&event.name)?);
            let event = loader.key_now(*number, old, event.not)?;
            let mut is_missed = record.is_some();
            if let Some((source, record)) = source.zip(*record) {
                channel::set_record(loader.world, source, event, record)?;
            }
            for listener in listeners {
                let (holder_number, name) = match listener {
                    Listener::Method(holder, name)
                    | Listener::Declared(holder, name)
                    | Listener::State(holder, name) => (*holder, loader.member_key(*holder, name)?),
                    Listener::Waiter(routine) => {
                        if let Some((source, id)) = source.and_then(|source| Some((source, waiter(*routine)?))) {
                            let subscription = channel::wait_for(loader.world, source, event, id)?;
                            subscription
                                .into_iter()
                                .for_each(|subscription| waits(loader.world, id, subscription, source, event));
                        }
                        continue;
                    }
                    Listener::Host(id) => {
                        source.into_iter().try_for_each(|source| {
                            crate::host::put_back(loader.world, HostId::from_bits(*id), source, event)
                        })?;
                        continue;
                    }
                };
                if let Listener::Method(_, saved) = listener {
                    is_missed |=
                        resubscribe(loader, source.map(|source| (source, event)), (holder_number, name), saved)?;
                    continue;
                }
                let Some(holder) = loader.live_object(holder_number)? else { continue };
                if let Some(declaration) = by_name.get(&(holder, name)).map(|index| &mut declarations[*index]) {
                    let stays = source.filter(|source| {
                        !declaration.is_due && event == old
                            || declaration.event(loader.world).ok() == Some((*source, event))
                    });
                    declaration.is_due = stays.is_none();
                    stays.into_iter().try_for_each(|source| subscribe(loader.world, *declaration, (source, event)))?;
                } else if let Some(source) = source.filter(|_| !gone.contains(&(holder, name))) {
                    // It was the game that took the method away, not the files, and that ends no subscription.
                    match (listener, self.scopes.get(&holder_number)) {
                        (Listener::Declared(..), _) => channel::declare(loader.world, source, event, holder, name)?,
                        (_, Some(scope)) => channel::add_for_state(loader.world, source, event, *scope, name)?,
                        (_, None) => {}
                    }
                }
            }
            if source.is_none() && is_missed {
                let event = loader.world.tree.defs.name(event).map(str::to_owned);
                loader.note(
                    ChangeKind::Dropped,
                    Some(*number),
                    event,
                    "the event's subscribers and count go with its object".to_owned(),
                );
            }
        }
        let is_owner = |node: &NodeId| {
            let tree = &mut loader.world.tree;
            tree.is_lively(*node)
                && tree.owner_of(*node) == Some(*node)
                && tree.chart(*node).map_or(true, |chart| !chart.groups.is_empty())
        };
        let mut owners: Vec<NodeId> = started.iter().map(|(_, node)| *node).filter(is_owner).collect();
        let known: HashSet<NodeId> = owners.iter().copied().collect();
        // A group that the game put there is in no definition.
        owners.extend(
            started
                .iter()
                .map(|(_, node)| *node)
                .filter(|node| states::has_machine(loader.world, *node) && !known.contains(node)),
        );
        declarations.retain(|declaration| declaration.is_due);
        Ok(CatchUp { due: declarations, owners })
    }

    /// Those that there are now, and the object and name of each that there was in the save and is no longer.
    fn declarations(&self, loader: &mut Loader<'_>, started: &[(u32, NodeId)]) -> Result<(Vec<Declaration>, Names)> {
        let mut sets = Vec::new();
        for set in &self.image.declarations {
            sets.push(set.iter().map(|old| Ok((loader.key(&old.method.name)?, old))).collect::<Result<Vec<_>>>()?);
        }
        let had: HashMap<u32, u32> = self.image.declared.iter().copied().collect();
        let (mut declarations, mut gone) = (Vec::new(), Names::new());
        let mut states: Vec<u32> = self.scopes.keys().copied().collect();
        states.sort_unstable();
        let plain = started
            .iter()
            .filter(|(_, node)| !loader.world.tree.flags(*node).has(Flags::STATE))
            .map(|(number, _)| *number);
        for number in plain.chain(states).collect::<Vec<_>>() {
            let Some(holder) = loader.object(number)? else { continue };
            let mut old = SmallVec::<[(Key, u64); 4]>::new();
            for (name, saved) in had.get(&number).and_then(|set| sets.get(*set as usize)).into_iter().flatten() {
                // Under another name, such a method hears another event.
                let name =
                    if saved.path == OWN_NAME { *name } else { loader.key_now(number, *name, saved.method.not)? };
                old.push((name, saved.path));
            }
            old.sort_unstable();
            let (scope, now) = (self.scopes.get(&number).copied(), declared(loader.world, holder));
            let is_gone = |name: &Key| now.iter().all(|(own, ..)| own != name);
            gone.extend(old.iter().map(|(name, _)| *name).filter(is_gone).map(|name| (holder, name)));
            for (name, path, method) in now {
                let is_due = old.binary_search(&(name, path)).is_err();
                declarations.push(Declaration { holder, scope, name, method, is_due });
            }
        }
        Ok((declarations, gone))
    }
}

/// Makes again a subscription that the game made, if it has its `event`. Returns false if its method is gone.
fn resubscribe(
    loader: &mut Loader<'_>,
    event: Option<(NodeId, Key)>,
    (number, name): (u32, Key),
    saved: &MemberName,
) -> Result<bool> {
    let (Some(holder), false) = (loader.live_object(number)?, loader.has_lost(number, saved, name)?) else {
        loader.note_loss(number, Some(name), "the method is gone, and its subscription with it");
        return Ok(false);
    };
    event.into_iter().try_for_each(|(source, event)| channel::subscribe(loader.world, source, event, holder, name))?;
    Ok(true)
}

fn subscribe(world: &mut World, declaration: Declaration, (source, event): (NodeId, Key)) -> Result<()> {
    match declaration.scope {
        Some(scope) => channel::add_for_state(world, source, event, scope, declaration.name),
        None => channel::declare(world, source, event, declaration.holder, declaration.name),
    }
}

impl CatchUp {
    /// Subscribes the methods that are new. This runs no script, and has to come before any.
    pub fn subscribe(&self, world: &mut World) {
        for declaration in &self.due {
            let subscribed = declaration.event(world).and_then(|event| subscribe(world, *declaration, event));
            subscribed.unwrap_or_else(|error| _ = world.fail(error));
        }
    }

    /// Starts the `fresh` objects, and has groups leave and enter states until all needs hold.
    pub fn run(self, world: &mut World, fresh: &[NodeId]) {
        for node in fresh {
            world.entry(|world| {
                if world.tree.is_alive(*node) {
                    life::start(world, &Invocation::new(*node, world.top, 0))
                        .unwrap_or_else(|error| _ = world.fail(error));
                }
            });
        }
        for owner in self.owners {
            world.entry(|world| {
                if world.tree.is_alive(owner) && world.tree.flags(owner).has(Flags::STARTED) {
                    states::grow(world, owner).unwrap_or_else(|error| _ = world.fail(error));
                    states::begin(world, owner);
                }
            });
        }
    }
}
