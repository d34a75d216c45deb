//! Lazy copies cannot be told from full ones: the same random edits leave a world and an eager model alike.

use fastrand::Rng;
use jc_runtime::{Handle, Snapshot, Value, World};

use crate::content::random_files;
use crate::model::{Comparison, Id, Maker, Model, Shape, Slot, TOP, join, v2};
use crate::{Badge, for_seeds, pick, world_of};

/// A world and its model, edited in step. Each object is reached by its path, so that the rest stays untouched.
pub struct Pair {
    pub model: Model,
    pub world: World,
    pub docs: Handle,
    handles: Vec<(Id, Handle)>,
    retained: Vec<(Id, Handle)>,
    /// Handles to what a rollback undid.
    undone: Vec<Handle>,
    saved: Option<(Snapshot, Model, u64)>,
}

impl Pair {
    pub fn new(rng: &mut Rng) -> Self {
        let (files, model) = random_files(rng);
        let mut world = world_of(&files);
        let root = world.root();
        let docs = world.get(root, "DOCS").unwrap();
        Self { model, world, docs, handles: Vec::new(), retained: Vec::new(), undone: Vec::new(), saved: None }
    }

    /// A file or something in one, and a path to it, which may pass through references.
    fn wander(&self, rng: &mut Rng) -> (Id, String) {
        let (mut node, mut path) = (TOP, String::new());
        for _ in 0..pick(rng, &[1, 2, 2, 3, 3, 3, 4, 4, 5, 6]) {
            let slots = self.model.nodes[node].slots.iter().enumerate();
            let ways: Vec<_> = slots.filter_map(|(index, (_, slot))| Some((index, self.model.target(slot)?))).collect();
            let Some((index, next)) = rng.choice(ways) else { break };
            (node, path) = (next, join(&path, &self.model.name(node, index)));
        }
        (node, path)
    }

    /// Something in a file that has not been removed.
    fn living(&mut self, rng: &mut Rng) -> Option<(Id, Handle)> {
        let (node, path) = self.wander(rng);
        let is_fit = !self.model.nodes[node].removed && self.model.nodes[node].parent != Some(TOP);
        is_fit.then(|| (node, self.world.get(self.docs, path).unwrap()))
    }

    fn is_small(&self, node: Id) -> bool {
        self.model.inwards(node).len() < 100
    }

    fn value(&mut self, rng: &mut Rng) -> (Slot, Value) {
        let number = rng.i32(100..200);
        let plain = |value: Value| (Slot::Plain(value.clone()), value);
        match (rng.u8(..12), self.living(rng)) {
            (0, _) => plain(pick(rng, &["text", "=v2 1 2", "=", "=p -r hp", "it's \"so\"\n", ""]).into()),
            (1, _) => plain(pick(rng, &[Value::Null, true.into(), 0.5.into(), 2.0.into()])),
            (2, _) => {
                let badge = Badge { rank: number, label: pick(rng, &["old", "two words", "=fn", "7"]).into() };
                (Slot::Badge(badge.clone()), self.world.native(badge).unwrap().into())
            }
            (3, _) => match pick(rng, &[Shape::List, Shape::Ordered, Shape::Sorted]) {
                Shape::List => (Slot::Child(self.model.make(Shape::List)), Value::List(vec![])),
                Shape::Ordered => (Slot::Child(self.model.make(Shape::Ordered)), Value::Object(vec![])),
                Shape::Sorted => {
                    (Slot::Child(self.model.make(Shape::Sorted)), self.world.create_sorted().unwrap().into())
                }
            },
            (4..=8, Some((target, handle))) => {
                let strong = rng.bool();
                (
                    Slot::Reference { target, strong, by: Maker::Game },
                    if strong { Value::Strong(handle) } else { handle.into() },
                )
            }
            (9 | 10, Some((source, handle))) if self.is_small(source) => {
                (Slot::Child(self.model.copy(source)), self.world.copy(handle).unwrap().into())
            }
            _ => plain(number.into()),
        }
    }

