//! Action lists: methods whose items are actions, run one after another.
//!
//! A run is a routine that waits on the item that is under way. An action, and an inner list, is a routine under that.
//! Each keeps its owner and one more value in its frame, and its [`Phase`] as its position.

mod action;
mod built_in;
mod easing;
mod parse;

use std::sync::Arc;

use jc_core::{
    Error, ErrorKind, Flags, Intent, Invocation, MethodId, MethodKind, NodeId, Outcome, PackId, Result, Scope, Spot,
    Val, World,
};
use jc_sched::{Code, Join, Parking, Resumption, RoutineId};
use smallvec::SmallVec;

pub(crate) use self::built_in::register as register_built_ins;
use self::parse::Item;
use crate::{ACTIONS, scripts};

pub(crate) const KIND: MethodKind =
    MethodKind { language: ACTIONS, invoke, check: parse::check, mentions: parse::mentions };

/// A method's `data` is its index here plus one.
pub(crate) type Lists = Vec<Result<Arc<[Item]>>>;

/// What a routine of a list is waiting for. Saves have these by their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// An item, before the next.
    List,
    /// The items of an inner list.
    Together,
    /// An action's `begin`.
    Begin,
    /// The step in which an action's `update` is next called.
    Update,
}

/// What the routines of one run share.
#[derive(Clone, Copy)]
struct Run {
    method: MethodId,
    owner: NodeId,
    scope: Scope,
    /// The item that is meant, for messages.
    spot: Spot,
}

impl Run {
    /// Has `wait` park `routine`, which keeps `values` after its owner.
    fn park(
        self,
        world: &mut World,
        (routine, phase): (Option<RoutineId>, Phase),
        values: &[Val],
        wait: impl FnOnce(&mut World, &Parking) -> Result<Outcome>,
    ) -> Outcome {
        let (top, Self { method, owner, scope, spot }) = (world.top, self);
        [owner.into()].iter().chain(values).for_each(|val| world.push(*val));
        let code = Code { method, position: phase as u32, spot };
        let outcome = wait(world, &Parking { routine, owner, scope, code, registers: top..world.top });
        world.top = top;
        outcome.unwrap_or_else(|error| self.fail(world, error))
    }

    fn fail(self, world: &mut World, error: Error) -> Outcome {
        let error = world.tree.defs.at(self.spot, error);
        world.fail(error)
    }
}

fn items(world: &mut World, method: MethodId) -> Result<Arc<[Item]>> {
    if world.tree.defs.method(method).data == 0 {
        let parsed = parse::items(&mut world.tree.defs, method);
        let lists = &mut scripts(world).lists;
        lists.push(parsed);
        let data = lists.len() as u32;
        world.tree.defs.set_method_data(method, data);
    }
    let index = world.tree.defs.method(method).data as usize - 1;
    scripts(world).lists[index].clone()
}

fn invoke(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    let (parameters, head) = (world.tree.defs.method(method).parameters.len(), world.tree.defs.method(method).head);
    let run = Run { method, owner: call.this, scope: call.scope, spot: head.into() };
    let mut arguments = SmallVec::<[Val; 4]>::from_slice(&world.stack[call.args..][..call.count]);
    arguments.resize(parameters, Val::NULL);
    match world.tree.new_pack(call.this, &arguments) {
        Ok(arguments) => go_on(world, run, None, arguments, 0),
        Err(error) => run.fail(world, error),
    }
}

