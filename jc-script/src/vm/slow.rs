//! One instruction at a time, in its general form, with the whole world at hand.

use std::cmp::Ordering;

use jc_core::{Error, ErrorKind, Intent, Invocation, Outcome, PackId, Result, Route, Step, Val, World};
use smallvec::SmallVec;

use super::errand::bare_loop;
use super::machine::Activation;
use super::{Frame, waits};
use crate::code::HOLE;
use crate::op::{DEFERRED, Op, Reg, SHARED, Steps};
use crate::words::{self, Body, Inputs, PURE_WORDS, Refusal, WORDS};
use crate::{Scripts, scripts};

/// What comes after an instruction.
pub(super) enum Next {
    On,
    At(usize),
    Out(Outcome),
}

/// Does the instruction that `frame` is at. If that is a call that the fast loop has begun, `callees` are the methods
/// that are running under it, outermost first. Returns how the method came out, if it has.
#[inline]
pub(super) fn step(world: &mut World, frame: &mut Frame, callees: &[Activation]) -> Option<Outcome> {
    let op = world.layers.get::<Scripts>().code.ops[frame.code(world).first as usize + frame.position];
    let spot = frame.note(world).spot;
    world.run.callers.push((frame.method, spot));
    let next = match give_cursors(world, frame) {
        Err(error) => Err(error),
        Ok(()) if !callees.is_empty() => waits::finish_call(world, frame, op, callees),
        Ok(()) => {
            if op.costs_a_step() {
                world.run.steps -= 1
            } else {
                world.spend_by_chance(1)
            }
            execute(world, frame, op)
        }
    };
    let next = next.unwrap_or_else(|error| Next::Out(world.fail(error)));
    world.run.callers.pop();
    world.tree.sweep(&world.stack[..world.top]);
    match next {
        Next::Out(outcome) => return Some(outcome),
        _ if world.run.aborted => return Some(Outcome::Failed),
        Next::On => frame.position += 1,
        Next::At(position) => frame.position = position,
    }
    None
}

/// The fast loop goes through a list by its index alone. From here on the list can change, which takes a cursor.
#[inline]
fn give_cursors(world: &mut World, frame: &Frame) -> Result<()> {
    let code = frame.code(world);
    for state in (frame.at(code.locals_end)..frame.at(code.first_stack)).step_by(2) {
        if let Some((list, next)) = bare_loop(world.stack[state], world.stack[state + 1]) {
            let cursor = world.tree.take_up_each(frame.this, list, next)?;
            world.stack[state..][..2].copy_from_slice(&[Val::pack(cursor), Val::NULL]);
        }
    }
    Ok(())
}

#[inline]
fn execute(world: &mut World, frame: &Frame, op: Op) -> Result<Next> {
    match op {
        Op::Call { kind, target, args, count, name } => waits::call(world, frame, kind, target, (args, count), name),
        Op::Super { kind, args, count } => waits::call_super(world, frame, kind, (args, count)),
        Op::HostWord { word, args } => waits::host_word(world, frame, word, args),
        Op::Sleep { seconds, live } => waits::sleep(world, frame, seconds, live),
        Op::Await { live } => waits::await_event(world, frame, live),
        Op::Fork { how, count, live } => waits::fork(world, frame, how, count as usize, live),
        Op::Loop { goal, live, .. } => waits::turn_of_loop(world, frame, goal as usize, live),
        Op::Word { word, args, count } => {
            let word = &WORDS[usize::from(word)];
            let inputs = Inputs(Invocation::new(frame.this, frame.at(args), count.into()));
            if let Body::World(body) = word.body {
                world.tree.toil = 0;
                world.stack[frame.at(args)] = body(world, inputs)?;
                world.run.steps -= std::mem::take(&mut world.tree.toil) as i64;
            }
            Ok(Next::On)
        }
        // These never call a method, so their larger frame stays off the stack of a deep recursion.
        _ => Registers { world, frame }.execute(op),
    }
}

#[cold]
fn damaged() -> Error {
    Error::new(ErrorKind::Content, "the method was loaded from a save that is damaged")
}

struct Registers<'a> {
    world: &'a mut World,
    frame: &'a Frame,
}

