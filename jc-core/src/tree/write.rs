//! Writing to a member that is there. A write keeps the member's kind, and goes through a reference.

use std::ptr::NonNull;

use super::read::{Found, Walk};
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::not_a_lane;
use crate::{Error, ErrorKind, Result, Route, Start, Step, Tag, Val, Value, World, with_article};

/// The kinds as a write tells them apart.
#[derive(PartialEq, Eq)]
enum Family<'a> {
    Number,
    /// An object, a list or null.
    Node,
    Named(&'a str),
}

impl World {
    /// Writes `val` to what is at `route` from `from`.
    #[inline]
    pub fn write(&mut self, from: Val, route: Route<'_>, val: Val) -> Result<()> {
        if let (Start::Up(0), Some(node)) = (route.start, from.to_node())
            && (self.tree.hot().poke(node, route.steps, val) || self.tree.write_first(node, route.steps, val)?)
        {
            return Ok(());
        }
        self.write_slowly(from, route, val).map(|()| self.settle_resources())
    }

    fn write_slowly(&mut self, from: Val, route: Route<'_>, val: Val) -> Result<()> {
        let Some((last, steps)) = route.steps.split_last() else {
            return Err(Error::new(ErrorKind::Invalid, "a write needs the name of a member"));
        };
        let walk = &mut Walk::new(Intent::Use, route.text);
        let mut holder = self.tree.reach(from, Route { steps, ..route }, walk)?;
        let Some(asked) = holder.val.to_node() else {
            self.tree.field(holder.val, *last, walk)?;
            holder.fields.push(*last);
            return self.tree.write_field(&holder, val, walk);
        };
        let loc = self.tree.slot(asked, *last, walk)?;
        let old = self.tree.settled(loc);
        if old.tag() != Tag::LINK && !old.is_bound() {
            return self.write_slot(loc, val);
        }
        let replaces = val.to_node().is_some() || val.tag() == Tag::NULL;
        match self.tree.deref(loc, asked, walk) {
            Err(error) if replaces && error.kind() == ErrorKind::NotFound => self.store(loc, val, false),
            Err(error) => Err(error),
            Ok(Found { val: target, loc: through, .. })
                if replaces && (val.to_node().is_some() || target.to_node().is_some() || through.is_none()) =>
            {
                if !through.is_some_and(|through| self.tree.raw(through).is_open()) {
                    self.tree.check_kind(loc, target, val)?;
                }
                self.store(loc, val, false)
            }
            Ok(target) => match target.loc {
                Some(through) if target.fields.is_empty() => self.write_slot(through, val),
                Some(_) => self.tree.write_field(&target, val, walk),
                None => self.tree.check_kind(loc, target.val, val),
            },
        }
    }

    fn write_slot(&mut self, loc: Loc, val: Val) -> Result<()> {
        let old = self.tree.settled(loc);
        match old.tag() {
            Tag::FAULT => return Err(self.tree.defs.fault_of(old)),
            _ if old.is_open() => {}
            Tag::CHILD | Tag::LAZY | Tag::OBJECT | Tag::STRONG => {
                self.tree.check_kind(loc, Val::object(NodeId::ROOT), val)?
            }
            Tag::GAUGE => {}
            _ => self.tree.check_kind(loc, old, val)?,
        }
        self.store(loc, val, false)
    }
}

impl Tree {
    /// Writes a plain value over one of its kind, in a part of `node` that may not have a row or a node yet.
    /// Returns false, having only looked, for any other write.
    fn write_first(&mut self, mut node: NodeId, steps: &[Step], val: Val) -> Result<bool> {
        let Some((last, steps)) = steps.split_last() else { return Ok(false) };
        for step in steps {
            match self.own_slot(node, *step).map(|loc| self.child(loc)).transpose()?.flatten() {
                Some(child) => node = child,
                None => return Ok(false),
            }
        }
        let Some((loc, old)) = self.own_slot(node, *last).map(|loc| (loc, self.raw(loc))) else { return Ok(false) };
        if !old.takes_plainly(val) {
            return Ok(false);
        }
        self.own(node)?;
        self.mark_dirty(node);
        self.set_raw(loc, val.written_over(old));
        Ok(true)
    }

