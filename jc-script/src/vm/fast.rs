//! The inner loop. An instruction here either does all that it should, or changes nothing and stops the loop.

use std::hint::cold_path;

use jc_core::{Hinted, Hot, Tag, Val};

use super::WINDOW;
use crate::code::Library;
use crate::op::{Op, Reg};
use crate::words::{self, Body, PURE_WORDS, Refusal};

pub(super) struct Machine<'a, 'tree> {
    pub ops: &'a [Op],
    pub library: &'a Library,
    pub hot: &'a mut Hot<'tree>,
    /// The first slot of `self`, if the instructions are specialised for its shape.
    pub row: usize,
    pub steps: &'a mut i64,
}

/// Floats first, then ints and one of each, and then the word itself for vectors.
#[inline(always)]
fn arithmetic(
    (a, b): (Val, Val),
    float: impl Fn(f64, f64) -> f64,
    int: impl Fn(i64, i64) -> Option<i64>,
    word: fn(Val, Val) -> Result<Val, Refusal>,
) -> Option<Val> {
    if (a.tag() == Tag::FLOAT) & (b.tag() == Tag::FLOAT) {
        return Some(Val::float(float(a.as_float(), b.as_float())));
    }
    // The hints in this file only decide which case needs no jump. The others are no slower for them.
    cold_path();
    match (a.tag(), b.tag()) {
        (Tag::INT, Tag::INT) => int(a.as_int(), b.as_int()).map(Val::int),
        (Tag::INT, Tag::FLOAT) => Some(Val::float(float(a.as_int() as f64, b.as_float()))),
        (Tag::FLOAT, Tag::INT) => Some(Val::float(float(a.as_float(), b.as_int() as f64))),
        _ => word(a, b).ok(),
    }
}

#[inline(always)]
fn number(val: Val) -> Option<f64> {
    if val.tag() == Tag::FLOAT {
        return Some(val.as_float());
    }
    cold_path();
    val.to_number()
}

#[inline(always)]
fn with_constant(
    a: Val,
    int: Option<i16>,
    k: f64,
    float: impl Fn(f64, f64) -> f64,
    checked: impl Fn(i64, i64) -> Option<i64>,
) -> Option<Val> {
    match (a.tag(), int) {
        (Tag::FLOAT, _) => Some(Val::float(float(a.as_float(), k))),
        (Tag::INT, Some(int)) => checked(a.as_int(), int.into()).map(Val::int),
        (Tag::INT, None) => Some(Val::float(float(a.as_int() as f64, k))),
        _ => None,
    }
}

#[inline(always)]
fn less(a: Val, b: Val, or_equal: bool) -> Option<bool> {
    match (a.tag(), b.tag()) {
        (Tag::FLOAT, Tag::FLOAT) => {
            Some(if or_equal { a.as_float() <= b.as_float() } else { a.as_float() < b.as_float() })
        }
        (Tag::INT, Tag::INT) => Some(if or_equal { a.as_int() <= b.as_int() } else { a.as_int() < b.as_int() }),
        _ => words::order(a, b).map(|order| order.is_some_and(|order| order.is_lt() || or_equal && order.is_eq())),
    }
}

// Walking a path takes many machine registers, so it is kept out of the loop, where it would cost every instruction.

/// An object in a register, as a slot would hold it. It stays readable even if it has been removed.
#[inline(always)]
fn held(val: Val) -> Val {
    if val.tag() == Tag::OBJECT { val.retagged(Tag::STRONG) } else { val }
}

#[inline(never)]
fn read(hot: &Hot<'_>, raw: Val, steps: &[Hinted]) -> Option<Val> {
    hot.value(steps.iter().try_fold(raw, |raw, step| hot.under(raw, step))?)
}

#[inline(never)]
fn write(hot: &mut Hot<'_>, mut raw: Val, mut steps: &[Hinted], value: Val) -> Option<()> {
    loop {
        let (step, rest) = steps.split_first()?;
        let member = if rest.is_empty() { Val::NULL } else { hot.under(raw, step)? };
        let is_written = match rest {
            [] => hot.poke_slot(hot.slot_under(raw, step)?, value),
            [lane] if member.is_vector() => {
                hot.poke_lane(hot.slot_under(raw, step)?, lane.step.lane()?, value.to_number()?)
            }
            _ => {
                (raw, steps) = (member, rest);
                continue;
            }
        };
        return is_written.then_some(());
    }
}

