//! Numbers and vectors. `libm` does what the hardware does not define exactly, so that every platform agrees.

use std::cmp::Ordering;

use jc_core::{Tag, Val};

use super::Body::Pure;
use super::Refusal::{self, Because, Takes};
use super::{Word, word};

type Outcome = Result<Val, Refusal>;

const OVERFLOW: Refusal = Because("the result does not fit in a 64-bit int");
const BY_ZERO: Refusal = Because("division by zero");
const NEGATIVE_ROOT: Refusal = Because("the root of a negative number");
const NUMBERS: Refusal = Takes("numbers");

pub(super) const WORDS: &[Word] = &[
    word("+", "a b -- sum", "Adds numbers, or vectors.", Pure(|a, b, _| add(a, b))),
    word("-", "a b -- difference", "Subtracts numbers, or vectors.", Pure(|a, b, _| subtract(a, b))),
    word("*", "a b -- product", "Multiplies numbers, or a vector and a number.", Pure(|a, b, _| multiply(a, b))),
    word(
        "/",
        "a b -- quotient",
        "Divides a number or a vector by a number. The result is never an int.",
        Pure(|a, b, _| divide(a, b)),
    ),
    word(
        "//",
        "a b -- quotient",
        "Divides and rounds down.",
        Pure(|a, b, _| floored(a, b).and_then(|(quotient, _)| quotient.ok_or(OVERFLOW))),
    ),
    word(
        "%",
        "a b -- remainder",
        "What `//` leaves over. It has the sign of `b`.",
        Pure(|a, b, _| Ok(floored(a, b)?.1)),
    ),
    word(
        "neg",
        "x -- negated",
        "Changes the sign of a number or a vector.",
        Pure(|x, _, _| multiply(x, Val::int(-1)).map_err(one_input)),
    ),
    word("abs", "x -- size", "Drops the sign.", Pure(|x, _, _| abs(x))),
    word("min", "a b -- least", "The lesser.", Pure(|a, b, _| pick(a, b, Ordering::Greater))),
    word("max", "a b -- greatest", "The greater.", Pure(|a, b, _| pick(a, b, Ordering::Less))),
    word("floor", "x -- int", "Rounds down.", Pure(|x, _, _| to_int(x, f64::floor))),
    word("ceil", "x -- int", "Rounds up.", Pure(|x, _, _| to_int(x, f64::ceil))),
    word(
        "round",
        "x -- int",
        "Rounds to the nearest. Halves go away from zero.",
        Pure(|x, _, _| to_int(x, f64::round)),
    ),
    word("sqrt", "x -- root", "The square root.", Pure(|x, _, _| sqrt(x))),
    word("pow", "x y -- power", "`x` to the power of `y`, as a float.", Pure(|x, y, _| pow(x, y))),
    word("pi", "-- float", "Half a turn, in radians.", Pure(|_, _, _| Ok(Val::float(std::f64::consts::PI)))),
    word("sin", "radians -- sine", "The sine.", Pure(|x, _, _| Ok(Val::float(libm::sin(number(x)?))))),
    word("cos", "radians -- cosine", "The cosine.", Pure(|x, _, _| Ok(Val::float(libm::cos(number(x)?))))),
    word(
        "atan2",
        "y x -- radians",
        "The angle of a point.",
        Pure(|y, x, _| Ok(Val::float(libm::atan2(number(y)?, number(x)?)))),
    ),
    word("clamp", "x lo hi -- clamped", "`x`, kept from `lo` to `hi`.", Pure(clamp)),
    word("lerp", "a b t -- between", "`a` when `t` is 0 and `b` when it is 1, for numbers or vectors.", Pure(lerp)),
    word("v2", "x y -- vector", "Makes a `v2`.", Pure(|x, y, _| vector(Tag::V2, [x, y, Val::int(0)]))),
    word("v3", "x y z -- vector", "Makes a `v3`.", Pure(|x, y, z| vector(Tag::V3, [x, y, z]))),
    word("length", "vector -- length", "A vector's length.", Pure(|v, _, _| Ok(Val::float(length(v)?)))),
    word(
        "normalize",
        "vector -- unit",
        "The vector of length 1 in the same direction. Zero stays zero.",
        Pure(|v, _, _| normalize(v)),
    ),
    word(
        "dot",
        "a b -- product",
        "The dot product.",
        Pure(|a, b, _| dot(a, b).map(Val::float).ok_or(Takes("two vectors of one kind"))),
    ),
    word("distance", "a b -- length", "How far it is from one vector to another.", Pure(|a, b, _| distance(a, b))),
    word("angle", "vector -- radians", "The angle of a `v2`, from the x axis towards y.", Pure(|v, _, _| angle(v))),
    word("direction", "radians -- vector", "The `v2` of length 1 at that angle.", Pure(|x, _, _| direction(x))),
];