    fn family(&self, val: Val) -> Family<'_> {
        match val.tag() {
            Tag::INT | Tag::FLOAT => Family::Number,
            Tag::NULL | Tag::OBJECT | Tag::STRONG => Family::Node,
            _ => Family::Named(self.type_name(val)),
        }
    }

    fn check_kind(&self, loc: Loc, old: Val, new: Val) -> Result<()> {
        let takes = match self.family(old) {
            family if family == self.family(new) => return Ok(()),
            Family::Number => "a number".to_owned(),
            Family::Node => "an object, a list or null".to_owned(),
            Family::Named(name) => with_article(name),
        };
        let message = format!("{} takes {takes}, not {}", self.describe_slot(loc), with_article(self.type_name(new)));
        Err(Error::new(ErrorKind::WrongKind, message).with_help("a write keeps a member's kind; `put` changes it"))
    }

    pub(super) fn describe_slot(&self, loc: Loc) -> String {
        let mut name = String::new();
        self.show(self.name_at(loc), &mut name);
        format!("`{name}` of {}", self.describe(loc.node))
    }

    fn write_field(&mut self, target: &Found, new: Val, walk: &Walk<'_>) -> Result<()> {
        let loc =
            target.loc.ok_or_else(|| Error::new(ErrorKind::Invalid, "this value is a copy, and no member has it"))?;
        let old = self.raw(loc);
        self.own(loc.node)?;
        let changed = self.set_field(old, &target.fields, new, walk)?;
        self.replace_plain(loc, changed);
        Ok(())
    }

    fn replace_plain(&mut self, loc: Loc, val: Val) {
        let old = self.raw(loc);
        self.retain(val);
        self.release(old);
        self.mark_dirty(loc.node);
        self.set_raw(loc, val.written_over(old));
        if val.is_native() {
            self.renew_resource(loc);
        }
    }

    /// A copy of the vector or native value `val` with the field at `route` set to `new`.
    pub fn with_field(&mut self, val: Val, route: Route<'_>, new: Val) -> Result<Val> {
        let copy = self.detached(val);
        self.set_field(copy, route.steps, new, &Walk::new(Intent::Use, route.text))
    }

    /// Sets a field. A live native value is changed in place; any other comes back as a changed copy.
    fn set_field(&mut self, val: Val, fields: &[Step], new: Val, walk: &Walk<'_>) -> Result<Val> {
        let Some((first, rest)) = fields.split_first() else { return Ok(new) };
        let old = self.field(val, *first, walk)?;
        let new = self.set_field(old, rest, new, walk)?;
        let Some(native) = self.native_ref(val) else {
            let changed =
                first.lane().zip(new.to_number()).and_then(|(lane, number)| val.with_lane(lane, number as f32));
            return changed.ok_or_else(|| not_a_lane(self.type_name(new)));
        };
        let index = native.info.field_index(first.key).unwrap_or_default();
        let plain = Value::from_inert(new).or_else(|| self.text(new).map(|text| Value::String(text.to_owned())));
        let plain = plain.ok_or_else(|| self.wrong_kind("a plain value for a field", new))?;
        let val = if val.tag() == Tag::NATIVE { val } else { self.native(native.to_owned())? };
        self.state.natives.set_field(val, index, plain).map(|()| val)
    }

    /// The address of the native value at `route`, for the host to change it. It counts as written from now on.
    /// `accept` sees the value first, and may refuse it.
    pub fn native_to_change(
        &mut self,
        from: Val,
        route: Route<'_>,
        accept: impl FnOnce(&Self, Val) -> Result<()>,
    ) -> Result<NonNull<u8>> {
        let found = self.reach(from, route, &mut Walk::new(Intent::Use, route.text))?;
        accept(self, found.val)?;
        let native = self.native_ref(found.val).zip(found.loc);
        let (native, loc) = native.ok_or_else(|| self.wrong_kind("a native value", found.val))?;
        let val = if found.val.tag() == Tag::NATIVE { found.val } else { self.native(native.to_owned())? };
        self.own(loc.node)?;
        self.replace_plain(loc, val);
        Ok(self.state.natives.address(val))
    }

    /// Sets a read-only member, such as a timer's `now`. That does not count as a write.
    pub fn set_gauge(&mut self, node: NodeId, key: crate::Key, value: f64) -> Result<()> {
        if let Some(loc) = self.own_slot(node, Step::member(key)).filter(|_| !self[node].flags.has(Flags::LIST)) {
            self.own(node)?;
            self.set_raw(loc, Val::float(value).retagged(Tag::GAUGE));
        }
        Ok(())
    }
}