/// Runs the items from `next` on, and then those that have been appended.
fn go_on(world: &mut World, mut run: Run, routine: Option<RoutineId>, arguments: PackId, mut next: usize) -> Outcome {
    let items = match items(world, run.method) {
        Ok(items) => items,
        Err(error) => return world.fail(error),
    };
    loop {
        if next >= items.len() && routine.is_none_or(|routine| !has_appended(world, routine)) {
            return Outcome::Done(Val::NULL);
        }
        let is_over = world.tree.flags(run.owner).has(Flags::CLOSED)
            || run.scope != Scope::OBJECT && jc_events::state_in(&world.layers, run.scope).is_none();
        if is_over {
            return Outcome::Ended;
        }
        if routine.is_some_and(|routine| jc_sched::should_stop(world, routine)) {
            let kept = [Val::pack(arguments), Val::int(next as i64)];
            return run
                .park(world, (routine, Phase::List), &kept, |world, parking| jc_sched::sleep(world, parking, 0.0));
        }
        let appended;
        let item = match items.get(next) {
            Some(item) => {
                next += 1;
                item
            }
            None => match routine.and_then(|routine| next_appended(world, routine)) {
                Some(val) => {
                    appended = Item::Appended(val, world.tree.defs.method(run.method).head.into());
                    &appended
                }
                None => return Outcome::Done(Val::NULL),
            },
        };
        run.spot = item.spot();
        let mut outcome = begin(world, run, item, arguments);
        if let Outcome::Waiting(child) = outcome {
            let (child, kept) = ([RoutineId::from_bits(child)], [Val::pack(arguments), Val::int(next as i64)]);
            let join = |world: &mut World, parking: &Parking| jc_sched::join(world, parking, &child, Join::Call);
            outcome = run.park(world, (routine, Phase::List), &kept, join);
        }
        if !matches!(outcome, Outcome::Done(_)) {
            return outcome;
        }
    }
}

/// Begins an item. If that waits, its routine is claimed.
fn begin(world: &mut World, run: Run, item: &Item, arguments: PackId) -> Outcome {
    let run = Run { spot: item.spot(), ..run };
    world.run.callers.push((run.method, run.spot));
    let outcome = world.nested(Some(run.method), |world| {
        begin_inside(world, run, item, arguments).unwrap_or_else(|error| run.fail(world, error))
    });
    world.run.callers.pop();
    jc_sched::claim(world, outcome);
    outcome
}

fn begin_inside(world: &mut World, run: Run, item: &Item, arguments: PackId) -> Result<Outcome> {
    let (val, is_fresh) = match *item {
        Item::Together(ref items, _) => return Ok(together(world, run, items, arguments)),
        Item::Written(literal, _) => (world.tree.instantiate(literal)?, true),
        Item::Appended(val, _) => (val, false),
    };
    match (val.to_method(), val.to_node()) {
        (Some(method), _) => {
            let (top, count) = (world.top, world.tree.pack(arguments).len());
            (0..count).for_each(|index| world.push(world.tree.pack(arguments)[index]));
            let outcome =
                world.invoke(method, &Invocation { scope: run.scope, ..Invocation::new(run.owner, top, count) });
            world.top = top;
            Ok(outcome)
        }
        (_, Some(list)) if world.tree.flags(list).has(Flags::LIST) => {
            let items = world.tree.values(list, Intent::Use)?.into_iter().map(|val| Item::Appended(val, run.spot));
            Ok(together(world, run, &items.collect::<Vec<_>>(), arguments))
        }
        (_, Some(source)) => {
            let action = if is_fresh { source } else { world.loose_copy(source)? };
            action::begin(world, run, action, arguments)
        }
        _ => Err(world.tree.wrong_kind("an action", val)),
    }
}

fn together(world: &mut World, run: Run, items: &[Item], arguments: PackId) -> Outcome {
    let mut waiting = SmallVec::<[RoutineId; 4]>::new();
    for item in items {
        match begin(world, run, item, arguments) {
            Outcome::Waiting(routine) => waiting.push(RoutineId::from_bits(routine)),
            Outcome::Done(_) => {}
            outcome => {
                jc_sched::abandon(world, &waiting);
                return outcome;
            }
        }
    }
    run.park(world, (None, Phase::Together), &[], |world, parking| jc_sched::join(world, parking, &waiting, Join::All))
}

/// A count that a routine has kept. A save can put any int there, and what is no count is beyond every list.
fn count_in(val: Val) -> usize {
    val.as_int().try_into().unwrap_or(usize::MAX)
}

/// Fails unless the list can be worked out, and a frame that was loaded is one of its own.
pub(crate) fn accept(world: &mut World, method: MethodId, phase: u32, frame: PackId, len: usize) -> Result<Spot> {
    let (items, own) = (items(world, method)?, world.tree.defs.method(method));
    let spot = match (phase, &world.tree.pack(frame)[..len]) {
        (0, [_, arguments, next])
            if arguments.to_pack().is_some_and(|pack| world.tree.pack(pack).len() == own.parameters.len()) =>
        {
            Some(items.get(count_in(*next).wrapping_sub(1)).map_or(own.head.into(), Item::spot))
        }
        (1, [_]) => Some(own.head.into()),
        (2 | 3, [_, action]) => action.to_node().map(|action| world.tree.site(action).into()),
        _ => None,
    };
    spot.ok_or_else(|| Error::new(ErrorKind::Content, "its action is gone"))
}

