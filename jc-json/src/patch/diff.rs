//! Working out a small patch from two values.

use std::collections::HashMap;
use std::ops::Range;

use jc_core::{Data, Node, Route};

use super::FOLLOWS;
use super::align::{hunks, moves, partners};
use super::outline::{Numbers, Outline};
use crate::writer::node_to_text;

/// About how long an operation is without its paths and its value.
const FRAME: usize = 40;

/// The changes to an object may be this many times as long as the object before it is written whole. A mod's patch that
/// keeps to single members gets along with other mods.
const OBJECT_SLACK: usize = 4;

/// The patch that makes `new` of `old`, the order of members included, with a line for each operation.
pub(crate) fn diff(old: &Node, new: &Node) -> String {
    let (mut numbers, mut differ) = (Numbers::default(), Differ::default());
    let (old, new) = (numbers.outline("", old), numbers.outline("", new));
    differ.compare("", &old, &new);
    let lines: Vec<String> = differ.operations.iter().map(Operation::line).collect();
    if lines.is_empty() { "[]".to_owned() } else { format!("[\n{}\n]", lines.join(",\n")) }
}

#[derive(Default)]
struct Operation<'a> {
    name: &'static str,
    from: Option<String>,
    path: String,
    value: Option<&'a Outline<'a>>,
    /// The member that it is put after, or none for the first place.
    follows: Option<Option<&'a str>>,
}

impl Operation<'_> {
    fn line(&self) -> String {
        let quoted = |text: Option<&str>| serde_json::to_string(&text).expect("a string is written to memory");
        let members = [
            Some(("op", quoted(Some(self.name)))),
            self.from.as_deref().map(|from| ("from", quoted(Some(from)))),
            Some(("path", quoted(Some(&self.path)))),
            self.value.map(|value| ("value", node_to_text(value.node, false))),
            self.follows.map(|name| (FOLLOWS, quoted(name))),
        ];
        let members: Vec<String> =
            members.into_iter().flatten().map(|(key, value)| format!("\"{key}\": {value}")).collect();
        format!("  {{{}}}", members.join(", "))
    }
}

#[derive(Default)]
struct Differ<'a> {
    operations: Vec<Operation<'a>>,
    bytes: usize,
}

/// How far the operations inside a value may go before one `replace` of it is better. One operation always may.
#[derive(Clone, Copy)]
struct Allowance {
    operations: usize,
    bytes: usize,
}

impl<'a> Differ<'a> {
    fn push(&mut self, operation: Operation<'a>) {
        let Operation { from, path, value, .. } = &operation;
        self.bytes += FRAME + from.as_ref().map_or(0, String::len) + path.len() + value.map_or(0, |value| value.bytes);
        self.operations.push(operation);
    }

    fn within(&self, allowance: Allowance) -> Option<()> {
        (self.operations.len() <= allowance.operations || self.bytes <= allowance.bytes).then_some(())
    }

    fn compare(&mut self, path: &str, old: &'a Outline<'a>, new: &'a Outline<'a>) {
        if old.number == new.number {
            return;
        }
        let (operations, bytes, whole) = (self.operations.len(), self.bytes, FRAME + path.len() + new.bytes);
        let allowance = |slack: usize| Allowance { operations: operations + 1, bytes: bytes + whole * slack };
        let by_parts = match (&old.node.data, &new.node.data) {
            (Data::List(_), Data::List(_)) => self.compare_lists(path, old, new, allowance(1)),
            (Data::Object(_), Data::Object(_)) => self.compare_objects(path, old, new, allowance(OBJECT_SLACK)),
            _ => None,
        };
        if by_parts.is_none() {
            self.operations.truncate(operations);
            self.bytes = bytes;
            self.push(Operation { name: "replace", path: path.to_owned(), value: Some(new), ..Operation::default() });
        }
    }

