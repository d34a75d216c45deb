//! The stack as the compiler sees it. A constant or a local that is pushed costs no instruction until it has to.

use jc_core::{Error, ErrorKind, Result, Val};

use super::{Compiler, error};
use crate::op::{Op, Reg};

/// Instructions use a few registers above the top of the stack.
const SPARE: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// It is in the register of its place.
    Placed,
    Constant(Val),
    /// It is in the register of a local, or of `self`.
    Local(Reg),
}

pub(super) fn too_many() -> Error {
    Error::new(ErrorKind::Limit, format!("the method's locals and stack pass the limit of {} values", Reg::MAX))
}

impl Compiler<'_, '_> {
    pub fn register(&self, place: usize) -> Reg {
        self.code.first_stack + place as Reg
    }

    /// The register above the top of the stack.
    pub fn top(&self) -> Reg {
        self.register(self.stack.len())
    }

    pub fn push(&mut self, operand: Operand) -> Result<()> {
        self.stack.push(operand);
        let registers = usize::from(self.code.first_stack) + self.stack.len() + SPARE;
        self.code.registers = self.code.registers.max(registers as u32);
        if registers > Reg::MAX.into() { Err(too_many()) } else { Ok(()) }
    }

    /// Pushes a value that the next instruction puts in the register that is returned.
    pub fn push_result(&mut self) -> Result<Reg> {
        self.push(Operand::Placed).map(|()| self.top() - 1)
    }

    /// Fails unless `word` can take `count` values.
    pub fn need(&mut self, word: &str, count: usize) -> Result<()> {
        let has = self.stack.len() - self.floor;
        if has < count && self.reachable {
            let values = if count == 1 { "a value".to_owned() } else { format!("{count} values") };
            let stack = if self.floor > 0 { "the stack inside `( … )`" } else { "the stack" };
            let has = if has == 0 { "is empty".to_owned() } else { format!("has only {has}") };
            return Err(error(format!("`{word}` takes {values}, but {stack} {has}")));
        }
        (has..count).try_for_each(|_| self.push(Operand::Placed))
    }

    /// Puts the value at `place` in the register of that place.
    pub fn place(&mut self, place: usize) {
        let to = self.register(place);
        match std::mem::replace(&mut self.stack[place], Operand::Placed) {
            Operand::Placed => {}
            Operand::Local(from) => _ = self.emit(Op::Move { to, from }),
            Operand::Constant(val) => {
                let index = self.constant(val);
                self.emit(Op::Constant { to, index });
            }
        }
    }

    /// Places the whole stack, as it has to be where paths of control meet and where the method may wait.
    pub fn place_all(&mut self) {
        (0..self.stack.len()).for_each(|place| self.place(place));
    }

    /// Pops the top `count` values into consecutive registers, and returns the first.
    pub fn pop_in_a_row(&mut self, count: usize) -> Reg {
        let first = self.stack.len() - count;
        (first..self.stack.len()).for_each(|place| self.place(place));
        self.stack.truncate(first);
        self.top()
    }

    /// Pops a value, and returns a register that has it.
    pub fn pop(&mut self) -> Reg {
        match self.stack.last() {
            Some(&Operand::Local(local)) => {
                self.stack.pop();
                local
            }
            _ => self.pop_in_a_row(1),
        }
    }

    /// The last instruction, if it made the top value and can be changed without anything else noticing.
    pub fn maker_of_top(&mut self) -> Option<&mut Op> {
        let top = matches!(self.stack.last(), Some(Operand::Placed)).then(|| self.top() - 1)?;
        let is_open = self.ops.len() > self.barrier;
        self.ops.last_mut().filter(|_| is_open).and_then(|op| (op.result().copied() == Some(top)).then_some(op))
    }

    /// A local is about to change, so what was pushed from it has to be copied first.
    pub fn will_change(&mut self, local: Reg) {
        for place in 0..self.stack.len() {
            if matches!(self.stack[place], Operand::Local(pushed) if pushed == local) {
                self.place(place);
            }
        }
    }

    /// Pushes again the value that is `depth` under the top.
    pub fn repeat(&mut self, depth: usize) -> Result<()> {
        let place = self.stack.len() - 1 - depth;
        self.push(self.stack[place])?;
        if let Operand::Placed = self.stack[place] {
            self.emit(Op::Move { to: self.top() - 1, from: self.register(place) });
        }
        Ok(())
    }

    /// Brings the lowest of the top `count` values to the top.
    pub fn rotate(&mut self, count: usize) {
        let first = self.stack.len() - count;
        if self.stack[first..].iter().all(|operand| !matches!(operand, Operand::Placed)) {
            return self.stack[first..].rotate_left(1);
        }
        (first..self.stack.len()).for_each(|place| self.place(place));
        self.emit(Op::Move { to: self.top(), from: self.register(first) });
        for to in self.register(first)..self.top() {
            self.emit(Op::Move { to, from: to + 1 });
        }
    }
}
