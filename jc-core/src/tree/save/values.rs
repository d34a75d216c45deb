//! Values, into a save and out of one.

use super::loader::corrupt;
use super::{Loader, Saver};
use crate::defs::LinkId;
use crate::image::{Binding, HomeStep, Kept, MemberName, Method, Name, Pack, Value};
use crate::tree::{NodeId, PackId};
use crate::{Error, Key, MethodId, Result, Step, Tag, Val};

/// A save repeats a name for each subscription and posted call.
const LONGEST_NAME: usize = 256;

impl Saver<'_> {
    /// A key, with its text if the world has that.
    pub fn name(&self, key: Key) -> Name {
        let text = self.world.tree.defs.name(key).filter(|text| text.len() <= LONGEST_NAME);
        text.map_or(Name::Key(key.to_bits()), |name| Name::Text(name.to_owned()))
    }

    /// The number of a method in the image, which carries its code.
    pub fn method(&mut self, top: MethodId) -> Result<u32> {
        let stack = std::iter::successors(Some(top), |method| self.world.tree.defs.method(*method).below);
        for method in
            stack.take_while(|method| !self.methods.contains_key(method)).collect::<Vec<_>>().into_iter().rev()
        {
            let own = self.world.tree.defs.method(method);
            let saved = match (own.layer, own.below.map(|below| self.methods[&below])) {
                (Some(layer), below) => Method::Script { excerpt: self.excerpt(layer)?, below },
                (None, _) => Method::Native(own.name.to_string()),
            };
            self.methods.insert(method, self.image.methods.len() as u32);
            self.image.methods.push(saved);
        }
        Ok(self.methods[&top])
    }

    /// The values in a pack.
    pub fn values(&mut self, pack: PackId) -> Result<Vec<Kept>> {
        let vals = self.world.tree.pack(pack).to_vec();
        let kept = |val: Val| {
            let value = match val.to_node() {
                Some(node) if val.tag() == Tag::OBJECT => Value::Weak(self.object(node)?),
                _ => self.value(val.unmarked())?,
            };
            Ok(Kept { value, pins: val.is_written() })
        };
        vals.into_iter().map(kept).collect()
    }

    fn pack(&mut self, pack: PackId) -> Result<u32> {
        if let Some(known) = self.packs.get(&pack.0) {
            return Ok(*known);
        }
        let (owner, is_cursor) = self.world.tree.pack_keeper(pack);
        let saved =
            Pack { owner: owner.map(|owner| self.object(owner)).transpose()?, is_cursor, values: self.values(pack)? };
        self.image.packs.push(saved);
        Ok(*self.packs.entry(pack.0).or_insert(self.image.packs.len() as u32 - 1))
    }

    /// What a slot holds.
    pub(super) fn value(&mut self, val: Val) -> Result<Value> {
        let (tree, [x, y, z]) = (&self.world.tree, val.lanes());
        Ok(match val.tag() {
            _ if val.is_bound() => Value::Bound(Box::new(self.binding(val)?)),
            Tag::BOOL => Value::Bool(val.is_true()),
            Tag::INT => Value::Int(val.as_int()),
            Tag::FLOAT => Value::Float(val.as_float()),
            Tag::GAUGE => Value::Gauge(val.as_float()),
            Tag::V2 => Value::V2([x, y]),
            Tag::V3 => Value::V3([x, y, z]),
            Tag::TEXT => Value::Text(self.text(val)),
            Tag::STRING => Value::String(self.text(val)),
            Tag::METHOD => Value::Method(self.method(MethodId(val.id()))?),
            Tag::DEF_NATIVE | Tag::NATIVE => self.native(val)?,
            Tag::OBJECT if tree.is_alive(val.as_node()) => Value::Weak(self.object(val.as_node())?),
            Tag::STRONG => Value::Strong(self.object(val.as_node())?),
            Tag::CHILD => Value::Child(self.object(val.as_node())?),
            Tag::PACK => Value::Pack(self.pack(PackId(val.id()))?),
            Tag::LINK => Value::Link(self.excerpt(tree.defs.links[val.id() as usize].layer)?),
            Tag::FAULT => Value::Faulty,
            _ => Value::Null,
        })
    }

    pub(super) fn binding(&mut self, bound: Val) -> Result<Binding> {
        let (tree, node) = (&self.world.tree, bound.as_node());
        let layer = tree.defs.links[tree.unbound(bound).id() as usize].layer;
        let steps = match bound.tag() {
            Tag::WEAK_MEMBER | Tag::STRONG_MEMBER => tree.tails.all[bound.aux() as usize].1.clone(),
            _ => [].into(),
        };
        let is_there =
            matches!(bound.tag(), Tag::STRONG | Tag::STRONG_MEMBER) || bound.tag() != Tag::NULL && tree.is_alive(node);
        let step = |(depth, step): (usize, &Step)| {
            let field = MemberName { name: self.name(step.key), not: None, is_defined: false };
            (if depth == 0 && is_there { self.member_name(node, step.key) } else { field }, step.index)
        };
        let steps = steps.iter().enumerate().map(step).collect();
        Ok(Binding { link: self.excerpt(layer)?, object: is_there.then(|| self.object(node)).transpose()?, steps })
    }
}