    /// Stores a value under some name or index. `core` is never written, so `aim` only ever binds to an object.
    fn store(&mut self, rng: &mut Rng, (node, path): (Id, &str), (slot, value): (Slot, Value)) {
        let len = self.model.nodes[node].slots.len();
        let name = match self.model.nodes[node].shape {
            Shape::List if len == 0 || rng.u8(..4) > 0 => {
                let index = if rng.bool() { len } else { rng.usize(..=len) };
                self.world.insert(self.docs, path, index, value).unwrap();
                return self.model.insert(node, index, "", slot);
            }
            Shape::List => rng.usize(..len).to_string(),
            _ if rng.bool() => format!("k{}", rng.u8(..)),
            _ => pick(rng, &["hp", "part", "other", "items", "link", "none", "badge", "a/b~", "7", "="]).to_owned(),
        };
        self.world.put(self.docs, join(path, &name), value).unwrap();
        self.model.put(node, &name, slot);
    }

    fn write(&mut self, rng: &mut Rng, node: Id, index: usize, path: &str) {
        let (world, docs, number) = (&mut self.world, self.docs, rng.i32(200..300));
        let path = &join(path, &self.model.name(node, index));
        match &mut self.model.nodes[node].slots[index].1 {
            Slot::Plain(Value::V2(old)) => {
                world.set(docs, join(path, "x"), number).unwrap();
                self.model.nodes[node].slots[index].1 = v2(number as f32, old.y);
            }
            Slot::Plain(value @ (Value::Int(_) | Value::String(_))) => {
                *value = if matches!(value, Value::Int(_)) { number.into() } else { number.to_string().into() };
                world.set(docs, path, value.clone()).unwrap();
            }
            Slot::Badge(badge) if rng.bool() => {
                badge.rank = number;
                world.set(docs, join(path, "rank"), number).unwrap();
            }
            Slot::Badge(badge) => {
                badge.label.push('+');
                world.borrow_mut::<Badge>(docs, path).unwrap().label.push('+');
            }
            _ => {}
        }
    }

    fn spawn(&mut self, rng: &mut Rng) -> Option<()> {
        let (source, source_handle) = self.living(rng).filter(|(source, _)| self.is_small(*source))?;
        let (parent, parent_handle) = self.living(rng)?;
        let (copy, handle) = (self.model.copy(source), self.world.spawn(source_handle, parent_handle, ()).unwrap());
        match self.model.nodes[parent].shape {
            Shape::List => self.model.put(parent, "", Slot::Child(copy)),
            _ => self.model.put(parent, self.world.path_of(handle).unwrap()?.rsplit('/').next()?, Slot::Child(copy)),
        }
        self.handles.push((copy, handle));
        None
    }

    fn relocate(&mut self, rng: &mut Rng) -> Option<()> {
        let ((node, handle), (parent, _)) = (self.living(rng)?, self.living(rng)?);
        self.model.take(node);
        self.world.take(handle).unwrap();
        if self.model.outwards(parent).any(|outer| outer == node) {
            self.model.inwards(node).into_iter().for_each(|inner| self.model.nodes[inner].removed = true);
            self.world.destroy(handle).unwrap();
        } else {
            self.store(rng, (parent, &self.model.path(parent)), (Slot::Child(node), handle.into()));
        }
        None
    }

