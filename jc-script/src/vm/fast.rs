//! The inner loop. An instruction here either does all that it should, or changes nothing and stops the loop.

use jc_core::{Hot, Tag, Val};

use super::WINDOW;
use crate::code::Library;
use crate::op::{Op, Reg, SELF};
use crate::words::{self, Body, PURE_WORDS, Refusal};

pub(super) struct Machine<'a> {
    pub ops: &'a [Op],
    pub library: &'a Library,
    /// The first slot of `self`, if the instructions are specialised for its shape.
    pub row: usize,
    pub steps: &'a mut i64,
}

/// Floats first, then ints, and then the word itself for vectors and for one of each.
#[inline(always)]
fn arithmetic(
    (a, b): (Val, Val),
    float: impl Fn(f64, f64) -> f64,
    int: impl Fn(i64, i64) -> Option<i64>,
    word: fn(Val, Val) -> Result<Val, Refusal>,
) -> Option<Val> {
    match (a.tag(), b.tag()) {
        (Tag::FLOAT, Tag::FLOAT) => Some(Val::float(float(a.as_float(), b.as_float()))),
        (Tag::INT, Tag::INT) => int(a.as_int(), b.as_int()).map(Val::int),
        (Tag::INT, Tag::FLOAT) => Some(Val::float(float(a.as_int() as f64, b.as_float()))),
        (Tag::FLOAT, Tag::INT) => Some(Val::float(float(a.as_float(), b.as_int() as f64))),
        _ => word(a, b).ok(),
    }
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

/// Runs from `position`. Returns the method's result, or `None` with `position` at an instruction that it cannot do.
/// Unless `WIDE`, the method has at most [`WINDOW`] registers.
#[inline(never)]
pub(super) fn run<const WIDE: bool>(
    machine: Machine<'_>,
    position: &mut usize,
    registers: &mut [Val],
    mut hot: Hot<'_>,
) -> Option<Val> {
    let Machine { ops, library, row, steps: budget } = machine;
    let registers = if WIDE { registers } else { &mut registers[..WINDOW] };
    let index = |register: Reg| if WIDE { usize::from(register) } else { usize::from(register as u8) };
    let mut next = *position;

    macro_rules! r {
        ($register:expr) => {
            registers[index($register)]
        };
    }
    macro_rules! or_stop {
        ($option:expr) => {
            match $option {
                Some(value) => value,
                None => break None,
            }
        };
    }
    macro_rules! done_or_stop {
        ($done:expr) => {
            if !$done {
                break None;
            }
        };
    }
    macro_rules! skip_unless {
        ($holds:expr, $goal:expr) => {
            if !$holds {
                next = $goal as usize;
            }
        };
    }
    macro_rules! read_lane {
        ($lane:expr, $slot:expr, $steps:expr) => {{
            let slot = row + $slot as usize;
            match or_stop!(hot.raw(slot)).lane($lane) {
                Some(lane) => Val::float(lane.into()),
                None => or_stop!(hot.peek_slot(slot, library.steps($steps))),
            }
        }};
    }
    macro_rules! write_lane {
        ($lane:expr, $slot:expr, $value:expr, $steps:expr) => {
            done_or_stop!(
                hot.poke_lane(row + $slot as usize, $lane, r!($value))
                    || hot.poke(or_stop!(r!(SELF).to_node()), library.steps($steps), r!($value))
            )
        };
    }

    let result = loop {
        let op = &ops[next];
        next += 1;
        match *op {
            Op::Move { to, from } => r!(to) = r!(from),
            Op::Constant { to, index } => r!(to) = library.constants[index as usize],

            Op::Read { to, from, steps } => r!(to) = or_stop!(hot.peek(r!(from), library.steps(steps))),
            Op::Write { into, value, steps } => {
                done_or_stop!(hot.poke(or_stop!(r!(into).to_node()), library.steps(steps), r!(value)))
            }
            Op::ReadSlot { to, slot } => r!(to) = or_stop!(hot.value(or_stop!(hot.raw(row + slot as usize)))),
            Op::ReadX { to, slot, steps } => r!(to) = read_lane!(0, slot, steps),
            Op::ReadY { to, slot, steps } => r!(to) = read_lane!(1, slot, steps),
            Op::ReadUnder { to, slot, steps } => {
                r!(to) = or_stop!(hot.peek_slot(row + slot as usize, library.steps(steps)))
            }
            Op::WriteSlot { value, slot } => done_or_stop!(hot.poke_slot(row + slot as usize, r!(value))),
            Op::WriteX { value, slot, steps } => write_lane!(0, slot, value, steps),
            Op::WriteY { value, slot, steps } => write_lane!(1, slot, value, steps),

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
                let Body::Pure(body) = PURE_WORDS[usize::from(word)].body else { break None };
                r!(to) = or_stop!(body(r!(a), r!(b), r!(c)).ok());
            }

            Op::Not { to, a } => r!(to) = Val::bool(!r!(a).is_true()),
            Op::And { to, a, b } => r!(to) = Val::bool(r!(a).is_true() & r!(b).is_true()),
            Op::Or { to, a, b } => r!(to) = Val::bool(r!(a).is_true() | r!(b).is_true()),
            Op::Equal { to, a, b, is } => r!(to) = Val::bool(or_stop!(hot.equal(r!(a), r!(b))) == is),
            Op::Less { to, a, b } => r!(to) = Val::bool(or_stop!(less(r!(a), r!(b), false))),
            Op::AtMost { to, a, b } => r!(to) = Val::bool(or_stop!(less(r!(a), r!(b), true))),
            Op::LessK { to, a, k } => r!(to) = Val::bool(or_stop!(r!(a).to_number()) < k),
            Op::AtMostK { to, a, k } => r!(to) = Val::bool(or_stop!(r!(a).to_number()) <= k),
            Op::MoreK { to, a, k } => r!(to) = Val::bool(or_stop!(r!(a).to_number()) > k),
            Op::AtLeastK { to, a, k } => r!(to) = Val::bool(or_stop!(r!(a).to_number()) >= k),

            Op::Jump { goal } => next = goal as usize,
            Op::Loop { goal, cost } => {
                *budget -= i64::from(cost);
                done_or_stop!(*budget >= 0);
                next = goal as usize;
            }
            Op::Skip { a, is, goal } => skip_unless!(r!(a).is_true() == is, goal),
            Op::SkipAnd { a, b, goal } => skip_unless!(r!(a).is_true() & r!(b).is_true(), goal),
            Op::SkipOr { a, b, goal } => skip_unless!(r!(a).is_true() | r!(b).is_true(), goal),
            Op::SkipEqual { a, b, is, goal } => skip_unless!(or_stop!(hot.equal(r!(a), r!(b))) == is, goal),
            Op::SkipLess { a, b, goal } => skip_unless!(or_stop!(less(r!(a), r!(b), false)), goal),
            Op::SkipAtMost { a, b, goal } => skip_unless!(or_stop!(less(r!(a), r!(b), true)), goal),
            Op::SkipLessK { a, k, goal } => skip_unless!(or_stop!(r!(a).to_number()).lt(&k), goal),
            Op::SkipAtMostK { a, k, goal } => skip_unless!(or_stop!(r!(a).to_number()).le(&k), goal),
            Op::SkipMoreK { a, k, goal } => skip_unless!(or_stop!(r!(a).to_number()).gt(&k), goal),
            Op::SkipAtLeastK { a, k, goal } => skip_unless!(or_stop!(r!(a).to_number()).ge(&k), goal),
            Op::NextTime { to, state, goal } => {
                let count = r!(state).as_int();
                if count < r!(state + 1).as_int() {
                    (r!(to), r!(state)) = (Val::int(count), Val::int(count + 1));
                } else {
                    next = goal as usize;
                }
            }
            Op::Return { value } => break Some(r!(value)),
            Op::ReturnNull => break Some(Val::NULL),
            _ => break None,
        }
    };
    *position = next - 1;
    result
}