impl Loader<'_> {
    /// The key of a name.
    pub fn key(&mut self, name: &Name) -> Result<Key> {
        match name {
            Name::Text(text) => self.world.tree.defs.step(text).map(|step| step.key),
            Name::Key(key) => Ok(Key::from_bits(*key)),
        }
    }

    /// The method with this number, or why it can no longer be made. The outer error is for a faulty image.
    pub fn method(&self, number: u32) -> Result<Result<MethodId>> {
        self.methods.get(number as usize).cloned().ok_or_else(|| corrupt("a method"))
    }

    /// What the method with this number was called.
    pub fn method_name(&self, number: u32) -> Option<&str> {
        match self.image.methods.get(number as usize)? {
            Method::Native(name) => Some(name),
            Method::Script { excerpt, .. } => self
                .image
                .excerpts
                .get(*excerpt as usize)?
                .home
                .iter()
                .rev()
                .find_map(|step| if let HomeStep::Member(name) = step { Some(name.as_str()) } else { None }),
        }
    }

    pub(super) fn make_methods(&mut self) -> Result<()> {
        for method in &self.image.methods {
            let made = match *method {
                Method::Native(ref name) => self.world.tree.defs.native_named(name),
                Method::Script { excerpt, below } => {
                    let (layer, below) = (self.layer(excerpt)?, below.map(|below| self.method(below)).transpose()?);
                    below.transpose().and_then(|below| self.world.tree.defs.carried_method(layer, below))
                }
            };
            self.methods.push(made);
        }
        Ok(())
    }

    /// A pack of `owner` that has been retained once. An object that has been dropped is null in it.
    pub fn values(&mut self, owner: NodeId, values: &[Kept]) -> Result<PackId> {
        let pack = self.world.tree.kept_pack(owner, &[])?;
        for Kept { value, pins } in values {
            let val = match *value {
                Value::Pack(number) => Val::pack(*self.packs.get(number as usize).ok_or_else(|| corrupt("a pack"))?),
                Value::Weak(object) => self.referred(object)?.map_or(Val::NULL, Val::object),
                Value::Link(_) | Value::Bound(_) | Value::Gauge(_) => return Err(corrupt("a local")),
                _ => self.value(value, None)?.unwrap_or_default(),
            };
            self.world.tree.push_as_it_was(pack, val, *pins)?;
        }
        Ok(pack)
    }

    pub(super) fn make_packs(&mut self) -> Result<()> {
        let mut packs = Vec::new();
        for Pack { owner, is_cursor, values } in &self.image.packs {
            let owner = owner.map(|owner| self.object(owner)).transpose()?.flatten();
            let pack = self.values(owner.unwrap_or(NodeId::ROOT), values)?;
            self.world.tree.release(Val::pack(pack));
            if *is_cursor {
                self.world.tree.begin_following(pack);
            }
            packs.push(pack);
        }
        // Set last, so that a pack in a pack is refused as one that is not there.
        self.packs = packs;
        Ok(())
    }

    /// `value`, uncounted, or why it has to be dropped. `holder` is the object that has it, for the report.
    pub(super) fn value(&mut self, value: &Value, holder: Option<u32>) -> Result<Result<Val>> {
        let tree = &mut self.world.tree;
        Ok(Ok(match *value {
            Value::Null => Val::NULL,
            Value::Bool(value) => Val::bool(value),
            Value::Int(value) => Val::int(value),
            Value::Float(value) => Val::float(value),
            Value::Gauge(value) => Val::float(value).retagged(Tag::GAUGE),
            Value::V2([x, y]) => Val::vector(Tag::V2, [x, y, 0.0]),
            Value::V3(lanes) => Val::vector(Tag::V3, lanes),
            Value::Text(text) => self.string(text, true)?,
            Value::String(text) => self.string(text, false)?,
            Value::Native(ref native) => {
                self.native(native, holder).and_then(|native| self.world.tree.native(native))?
            }
            Value::InMemory(number) => tree
                .native(self.memory.natives.get(number as usize).cloned().ok_or_else(|| corrupt("a native value"))?)?,
            Value::Method(number) => return Ok(self.method(number)?.map(Val::method)),
            Value::Weak(object) => self.referred(object)?.map_or(Val::NULL, Val::object),
            Value::Strong(object) => {
                self.referred(object)?.map_or(Val::NULL, |node| Val::object(node).retagged(Tag::STRONG))
            }
            Value::Link(excerpt) => return Ok(self.link(excerpt)?.map(|link| Val::new(Tag::LINK, 0, link.0.into()))),
            Value::Bound(_) | Value::Child(_) | Value::Pack(_) | Value::Faulty => return Err(corrupt("a value")),
        }))
    }

    /// What a reference that the game stored leads to. If that is nothing, the report says so, once.
    fn referred(&mut self, object: u32) -> Result<Option<NodeId>> {
        let node = self.reference(object)?;
        if node.is_none() && self.report.missed.insert(object) {
            self.note_loss(object, None, "it is gone, so what referred to it reads null");
        }
        Ok(node)
    }

    pub(super) fn link(&mut self, excerpt: u32) -> Result<Result<LinkId, Error>> {
        self.layer(excerpt).map(|layer| self.world.tree.defs.carried_link(layer))
    }

    /// Whether `link` is written as the one that was bound, so that the binding still counts.
    pub(super) fn is_same_link(&self, link: LinkId, binding: &Binding) -> bool {
        let (defs, link) = (&self.world.tree.defs, &self.world.tree.defs.links[link.0 as usize]);
        let json = (self.codec.write)(&|out| defs.store.send(defs.store[link.layer.site], out));
        self.image.excerpts.get(binding.link as usize).is_some_and(|excerpt| excerpt.json == json)
    }

    /// What a slot holds for `binding`, counted, unless its target has been dropped.
    pub(super) fn bound(&mut self, link: LinkId, binding: &Binding) -> Result<Option<Val>> {
        let node = match binding.object.map(|object| self.object(object)).transpose()? {
            Some(None) => return Ok(None),
            node => node.flatten(),
        };
        let mut steps = Vec::new();
        for (name, index) in &binding.steps {
            let key = match binding.object.filter(|_| steps.is_empty()) {
                Some(object) => self.member_key(object, name)?,
                None => self.key(&name.name)?,
            };
            steps.push(Step { key, index: *index });
        }
        Ok(Some(self.world.tree.bind_to(link, node, &steps)))
    }
}