    fn roll_back(&mut self) {
        let Some((snapshot, model, hash)) = &self.saved else { return };
        self.world.restore(snapshot).unwrap();
        assert_eq!(self.world.hash(), Ok(*hash));
        self.model = model.clone();
        for handles in [&mut self.handles, &mut self.retained] {
            self.undone
                .extend(handles.extract_if(.., |(node, _)| *node >= model.nodes.len()).map(|(_, handle)| handle));
        }
        // One that was removed before the snapshot was only in it if it was retained by then.
        for (_, handle) in self.retained.extract_if(.., |(node, _)| model.nodes[*node].removed) {
            self.world.release(handle).unwrap();
        }
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let (node, path) = self.wander(rng);
        let len = self.model.nodes[node].slots.len();
        let index = rng.choice(0..len);
        match (rng.u8(..40), index) {
            (0..=9, _) => {
                let value = self.value(rng);
                self.store(rng, (node, &path), value);
            }
            (10..=16, Some(index)) => self.write(rng, node, index, &path),
            (17..=18, Some(index)) => {
                self.world.delete(self.docs, join(&path, &self.model.name(node, index))).unwrap();
                self.model.delete(node, index);
            }
            (19..=22, _) => _ = self.spawn(rng),
            (23..=25, _) => _ = self.relocate(rng),
            (26, _) => {
                if let Some((node, handle)) = self.living(rng) {
                    self.world.destroy(handle).unwrap();
                    self.model.destroy(node);
                }
            }
            (27..=29, _) if self.model.nodes[node].shape == Shape::List => {
                let keys: Vec<u8> = (0..len).map(|_| rng.u8(..8)).collect();
                self.world.sort(self.docs, path, &keys[..]).unwrap();
                let mut items: Vec<_> = keys.into_iter().zip(self.model.nodes[node].slots.drain(..)).collect();
                items.sort_by_key(|(key, _)| *key);
                self.model.nodes[node].slots = items.into_iter().map(|(_, item)| item).collect();
            }
            (30, _) if !self.model.nodes[node].removed && self.model.nodes[node].parent != Some(TOP) => {
                for number in 0..rng.i32(30..140) {
                    let (at, value) = (self.model.path(node), Value::from(number));
                    self.store(rng, (node, &at), (Slot::Plain(value.clone()), value));
                }
            }
            (31, _) => _ = self.world.collect_cycles().unwrap(),
            (32, _) => {
                self.saved = Some((self.world.snapshot().unwrap(), self.model.clone(), self.world.hash().unwrap()))
            }
            (33, _) if rng.bool() => self.roll_back(),
            (34..=35, _) => {
                let found = self.living(rng);
                self.handles.extend(found);
            }
            (36, _) => match self.living(rng).filter(|_| rng.bool()) {
                Some((node, handle)) => {
                    self.world.retain(handle).unwrap();
                    self.retained.push((node, handle));
                }
                None => self.retained.pop().into_iter().for_each(|(_, handle)| self.world.release(handle).unwrap()),
            },
            (_, Some(index)) => {
                let hash = self.world.hash();
                self.comparison().slot(node, index, &path, rng.u32(..2));
                assert_eq!(self.world.hash(), hash, "reading in {path}");
            }
            _ => {}
        }
    }

    fn comparison(&mut self) -> Comparison<'_> {
        Comparison { model: &self.model, world: &mut self.world, top: self.docs, skips_removed: false }
    }

    fn compare(&mut self) {
        let hash = self.world.hash();
        for (node, handle) in self.handles.iter().chain(&self.retained) {
            let (path, removed) = (self.model.path(*node), self.model.nodes[*node].removed);
            assert_eq!(self.world.is_alive(*handle), !removed, "the handle of {path}");
            assert!(removed || self.world.get(self.docs, &path) == Ok(*handle), "the handle of {path}");
        }
        for (node, handle) in &self.retained {
            assert_eq!(self.world.len(*handle, ""), Ok(self.model.nodes[*node].slots.len()));
        }
        assert!(self.undone.iter().all(|handle| !self.world.is_alive(*handle)));
        self.comparison().node(TOP, "", u32::MAX);
        assert_eq!(self.world.hash(), hash);
        assert_eq!(self.world.take_messages(), []);
    }
}

#[test]
fn random_edits_match_an_eager_model() {
    for_seeds(300, |rng| {
        let mut pair = Pair::new(rng);
        for _ in 0..2 {
            (0..rng.usize(..200)).for_each(|_| pair.edit(rng));
            pair.compare();
        }
    });
}
