//! The tree as the language describes it, with nothing lazy or shared: each copy is made in full, and nothing is freed.

use std::collections::HashMap;

use jc_runtime::{Handle, Kind, V2, Value, World};

use crate::Badge;

pub type Id = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Plain(Value),
    Badge(Badge),
    Child(Id),
    Reference { target: Id, strong: bool, by: Maker },
}

/// Who made a reference, which decides where it points in a copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maker {
    Game,
    File,
    /// `-tw core` or `-ts core`.
    Polymorphic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    List,
    Ordered,
    Sorted,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    /// The items of a list have no names.
    pub slots: Vec<(String, Slot)>,
    pub parent: Option<Id>,
    pub removed: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    pub nodes: Vec<Node>,
}

/// `DOCS`.
pub const TOP: Id = 0;
/// What a reference that found nothing points at.
const NOTHING: Id = 1;

pub fn join(path: &str, name: &str) -> String {
    let name = name.replace('~', "~0").replace('/', "~1");
    if path.is_empty() { name } else { format!("{path}/{name}") }
}

impl Model {
    pub fn new() -> Self {
        let mut model = Self::default();
        model.make(Shape::Ordered);
        model.make(Shape::List);
        model
    }

    pub fn make(&mut self, shape: Shape) -> Id {
        self.nodes.push(Node { shape, slots: Vec::new(), parent: None, removed: false });
        self.nodes.len() - 1
    }

    pub fn name(&self, node: Id, index: usize) -> String {
        let node = &self.nodes[node];
        if node.shape == Shape::List { index.to_string() } else { node.slots[index].0.clone() }
    }

    pub fn index(&self, node: Id, name: &str) -> Option<usize> {
        match self.nodes[node].shape {
            Shape::List => name.parse().ok(),
            _ => self.nodes[node].slots.iter().position(|(key, _)| key == name),
        }
    }

    fn place(&self, node: Id) -> Option<(Id, usize)> {
        let parent = self.nodes[node].parent?;
        Some((parent, self.nodes[parent].slots.iter().position(|(_, slot)| *slot == Slot::Child(node))?))
    }

    pub fn path(&self, node: Id) -> String {
        self.place(node).map_or(String::new(), |(parent, index)| join(&self.path(parent), &self.name(parent, index)))
    }

