//! Working members out on demand, without a native stack as deep as the chain of what they need.
//!
//! A member that is being worked out is marked busy and stands on the work stack, which is how cycles are found. A few
//! levels recurse. Past them the needed member is left on the stack, everything unwinds, and the driver goes on from
//! the top. A chain's length is stored with each result, so the limit does not depend on what was read first.

use hashbrown::HashMap;

use super::{DefId, Defs, Halt, Site};
use crate::{Error, ErrorKind, Result, Tag, Val};

const RECURSION: u32 = 8;
/// How deep forms may be given other forms. Each level takes some 3 KiB of native stack. A form that needs the whole of
/// a value runs a driver of its own, which counts as a level too.
const FORMS: u32 = 32;
/// With this many references or forms under way, a member that has more of them waits for the driver.
const CRAMPED: u32 = 8;

#[derive(Default)]
pub(super) struct Work {
    stack: Vec<(DefId, u32)>,
    recursion: u32,
    /// The references that are being followed, and the values that are being worked out for forms.
    links: u32,
    forms: u32,
    /// The levels of the walks through whole values that are under way.
    levels: u32,
    attempt: Attempt,
    /// For a member that is a copy or has includes: the longest chain of them that it rests on.
    chains: HashMap<(DefId, u32), u32>,
}

/// What is known of the innermost member that is being worked out.
#[derive(Clone, Copy, Default)]
struct Attempt {
    /// How many of the forms under way are not its own.
    outer_forms: u32,
    is_cramped: bool,
}

impl Defs {
    /// The member of `def` at `slot`, worked out if need be.
    #[inline]
    pub(crate) fn member(&mut self, def: DefId, slot: u32) -> Result<Val> {
        let val = self.store[self.site_of(def, slot)];
        if val.tag() < Tag::PENDING { Ok(val) } else { self.drive(|defs| defs.force(def, slot)) }
    }

    /// The same, with a fault as a value that [`Defs::fault_of`] explains.
    pub(crate) fn member_or_fault(&mut self, def: DefId, slot: u32) -> Val {
        self.member(def, slot).unwrap_or_else(|error| match self.store[self.site_of(def, slot)] {
            known if known.tag() == Tag::FAULT => known,
            _ => self.fault(error),
        })
    }

    pub(crate) fn fault_of(&self, fault: Val) -> Error {
        self.faults[fault.id() as usize].clone()
    }

    /// Runs `task` until it no longer defers.
    pub(super) fn drive<T>(&mut self, mut task: impl FnMut(&mut Self) -> Result<T, Halt>) -> Result<T> {
        // The outermost walk may pass through folders and then a file, each as deep as the limit.
        if self.work.forms > FORMS || self.work.levels > self.limits.nesting.saturating_mul(3) {
            return Err(forms_error());
        }
        let (base, outer) = (self.work.stack.len(), self.work.attempt);
        self.work.forms += 1;
        self.work.attempt = Attempt { outer_forms: self.work.forms, is_cramped: false };
        let result = loop {
            match task(self) {
                Ok(done) => break Ok(done),
                Err(Halt::Fault(error)) => break Err(error),
                Err(Halt::Outside) => break Err(Error::content("the path leads outside `DOCS`")),
                Err(Halt::Defer) => {
                    while self.work.stack.len() > base {
                        self.attempt(false);
                    }
                }
            }
        };
        self.work.forms -= 1;
        self.work.attempt = outer;
        result
    }

