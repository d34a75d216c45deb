//! The started components, by family.
//!
//! None of this is game state. It is worked out from the tree, and all that comes out of it is in the order of the
//! components' lasting ids, so it is the same after a load or a rollback as in a game that never stopped.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashSet;
use jc_core::{Attacher, Flags, Handle, Hasher, Key, Layer, NativeValue, NodeId, Result, Target, Why, World};
use parking_lot::Mutex;

use crate::grid::{Grid, Span};
use crate::{Bounds, Cubes, component};

pub(crate) const UPDATE: Key = Key::new("update");

/// About what the roll and a grid keep for each component.
const COMPONENT_BYTES: usize = size_of::<Option<Entry>>() + 2 * size_of::<Row>() + 128;

/// A started component.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its lasting id.
    pub id: i64,
    /// It holds until the next load, reload or rollback.
    pub node: NodeId,
    /// The host's handle to it.
    pub handle: Handle,
    pub(crate) slot: u32,
}

pub(crate) struct Entry {
    pub row: Row,
    pub family: usize,
    /// Tells it from the other components that have had its slot.
    serial: u64,
    pub updates: bool,
    /// Where it is, while its family has a grid and it is anywhere.
    pub place: Option<(Bounds, Span)>,
    pub is_unplaced: bool,
    pub has_complained: bool,
}

/// That a component has joined its family or left it.
#[derive(Clone, Copy)]
pub struct Notice {
    /// The component.
    pub row: Row,
    /// False if it has left.
    pub has_joined: bool,
    /// The reason.
    pub why: Why,
}

#[derive(Default)]
pub(crate) struct Family {
    pub name: String,
    pub cubes: Cubes,
    /// While `is_untidy`, they are in any order, and some have left.
    rows: Vec<Row>,
    is_untidy: bool,
    pub count: usize,
    pub updaters: usize,
    /// Changes whenever its rows do.
    pub stamp: u64,
    /// It is made when it is first needed.
    pub grid: Option<Grid>,
    pub restless: HashSet<u32>,
    /// Those that were awake when this step began, if the family sleeps.
    pub awake: Vec<Row>,
    /// `None` unless it has a subsystem.
    pub notices: Option<Vec<Notice>>,
}

/// What a mark is attached as: the slot and the serial of its component, if it has made one.
struct Token(Option<(u32, u64)>);

type Departures = Arc<Mutex<Vec<((u32, u64), Why)>>>;

/// The slot of each component, at its node's index. In a large world, a hash map would miss the cache at each look.
#[derive(Default)]
pub(crate) struct SlotsByNode(Vec<(NodeId, u32)>);

impl SlotsByNode {
    pub fn get(&self, node: NodeId) -> Option<u32> {
        self.0.get(node.index()).filter(|(known, _)| *known == node).map(|(_, slot)| *slot)
    }

    fn insert(&mut self, node: NodeId, slot: u32) {
        self.0.resize(self.0.len().max(node.index() + 1), Default::default());
        self.0[node.index()] = (node, slot);
    }

    fn remove(&mut self, node: NodeId) {
        self.0.get_mut(node.index()).filter(|(known, _)| *known == node).map(std::mem::take);
    }
}

/// The layer.
#[derive(Default)]
pub struct Scene {
    pub(crate) entries: Vec<Option<Entry>>,
    free: Vec<u32>,
    pub(crate) by_node: SlotsByNode,
    pub(crate) families: Vec<Family>,
    pub(crate) by_name: BTreeMap<String, usize>,
    /// Detaching has no world, so it leaves word here.
    departures: Departures,
    /// The components whose place has to be worked out again.
    pub(crate) unplaced: Vec<u32>,
    /// A buffer to use again.
    pub(crate) spare: Vec<NodeId>,
    /// The tree has been replaced, so nodes may be others.
    is_stale: bool,
    /// How often that has happened.
    pub(crate) era: u64,
    counter: u64,
    nothing: (),
}

impl Layer for Scene {
    const SLOT: usize = 3;
    type State = ();

    fn state(&mut self) -> &mut () {
        &mut self.nothing
    }

