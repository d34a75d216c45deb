//! The inner loop. An instruction here either does all that it should, or changes nothing and is handed on.
//!
//! All its `unsafe` is for the fetch of an instruction: see [`crate::program`].
#![allow(unsafe_code)]

use std::cell::Cell;
use std::hint::cold_path;

use jc_core::{Tag, Val, poke_lane, poke_slot};

use super::access::{read, read_member, write, write_member};
use super::arithmetic::{Minus, Plus, Times, less, number, operate, quotient, size, with_constant};
use super::machine::{Machine, Reached, begin, window};
use super::{Frame, WINDOW, errand};
use crate::code::Callee;
use crate::op::{CallKind, Op, Reg, SELF};
use crate::program::Place;
use crate::words::{Body, PURE_WORDS};

/// Runs `callee` from its start.
#[inline(always)]
pub(super) fn start(
    machine: &mut Machine<'_>,
    callee: &Callee,
    registers: &[Cell<Val>; WINDOW],
    own: &[Cell<Val>],
) -> Reached {
    let first = machine.library.ops.place(callee.first);
    // SAFETY: a callee's `first` is where its instructions begin.
    let result = unsafe { run(machine, first, first, registers, own) };
    if result.is_pending() { Err(machine.left) } else { Ok(result) }
}

/// Goes on with the method of `frame`, whose instructions begin at `first`, and leaves its position where that got to.
#[inline(always)]
pub(super) fn go_on(machine: &mut Machine<'_>, frame: &mut Frame, first: u32, row: u32) -> Reached {
    let (library, own) = (machine.library, machine.hot.row(row));
    let (registers, at) = (&machine.stack[frame.base..], first + frame.position as u32);
    assert!(frame.position < library.codes[frame.code].len as usize);
    let (first, next) = (library.ops.place(first), library.ops.place(at));
    // SAFETY: the library has given `first` for this method, and `next` is within its length.
    let result = unsafe {
        match registers.first_chunk::<WINDOW>().filter(|_| library.codes[frame.code].registers as usize <= WINDOW) {
            Some(registers) => run(machine, first, next, registers, own),
            None => run(machine, first, next, registers, own),
        }
    };
    if result.is_pending() {
        frame.position = machine.calls[machine.left - 1].get().position as usize;
        return Err(machine.left);
    }
    frame.position = machine.last.map_or(0, |last| (library.ops.index(last) - library.ops.index(first)) as usize);
    Ok(result)
}