    pub fn outwards(&self, node: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// `node` and all in it.
    pub fn inwards(&self, node: Id) -> Vec<Id> {
        let children = self.nodes[node].slots.iter().flat_map(|(_, slot)| match slot {
            Slot::Child(child) => self.inwards(*child),
            _ => Vec::new(),
        });
        [node].into_iter().chain(children).collect()
    }

    /// The object or list that a slot reads as.
    pub fn target(&self, slot: &Slot) -> Option<Id> {
        match *slot {
            Slot::Child(child) => Some(child),
            Slot::Reference { target: NOTHING, .. } => None,
            Slot::Reference { target, strong, .. } => Some(target).filter(|_| strong || !self.nodes[target].removed),
            _ => None,
        }
    }

    fn discard(&mut self, slot: Slot) {
        if let Slot::Child(child) = slot {
            self.nodes[child].parent = None;
            self.inwards(child).into_iter().for_each(|node| self.nodes[node].removed = true);
        }
    }

    fn adopt(&mut self, node: Id, slot: &Slot) {
        if let Slot::Child(child) = *slot {
            if self.nodes[node].removed {
                self.discard(slot.clone());
            }
            self.nodes[child].parent = Some(node);
        }
    }

    pub fn put(&mut self, node: Id, name: &str, slot: Slot) {
        let Some(index) = self.index(node, name) else {
            let Node { shape, slots, .. } = &self.nodes[node];
            let is_before = |(key, _): &&(String, Slot)| *shape != Shape::Sorted || key.as_str() < name;
            return self.insert(node, slots.iter().filter(is_before).count(), name, slot);
        };
        if matches!(slot, Slot::Reference { target, .. } if self.nodes[node].slots[index].1 == Slot::Child(target)) {
            return;
        }
        let old = std::mem::replace(&mut self.nodes[node].slots[index].1, slot.clone());
        self.discard(old);
        self.adopt(node, &slot);
    }

    pub fn insert(&mut self, node: Id, index: usize, name: &str, slot: Slot) {
        self.adopt(node, &slot);
        self.nodes[node].slots.insert(index, (name.to_owned(), slot));
    }

    pub fn delete(&mut self, node: Id, index: usize) {
        let (_, old) = self.nodes[node].slots.remove(index);
        self.discard(old);
    }

    pub fn destroy(&mut self, node: Id) {
        let (parent, index) = self.place(node).unwrap();
        self.delete(parent, index);
    }

    pub fn take(&mut self, node: Id) {
        let (parent, index) = self.place(node).unwrap();
        match self.nodes[parent].shape {
            Shape::List => drop(self.nodes[parent].slots.remove(index)),
            _ => self.nodes[parent].slots[index].1 = Slot::Plain(Value::Null),
        }
        self.nodes[node].parent = None;
    }

    pub fn copy(&mut self, source: Id) -> Id {
        let originals = self.inwards(source);
        let copies: HashMap<Id, Id> = originals.iter().copied().zip(self.nodes.len()..).collect();
        for original in originals {
            let mut node = self.nodes[original].clone();
            node.parent = node.parent.and_then(|parent| copies.get(&parent).copied());
            for (_, slot) in &mut node.slots {
                if let Slot::Child(target) | Slot::Reference { target, by: Maker::Game, .. } = slot {
                    *target = copies.get(target).copied().unwrap_or(*target);
                }
            }
            self.nodes.push(node);
        }
        self.bind(copies[&source]);
        copies[&source]
    }

    /// Points each polymorphic reference in `top` at the `core` beside it.
    pub fn bind(&mut self, top: Id) {
        for node in self.inwards(top) {
            let Some(aim) = self.nodes[node].slots.iter().position(|(name, _)| name == "aim") else { continue };
            let core = self.index(node, "core").and_then(|core| self.target(&self.nodes[node].slots[core].1));
            if let Slot::Reference { target, by: Maker::Polymorphic, .. } = &mut self.nodes[node].slots[aim].1 {
                *target = core.unwrap_or(NOTHING);
            }
        }
    }
}

/// Compares a world with a model.
pub struct Comparison<'a> {
    pub model: &'a Model,
    pub world: &'a mut World,
    pub top: Handle,
    /// In a world that was loaded from a dump, which cannot say that an object is removed.
    pub skips_removed: bool,
}

impl Comparison<'_> {
    /// Compares the object or list at `path`, and `depth` levels under it.
    pub fn node(&mut self, node: Id, path: &str, depth: u32) {
        let Node { shape, slots, .. } = &self.model.nodes[node];
        let kind = if *shape == Shape::List { Kind::List } else { Kind::Object };
        assert_eq!(self.world.kind(self.top, path), Ok(kind), "{path}");
        let names: Vec<String> = (0..slots.len()).map(|index| self.model.name(node, index)).collect();
        assert_eq!(self.world.keys(self.top, path).as_ref(), Ok(&names), "{path}");
        if depth > 0 {
            (0..slots.len()).for_each(|index| self.slot(node, index, path, depth - 1));
        }
    }

    pub fn slot(&mut self, node: Id, index: usize, path: &str, depth: u32) {
        let (model, top) = (self.model, self.top);
        let (slot, path) = (&model.nodes[node].slots[index].1, &join(path, &model.name(node, index)));
        match (slot, model.target(slot)) {
            (Slot::Plain(value), _) => assert_eq!(self.world.get(top, path).as_ref(), Ok(value), "{path}"),
            (Slot::Badge(badge), _) => assert_eq!(self.world.borrow(top, path), Ok(badge), "{path}"),
            (_, None) => assert_eq!(self.world.get(top, path), Ok(Value::Null), "{path}"),
            (_, Some(target)) if model.nodes[target].removed && self.skips_removed => {}
            (_, Some(target)) => {
                let found = self.world.get::<Handle>(top, path).unwrap_or_else(|error| panic!("{path}: {error}"));
                assert_eq!(self.world.is_alive(found), !model.nodes[target].removed, "{path}");
                if model.nodes[target].removed {
                    return self.node(target, path, depth.min(2));
                }
                assert_eq!(self.world.get(top, model.path(target)), Ok(found), "{path}");
                if matches!(slot, Slot::Child(_)) {
                    self.node(target, path, depth);
                }
            }
        }
    }
}

pub fn v2(x: f32, y: f32) -> Slot {
    Slot::Plain(V2::new(x, y).into())
}