/// Runs from `position`. Returns the method's result, or `None` with `position` at an instruction that it cannot do.
/// Unless `WIDE`, the method has at most [`WINDOW`] registers.
#[inline(never)]
pub(super) fn run<const WIDE: bool>(
    machine: Machine<'_, '_>,
    position: &mut usize,
    registers: &mut [Val],
) -> Option<Val> {
    run_in_place::<WIDE>(machine, position, registers)
}

/// The same, as part of its caller.
#[inline(always)]
pub(super) fn run_in_place<const WIDE: bool>(
    machine: Machine<'_, '_>,
    position: &mut usize,
    registers: &mut [Val],
) -> Option<Val> {
    let Machine { ops, library, hot, row, steps: budget } = machine;
    let registers = if WIDE { registers } else { &mut registers[..WINDOW] };
    let index = |register: Reg| if WIDE { usize::from(register) } else { usize::from(register as u8) };
    let mut rest = ops[*position..].iter();

    macro_rules! r {
        ($register:expr) => {
            registers[index($register)]
        };
    }
    macro_rules! stop {
        () => {{
            cold_path();
            *position = ops.len() - rest.len() - 1;
            return None;
        }};
    }
    macro_rules! or_stop {
        ($option:expr) => {
            match $option {
                Some(value) => value,
                None => stop!(),
            }
        };
    }
    macro_rules! done_or_stop {
        ($done:expr) => {
            if !$done {
                stop!()
            }
        };
    }
    macro_rules! jump {
        ($goal:expr) => {
            rest = ops[$goal as usize..].iter()
        };
    }
    macro_rules! skip_unless {
        ($holds:expr, $goal:expr) => {
            if !$holds {
                jump!($goal);
            }
        };
    }
    // `x` and `y` are a vector's components, or else members of an object.
    macro_rules! read_lane {
        ($lane:expr, $to:expr, $slot:expr, $step:expr) => {{
            let raw = or_stop!(hot.raw(row + $slot as usize));
            if let Some(lane) = raw.lane($lane) {
                r!($to) = Val::float(lane.into());
            } else {
                cold_path();
                r!($to) = or_stop!(hot.under(raw, &library.steps[$step as usize]).and_then(|raw| hot.value(raw)));
            }
        }};
    }
    macro_rules! write_lane {
        ($lane:expr, $slot:expr, $value:expr, $step:expr) => {
            if !number(r!($value)).is_some_and(|number| hot.poke_lane(row + $slot as usize, $lane, number)) {
                cold_path();
                let slot =
                    hot.raw(row + $slot as usize).and_then(|raw| hot.slot_under(raw, &library.steps[$step as usize]));
                done_or_stop!(hot.poke_slot(or_stop!(slot), r!($value)));
            }
        };
    }

    loop {
        match *rest.next().expect("a method's last instruction leaves it") {
            Op::Move { to, from } => r!(to) = r!(from),
            Op::Constant { to, index } => r!(to) = library.constants[index as usize],

            Op::Read { to, from, steps } => r!(to) = or_stop!(read(hot, held(r!(from)), library.steps(steps))),
            Op::Write { into, value, steps } => or_stop!(write(hot, held(r!(into)), library.steps(steps), r!(value))),
            Op::ReadSlot { to, slot } => r!(to) = or_stop!(hot.value(or_stop!(hot.raw(row + slot as usize)))),
            Op::ReadX { to, slot, ref step } => read_lane!(0, to, slot, *step),
            Op::ReadY { to, slot, ref step } => read_lane!(1, to, slot, *step),
            Op::ReadUnder { to, slot, steps } => {
                r!(to) = or_stop!(read(hot, or_stop!(hot.raw(row + slot as usize)), library.steps(steps)))
            }
            Op::WriteSlot { value, slot } => done_or_stop!(hot.poke_slot(row + slot as usize, r!(value))),
            Op::WriteX { value, slot, ref step } => write_lane!(0, slot, value, *step),
            Op::WriteY { value, slot, ref step } => write_lane!(1, slot, value, *step),

            Op::Add { to, a, b } => {
                r!(to) = or_stop!(arithmetic((r!(a), r!(b)), |a, b| a + b, i64::checked_add, words::add))
            }
            Op::Sub { to, a, b } => {
                r!(to) = or_stop!(arithmetic((r!(a), r!(b)), |a, b| a - b, i64::checked_sub, words::subtract))
            }
            Op::Mul { to, a, b } => {
                r!(to) = or_stop!(arithmetic((r!(a), r!(b)), |a, b| a * b, i64::checked_mul, words::multiply))
            }
            Op::Div { to, a, b } => r!(to) = or_stop!(words::divide(r!(a), r!(b)).ok()),
            Op::AddK { to, a, is_int, int, k } => {
                r!(to) = or_stop!(with_constant(r!(a), is_int.then_some(int), k, |a, b| a + b, i64::checked_add))
            }
            Op::SubK { to, a, is_int, int, k } => {
                r!(to) = or_stop!(with_constant(r!(a), is_int.then_some(int), k, |a, b| a - b, i64::checked_sub))
            }
            Op::MulK { to, a, is_int, int, k } => {
                let product = with_constant(r!(a), is_int.then_some(int), k, |a, b| a * b, i64::checked_mul);
                r!(to) = or_stop!(
                    product
                        .or_else(|| words::multiply(r!(a), Val::float(k)).ok().filter(|product| product.is_vector()))
                );
            }
            Op::Pure { to, word, inputs: [a, b, c] } => {
                let Body::Pure(body) = PURE_WORDS[usize::from(word)].body else { stop!() };
                r!(to) = or_stop!(body(r!(a), r!(b), r!(c)).ok());
            }

            Op::Not { to, a } => r!(to) = Val::bool(!r!(a).is_true()),
            Op::And { to, a, b } => r!(to) = Val::bool(r!(a).is_true() & r!(b).is_true()),
            Op::Or { to, a, b } => r!(to) = Val::bool(r!(a).is_true() | r!(b).is_true()),
            Op::Equal { to, a, b, is } => r!(to) = Val::bool(or_stop!(hot.equal(r!(a), r!(b))) == is),
            Op::Less { to, a, b } => r!(to) = Val::bool(or_stop!(less(r!(a), r!(b), false))),
            Op::AtMost { to, a, b } => r!(to) = Val::bool(or_stop!(less(r!(a), r!(b), true))),
            Op::LessK { to, a, k } => r!(to) = Val::bool(or_stop!(number(r!(a))) < k),
            Op::AtMostK { to, a, k } => r!(to) = Val::bool(or_stop!(number(r!(a))) <= k),
            Op::MoreK { to, a, k } => r!(to) = Val::bool(or_stop!(number(r!(a))) > k),
            Op::AtLeastK { to, a, k } => r!(to) = Val::bool(or_stop!(number(r!(a))) >= k),

            Op::Jump { goal } => jump!(goal),
            Op::Loop { goal, cost, .. } => {
                *budget -= i64::from(cost);
                done_or_stop!(*budget >= 0);
                jump!(goal);
            }
            Op::Skip { a, is, goal } => skip_unless!(r!(a).is_true() == is, goal),
            Op::SkipAnd { a, b, goal } => skip_unless!(r!(a).is_true() & r!(b).is_true(), goal),
            Op::SkipOr { a, b, goal } => skip_unless!(r!(a).is_true() | r!(b).is_true(), goal),
            Op::SkipEqual { a, b, is, goal } => skip_unless!(or_stop!(hot.equal(r!(a), r!(b))) == is, goal),
            Op::SkipLess { a, b, goal } => skip_unless!(or_stop!(less(r!(a), r!(b), false)), goal),
            Op::SkipAtMost { a, b, goal } => skip_unless!(or_stop!(less(r!(a), r!(b), true)), goal),
            Op::SkipLessK { a, k, goal } => skip_unless!(or_stop!(number(r!(a))).lt(&k), goal),
            Op::SkipAtMostK { a, k, goal } => skip_unless!(or_stop!(number(r!(a))).le(&k), goal),
            Op::SkipMoreK { a, k, goal } => skip_unless!(or_stop!(number(r!(a))).gt(&k), goal),
            Op::SkipAtLeastK { a, k, goal } => skip_unless!(or_stop!(number(r!(a))).ge(&k), goal),
            Op::NextTime { to, state, goal } => {
                let count = r!(state).as_int();
                if count < r!(state + 1).as_int() {
                    (r!(to), r!(state)) = (Val::int(count), Val::int(count + 1));
                } else {
                    jump!(goal);
                }
            }
            Op::Return { value } => {
                *position = ops.len() - rest.len() - 1;
                return Some(r!(value));
            }
            Op::ReturnNull => {
                *position = ops.len() - rest.len() - 1;
                return Some(Val::NULL);
            }
            _ => stop!(),
        }
    }
}