/// Runs a method whose instructions begin at `first`, from `next` on. `own` is the row of `self`, if they are specialised
/// for its shape. If it stops, it gives [`Val::PENDING`], and has told the machine what it has left running.
///
/// A call is a call of this function, which is cheaper than keeping frames by hand. `registers` is a slice only for a
/// method with more than [`WINDOW`].
///
/// # Safety
///
/// `first` is where the instructions of a method begin, and `next` is one of them.
#[inline(never)]
unsafe fn run<'a, R: AsRef<[Cell<Val>]> + ?Sized>(
    machine: &mut Machine<'a>,
    first: Place<'a>,
    mut next: Place<'a>,
    registers: &R,
    own: &[Cell<Val>],
) -> Val {
    let (is_wide, registers) = (size_of::<&R>() > size_of::<usize>(), registers.as_ref());
    let index = |register: Reg| if is_wide { usize::from(register) } else { usize::from(register as u8) };

    macro_rules! at {
        ($register:expr) => {
            (&registers[index($register)])
        };
    }
    macro_rules! r {
        ($register:expr) => {
            at!($register).get()
        };
    }
    macro_rules! set {
        ($register:expr, $val:expr) => {{
            let val = $val;
            at!($register).set(val)
        }};
    }

    loop {
        'usual: loop {
            macro_rules! jump {
                ($goal:expr) => {{
                    next = first.plus($goal);
                    continue 'usual;
                }};
            }
            macro_rules! or_else {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => {
                            cold_path();
                            break 'usual;
                        }
                    }
                };
            }
            macro_rules! done_or_else {
                ($done:expr) => {
                    or_else!($done.then_some(()))
                };
            }
            macro_rules! skip_unless {
                ($holds:expr, $goal:expr) => {
                    if !$holds {
                        jump!($goal);
                    }
                };
            }
            macro_rules! own {
                ($slot:expr) => {
                    or_else!(own.get($slot as usize))
                };
            }
            macro_rules! step {
                ($step:expr) => {
                    &machine.library.steps[$step as usize]
                };
            }
            // `x` and `y` are a vector's components, or else members of an object.
            macro_rules! read_lane {
                ($lane:expr, $to:expr, $slot:expr, $step:expr) => {
                    if let Some(lane) = own!($slot).get().lane($lane) {
                        set!($to, Val::float(lane.into()))
                    } else {
                        cold_path();
                        or_else!(read_member(&machine.hot, at!($to), own!($slot), step!($step)))
                    }
                };
            }
            macro_rules! write_lane {
                ($lane:expr, $slot:expr, $value:expr, $step:expr) => {{
                    let slot = own!($slot);
                    if !number(r!($value)).is_some_and(|number| poke_lane(slot, $lane, number)) {
                        cold_path();
                        or_else!(write_member(&machine.hot, slot, step!($step), at!($value)))
                    }
                }};
            }
            // It costs what it does in `slow`: a step for the instruction, one for going deeper, and those of the method.
            // The callee's registers begin after the arguments, since the caller has no use for any beyond.
            macro_rules! call {
                ($this:expr, $found:expr, $args:expr, $count:expr) => {{
                    let (method, seat) = or_else!($found);
                    let (callee, end) =
                        (or_else!(machine.callee(method, seat)).get(), index(*$args) + usize::from(*$count));
                    let inner = or_else!(window(machine.stack, machine.base(registers) + end));
                    done_or_else!(machine.room > 0 && machine.steps - 2 > callee.cost);
                    begin(inner, $this, or_else!(registers.get(index(*$args)..end)), &callee);
                    (machine.room, machine.steps) = (machine.room - 1, machine.steps - 2 - callee.cost);
                    let start = machine.library.ops.place(callee.first);
                    // SAFETY: a callee's `first` is where its instructions begin.
                    let result = unsafe { run(machine, start, start, inner, machine.hot.row(seat.row)) };
                    machine.room += 1;
                    if result.is_pending() {
                        machine.leave_running(first, next, registers);
                        return result;
                    }
                    set!(*$args, result)
                }};
            }

            // SAFETY: `next` is from `place`, or is `first` plus the goal of a jump in the method that begins there, or
            // follows the span of an instruction that has fallen through, which the last of a method never does.
            match *unsafe { machine.library.ops.fetch(next) } {
                Op::Move { to, from } => set!(to, r!(from).unmarked()),
                Op::Constant { to, index } => set!(to, machine.library.constants[index as usize]),

                Op::Read { to, from, steps } => {
                    or_else!(read(&machine.hot, at!(to), at!(from), machine.library.steps(steps)))
                }
                Op::Write { into, value, steps } => {
                    or_else!(write(&machine.hot, r!(into), machine.library.steps(steps), r!(value)))
                }
                Op::ReadSlot { to, slot } => set!(to, or_else!(machine.hot.value(own!(slot).get()))),
                Op::ReadX { to, slot, ref step } => read_lane!(0, to, slot, *step),
                Op::ReadY { to, slot, ref step } => read_lane!(1, to, slot, *step),
                Op::ReadPart { to, slot, step } => {
                    or_else!(read_member(&machine.hot, at!(to), own!(slot), step!(step)))
                }
                Op::ReadUnder { to, slot, steps } => {
                    or_else!(read(&machine.hot, at!(to), own!(slot), machine.library.steps(steps)))
                }
                Op::WriteSlot { value, slot } => done_or_else!(poke_slot(own!(slot), r!(value))),
                Op::WriteX { value, slot, ref step } => write_lane!(0, slot, value, *step),
                Op::WriteY { value, slot, ref step } => write_lane!(1, slot, value, *step),
                Op::WritePart { value, slot, step } => {
                    or_else!(write_member(&machine.hot, own!(slot), step!(step), at!(value)))
                }

                Op::Add { to, a, b } => done_or_else!(operate::<Plus>(at!(to), at!(a), at!(b))),
                Op::Sub { to, a, b } => done_or_else!(operate::<Minus>(at!(to), at!(a), at!(b))),
                Op::Mul { to, a, b } => done_or_else!(operate::<Times>(at!(to), at!(a), at!(b))),
                Op::MulAdd { to, a, b, ref sum, ref other } => {
                    if r!(a).tag() == Tag::FLOAT && r!(b).tag() == Tag::FLOAT && r!(*other).tag() == Tag::FLOAT {
                        let (product, before) = (r!(a).as_float() * r!(b).as_float(), r!(*other).as_float());
                        set!(to, Val::float(product));
                        set!(*sum, Val::float(before + product));
                        next = next.plus(1);
                    } else {
                        cold_path();
                        done_or_else!(operate::<Times>(at!(to), at!(a), at!(b)))
                    }
                }
                Op::SkipRange { a, is_inside, low, high, goal } => {
                    let (x, low, high) = (or_else!(number(r!(a))), f64::from(low), f64::from(high));
                    skip_unless!(if is_inside { (low <= x) & (x <= high) } else { (x < low) | (x > high) }, goal);
                    next = next.plus(2);
                }
                Op::Div { to, a, b } => set!(to, or_else!(quotient(r!(a), r!(b)))),
                Op::AddK { to, a, ref is_int, ref int, ref k } => {
                    done_or_else!(with_constant::<Plus>(at!(to), at!(a), is_int, int, k))
                }
                Op::SubK { to, a, ref is_int, ref int, ref k } => {
                    done_or_else!(with_constant::<Minus>(at!(to), at!(a), is_int, int, k))
                }
                Op::MulK { to, a, ref is_int, ref int, ref k } => {
                    done_or_else!(with_constant::<Times>(at!(to), at!(a), is_int, int, k))
                }
                Op::Neg { to, a } => done_or_else!(with_constant::<Times>(at!(to), at!(a), &true, &-1, &-1.0)),
                Op::Abs { to, a } => set!(to, or_else!(size(r!(a)))),
                Op::Pure { to, word, inputs: [a, b, c] } => {
                    let Body::Pure(body) = PURE_WORDS[usize::from(word)].body else { break };
                    set!(to, or_else!(body(r!(a), r!(b), r!(c)).ok()).unmarked());
                }

                Op::Not { to, a } => set!(to, Val::bool(!r!(a).is_true())),
                Op::And { to, a, b } => set!(to, Val::bool(r!(a).is_true() & r!(b).is_true())),
                Op::Or { to, a, b } => set!(to, Val::bool(r!(a).is_true() | r!(b).is_true())),
                Op::Equal { to, a, b, is } => set!(to, Val::bool(or_else!(machine.hot.equal(r!(a), r!(b))) == is)),
                Op::Less { to, a, b } => set!(to, Val::bool(or_else!(less(at!(a), at!(b), false)))),
                Op::AtMost { to, a, b } => set!(to, Val::bool(or_else!(less(at!(a), at!(b), true)))),
                Op::LessK { to, a, k } => set!(to, Val::bool(or_else!(number(r!(a))) < k)),
                Op::AtMostK { to, a, k } => set!(to, Val::bool(or_else!(number(r!(a))) <= k)),
                Op::MoreK { to, a, k } => set!(to, Val::bool(or_else!(number(r!(a))) > k)),
                Op::AtLeastK { to, a, k } => set!(to, Val::bool(or_else!(number(r!(a))) >= k)),

                Op::Jump { goal } => jump!(goal),
                Op::Loop { goal, cost, .. } => {
                    machine.steps -= i64::from(cost);
                    done_or_else!(machine.steps >= 0);
                    jump!(goal);
                }
                Op::Skip { a, is, goal } => skip_unless!(r!(a).is_true() == is, goal),
                Op::SkipAnd { a, b, goal } => skip_unless!(r!(a).is_true() & r!(b).is_true(), goal),
                Op::SkipOr { a, b, goal } => skip_unless!(r!(a).is_true() | r!(b).is_true(), goal),
                Op::SkipEqual { a, b, is, goal } => skip_unless!(or_else!(machine.hot.equal(r!(a), r!(b))) == is, goal),
                Op::SkipLess { a, b, goal } => skip_unless!(or_else!(less(at!(a), at!(b), false)), goal),
                Op::SkipAtMost { a, b, goal } => skip_unless!(or_else!(less(at!(a), at!(b), true)), goal),
                Op::SkipLessK { a, k, goal } => skip_unless!(or_else!(number(r!(a))).lt(&k), goal),
                Op::SkipAtMostK { a, k, goal } => skip_unless!(or_else!(number(r!(a))).le(&k), goal),
                Op::SkipMoreK { a, k, goal } => skip_unless!(or_else!(number(r!(a))).gt(&k), goal),
                Op::SkipAtLeastK { a, k, goal } => skip_unless!(or_else!(number(r!(a))).ge(&k), goal),
                Op::NextTime { to, state, goal } => {
                    let count = r!(state).as_int();
                    if count < r!(state + 1).as_int() {
                        set!(to, Val::int(count));
                        set!(state, Val::int(count + 1));
                    } else {
                        jump!(goal);
                    }
                }

                Op::Call { kind: CallKind::Go | CallKind::Wait, target, ref args, ref count, name } => {
                    let this = or_else!(r!(target).to_node());
                    call!(this, machine.quiet_method(this, step!(name)), args, count)
                }
                Op::Super { ref args, ref count, .. } => {
                    let this = or_else!(r!(SELF).to_node());
                    call!(this, machine.method_beneath(this, next), args, count)
                }
                Op::Return { value } => {
                    machine.last = Some(next);
                    return r!(value);
                }
                Op::ReturnNull => {
                    machine.last = Some(next);
                    return Val::NULL;
                }
                // With every instruction named, the jump to one needs no test of its range.
                Op::BeginTimes { .. } | Op::BeginEach { .. } | Op::NextEach { .. } | Op::EndEach { .. } => break,
                Op::ReadNamed { .. } | Op::WriteNamed { .. } | Op::Start { .. } | Op::Word { .. } => break,
                Op::BeginSort { .. } | Op::NextToSort { .. } | Op::AddSortKey { .. } | Op::EndSort { .. } => break,
                Op::ShareLocals | Op::ReadShared { .. } | Op::WriteShared { .. } | Op::Literal { .. } => break,
                Op::BeginDeferring | Op::Defer { .. } | Op::Call { .. } | Op::HostWord { .. } => break,
                Op::Sleep { .. } | Op::Await { .. } | Op::Fork { .. } | Op::Job { .. } => break,
            }
            next = next.plus(1);
        }
        cold_path();
        let (code, position) = machine.position(first, next);
        match errand::run(machine, code, position, registers) {
            Some(position) => next = machine.library.ops.place(machine.library.ops.index(first) + position),
            None => {
                machine.leave_running(first, next, registers);
                return Val::PENDING;
            }
        }
    }
}