fn one_input(refusal: Refusal) -> Refusal {
    if let Takes(_) = refusal { Takes("a number or a vector") } else { refusal }
}

#[inline]
fn number(val: Val) -> Result<f64, Refusal> {
    val.to_number().ok_or(NUMBERS)
}

#[inline]
fn ints(a: Val, b: Val) -> Option<(i64, i64)> {
    (a.tag() == Tag::INT && b.tag() == Tag::INT).then(|| (a.as_int(), b.as_int()))
}

/// Works on each pair of components in 64 bits, and rounds once.
#[inline]
fn lanewise(a: Val, b: Val, each: impl Fn(f64, f64) -> f64) -> Option<Val> {
    let lane = |index: usize| each(a.lanes()[index].into(), b.lanes()[index].into()) as f32;
    (a.is_vector() && a.tag() == b.tag()).then(|| Val::vector(a.tag(), [lane(0), lane(1), lane(2)]))
}

#[inline]
fn sum(a: Val, b: Val, int: impl Fn(i64, i64) -> Option<i64>, float: impl Fn(f64, f64) -> f64) -> Outcome {
    match (ints(a, b), a.to_number().zip(b.to_number())) {
        (Some((a, b)), _) => int(a, b).map(Val::int).ok_or(OVERFLOW),
        (_, Some((a, b))) => Ok(Val::float(float(a, b))),
        _ => lanewise(a, b, float).ok_or(Takes("two numbers, or two vectors of one kind")),
    }
}

fn add(a: Val, b: Val) -> Outcome {
    sum(a, b, i64::checked_add, |a, b| a + b)
}

fn subtract(a: Val, b: Val) -> Outcome {
    sum(a, b, i64::checked_sub, |a, b| a - b)
}

#[inline(always)]
fn multiply(a: Val, b: Val) -> Outcome {
    let product = match (a.to_number(), b.to_number()) {
        (Some(_), Some(_)) => return sum(a, b, i64::checked_mul, |a, b| a * b),
        (None, Some(by)) => lanewise(a, a, |lane, _| lane * by),
        (Some(by), None) => lanewise(b, b, |lane, _| lane * by),
        (None, None) => None,
    };
    product.ok_or(Takes("two numbers, or a vector and a number"))
}

pub(crate) fn divide(a: Val, b: Val) -> Outcome {
    const KINDS: Refusal = Takes("a number or a vector, and then a number");
    let by = b.to_number().ok_or(KINDS)?;
    let quotient =
        a.to_number().map(|a| Val::float(a / by)).or_else(|| lanewise(a, a, |lane, _| lane / by)).ok_or(KINDS)?;
    if by == 0.0 { Err(BY_ZERO) } else { Ok(quotient) }
}

/// The quotient rounded down, unless it overflows, and the remainder.
#[inline(always)]
fn floored(a: Val, b: Val) -> Result<(Option<Val>, Val), Refusal> {
    let (x, y) = (number(a)?, number(b)?);
    if y == 0.0 {
        return Err(BY_ZERO);
    }
    if let Some((a, b)) = ints(a, b) {
        let rest = a.wrapping_rem(b);
        let is_short = rest != 0 && (rest < 0) != (b < 0);
        let quotient = a.checked_div(b).map(|quotient| Val::int(quotient - i64::from(is_short)));
        return Ok((quotient, Val::int(if is_short { rest + b } else { rest })));
    }
    let rest = libm::fmod(x, y);
    let rest = if rest != 0.0 && (rest < 0.0) != (y < 0.0) { rest + y } else { rest };
    Ok((Some(Val::float(((x - rest) / y).round())), Val::float(rest)))
}

#[inline(always)]
fn abs(x: Val) -> Outcome {
    if x.tag() == Tag::INT {
        x.as_int().checked_abs().map(Val::int).ok_or(OVERFLOW)
    } else {
        Ok(Val::float(number(x)?.abs()))
    }
}

