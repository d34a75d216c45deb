//! Reading, writing and looping over members, items and fields.
//!
//! After `a.b.c = 1` or `a.b.f()`, Rhai writes `b` back to `a` in case it has changed. Taken as a write, that would mark
//! the member as written, replace a reference, or fail on a read-only one. So a value that an assignment went through
//! carries a [`Change`], which says what is left to do, and a write outside any assignment counts only if it differs.

use jc_core::{Flags, Intent, PackId, Result, Route, Step, Val};
use rhai::{Dynamic, ImmutableString, Position};

use super::errors::{Thrown, unchangeable};
use super::frame::Frame;
use super::gate::Gate;
use super::value::{Change, Held, from_rhai, node_of, to_rhai};

impl Frame<'_> {
    /// The step for `key`, and its text for messages, since the world does not know a name that is only looked up.
    fn step(&mut self, key: &Dynamic) -> Result<(Step, String)> {
        if let Some(name) = key.read_lock::<ImmutableString>() {
            self.world.spend(name.len() / 16)?;
            return Ok((Step::named(&name), Route::escape(&name).into_owned()));
        }
        let key = from_rhai(self.world, key)?;
        let index = self.world.tree.whole(key).map_err(|_| self.world.tree.wrong_kind("a name or an index", key))?;
        Ok((Step::numbered(index), index.to_string()))
    }

    pub fn read(&mut self, holder: &Dynamic, key: &Dynamic) -> Result<Dynamic> {
        let (holder, (step, text)) = (from_rhai(self.world, holder)?, self.step(key)?);
        let tree = &mut self.world.tree;
        if let Some(list) = holder.to_node().filter(|node| text == "len" && tree.flags(*node).has(Flags::LIST)) {
            return Ok(Dynamic::from_int(tree.len(list).into()));
        }
        let val = tree.read(holder, Route { text: &text, ..Route::here(&[step]) }, Intent::Use)?;
        to_rhai(self.world, val)
    }

    pub fn write(&mut self, at: Position, holder: &mut Dynamic, key: &Dynamic, value: &Dynamic) -> Result<()> {
        if !self.script.assignments.contains(&at) {
            // Of what a member can hold, only a string has functions that change it.
            let Some(new) = value.read_lock::<ImmutableString>() else { return Ok(()) };
            if self.read(holder, key)?.read_lock::<ImmutableString>().is_some_and(|old| *old == *new) {
                return Ok(());
            }
        }
        let change = match value.read_lock::<Held>().and_then(|held| held.change.clone()) {
            Some(Change::Made) => Change::Made,
            Some(Change::Field(fields)) => self.store(holder, key, &fields, value)?,
            None => self.store(holder, key, &[], value)?,
        };
        holder.write_lock::<Held>().into_iter().for_each(|mut held| held.change = Some(change.clone()));
        Ok(())
    }

    /// Writes what `value` has at `fields` to the same fields of the member `key`, as a path in the stack language does.
    fn store(&mut self, holder: &mut Dynamic, key: &Dynamic, fields: &[Step], value: &Dynamic) -> Result<Change> {
        let (into, (step, text), mut val) = (self.push(holder)?, self.step(key)?, self.push(value)?);
        if !fields.is_empty() {
            val = self.world.tree.read(val, Route::here(fields), Intent::Use)?;
            self.world.push(val);
        }
        let steps = [&[step], fields].concat();
        let route = Route { text: &text, ..Route::here(&steps) };
        if node_of(holder).is_some() {
            return self.world.write(into, route, val).map(|()| Change::Made);
        }
        if holder.is_read_only() {
            return Err(unchangeable("this value"));
        }
        let changed = self.world.tree.with_field(into, route, val)?;
        *holder = to_rhai(self.world, changed)?;
        Ok(Change::Field(steps))
    }
}

/// A `for` over an object or a list. As `each` does, it visits what was there at the start and still is.
struct Each {
    gate: Gate,
    cursor: PackId,
}

pub(super) fn each(gate: &Gate, of: &Dynamic) -> Box<dyn Iterator<Item = Thrown>> {
    let begin = |frame: &mut Frame<'_>| {
        let of: Val = from_rhai(frame.world, of)?;
        let cursor = frame.world.tree.begin_each(frame.call.this, frame.world.tree.node(of)?)?;
        frame.world.spend(frame.world.tree.pack(cursor).len() / 4).map(|()| cursor)
    };
    match gate.with(|frame| frame.attempt(begin)) {
        Ok(cursor) => Box::new(Each { gate: gate.clone(), cursor }),
        Err(fault) => Box::new(std::iter::once(Err(fault))),
    }
}

impl Iterator for Each {
    type Item = Thrown;

    fn next(&mut self) -> Option<Thrown> {
        let next = |frame: &mut Frame<'_>| {
            frame.world.tree.next_in_each(self.cursor)?.map(|val| to_rhai(frame.world, val)).transpose()
        };
        self.gate.with(|frame| frame.act(Position::NONE, next)).transpose()
    }
}

impl Drop for Each {
    fn drop(&mut self) {
        self.gate.with(|frame| frame.world.tree.discard_pack(self.cursor));
    }
}
