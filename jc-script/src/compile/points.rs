//! The points at which a method can go on after it has been put aside.
//!
//! Saves name them, so a point's number depends on the source alone: 0 is the start. Words and blocks are counted as
//! they begin. For the word with `n` before it, `2n + 1` is what follows it or its block, and `2n + 2` the next turn of its
//! loop. For a block of `all` or `race`, `2n + 1` is its start.
//!
//! The frame at a point is fixed by the source too: `self`; if the method has `all`, `race`, `every` or `defer`, a pack of
//! its locals and one of its deferred points; its locals, the parameters first; two values for each level of its counted
//! loops; and the stack. A block begins with only the first three, or with `self` and the locals.

use hashbrown::HashMap;
use jc_core::Spot;

use super::{Compiler, Item, Syntax};
use crate::code::Point;
use crate::op::{CallKind, DEFERRED, Op};

fn number_words(items: &[Item<'_>], numbers: &mut HashMap<Spot, u32>) {
    for item in items {
        if let Syntax::Word(_) | Syntax::Block(_) = item.syntax {
            numbers.insert(item.spot, numbers.len() as u32);
        }
        if let Syntax::Block(inside) | Syntax::Group(inside) = item.syntax {
            number_words(inside, numbers);
        }
    }
}

impl Compiler<'_, '_> {
    /// Gives each instruction that can put the method aside its point, and returns them all in order.
    pub fn points(&mut self, items: &[Item<'_>]) -> Vec<Point> {
        let (mut numbers, code) = (HashMap::new(), self.code);
        number_words(items, &mut numbers);
        let head = self.defs.method(self.method).head.into();
        let mut points = vec![Point { number: 0, position: 0, kept: Some(code.first_stack), spot: head }];
        let mut fork_end = 0;
        for ((next, op), note) in (1..).zip(&self.ops).zip(&mut self.notes) {
            let (position, kept) = match *op {
                Op::Sleep { live, .. } | Op::Await { live } => (next, Some(live)),
                Op::Call { kind: CallKind::Post, .. } => continue,
                Op::Call { args, .. } | Op::Super { args, .. } => (next, Some(args)),
                Op::HostWord { word, args } if self.host.words[word as usize].waits => (next, Some(args)),
                Op::Fork { count, live, .. } => {
                    fork_end = next + count;
                    (fork_end, Some(live))
                }
                Op::Jump { goal } if next <= fork_end => (goal, Some(DEFERRED + 1)),
                Op::Loop { goal, live, .. } => (goal, Some(live)),
                Op::Job { block, .. } => (block, Some(if code.shares_locals { DEFERRED + 1 } else { code.locals_end })),
                Op::Defer { block } => (block, None),
                _ => continue,
            };
            note.point = 2 * numbers[&note.spot] + 1 + u32::from(matches!(op, Op::Loop { .. }));
            points.push(Point { number: note.point, position, kept, spot: note.spot });
        }
        points.sort_unstable_by_key(|point| point.number);
        debug_assert!(points.is_sorted_by(|a, b| a.number < b.number));
        points
    }
}