    fn compare_objects(
        &mut self,
        path: &str,
        old: &'a Outline<'a>,
        new: &'a Outline<'a>,
        most: Allowance,
    ) -> Option<()> {
        let path_of = |member: &Outline<'_>| format!("{path}/{}", Route::escape(member.name));
        let [before, after] =
            [old, new].map(|object| object.inner.iter().map(|member| (member.name, member)).collect::<HashMap<_, _>>());
        let [names, new_names] = [old, new].map(|object| object.inner.iter().map(|member| member.name));
        let mut is_displaced = vec![false; new.inner.len()];
        if !names.clone().eq(new_names.clone()) {
            hunks(names, new_names).into_iter().for_each(|[_, come]| is_displaced[come].fill(true));
        }
        // From here on, adding each member at the end puts it in its place.
        let appended = new.inner.iter().rposition(|member| before.contains_key(member.name)).map_or(0, |last| last + 1);

        let mut gone: HashMap<u32, Vec<&Outline<'_>>> = HashMap::new();
        for member in old.inner.iter().rev().filter(|member| !after.contains_key(member.name)) {
            gone.entry(member.number).or_default().push(member);
        }
        for (index, member) in new.inner.iter().enumerate() {
            let follows = (index < appended).then(|| index.checked_sub(1).map(|before| new.inner[before].name));
            let placing = |name, from, value| Operation { name, from, path: path_of(member), value, follows };
            match before.get(member.name) {
                Some(was) => {
                    if is_displaced[index] {
                        self.push(placing("move", Some(path_of(member)), None));
                    }
                    if was.number != member.number {
                        self.compare(&path_of(member), was, member);
                    }
                }
                // Two small values are often equal by chance, and that is no rename.
                None => match gone.get_mut(&member.number).filter(|_| member.bytes > 8).and_then(Vec::pop) {
                    Some(renamed) => self.push(placing("move", Some(path_of(renamed)), None)),
                    None => self.push(placing("add", None, Some(member))),
                },
            }
            self.within(most)?;
        }
        for member in old.inner.iter().filter(|member| !after.contains_key(member.name)) {
            if let Some(left) = gone.get_mut(&member.number)
                && left.pop_if(|left| left.name == member.name).is_some()
            {
                self.push(Operation { name: "remove", path: path_of(member), ..Operation::default() });
                self.within(most)?;
            }
        }
        Some(())
    }

    fn compare_lists(&mut self, path: &str, old: &'a Outline<'a>, new: &'a Outline<'a>, most: Allowance) -> Option<()> {
        let (mut items, new_items): (Vec<_>, Vec<_>) = (old.inner.iter().collect(), new.inner.iter().collect());
        let changes = |items: &[&Outline<'_>]| {
            hunks(items.iter().map(|item| item.number), new.inner.iter().map(|item| item.number))
        };
        let mut runs = changes(&items);
        let moved = moves(&mut items, &new.inner, &runs);
        if !moved.is_empty() {
            runs = changes(&items);
        }
        for (from, to) in moved {
            let (from, path) = (Some(format!("{path}/{from}")), format!("{path}/{to}"));
            self.push(Operation { name: "move", from, path, ..Operation::default() });
        }
        // In a grid of numbers, a few changed cells can look like runs that have slid along.
        let changed = items.iter().zip(&new_items).filter(|(old, new)| old.number != new.number).count();
        let size = |[gone, come]: &[Range<usize>; 2]| gone.len().max(come.len());
        if items.len() == new_items.len() && changed <= runs.iter().map(size).sum() {
            runs = vec![[0..items.len(), 0..items.len()]];
        }
        for [gone, come] in runs {
            self.compare_runs(path, come.start, &items[gone], &new_items[come], most)?;
        }
        self.within(most)
    }

    /// Makes `new` of `old`, which is at `first` in a list that is already right up to there.
    fn compare_runs(
        &mut self,
        path: &str,
        first: usize,
        old: &[&'a Outline<'a>],
        new: &[&'a Outline<'a>],
        most: Allowance,
    ) -> Option<()> {
        let pairs: Vec<(usize, usize)> = match old.len() <= new.len() {
            true => partners(old, new).into_iter().enumerate().collect(),
            false => partners(new, old).into_iter().zip(0..).collect(),
        };
        let (mut taken, mut made) = (0, 0);
        for (was, is) in pairs.into_iter().chain([(old.len(), new.len())]) {
            let removals = (taken..was).map(|_| ("remove", made, None));
            for (name, index, value) in removals.chain((made..is).map(|index| ("add", index, Some(new[index])))) {
                self.push(Operation { name, path: format!("{path}/{}", first + index), value, ..Operation::default() });
                self.within(most)?;
            }
            if let Some((old, new)) = old.get(was).zip(new.get(is)).filter(|(old, new)| old.number != new.number) {
                self.compare(&format!("{path}/{}", first + is), old, new);
                self.within(most)?;
            }
            (taken, made) = (was + 1, is + 1);
        }
        Some(())
    }
}