/// How two numbers compare, exactly, even an int and a float that it rounds to. `None` if either is not a number at all.
#[inline]
pub(crate) fn order(a: Val, b: Val) -> Option<Option<Ordering>> {
    match (a.tag(), b.tag()) {
        (Tag::FLOAT, Tag::FLOAT) => Some(a.as_float().partial_cmp(&b.as_float())),
        (Tag::INT, Tag::INT) => Some(Some(a.as_int().cmp(&b.as_int()))),
        _ => mixed_order(a, b),
    }
}

#[inline]
fn mixed_order(a: Val, b: Val) -> Option<Option<Ordering>> {
    let exact = |val: Val| if val.tag() == Tag::INT { i128::from(val.as_int()) } else { val.as_float() as i128 };
    let roughly = a.to_number()?.partial_cmp(&b.to_number()?);
    Some(if roughly == Some(Ordering::Equal) { Some(exact(a).cmp(&exact(b))) } else { roughly })
}

/// `b` if `a` compares to it so, and else `a`.
#[inline(always)]
fn pick(a: Val, b: Val, loses: Ordering) -> Outcome {
    Ok(if order(a, b).ok_or(NUMBERS)? == Some(loses) { b } else { a })
}

fn clamp(x: Val, lo: Val, hi: Val) -> Outcome {
    match order(lo, hi).ok_or(NUMBERS)? {
        Some(Ordering::Greater) => Err(Because("the lower bound is above the upper")),
        _ => pick(pick(x, lo, Ordering::Less)?, hi, Ordering::Greater),
    }
}

fn to_int(x: Val, round: fn(f64) -> f64) -> Outcome {
    if x.tag() == Tag::INT {
        return Ok(x);
    }
    let rounded = round(number(x)?);
    (i64::MIN as f64..i64::MAX as f64).contains(&rounded).then(|| Val::int(rounded as i64)).ok_or(OVERFLOW)
}

fn sqrt(x: Val) -> Outcome {
    if number(x)? < 0.0 { Err(NEGATIVE_ROOT) } else { Ok(Val::float(number(x)?.sqrt())) }
}

fn pow(x: Val, y: Val) -> Outcome {
    match (number(x)?, number(y)?) {
        (x, y) if x < 0.0 && y.fract() != 0.0 => Err(NEGATIVE_ROOT),
        (x, y) if x == 0.0 && y < 0.0 => Err(BY_ZERO),
        (x, y) => Ok(Val::float(libm::pow(x, y))),
    }
}

pub(crate) fn lerp(a: Val, b: Val, t: Val) -> Outcome {
    const KINDS: Refusal = Takes("two numbers or two vectors of one kind, and then a number");
    let t = t.to_number().ok_or(KINDS)?;
    // The sum can miss `b` by a rounding, and a tween has to arrive.
    let between = |a: f64, b: f64| if t == 1.0 { b } else { a + (b - a) * t };
    a.to_number()
        .zip(b.to_number())
        .map(|(a, b)| Val::float(between(a, b)))
        .or_else(|| lanewise(a, b, between))
        .ok_or(KINDS)
}

fn vector(tag: Tag, [x, y, z]: [Val; 3]) -> Outcome {
    Ok(Val::vector(tag, [number(x)? as f32, number(y)? as f32, number(z)? as f32]))
}

fn dot(a: Val, b: Val) -> Option<f64> {
    let products = a.lanes().into_iter().zip(b.lanes()).map(|(a, b)| f64::from(a) * f64::from(b));
    (a.is_vector() && a.tag() == b.tag()).then(|| products.fold(0.0, |sum, product| sum + product))
}

fn length(vector: Val) -> Result<f64, Refusal> {
    dot(vector, vector).map(f64::sqrt).ok_or(Takes("a vector"))
}

fn normalize(vector: Val) -> Outcome {
    match length(vector)? {
        0.0 => Ok(vector),
        length => divide(vector, Val::float(length)),
    }
}

fn distance(a: Val, b: Val) -> Outcome {
    length(lanewise(a, b, |a, b| a - b).ok_or(Takes("two vectors of one kind"))?).map(Val::float)
}

fn angle(vector: Val) -> Outcome {
    let [x, y, _] = vector.lanes().map(f64::from);
    if vector.tag() == Tag::V2 { Ok(Val::float(libm::atan2(y, x))) } else { Err(Takes("a v2")) }
}

fn direction(radians: Val) -> Outcome {
    let (y, x) = libm::sincos(radians.to_number().ok_or(Takes("a number"))?);
    Ok(Val::vector(Tag::V2, [x as f32, y as f32, 0.0]))
}
