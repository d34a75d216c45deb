//! Running the subscribers of a `tick` one after another, with the tree borrowed once for all of them.
//!
//! The fast loop calls nothing and leaves nothing to free, so between two methods that stay in it, all that is left of
//! an entry's end and the next one's start is a new budget.

use jc_core::{Hot, Invocation, Key, Scope, Val, World};
use jc_events::{Crowd, Members};

use super::{Frame, WINDOW, begin, fast, open, run_to_end};
use crate::Scripts;
use crate::code::{Code, Library};
use crate::compile::OPS_PER_STEP;
use crate::op::Op;

/// How to run the method `name` of objects of one shape.
struct Plan<'a> {
    shape: u32,
    name: Key,
    slot: usize,
    index: usize,
    code: &'a Code,
    ops: &'a [Op],
    /// What is left of the budget once the call is paid for.
    steps: i64,
}

impl<'a> Plan<'a> {
    /// `None` if the general way is needed, as it is the first time, to compile and specialise the method.
    #[inline(never)]
    fn new(
        library: &'a Library,
        members: &Members<'_>,
        hot: &Hot<'_>,
        (shape, row): (u32, usize),
        name: Key,
    ) -> Option<Self> {
        let defs = hot.defs();
        let slot = defs.slot_in_shape(shape, name)? as usize;
        let method = hot.raw(row + slot)?.to_method()?;
        let index = (defs.method(method).data as usize).checked_sub(1)?;
        let code = library.codes.get(index).filter(|code| code.method == method && code.len > 0)?;
        let first = if code.uses_self { code.recently_for(shape)? } else { code.first };
        let steps = i64::try_from(defs.limits.steps).unwrap_or(i64::MAX) - 2 - i64::from(code.len / OPS_PER_STEP);
        let is_simple = !code.defers && code.registers as usize <= WINDOW && !members.host_may_hear(name);
        let ops = &library.ops[first as usize..][..code.len as usize];
        (is_simple && steps >= 0 && defs.limits.call_depth > 0).then_some(Self {
            shape,
            name,
            slot,
            index,
            code,
            ops,
            steps,
        })
    }

    #[inline(always)]
    fn fits(&self, hot: &Hot<'_>, (shape, row): (u32, usize), name: Key) -> bool {
        self.shape == shape
            && self.name == name
            && hot.raw(row + self.slot).and_then(Val::to_method) == Some(self.code.method)
    }
}

pub(crate) fn run_crowd(world: &mut World, crowd: Crowd, call: &Invocation) -> usize {
    // Only the general way makes a zone of each method.
    if world.is_profiled() {
        return crowd.positions.start;
    }
    let base = open(world, 0);
    let (done, stopped) = run_while_fast(world, &crowd, call, base);
    if let Some((mut frame, steps)) = stopped {
        world.entry(|world| {
            world.nested(Some(frame.method), |world| {
                (world.run.steps, world.top) = (steps, base + frame.code(world).registers as usize);
                run_to_end(world, &mut frame, None)
            })
        });
    }
    crowd.positions.start + done
}

/// Returns how many subscribers were begun, and the last one's frame and budget if it has stopped for `slow`.
#[inline(never)]
fn run_while_fast(world: &mut World, crowd: &Crowd, call: &Invocation, base: usize) -> (usize, Option<(Frame, i64)>) {
    let World { tree, layers, stack, .. } = world;
    let (members, library, hot) = (crowd.members(layers), &layers.get::<Scripts>().code, &mut tree.hot());
    let (below, registers) = stack.split_at_mut(base);
    let (arguments, registers) = (&below[call.args..][..call.count], &mut registers[..WINDOW]);
    let (mut done, mut last) = (0, None::<Plan<'_>>);
    for subscriber in members.methods() {
        let Some((this, name)) = subscriber else {
            done += 1;
            continue;
        };
        let Some(own @ (_, row)) = hot.quiet_row(this) else {
            if !hot.is_muted(this) {
                break;
            }
            done += 1;
            continue;
        };
        if !last.as_ref().is_some_and(|plan| plan.fits(hot, own, name)) {
            last = Plan::new(library, &members, hot, own, name);
        }
        let Some(plan) = &last else { break };
        done += 1;
        begin(registers, this, arguments, plan.code);
        let (mut position, mut steps) = (0, plan.steps);
        let machine = fast::Machine { ops: plan.ops, library, hot, row, steps: &mut steps };
        if fast::run_in_place::<false>(machine, &mut position, registers).is_none() {
            let (method, scope) = (plan.code.method, Scope::OBJECT);
            let frame = Frame { method, code: plan.index, this, scope, base, position, routine: None };
            return (done, Some((frame, steps)));
        }
    }
    (done, None)
}
