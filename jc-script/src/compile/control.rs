//! Branches, loops, waits, and the blocks that run apart from their method.

use jc_core::{Result, Spot, Val};
use jc_sched::Join;

use super::stack::Operand;
use super::{Compiler, Item, Syntax, error};
use crate::code::Unit;
use crate::op::{Op, Reg, SELF};
use crate::words::Control;

/// This many instructions count as one step of the budget, on top of one for each turn of a loop and each call.
pub(crate) const OPS_PER_STEP: u32 = 16;

pub(super) struct Loop {
    /// The depth of the stack around it.
    depth: usize,
    /// The jumps that leave it, or `None` if `break` may not.
    exits: Option<Vec<usize>>,
}

impl<'a> Compiler<'a, '_> {
    pub fn control(&mut self, name: &str, control: Control, blocks: &[Item<'a>]) -> Result<()> {
        match control {
            Control::Dup => self.repeat(0)?,
            Control::Over => self.repeat(1)?,
            Control::Drop => {
                self.stack.pop();
                self.barrier = self.ops.len();
            }
            Control::Swap => self.rotate(2),
            Control::Rot => self.rotate(3),
            Control::This => self.push(Operand::Local(SELF))?,
            Control::OnlyIf(is) => self.only_if(name, is, &blocks[0])?,
            Control::If | Control::IfElse => self.branches(&blocks[0], blocks.get(1))?,
            Control::While => self.while_loop(name, &blocks[0], &blocks[1])?,
            Control::Until => self.until(name, &blocks[0])?,
            Control::Times | Control::Each | Control::Sort => self.counted_loop(name, control, &blocks[0])?,
            Control::Break => self.leave_loop()?,
            Control::Return => self.leave("at `return`")?,
            Control::Defer => {
                let block = self.apart(name, Unit::Deferred, &blocks[0])?;
                self.emit(Op::Defer { block });
            }
            Control::Job { repeats } => {
                let block = self.apart(name, Unit::Whole, &blocks[0])?;
                let (seconds, to) = (self.pop(), self.push_result()?);
                self.emit(Op::Job { to, seconds, repeats, block });
            }
            Control::Fork(how) => self.fork(name, how, &blocks[0])?,
            Control::Wait => self.sleep(name)?,
            Control::Yield => self.push(Operand::Constant(Val::int(0))).and_then(|()| self.sleep(name))?,
            Control::Await => {
                self.will_wait(name)?;
                let live = self.pop_in_a_row(2);
                self.emit(Op::Await { live });
                self.push(Operand::Placed)?;
            }
            test => self.test(test)?,
        }
        Ok(())
    }

    /// Compiles a block in line.
    fn block(&mut self, block: &Item<'a>) -> Result<()> {
        let (spot, Syntax::Block(items)) = (self.spot, block.syntax) else { return Ok(()) };
        self.sequence(items)?;
        self.spot = spot;
        Ok(())
    }

    /// The position of the next instruction, which something will jump to.
    fn label(&mut self) -> u32 {
        self.barrier = self.ops.len();
        self.ops.len() as u32
    }

    fn land(&mut self, jump: usize) {
        let here = self.label();
        self.ops[jump].goal().into_iter().for_each(|goal| *goal = here);
    }

    /// Pops a condition, and returns a jump that is taken if it is false.
    fn skip_unless(&mut self) -> usize {
        if let Some(skip) = self.maker_of_top().and_then(|test| test.into_skip()) {
            let (_, _, note) = (self.stack.pop(), self.ops.pop(), self.notes.pop());
            self.place_all();
            self.ops.push(skip);
            self.notes.extend(note);
            return self.ops.len() - 1;
        }
        let a = self.pop();
        self.place_all();
        self.emit(Op::Skip { a, is: true, goal: 0 })
    }

    /// Where paths of control meet, the stack is `depth` values, all placed.
    fn rejoin(&mut self, depth: usize, reachable: bool) {
        self.stack.clear();
        self.stack.resize(depth, Operand::Placed);
        self.reachable = reachable;
    }

    fn expect_depth(&mut self, depth: usize, rule: impl FnOnce() -> String) -> Result<()> {
        let (has, spare) = (self.stack.len(), self.stack.len().abs_diff(depth));
        if has != depth && self.reachable {
            return Err(error(format!(
                "{}, but this leaves {spare} too {}",
                rule(),
                if has > depth { "many" } else { "few" }
            )));
        }
        self.stack.truncate(depth);
        (has..depth).try_for_each(|_| self.push(Operand::Placed))
    }

    fn branches(&mut self, first: &Item<'a>, second: Option<&Item<'a>>) -> Result<()> {
        let skip = self.skip_unless();
        let (depth, reachable) = (self.stack.len(), self.reachable);
        self.block(first)?;
        self.place_all();
        let (first_depth, first_ends) = (self.stack.len(), self.reachable);
        let over = second.map(|_| self.emit(Op::Jump { goal: 0 }));
        self.land(skip);
        self.rejoin(depth, reachable);
        second.into_iter().try_for_each(|second| self.block(second))?;
        self.place_all();
        over.into_iter().for_each(|over| self.land(over));
        if first_ends && self.reachable && first_depth != self.stack.len() {
            let [first, other] = [first_depth, self.stack.len()].map(|after| after as i64 - depth as i64);
            return Err(match second {
                Some(_) => error(format!(
                    "the blocks of `ifelse` change the depth of the stack differently: by {first} and by {other}"
                )),
                None => error(format!("the block of `if` changes the depth of the stack, by {first}"))
                    .with_help("with `ifelse`, both ways can leave a value"),
            });
        }
        self.rejoin(if first_ends { first_depth } else { self.stack.len() }, first_ends || self.reachable);
        Ok(())
    }

    fn only_if(&mut self, name: &str, is: bool, block: &Item<'a>) -> Result<()> {
        self.place_all();
        let (depth, reachable, a) = (self.stack.len(), self.reachable, self.pop());
        let skip = self.emit(Op::Skip { a, is, goal: 0 });
        self.block(block)?;
        self.expect_depth(depth, || format!("the block of `{name}` has to leave one value"))?;
        self.place_all();
        self.land(skip);
        self.rejoin(depth, reachable);
        Ok(())
    }

    /// Compiles a loop. `turn` makes one turn of it, and returns the jump that leaves it.
    fn repeated(&mut self, can_break: bool, turn: impl FnOnce(&mut Self, usize) -> Result<usize>) -> Result<()> {
        self.place_all();
        let (depth, reachable, start) = (self.stack.len(), self.reachable, self.label());
        self.loops.push(Loop { depth, exits: can_break.then(Vec::new) });
        let exit = turn(self, depth)?;
        self.place_all();
        self.emit(Op::Loop { goal: start, cost: 1 + (self.ops.len() as u32 - start) / OPS_PER_STEP, live: self.top() });
        let exits = self.loops.pop().and_then(|ended| ended.exits).unwrap_or_default();
        exits.into_iter().chain([exit]).for_each(|exit| self.land(exit));
        self.rejoin(depth, reachable);
        Ok(())
    }

    fn condition(&mut self, name: &str, depth: usize, block: &Item<'a>) -> Result<()> {
        self.block(block)?;
        self.expect_depth(depth + 1, || format!("the condition of `{name}` has to leave one value"))
    }

    fn while_loop(&mut self, name: &str, condition: &Item<'a>, body: &Item<'a>) -> Result<()> {
        self.repeated(true, |this, depth| {
            this.condition(name, depth, condition)?;
            let exit = this.skip_unless();
            this.block(body)?;
            this.expect_depth(depth, || "a loop has to keep the depth of the stack".to_owned()).map(|()| exit)
        })
    }

    fn until(&mut self, name: &str, condition: &Item<'a>) -> Result<()> {
        self.repeated(true, |this, depth| {
            this.condition(name, depth, condition)?;
            this.test(Control::Not)?;
            let exit = this.skip_unless();
            this.control(name, Control::Yield, &[]).map(|()| exit)
        })
    }

    /// `times`, `each` and `sort`. What they keep is not on the stack, where the block could reach it.
    fn counted_loop(&mut self, name: &str, control: Control, block: &Item<'a>) -> Result<()> {
        let (state, of): (Reg, Reg) = (self.loop_state, self.pop());
        self.loop_state += 2;
        self.emit(match control {
            Control::Times => Op::BeginTimes { state, count: of },
            Control::Each => Op::BeginEach { state, of },
            _ => Op::BeginSort { state, list: of },
        });
        self.repeated(control != Control::Sort, |this, depth| {
            let (to, goal) = (this.push_result()?, 0);
            let exit = this.emit(match control {
                Control::Times => Op::NextTime { to, state, goal },
                Control::Each => Op::NextEach { to, state, goal },
                _ => Op::NextToSort { to, state, goal },
            });
            this.block(block)?;
            if control == Control::Sort {
                this.expect_depth(depth + 1, || "the block of `sort` has to turn an item into one key".to_owned())?;
                let key = this.pop();
                this.emit(Op::AddSortKey { state, key });
            }
            let rule = || format!("the block of `{name}` has to use up the value that it is given, and leave none");
            this.expect_depth(depth, rule).map(|()| exit)
        })?;
        self.loop_state -= 2;
        match control {
            Control::Each => _ = self.emit(Op::EndEach { state }),
            Control::Sort => _ = self.emit(Op::EndSort { state }),
            _ => {}
        }
        Ok(())
    }

    fn leave_loop(&mut self) -> Result<()> {
        let Some(&Loop { depth, exits: Some(_) }) = self.loops.last() else {
            return Err(error("`break` is not inside a loop"));
        };
        let stack = self.stack.clone();
        self.expect_depth(depth, || "`break` has to leave the stack as deep as the loop found it".to_owned())?;
        self.place_all();
        let exit = self.emit(Op::Jump { goal: 0 });
        self.loops.last_mut().and_then(|inner| inner.exits.as_mut()).into_iter().for_each(|exits| exits.push(exit));
        (self.stack, self.reachable) = (stack, false);
        Ok(())
    }

    /// Ends the method or the block that runs apart, `when` being where.
    pub fn leave(&mut self, when: &str) -> Result<()> {
        let most = usize::from(self.is_method);
        if self.stack.len() > most && self.reachable {
            let rule =
                if self.is_method { "a method can leave one value" } else { "this block has to leave the stack empty" };
            return Err(error(format!("{rule}, but there are {} {when}", self.stack.len()))
                .with_help("`drop` what is not needed"));
        }
        let stack = self.stack.clone();
        let op = if stack.is_empty() { Op::ReturnNull } else { Op::Return { value: self.pop() } };
        self.emit(op);
        (self.stack, self.reachable) = (stack, false);
        Ok(())
    }

    /// Compiles a block that runs apart from the code around it, and returns where it begins.
    fn apart(&mut self, name: &str, unit: Unit, block: &Item<'a>) -> Result<u32> {
        let over = self.emit(Op::Jump { goal: 0 });
        let start = self.label();
        let around = (
            std::mem::take(&mut self.stack),
            std::mem::take(&mut self.loops),
            self.floor,
            self.unit,
            self.is_method,
            self.reachable,
        );
        (self.floor, self.unit, self.is_method, self.reachable) = (0, unit, false, true);
        if unit == Unit::Whole && self.code.defers {
            self.emit(Op::BeginDeferring);
        }
        self.block(block)?;
        self.leave(&format!("at the end of the block of `{name}`"))?;
        (self.stack, self.loops, self.floor, self.unit, self.is_method, self.reachable) = around;
        self.land(over);
        Ok(start)
    }

    pub fn will_wait(&mut self, name: &str) -> Result<()> {
        self.place_all();
        if self.unit == Unit::Deferred {
            Err(error(format!("`{name}` waits, and a deferred block cannot")))
        } else {
            Ok(())
        }
    }

    fn sleep(&mut self, name: &str) -> Result<()> {
        let seconds = self.pop();
        self.will_wait(name)?;
        self.emit(Op::Sleep { seconds, live: self.top() });
        Ok(())
    }

    fn fork(&mut self, name: &str, how: Join, block: &Item<'a>) -> Result<()> {
        self.will_wait(name)?;
        let (spot, branches): (Spot, _) =
            (self.spot, if let Syntax::Block(items) = block.syntax { items } else { &[] });
        if let Some(odd) = branches.iter().find(|item| !matches!(item.syntax, Syntax::Block(_))) {
            self.spot = odd.spot;
            return Err(
                error(format!("`{name}` takes a block of blocks")).with_help(format!("write `[ [ … ] [ … ] ] {name}`"))
            );
        }
        let starts =
            branches.iter().map(|branch| self.apart(name, Unit::Branch, branch)).collect::<Result<Vec<_>>>()?;
        self.spot = spot;
        self.emit(Op::Fork { how, count: starts.len() as u32, live: self.top() });
        for (goal, branch) in starts.into_iter().zip(branches) {
            self.spot = branch.spot;
            self.emit(Op::Jump { goal });
        }
        self.spot = spot;
        self.label();
        Ok(())
    }
}
