//! Replacements for those of Rhai's functions on arrays and strings that can do far more work than their inputs weigh,
//! or, in the case of sorting, drop errors and order by what differs between builds.

use std::cmp::Ordering;

use jc_core::Val;
use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, NativeCallContext as Context};

use super::errors::{Thrown, error, throw};
use super::gate::Gate;
use super::weight::{COPIED_PER_STEP, ITEM, weigh, within_limit};

pub(super) fn register(engine: &mut Engine, gate: &Gate) {
    // Each function is given a gate of its own.
    macro_rules! add {
        ($name:expr, |$gate:ident, $($parameter:ident: $kind:ty),*| $body:expr) => {{
            let own = gate.clone();
            engine.register_fn($name, move |$($parameter: $kind),*| {
                let $gate = &own;
                $body
            });
        }};
    }
    add!("pad", |gate, items: &mut Array, len: i64, item: Dynamic| {
        let (len, each) = (length(len).max(items.len()), ITEM + weigh(&item).map_err(throw)?);
        afford(gate, (len - items.len()).saturating_mul(each)).map(|()| items.resize(len, item))
    });
    add!("pad", |gate, text: &mut ImmutableString, len: i64, with: char| pad(gate, text, len, &with.to_string()));
    add!("pad", |gate, text: &mut ImmutableString, len: i64, with: &str| pad(gate, text, len, with));
    add!("replace", |gate, text: &mut ImmutableString, old: &str, new: &str| replace(gate, text, old, new));
    add!("replace", |gate, text: &mut ImmutableString, old: char, new: &str| {
        replace(gate, text, &old.to_string(), new)
    });
    add!("contains", |gate, context: Context<'_>, items: &mut Array, wanted: Dynamic| {
        index_of(gate, &context, items, &wanted, 0).map(|index| index >= 0)
    });
    add!("index_of", |gate, context: Context<'_>, items: &mut Array, wanted: Dynamic| {
        index_of(gate, &context, items, &wanted, 0)
    });
    add!("index_of", |gate, context: Context<'_>, items: &mut Array, wanted: Dynamic, from: i64| {
        index_of(gate, &context, items, &wanted, from)
    });
    // Rhai takes a string in these places as the name of a function.
    add!("index_of", |gate, context: Context<'_>, items: &mut Array, wanted: ImmutableString| {
        index_of(gate, &context, items, &wanted.into(), 0)
    });
    add!("index_of", |gate, context: Context<'_>, items: &mut Array, wanted: ImmutableString, from: i64| {
        index_of(gate, &context, items, &wanted.into(), from)
    });
    for name in ["all", "dedup", "drain", "filter", "map", "reduce", "reduce_rev", "retain", "some", "sort"] {
        let refuse = move || Err::<(), _>(throw(error(format!("`{name}` takes a closure, not a string"))));
        engine.register_fn(name, move |_: &mut Array, _: &str| refuse());
        engine.register_fn(name, move |_: &mut Array, _: &str, _: Dynamic| refuse());
    }
    add!("sort", |gate, items: &mut Array| sort(items, &mut |a, b| {
        let bytes = weigh(a).unwrap_or(0);
        afford(gate, COPIED_PER_STEP + bytes / 16).and_then(|()| natural_order(a, b))
    }));
    engine.register_fn("sort", |context: Context<'_>, items: &mut Array, order: FnPtr| {
        sort(items, &mut |a, b| {
            let sign = order.call_raw(&context, None, [a.clone(), b.clone()])?;
            let sign = sign.as_float().or_else(|_| sign.as_int().map(|int| int as f64));
            sign.ok().and_then(|sign| sign.partial_cmp(&0.0)).ok_or_else(|| {
                throw(error("the closure of `sort` has to give a number").with_help("below zero puts the first first"))
            })
        })
    });
}

/// One that no `usize` can hold is too long, as it is where one can.
fn length(len: i64) -> usize {
    len.max(0).try_into().unwrap_or(usize::MAX)
}

/// Pays for `bytes` before they are made.
fn afford(gate: &Gate, bytes: usize) -> Thrown<()> {
    gate.with(|frame| frame.attempt(|frame| frame.world.spend(within_limit(bytes)? / COPIED_PER_STEP)))
}

fn pad(gate: &Gate, text: &mut ImmutableString, len: i64, with: &str) -> Thrown<()> {
    let missing = length(len).saturating_sub(text.chars().count());
    afford(gate, missing.saturating_mul(if with.is_ascii() { 1 } else { 4 }))?;
    *text = text.chars().chain(with.chars().cycle().take(missing)).collect::<String>().into();
    Ok(())
}

fn replace(gate: &Gate, text: &mut ImmutableString, old: &str, new: &str) -> Thrown<()> {
    afford(gate, text.matches(old).count().saturating_mul(new.len().max(1)))?;
    *text = text.replace(old, new).into();
    Ok(())
}

fn index_of(gate: &Gate, context: &Context<'_>, items: &Array, wanted: &Dynamic, from: i64) -> Thrown<i64> {
    let (len, bytes) = (items.len() as i64, weigh(wanted).map_err(throw)?);
    for index in if from < 0 { (len + from).max(0) } else { from }..len {
        afford(gate, bytes)?;
        let operands = &mut [&mut items[index as usize].clone(), &mut wanted.clone()];
        if context.call_native_fn_raw("==", false, operands)?.as_bool() == Ok(true) {
            return Ok(index);
        }
    }
    Ok(-1)
}

fn natural_order(a: &Dynamic, b: &Dynamic) -> Thrown<Ordering> {
    let number = |x: &Dynamic| x.as_int().map(Val::int).or_else(|_| x.as_float().map(Val::float)).ok();
    let numbers = number(a).zip(number(b)).and_then(|(a, b)| crate::words::order(a, b)?);
    let strings = || Some(a.read_lock::<ImmutableString>()?.cmp(&*b.read_lock::<ImmutableString>()?));
    let letters = || Some(a.as_char().ok()?.cmp(&b.as_char().ok()?));
    let order = numbers.or_else(strings).or_else(letters);
    order.ok_or_else(|| throw(error("without a closure, `sort` takes all numbers or all strings")))
}

/// A stable merge sort. The standard one cannot stop at an error, and may panic if the order contradicts itself.
fn sort(items: &mut Array, order: &mut dyn FnMut(&Dynamic, &Dynamic) -> Thrown<Ordering>) -> Thrown<()> {
    let len = items.len();
    let mut indices: Vec<usize> = (0..len).collect();
    for width in std::iter::successors(Some(1), |width| Some(width * 2)).take_while(|width| *width < len) {
        let mut merged = Vec::with_capacity(len);
        for pair in indices.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                let first = if order(&items[*a], &items[*b])?.is_gt() { &mut right } else { &mut left };
                merged.extend(first.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        indices = merged;
    }
    *items = indices.into_iter().map(|index| items[index].take()).collect();
    Ok(())
}