    /// Runs `step` under a driver of its own if there is room for one, for a caller that would have much to do again.
    pub(super) fn without_deferring<T>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        if self.work.links + self.work.forms < CRAMPED / 2 { Ok(self.drive(step)?) } else { step(self) }
    }

    /// Runs `follow`, which follows a reference. A chain of those recurses, so no two long ones may be under way at once.
    pub(super) fn through_link<T>(&mut self, follow: impl FnOnce(&mut Self) -> Result<T, Halt>) -> Result<T, Halt> {
        if self.work.attempt.is_cramped {
            return Err(Halt::Defer);
        }
        self.work.links += 1;
        let result = follow(self);
        self.work.links -= 1;
        result
    }

    /// The same for `work`, which works out a value for a form.
    pub(super) fn inside_form<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Halt>) -> Result<T, Halt> {
        if self.work.attempt.is_cramped {
            return Err(Halt::Defer);
        }
        if self.work.forms - self.work.attempt.outer_forms >= FORMS {
            return Err(forms_error().into());
        }
        self.work.forms += 1;
        let result = work(self);
        self.work.forms -= 1;
        result
    }

    /// Runs `walk`, which goes one level into a value, and may run a driver for each member there.
    pub(super) fn one_level_in<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.work.levels += 1;
        let result = walk(self);
        self.work.levels -= 1;
        result
    }

    pub(super) fn force(&mut self, def: DefId, slot: u32) -> Result<Val, Halt> {
        let site = self.site_of(def, slot);
        if self.store[site].tag() == Tag::PENDING {
            self.store.vals[site.0 as usize] = Val::new(Tag::BUSY, self.work.stack.len() as u32, 0);
            self.work.stack.push((def, slot));
            if self.work.recursion >= RECURSION || !self.attempt(self.work.links + self.work.forms >= CRAMPED) {
                return Err(Halt::Defer);
            }
        }
        let val = self.store[site];
        match val.tag() {
            Tag::BUSY => Err(self.cycle(val.aux() as usize).into()),
            Tag::FAULT => Err(self.faults[val.id() as usize].clone().into()),
            _ => Ok(val),
        }
    }

    pub(super) fn chain_of(&self, def: DefId, slot: u32) -> u32 {
        self.work.chains.get(&(def, slot)).copied().unwrap_or(0)
    }

    pub(crate) fn site_of(&self, def: DefId, slot: u32) -> Site {
        Site(self.store[def].row + slot)
    }

    /// Works out the member on top of the stack. Returns false if it needs others first.
    fn attempt(&mut self, is_cramped: bool) -> bool {
        let Some(&(def, slot)) = self.work.stack.last() else { return true };
        let outer = std::mem::replace(&mut self.work.attempt, Attempt { outer_forms: self.work.forms, is_cramped });
        self.work.recursion += 1;
        let result = self.work_out_member(def, slot);
        self.work.recursion -= 1;
        self.work.attempt = outer;
        let val = match result {
            Err(Halt::Defer) => return false,
            Ok((val, 0)) => val,
            Ok((val, chain)) => {
                self.work.chains.insert((def, slot), chain);
                val
            }
            Err(Halt::Fault(error)) => self.fault(error),
            Err(Halt::Outside) => self.fault(Error::content("the path leads outside `DOCS`")),
        };
        let site = self.site_of(def, slot);
        self.store.vals[site.0 as usize] = val;
        self.work.stack.pop();
        true
    }

    fn fault(&mut self, error: Error) -> Val {
        self.other_bytes += 256;
        self.faults.push(error);
        Val::new(Tag::FAULT, 0, self.faults.len() as u64 - 1)
    }

    fn cycle(&mut self, first: usize) -> Error {
        let mut names = Vec::new();
        for index in (first..self.work.stack.len()).take(MOST_NAMES).chain([first]) {
            let (def, slot) = self.work.stack[index];
            if let Some(parent) = self.resolved(def).map(|resolved| resolved.place) {
                let place = self.member_place(parent, def, slot);
                names.push(self.place_name(place));
            }
        }
        let error = cycle_error("copies or includes", names, self.work.stack.len() - first);
        match self.work.stack.len() - first {
            1 => error.with_help("this path passes through the value that is being built"),
            _ => error,
        }
    }
}

fn forms_error() -> Error {
    Error::new(ErrorKind::Limit, format!("forms that are given other forms pass the limit of {FORMS} levels"))
}

pub(crate) const MOST_NAMES: usize = 32;

/// The error for a cycle of `len` things. `names` are at most [`MOST_NAMES`] of them, and then the first again.
pub(crate) fn cycle_error(of: &str, mut names: Vec<String>, len: usize) -> Error {
    if len > MOST_NAMES {
        names.insert(names.len() - 1, format!("({} more)", len - MOST_NAMES));
    }
    Error::content(format!("a cycle of {of}: {}", names.join(" -> ")))
}
