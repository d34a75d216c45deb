//! Which item of a new list is which of the old one.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, Token};

use super::outline::Outline;

/// How far ahead an item's changed self is looked for.
const LOOKAHEAD: usize = 8;

/// The heuristics do little for a long list of few values, such as a map's tiles. With more repeats than this, it is
/// compared a window at a time.
const MOST_REPEATS: usize = 8192;

/// Enough to find the way back after an inserted row of tiles.
const WINDOW: usize = 512;

/// Each move is worked out by a pass over the list. Further ones are written as a removal and an addition.
const MOST_MOVES: usize = 64;

/// The runs of `old` that have given way to runs of `new`. Myers's algorithm, with git's heuristics against quadratic time.
pub(super) fn hunks<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<[Range<usize>; 2]> {
    let (old, new, tokens) = numbered(old, new);
    let is_repetitive = old.len() + new.len() > 2 * tokens + MOST_REPEATS;
    if is_repetitive { by_windows(&old, &new) } else { myers(&old, &new, tokens) }
}

/// The items as tokens, and how many different ones there are. The algorithm has tables of that length.
fn numbered<T: Hash + Eq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> (Vec<Token>, Vec<Token>, usize) {
    let mut tokens = HashMap::new();
    let mut token = |item| {
        let next = Token(tokens.len() as u32);
        *tokens.entry(item).or_insert(next)
    };
    let (old, new): (Vec<Token>, Vec<Token>) = (old.map(&mut token).collect(), new.map(&mut token).collect());
    (old, new, tokens.len())
}

fn myers(old: &[Token], new: &[Token], tokens: usize) -> Vec<[Range<usize>; 2]> {
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, old, new, tokens as u32);
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(|run| run.start as usize..run.end as usize)).collect()
}

/// In linear time: at each difference, only the next few items are compared, and the nearer half of the result is kept.
fn by_windows(old: &[Token], new: &[Token]) -> Vec<[Range<usize>; 2]> {
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
    let (mut all, mut taken, mut made) = (Vec::new(), 0, 0);
    loop {
        let same = old[taken..].iter().zip(&new[made..]).take_while(|(old, new)| old == new).count();
        let (from, to) = (taken + same, made + same);
        if from == old.len() || to == new.len() {
            all.extend((from < old.len() || to < new.len()).then_some([from..old.len(), to..new.len()]));
            return all;
        }
        let window = {
            let (old, new, tokens) = numbered(old[from..].iter().take(WINDOW), new[to..].iter().take(WINDOW));
            myers(&old, &new, tokens)
        };
        for [gone, come] in window.into_iter().take_while(|[gone, come]| gone.start.max(come.start) < WINDOW / 2) {
            (taken, made) = (from + gone.end, to + come.end);
            all.push([from + gone.start..taken, to + come.start..made]);
        }
    }
}

/// Moves to their new places the items of `old` that have only moved. Returns each move's indices, from and to.
pub(super) fn moves(
    old: &mut Vec<&Outline<'_>>,
    new: &[Outline<'_>],
    hunks: &[[Range<usize>; 2]],
) -> Vec<(usize, usize)> {
    let mut gone: HashMap<u32, Vec<usize>> = HashMap::new();
    // A move of a number would only split up the changes around it.
    let is_worth_moving = |index: &usize| old[*index].bytes > 8;
    for index in hunks.iter().flat_map(|[gone, _]| gone.clone()).rev().filter(is_worth_moving) {
        gone.entry(old[index].number).or_default().push(index);
    }
    let arrivals = hunks.iter().flat_map(|[gone, come]| come.clone().map(|index| (new[index].number, gone.end)));
    let moved = arrivals.filter_map(|(number, next)| Some((gone.get_mut(&number)?.pop()?, next))).take(MOST_MOVES);
    let mut order: Vec<usize> = (0..old.len()).collect();
    let mut relocate = |(item, next): (usize, usize)| {
        let from = order.iter().position(|other| *other == item)?;
        order.remove(from);
        let to = order.iter().position(|other| *other == next).unwrap_or(order.len());
        order.insert(to, item);
        (from != to).then_some((from, to))
    };
    let moves = moved.filter_map(&mut relocate).collect();
    *old = order.into_iter().map(|index| old[index]).collect();
    moves
}

/// The bytes that two lists or objects have in common at their top level.
fn likeness(one: &HashSet<(&str, u32)>, other: &Outline<'_>) -> usize {
    other.inner.iter().filter(|inner| one.contains(&(inner.name, inner.number))).map(|inner| inner.bytes).sum()
}

/// For each item of `shorter`, the index in `longer` of the one that is most like it. The indices rise.
pub(super) fn partners(shorter: &[&Outline<'_>], longer: &[&Outline<'_>]) -> Vec<usize> {
    let mut next = 0;
    let partner = |(index, item): (usize, &&Outline<'_>)| {
        let spare = (longer.len() - next - (shorter.len() - index)).min(LOOKAHEAD);
        if spare > 0 {
            let parts = item.inner.iter().map(|inner| (inner.name, inner.number)).collect();
            next += (0..=spare).rev().max_by_key(|skipped| likeness(&parts, longer[next + skipped])).unwrap_or(0);
        }
        next += 1;
        next - 1
    };
    shorter.iter().enumerate().map(partner).collect()
}