impl Registers<'_> {
    fn get(&self, register: Reg) -> Val {
        self.world.stack[self.frame.at(register)]
    }

    fn set(&mut self, register: Reg, val: Val) {
        self.world.stack[self.frame.at(register)] = val;
    }

    /// The compiler puts a pack in such a register, but a save can have anything there.
    fn pack(&self, register: Reg) -> Result<PackId> {
        self.get(register).to_pack().ok_or_else(damaged)
    }

    /// The pack of the method's locals, and the index there of one of them.
    fn shared(&self, local: Reg) -> Result<(PackId, usize)> {
        let (pack, index) = (self.pack(SHARED)?, usize::from(local - self.frame.code(self.world).first_local));
        (index < self.world.tree.pack(pack).len()).then_some((pack, index)).ok_or_else(damaged)
    }

    #[inline(never)]
    fn execute(&mut self, op: Op) -> Result<Next> {
        let number = |is_int, int: i16, k| if is_int { Val::int(int.into()) } else { Val::float(k) };
        let skip = |holds: bool, goal: u32| Ok(if holds { Next::On } else { Next::At(goal as usize) });
        let (to, val) = match op {
            Op::Read { to, from, steps } => (to, self.read(from, 0, steps)?),
            Op::ReadNamed { to, from, names, steps } => (to, self.read(from, names, steps)?),
            Op::Write { into, value, steps } => return self.write(into, value, 0, steps),
            Op::WriteNamed { into, value, names, steps } => return self.write(into, value, names, steps),
            Op::Start { to, start } => {
                let site = self.world.tree.defs.method(self.frame.method).head;
                (to, self.world.tree.start(self.frame.this, start, Some(site), Intent::Use)?.into())
            }
            Op::Literal { to, index } => {
                let literal = scripts(self.world).code.constants[index as usize];
                (to, self.world.tree.instantiate(literal)?)
            }

            Op::Add { to, a, b } => (to, self.pure("+", [self.get(a), self.get(b)])?),
            Op::Sub { to, a, b } => (to, self.pure("-", [self.get(a), self.get(b)])?),
            Op::Mul { to, a, b } => (to, self.pure("*", [self.get(a), self.get(b)])?),
            Op::Div { to, a, b } => (to, self.pure("/", [self.get(a), self.get(b)])?),
            Op::Neg { to, a } => (to, self.pure("neg", [self.get(a)])?),
            Op::Abs { to, a } => (to, self.pure("abs", [self.get(a)])?),
            Op::AddK { to, a, is_int, int, k } => (to, self.pure("+", [self.get(a), number(is_int, int, k)])?),
            Op::SubK { to, a, is_int, int, k } => (to, self.pure("-", [self.get(a), number(is_int, int, k)])?),
            Op::MulK { to, a, is_int, int, k } => (to, self.pure("*", [self.get(a), number(is_int, int, k)])?),
            Op::Pure { to, word, inputs } => {
                (to, self.pure(PURE_WORDS[usize::from(word)].info.name, inputs.map(|input| self.get(input)))?)
            }

            Op::Equal { to, a, b, is } => (to, Val::bool(self.equal(a, b)? == is)),
            Op::SkipEqual { a, b, is, goal } => return skip(self.equal(a, b)? == is, goal),
            Op::Less { to, a, b } => (to, Val::bool(self.order(a, b)?.is_lt())),
            Op::AtMost { to, a, b } => (to, Val::bool(self.order(a, b)?.is_le())),
            Op::SkipLess { a, b, goal } => return skip(self.order(a, b)?.is_lt(), goal),
            Op::SkipAtMost { a, b, goal } => return skip(self.order(a, b)?.is_le(), goal),
            Op::LessK { a, .. } | Op::AtMostK { a, .. } | Op::MoreK { a, .. } | Op::AtLeastK { a, .. } => {
                return Err(self.not_a_number(a));
            }
            Op::SkipLessK { a, .. }
            | Op::SkipAtMostK { a, .. }
            | Op::SkipMoreK { a, .. }
            | Op::SkipAtLeastK { a, .. } => {
                return Err(self.not_a_number(a));
            }
            Op::Job { to, seconds, repeats, .. } => (to, waits::job(self.world, self.frame, seconds, repeats)?),
            _ => return self.keep_state(op),
        };
        self.set(to, val);
        Ok(Next::On)
    }

    /// The instructions of loops and of shared locals.
    fn keep_state(&mut self, op: Op) -> Result<Next> {
        let (this, first_local) = (self.frame.this, self.frame.code(self.world).first_local);
        match op {
            Op::BeginTimes { state, count } => {
                self.set(state + 1, Val::int(self.world.tree.whole(self.get(count))?));
                self.set(state, Val::int(0));
            }
            Op::BeginEach { state, of } => {
                let cursor = self.world.tree.begin_each(this, self.world.tree.node(self.get(of))?)?;
                self.set(state, Val::pack(cursor));
                self.set(state + 1, Val::NULL);
                self.world.spend(self.world.tree.pack(cursor).len() / 4)?;
            }
            Op::NextEach { to, state, goal } => match self.world.tree.next_in_each(self.pack(state)?)? {
                Some(val) => self.set(to, val),
                None => return Ok(Next::At(goal as usize)),
            },
            Op::EndEach { state } => self.discard(state),
            Op::BeginSort { state, list } => {
                let (list, keys) = (self.world.tree.list(self.get(list))?, self.world.tree.new_pack(this, &[])?);
                self.set(state, list.into());
                self.set(state + 1, Val::pack(keys));
            }
            Op::NextToSort { to, state, goal } => {
                let (list, done) =
                    (self.world.tree.list(self.get(state))?, self.world.tree.pack(self.pack(state + 1)?).len());
                let Some(item) = self.world.tree.member(list, Step::item(done as u32), Intent::Use)? else {
                    return Ok(Next::At(goal as usize));
                };
                let item = self.world.tree.detached(item);
                self.set(to, item);
            }
            Op::AddSortKey { state, key } => self.world.tree.push_in_pack(self.pack(state + 1)?, self.get(key))?,
            Op::EndSort { state } => {
                words::sort(self.world, self.world.tree.list(self.get(state))?, self.pack(state + 1)?)?;
                self.discard(state + 1);
                self.set(state, Val::NULL);
            }
            Op::ShareLocals => {
                let locals = self.frame.at(first_local)..self.frame.at(self.frame.code(self.world).locals_end);
                let shared = self.world.tree.new_pack(this, &self.world.stack[locals.clone()])?;
                self.world.stack[locals].fill(Val::NULL);
                self.set(SHARED, Val::pack(shared));
            }
            Op::ReadShared { to, local } => {
                let (pack, index) = self.shared(local)?;
                self.set(to, self.world.tree.pack(pack)[index]);
            }
            Op::WriteShared { value, only_plain: true, .. } if self.get(value).to_node().is_some() => {}
            Op::WriteShared { local, value, .. } => {
                let (pack, index) = self.shared(local)?;
                self.world.tree.set_in_pack(pack, index, self.get(value));
            }
            Op::BeginDeferring => {
                let blocks = self.world.tree.new_pack(this, &[])?;
                self.set(DEFERRED, Val::pack(blocks));
            }
            Op::Defer { .. } => self
                .world
                .tree
                .push_in_pack(self.pack(DEFERRED)?, Val::int(self.frame.note(self.world).point.into()))?,
            _ => unreachable!("the fast loop never stops at {op:?}"),
        }
        Ok(Next::On)
    }

    fn discard(&mut self, register: Reg) {
        self.get(register).to_pack().into_iter().for_each(|pack| self.world.tree.discard_pack(pack));
        self.set(register, Val::NULL);
    }

    fn pure<const N: usize>(&self, name: &str, inputs: [Val; N]) -> Result<Val> {
        let word = PURE_WORDS.iter().find(|word| word.info.name == name).expect("the word is built in");
        let input = |index| inputs.get(index).copied().unwrap_or_default();
        let result = if let Body::Pure(body) = word.body {
            body(input(0), input(1), input(2))
        } else {
            Err(Refusal::Takes("nothing"))
        };
        result.map_err(|refusal| words::refused(&self.world.tree, name, refusal, &inputs[..word.inputs()]))
    }

    fn charge_for_text(&mut self, register: Reg) -> Result<()> {
        self.world.spend(self.world.tree.text(self.get(register)).map_or(0, str::len) / 256)
    }

    fn equal(&mut self, a: Reg, b: Reg) -> Result<bool> {
        self.charge_for_text(a).map(|()| self.world.tree.equal(self.get(a), self.get(b)))
    }

    /// Numbers never get here.
    fn order(&mut self, a: Reg, b: Reg) -> Result<Ordering> {
        self.charge_for_text(a)?;
        let (tree, inputs) = (&self.world.tree, [self.get(a), self.get(b)]);
        tree.text(inputs[0]).zip(tree.text(inputs[1])).map(|(a, b)| a.cmp(b)).ok_or_else(|| {
            let [a, b] = inputs.map(|input| jc_core::with_article(tree.type_name(input)));
            Error::new(ErrorKind::WrongKind, format!("only two numbers or two strings have an order, not {a} and {b}"))
        })
    }

    fn not_a_number(&self, register: Reg) -> Error {
        self.world.tree.wrong_kind("a number to compare", self.get(register))
    }

    /// Runs `walk` on a path, with its holes filled from the registers that begin at `names`.
    fn with_route<T>(
        &mut self,
        names: Reg,
        steps: Steps,
        mut walk: impl FnMut(&mut World, Route<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut steps =
            scripts(self.world).code.steps(steps).iter().map(|hinted| hinted.step).collect::<SmallVec<[Step; 6]>>();
        // The world does not know a name that a local holds, so messages get it from here.
        let mut text = String::new();
        for (hole, register) in steps.iter_mut().filter(|step| **step == HOLE).zip(names..) {
            *hole = waits::step_in(self.world, self.get(register))?;
            if hole.index == Step::NO_INDEX && self.world.tree.defs.name(hole.key).is_none() {
                match self.world.tree.text(self.get(register)) {
                    Some(name) => text.push_str(&Route::escape(name)),
                    None => self.world.tree.show(self.get(register), &mut text),
                }
                text.push('/');
            }
        }
        walk(self.world, Route { text: &text, ..Route::here(&steps) })
    }

    fn read(&mut self, from: Reg, names: Reg, steps: Steps) -> Result<Val> {
        let from = self.get(from);
        let val = self.with_route(names, steps, |world, route| world.tree.read(from, route, Intent::Use))?;
        Ok(self.world.tree.detached(val))
    }

    fn write(&mut self, into: Reg, value: Reg, names: Reg, steps: Steps) -> Result<Next> {
        let (holder, value) = (self.get(into), self.get(value));
        if holder.to_node().is_some() {
            self.with_route(names, steps, |world, route| world.write(holder, route, value))?;
        } else {
            let changed = self.with_route(names, steps, |world, route| world.tree.with_field(holder, route, value))?;
            self.set(into, changed);
        }
        Ok(Next::On)
    }
}