/// The run that a parked routine belongs to, its phase, and the values that it kept.
fn unpack(world: &World, scope: Scope, code: Code, frame: PackId) -> (Run, Phase, [Val; 2]) {
    let kept = |index| world.tree.pack(frame).get(index).copied().unwrap_or_default();
    let owner = kept(0).to_node().expect("a frame begins with its owner");
    let phase = [Phase::List, Phase::Together, Phase::Begin, Phase::Update][code.position as usize];
    (Run { method: code.method, owner, scope, spot: code.spot }, phase, [kept(1), kept(2)])
}

pub(crate) fn resume(world: &mut World, Resumption { routine, scope, code, frame, value }: Resumption) -> Outcome {
    let (run, phase, [first, second]) = unpack(world, scope, code, frame);
    match (first.to_pack(), first.to_node()) {
        (Some(arguments), _) => go_on(world, run, routine, arguments, count_in(second)),
        (_, Some(action)) => action::resume(world, run, routine, action, (phase == Phase::Update).then_some(value)),
        _ => Outcome::Done(Val::NULL),
    }
}

pub(crate) fn unwind(world: &mut World, scope: Scope, code: Code, frame: PackId) {
    let (run, _, [first, _]) = unpack(world, scope, code, frame);
    first.to_node().into_iter().for_each(|action| _ = action::end(world, run, action));
}

/// Adds a copy of `action`, which may be a list of them or a method, to the end of the run that is `job`.
pub fn enqueue(world: &mut World, job: i64, action: Val) -> Result<()> {
    let (routine, code) = jc_sched::job_routine(world, job)
        .ok_or_else(|| Error::new(ErrorKind::Stale, "the job is over").with_help("`running` says whether it is"))?;
    if code.is_none_or(|code| world.tree.defs.method(code.method).kind.language != ACTIONS) {
        return Err(Error::new(ErrorKind::WrongKind, "the job is not an action list"));
    }
    let action = copy_item(world, action, 0)?;
    let queue = jc_sched::luggage_or(world, routine, &[Val::int(0)])?;
    queue.into_iter().try_for_each(|queue| world.tree.push_in_pack(queue, action))
}

/// A list may only refer to its actions, so each is copied by itself.
fn copy_item(world: &mut World, item: Val, depth: u32) -> Result<Val> {
    let Some(source) = item.to_node() else {
        let wanted = "an action, a list of them or a method";
        return item.to_method().map(|_| item).ok_or_else(|| world.tree.wrong_kind(wanted, item));
    };
    if !world.tree.flags(source).has(Flags::LIST) {
        return world.loose_copy(source).map(Val::from);
    }
    if depth >= world.tree.defs.limits.nesting {
        return Err(world.tree.defs.limits.nesting_error());
    }
    let list = world.tree.new_list()?;
    world.tree.orphan(list);
    for item in world.tree.values(source, Intent::Use)? {
        world.spend(1)?;
        copy_item(world, item, depth + 1).and_then(|item| world.add(list, item))?;
    }
    Ok(list.into())
}

fn has_appended(world: &mut World, routine: RoutineId) -> bool {
    let queue = jc_sched::luggage(world, routine).map(|queue| world.tree.pack(queue));
    queue.and_then(<[Val]>::split_first).is_some_and(|(taken, rest)| count_in(*taken) < rest.len())
}

/// A run's luggage is how many of the values that follow have been taken, and then what was appended.
fn next_appended(world: &mut World, routine: RoutineId) -> Option<Val> {
    let (queue, tree) = (jc_sched::luggage(world, routine)?, &mut world.tree);
    let mut taken = count_in(*tree.pack(queue).first()?).checked_add(1)?;
    let next = *tree.pack(queue).get(taken)?;
    tree.set_in_pack(queue, taken, Val::NULL);
    let len = tree.pack(queue).len();
    if 2 * taken >= len {
        (taken + 1..len).for_each(|index| tree.set_in_pack(queue, index - taken, tree.pack(queue)[index]));
        (0..std::mem::take(&mut taken)).for_each(|_| _ = tree.pop_from_pack(queue));
    }
    tree.set_in_pack(queue, 0, Val::int(taken as i64));
    Some(next)
}