    fn hash(&self, _: &mut Hasher<'_>) {}

    fn restored(world: &mut World) {
        world.tree.stirred = jc_core::Stirred::default();
        let scene = scene(world);
        (scene.is_stale, scene.era) = (true, scene.era + 1);
        scene.families.iter_mut().for_each(|family| family.grid = None);
    }
}

#[inline(always)]
pub(crate) fn scene(world: &mut World) -> &mut Scene {
    world.layers.get_mut()
}

struct Marks(Departures);

impl Attacher for Marks {
    fn attach(&self, world: &mut World, owner: Handle, _: &NativeValue, why: Why) -> Result<Box<dyn Any + Send>> {
        take_departures(world);
        Ok(Box::new(Token(join(world, owner, why))))
    }

    fn detach(&self, token: Box<dyn Any + Send>, why: Why) {
        let left = token.downcast::<Token>().ok().and_then(|token| token.0);
        self.0.lock().extend(left.map(|left| (left, why)));
    }

    fn only_in(&self) -> Option<Key> {
        Some(component::FAMILY)
    }
}

/// Adds the layer. Returns the hooks for the type that marks a component.
pub(crate) fn install(world: &mut World) -> Box<dyn Attacher> {
    let scene = Scene::default();
    let marks = Marks(scene.departures.clone());
    world.layers.install(scene);
    Box::new(marks)
}

fn join(world: &mut World, handle: Handle, why: Why) -> Option<(u32, u64)> {
    let Ok(Target::Node(node)) = world.target(handle) else { return None };
    let name = component::family_of(&mut world.tree, node).filter(|_| scene(world).by_node.get(node).is_none())?;
    let (id, updates) = (world.tree.id(node), world.tree.defines(node, UPDATE));
    let scene = world.layers.get_mut::<Scene>();
    let family = scene.family(world.tree.text(name)?);
    let slot = scene.free.pop().unwrap_or(scene.entries.len() as u32);
    scene.entries.resize_with(scene.entries.len().max(slot as usize + 1), || None);
    scene.counter += 1;
    let (row, serial) = (Row { id, node, handle, slot }, scene.counter);
    scene.entries[slot as usize] =
        Some(Entry { row, family, serial, updates, place: None, is_unplaced: false, has_complained: false });
    scene.by_node.insert(node, slot);
    let own = &mut scene.families[family];
    own.is_untidy |= own.rows.last().is_some_and(|last| last.id >= id);
    own.rows.push(row);
    (own.count, own.updaters, own.stamp) = (own.count + 1, own.updaters + usize::from(updates), serial);
    own.notices.iter_mut().for_each(|notices| notices.push(Notice { row, has_joined: true, why }));
    scene.unplace(slot);
    count_memory(world);
    if why == Why::Start || why == Why::Write {
        crate::space::stir_if_transform(world, family, node);
    }
    Some((slot, serial))
}

fn take_departures(world: &mut World) {
    let departures = std::mem::take(&mut *scene(world).departures.lock());
    for ((slot, serial), why) in departures {
        let scene = scene(world);
        let Some(entry) = scene.entries[slot as usize].take_if(|entry| entry.serial == serial) else { continue };
        scene.by_node.remove(entry.row.node);
        scene.free.push(slot);
        scene.counter += 1;
        let family = &mut scene.families[entry.family];
        (family.count, family.updaters) = (family.count - 1, family.updaters - usize::from(entry.updates));
        (family.is_untidy, family.stamp) = (true, scene.counter);
        family.restless.remove(&slot);
        family.grid.iter_mut().zip(entry.place).for_each(|(grid, (_, span))| grid.remove(slot, span));
        family.notices.iter_mut().for_each(|notices| notices.push(Notice { row: entry.row, has_joined: false, why }));
        if family.rows.len() > 2 * family.count + 64 {
            scene.rows(entry.family);
        }
        count_memory(world);
    }
}

fn count_memory(world: &mut World) {
    let Scene { entries, free, .. } = world.layers.get();
    world.tree.set_index_bytes((entries.len() - free.len()) * COMPONENT_BYTES);
}

/// Brings the roll up to date. All that reads it begins with this.
pub(crate) fn settle(world: &mut World) {
    world.settle_resources();
    take_departures(world);
    if !std::mem::take(&mut scene(world).is_stale) {
        return;
    }
    scene(world).by_node.0.clear();
    scene(world).unplaced.clear();
    for family in &mut scene(world).families {
        (family.is_untidy, family.updaters) = (true, 0);
        family.rows.clear();
        family.restless.clear();
    }
    for slot in 0..scene(world).entries.len() {
        let Some(former) = scene(world).entries[slot].as_ref().map(|entry| entry.row) else { continue };
        let Ok(Target::Node(node)) = world.target(former.handle) else { continue };
        let (row, updates) = (Row { id: world.tree.id(node), node, ..former }, world.tree.defines(node, UPDATE));
        let Scene { entries, by_node, families, .. } = scene(world);
        let Some(entry) = &mut entries[slot] else { continue };
        (entry.row, entry.updates, entry.place, entry.is_unplaced) = (row, updates, None, false);
        by_node.insert(node, row.slot);
        let family = &mut families[entry.family];
        family.updaters += usize::from(updates);
        family.rows.push(row);
        // After a rollback to before it was first started, the same part may have been given another id.
        let notices =
            [(former, false), (row, true)].map(|(row, has_joined)| Notice { row, has_joined, why: Why::Rollback });
        family.notices.iter_mut().filter(|_| row.id != former.id).for_each(|own| own.extend(notices));
    }
}

impl Scene {
    pub(crate) fn family(&mut self, name: &str) -> usize {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let cubes = Cubes { extent: (name == component::TRIGGER).then(|| "extent".to_owned()), ..Cubes::default() };
            self.families.push(Family { name: name.to_owned(), cubes, ..Family::default() });
            *self.by_name.entry(name.to_owned()).or_insert(self.families.len() - 1)
        })
    }

    /// The entry of a component that is still started.
    pub(crate) fn entry(&self, row: Row) -> Option<&Entry> {
        self.entries.get(row.slot as usize)?.as_ref().filter(|entry| entry.row.id == row.id)
    }

    /// All of a family, in order.
    pub(crate) fn rows(&mut self, family: usize) -> &[Row] {
        if std::mem::take(&mut self.families[family].is_untidy) {
            let mut rows = std::mem::take(&mut self.families[family].rows);
            rows.retain(|row| self.entry(*row).is_some_and(|entry| entry.family == family));
            rows.sort_by_key(|row| row.id);
            rows.dedup_by_key(|row| row.id);
            self.families[family].rows = rows;
        }
        &self.families[family].rows
    }

    /// The same, for a family that nothing has joined or left since [`Scene::rows`].
    pub(crate) fn tidy_rows(&self, family: usize) -> &[Row] {
        &self.families[family].rows
    }

    pub(crate) fn unplace(&mut self, slot: u32) {
        let entry = self.entries[slot as usize].as_mut().filter(|entry| self.families[entry.family].grid.is_some());
        if entry.is_some_and(|entry| !std::mem::replace(&mut entry.is_unplaced, true)) {
            self.unplaced.push(slot);
        }
    }
}

/// Whether `row` still acts: it is started, and not disabled.
pub(crate) fn acts(world: &World, row: Row) -> bool {
    let flags = world.tree.is_alive(row.node).then(|| world.tree.flags(row.node));
    flags.is_some_and(|flags| flags.has(Flags::STARTED) && !flags.has(Flags::MUTED))
}

/// The started components of a family, in order, and a mark that stays the same for as long as they and their nodes do.
pub fn rows<'a>(world: &'a mut World, family: &str) -> (&'a [Row], (u64, u64)) {
    settle(world);
    let scene = scene(world);
    let Some(&family) = scene.by_name.get(family) else { return (&[], (scene.era, 0)) };
    let stamp = (scene.era, scene.families[family].stamp);
    (scene.rows(family), stamp)
}

/// How many loads, reloads and rollbacks there have been.
pub fn era(world: &World) -> u64 {
    world.layers.get::<Scene>().era
}

/// Who has joined and left a family since the last call, in order. The first call begins to keep that, and gives none.
pub fn take_notices(world: &mut World, family: &str) -> Vec<Notice> {
    settle(world);
    let family = scene(world).family(family);
    scene(world).families[family].notices.replace(Vec::new()).unwrap_or_default()
}
