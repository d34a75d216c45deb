//! The words with a sigil: locals, reads, writes and calls.

use jc_core::{Hinted, Result, Route, Start, Step, nearest};

use super::stack::Operand;
use super::{Compiler, error};
use crate::code::HOLE;
use crate::op::{CallKind, Op, Reg, SELF, Steps};

/// A path in a script.
struct Path<'a> {
    base: Base<'a>,
    steps: Vec<Step>,
    /// The local for each hole in `steps`.
    names: Vec<&'a str>,
}

#[derive(Clone, Copy)]
enum Base<'a> {
    Start(Start),
    Local(&'a str),
}

pub(super) fn check_local_name(name: &str) -> Result<()> {
    match name.is_empty() || name.contains(['/', '$', '[', ']', '(', ')', '\'']) {
        true => {
            Err(error(format!("`{name}` cannot name a local"))
                .with_help("write the bare name, as in `->x` and `=fn x`"))
        }
        false => Ok(()),
    }
}

impl<'a> Compiler<'a, '_> {
    fn local(&self, name: &str) -> Result<Reg> {
        if name.contains('/') {
            return Err(
                error(format!("`{name}` is a path, not a local")).with_help(format!("to read it, write `@${name}`"))
            );
        }
        self.locals.get(name).map(|index| self.code.first_local + *index as Reg).ok_or_else(|| {
            let error = error(format!("`{name}` is not a parameter, and nothing is stored in it with `->{name}`"));
            nearest(error, name, self.locals.keys().copied())
        })
    }

    pub fn push_local(&mut self, name: &str) -> Result<()> {
        let local = self.local(name)?;
        if !self.code.shares_locals {
            return self.push(Operand::Local(local));
        }
        let to = self.push_result()?;
        self.emit(Op::ReadShared { to, local });
        Ok(())
    }

    pub fn store_local(&mut self, word: &str, name: &str) -> Result<()> {
        check_local_name(name)?;
        self.need(word, 1)?;
        let local = self.local(name)?;
        if self.code.shares_locals {
            let value = self.pop();
            self.emit(Op::WriteShared { local, value, only_plain: false });
            return Ok(());
        }
        self.will_change(local);
        self.place(self.stack.len() - 1);
        match self.maker_of_top().and_then(Op::result) {
            Some(to) => *to = local,
            None => _ = self.emit(Op::Move { to: local, from: self.top() - 1 }),
        }
        self.stack.pop();
        // The instruction now makes a local, and must not be taken for the maker of a later value.
        self.barrier = self.ops.len();
        Ok(())
    }

    fn parse(&mut self, text: &'a str) -> Result<Path<'a>> {
        if text.is_empty() {
            return Err(error("a path has to follow this, with no space"));
        }
        let first = text.split('/').next().unwrap_or_default();
        let mut parts = Vec::new();
        let start = Route::split(text, |name| self.defs.step(name).map(|step| parts.push(step)))?;
        self.defs.check_first_name(first, self.spot);
        let written = text.rsplit('/').take(parts.len()).collect::<Vec<_>>().into_iter().rev();
        let mut path = Path { base: Base::Start(start), steps: Vec::new(), names: Vec::new() };
        for (index, (step, part)) in parts.into_iter().zip(written).enumerate() {
            match part.strip_prefix('$') {
                Some(local) if index == 0 && first.starts_with('$') => path.base = Base::Local(local),
                Some(local) => {
                    path.steps.push(HOLE);
                    path.names.push(local);
                }
                None => path.steps.push(step),
            }
        }
        Ok(path)
    }

    fn push_base(&mut self, base: Base<'_>) -> Result<()> {
        match base {
            Base::Local(name) => self.push_local(name),
            Base::Start(Start::Up(0)) => self.push(Operand::Local(SELF)),
            Base::Start(start) => self.push_result().map(|to| _ = self.emit(Op::Start { to, start })),
        }
    }

    /// Pushes the path's names, and returns its steps and the register of the first name.
    fn push_names(&mut self, path: &Path<'_>) -> Result<(Steps, Reg)> {
        path.names.iter().try_for_each(|name| self.push_local(name))?;
        let steps = Steps { first: self.library.steps.len() as u32, len: path.steps.len() as u32 };
        self.library.steps.extend(path.steps.iter().copied().map(Hinted::from));
        Ok((steps, self.pop_in_a_row(path.names.len())))
    }

    fn push_path(&mut self, path: &Path<'_>) -> Result<()> {
        self.push_base(path.base)?;
        if path.steps.is_empty() {
            return Ok(());
        }
        let (steps, names) = self.push_names(path)?;
        let (from, to) = (self.pop(), self.push_result()?);
        self.code.uses_self |= from == SELF;
        self.emit(if path.names.is_empty() {
            Op::Read { to, from, steps }
        } else {
            Op::ReadNamed { to, from, names, steps }
        });
        Ok(())
    }

    pub fn read(&mut self, text: &'a str) -> Result<()> {
        let path = self.parse(text)?;
        self.push_path(&path)
    }

    pub fn write(&mut self, word: &str, text: &'a str) -> Result<()> {
        self.need(word, 1)?;
        let path = self.parse(text)?;
        // A write to a field of a vector in a local changes that local.
        let local = match (path.base, &path.steps[..]) {
            (Base::Local(name), []) => {
                return Err(error("a write needs a member").with_help(format!("to set the local, write `->{name}`")));
            }
            (_, []) => return Err(error("a write needs a member")),
            (Base::Local(name), _) => Some(self.local(name)?),
            _ => None,
        };
        local.into_iter().for_each(|local| self.will_change(local));
        self.push_base(path.base)?;
        let (steps, names) = self.push_names(&path)?;
        let (into, value) = (self.pop(), self.pop());
        self.code.uses_self |= into == SELF;
        self.code.writes_self |= into == SELF;
        self.emit(if path.names.is_empty() {
            Op::Write { into, value, steps }
        } else {
            Op::WriteNamed { into, value, names, steps }
        });
        if let Some(local) = local.filter(|_| self.code.shares_locals) {
            self.emit(Op::WriteShared { local, value: into, only_plain: true });
        }
        Ok(())
    }

    pub fn call(&mut self, kind: CallKind, text: &'a str, count: usize) -> Result<()> {
        // In a task, even a `.` waits for a method that has been set aside.
        if kind != CallKind::Post {
            self.place_all();
        }
        if text == "super" {
            if kind == CallKind::Post {
                return Err(error("`super` cannot be posted"));
            }
            let args = self.pop_in_a_row(count);
            self.emit(Op::Super { kind, args, count: count as u16 });
        } else {
            let mut path = self.parse(text)?;
            let needs_name = || {
                error("a call needs the name of a method").with_help("to call the name in a local, write `.&/$name`")
            };
            let name = path.steps.pop().ok_or_else(needs_name)?;
            let local = if name == HOLE { path.names.pop() } else { None };
            self.push_path(&path)?;
            let target = match local {
                Some(local) => self.push_local(local).map(|()| self.pop_in_a_row(2))?,
                None => self.pop(),
            };
            self.library.steps.push(name.into());
            let (args, name) = (self.pop_in_a_row(count), self.library.steps.len() as u32 - 1);
            self.emit(Op::Call { kind, target, args, count: count as u16, name });
        }
        if kind == CallKind::Wait { self.push(Operand::Placed) } else { Ok(()) }
    }
}
