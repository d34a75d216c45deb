//! The words on numbers, on registers. The commonest cases are in line, and each gives what the word would.

use std::cell::Cell;
use std::hint::cold_path;

use jc_core::{Tag, Val};

use crate::words;

/// An operator that takes ints, floats and vectors.
pub(super) trait Operator {
    fn floats(a: f64, b: f64) -> f64;
    fn ints(a: i64, b: i64) -> Option<i64>;
    /// Where at least one is no number.
    fn others(a: Val, b: Val) -> Option<Val>;
}

macro_rules! operator {
    ($name:ident, $sign:tt, $checked:ident, $others:expr) => {
        pub(super) struct $name;

        impl Operator for $name {
            #[inline(always)]
            fn floats(a: f64, b: f64) -> f64 {
                a $sign b
            }

            #[inline(always)]
            fn ints(a: i64, b: i64) -> Option<i64> {
                a.$checked(b)
            }

            #[inline(always)]
            fn others(a: Val, b: Val) -> Option<Val> {
                $others(a, b)
            }
        }
    };
}

operator!(Plus, +, checked_add, |a, b| pairwise(a, b, |a, b| a + b));
operator!(Minus, -, checked_sub, |a, b| pairwise(a, b, |a, b| a - b));
operator!(Times, *, checked_mul, |a: Val, b: Val| match a.is_vector() {
    true => scaled(a, b.to_number()?),
    false => scaled(b, a.to_number()?),
});

/// Returns whether it could.
#[inline(always)]
pub(super) fn operate<O: Operator>(to: &Cell<Val>, a: &Cell<Val>, b: &Cell<Val>) -> bool {
    if a.get().tag() == Tag::FLOAT && b.get().tag() == Tag::FLOAT {
        to.set(Val::float(O::floats(a.get().as_float(), b.get().as_float())));
        return true;
    }
    // The hints in this file only decide which case needs no jump.
    cold_path();
    if a.get().tag() == Tag::INT && b.get().tag() == Tag::INT {
        return O::ints(a.get().as_int(), b.get().as_int()).map(|result| to.set(Val::int(result))).is_some();
    }
    operate_on_any::<O>(to, a, b)
}

#[inline(never)]
fn operate_on_any<O: Operator>(to: &Cell<Val>, a: &Cell<Val>, b: &Cell<Val>) -> bool {
    let (a, b) = (a.get(), b.get());
    let result = match (a.tag(), b.tag()) {
        (Tag::INT, Tag::FLOAT) => Some(Val::float(O::floats(a.as_int() as f64, b.as_float()))),
        (Tag::FLOAT, Tag::INT) => Some(Val::float(O::floats(a.as_float(), b.as_int() as f64))),
        _ => O::others(a, b),
    };
    result.map(|result| to.set(result)).is_some()
}

/// The same with the number `k`, which if `is_int` is also `int`.
#[inline(always)]
pub(super) fn with_constant<O: Operator>(to: &Cell<Val>, a: &Cell<Val>, is_int: &bool, int: &i16, k: &f64) -> bool {
    if a.get().tag() == Tag::FLOAT {
        to.set(Val::float(O::floats(a.get().as_float(), *k)));
        return true;
    }
    if a.get().tag() == Tag::INT && *is_int {
        return O::ints(a.get().as_int(), (*int).into()).map(|result| to.set(Val::int(result))).is_some();
    }
    cold_path();
    operate_on_any::<O>(to, a, &Cell::new(Val::float(*k)))
}

#[inline(always)]
pub(super) fn number(val: Val) -> Option<f64> {
    if val.tag() == Tag::FLOAT {
        return Some(val.as_float());
    }
    cold_path();
    (val.tag() == Tag::INT).then(|| val.as_int() as f64)
}

#[inline(always)]
pub(super) fn less(a: &Cell<Val>, b: &Cell<Val>, or_equal: bool) -> Option<bool> {
    if a.get().tag() == Tag::FLOAT && b.get().tag() == Tag::FLOAT {
        let (a, b) = (a.get().as_float(), b.get().as_float());
        return Some(if or_equal { a <= b } else { a < b });
    }
    less_of_any(a, b, or_equal)
}

#[inline(never)]
fn less_of_any(a: &Cell<Val>, b: &Cell<Val>, or_equal: bool) -> Option<bool> {
    // Numbers that differ even as floats are in that order.
    if let Some((a, b)) = a.get().to_number().zip(b.get().to_number()).filter(|(a, b)| a != b) {
        return Some(a < b);
    }
    words::order(a.get(), b.get()).map(|order| order.is_some_and(|order| order.is_lt() || or_equal && order.is_eq()))
}

/// The sum or the difference of two vectors. Rounding to 64 bits first, as the word does, makes no difference to those.
#[inline(always)]
fn pairwise(a: Val, b: Val, each: impl Fn(f32, f32) -> f32) -> Option<Val> {
    let ([ax, ay, az], [bx, by, bz]) = (a.lanes(), b.lanes());
    match (a.tag(), b.tag()) {
        (Tag::V2, Tag::V2) => Some(Val::vector(Tag::V2, [each(ax, bx), each(ay, by), 0.0])),
        (Tag::V3, Tag::V3) => Some(Val::vector(Tag::V3, [each(ax, bx), each(ay, by), each(az, bz)])),
        _ => None,
    }
}

#[inline(always)]
fn scaled(vector: Val, by: f64) -> Option<Val> {
    let ([x, y, z], times) = (vector.lanes(), |lane: f32| (f64::from(lane) * by) as f32);
    match vector.tag() {
        Tag::V2 => Some(Val::vector(Tag::V2, [times(x), times(y), 0.0])),
        Tag::V3 => Some(Val::vector(Tag::V3, [times(x), times(y), times(z)])),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn quotient(a: Val, b: Val) -> Option<Val> {
    Some(Val::float(number(a)? / number(b).filter(|by| *by != 0.0)?))
}

#[inline(always)]
pub(super) fn size(val: Val) -> Option<Val> {
    match val.tag() {
        Tag::FLOAT => Some(Val::float(val.as_float().abs())),
        Tag::INT => val.as_int().checked_abs().map(Val::int),
        _ => None,
    }
}
