//! Starting an object, and stopping it.

use jc_core::{Error, ErrorKind, Flags, Intent, Invocation, Key, MethodId, NodeId, Part, Result, Route, Step, World};

use crate::{call, channel, events, scope, states};

const INIT: Key = Key::new("init");
const DEINIT: Key = Key::new("deinit");

/// Buffers to use again. Starts and stops nest, so there may be several of each.
#[derive(Default)]
pub(crate) struct Spare {
    parts: Vec<Vec<Part>>,
    nodes: Vec<Vec<NodeId>>,
}

/// Starts `call.this` and all in it that is not started yet. Its `init` gets the arguments.
///
/// An error in a method or a subscription is reported, and the rest goes on. The result is an error only if nothing
/// could be started.
#[inline(always)]
pub fn start(world: &mut World, call: &Invocation) -> Result<()> {
    if world.tree.flags(call.this).has(Flags::STOPPING) || world.tree.start_if_idle(call.this)? {
        return Ok(());
    }
    start_parts(world, call)
}

/// Adds a copy of `call.this` to `parent`, and starts it with the arguments.
#[inline(always)]
pub fn spawn(world: &mut World, parent: NodeId, call: &Invocation) -> Result<NodeId> {
    match world.tree.spawn_plainly(call.this, parent) {
        Some((copy, true)) => Ok(copy),
        Some((copy, false)) => start_copy(world, copy, call),
        None => spawn_slowly(world, parent, call),
    }
}

#[inline(never)]
fn spawn_slowly(world: &mut World, parent: NodeId, call: &Invocation) -> Result<NodeId> {
    let (copy, slots) = world.tree.copy(call.this)?;
    world.run.steps -= slots as i64;
    world.add(parent, copy.into()).inspect_err(|_| world.tree.orphan(copy))?;
    start_copy(world, copy, call)
}

#[inline(never)]
fn start_copy(world: &mut World, copy: NodeId, call: &Invocation) -> Result<NodeId> {
    start(world, &call.to(copy)).inspect_err(|_| _ = world.destroy(copy))?;
    Ok(copy)
}

#[inline(never)]
fn start_parts(world: &mut World, call: &Invocation) -> Result<()> {
    let mut parts = events(world).spare.parts.pop().unwrap_or_default();
    world.tree.mark_started(call.this, &mut parts)?;
    world.settle_resources();
    for part in &parts {
        match *part {
            Part::Begin(node) if world.tree.is_timer(node) => (events(world).hooks.begin_timer)(world, node),
            Part::Begin(node) if world.tree.is_task(node) => (events(world).hooks.begin_task)(world, node),
            Part::Owner(node) => states::grow(world, node).unwrap_or_else(|error| _ = world.fail(error)),
            Part::Listener(node, name, method) => {
                listen(world, node, name, method).unwrap_or_else(|error| _ = world.fail(error));
            }
            Part::Broken(ref error) => world.warn(error.clone()),
            _ => {}
        }
    }
    // Whether some other part has a node depends on who has looked at it, so only these may have an effect.
    parts.retain(|part| match *part {
        Part::End(node) => {
            takes_part(world, node, INIT)
                || world.tree.has_life_method(node, DEINIT)
                || states::has_machine(world, node)
        }
        Part::Owner(_) => true,
        _ => false,
    });
    let ends = || parts.iter().filter_map(|part| if let Part::End(node) = part { Some(*node) } else { None });
    ends().for_each(|node| world.tree.flags_mut(node).set(Flags::AWAITS_INIT));
    for node in ends() {
        if world.tree.flags(node).has(Flags::AWAITS_INIT) {
            world.tree.flags_mut(node).clear(Flags::AWAITS_INIT);
            call_own(world, INIT, &Invocation::new(node, call.args, if node == call.this { call.count } else { 0 }));
            states::begin(world, node);
        }
    }
    // An owner that was started before has no end among the parts.
    for part in &parts {
        if let Part::Owner(node) = *part {
            states::begin(world, node);
        }
    }
    parts.clear();
    events(world).spare.parts.push(parts);
    Ok(())
}

fn takes_part(world: &mut World, node: NodeId, event: Key) -> bool {
    world.tree.has_life_method(node, event) || channel::find(world, node, event).is_some()
}

/// Calls `init` or `deinit`. A base that is included by reference lives its own life, so its method is not used.
fn call_own(world: &mut World, event: Key, call: &Invocation) {
    if world.tree.has_life_method(call.this, event) {
        call::call(world, Step::member(event), call);
    } else if channel::is_the_games(world, call.this, event) {
        call::call_and(world, None, event, call, |_, _| {});
    } else if channel::find(world, call.this, event).is_some() {
        call::raise_for_host(world, event, call);
    }
}

fn listen(world: &mut World, node: NodeId, name: Key, method: MethodId) -> Result<()> {
    let Some((source, event)) = listened_to(world, node, method)? else { return Ok(()) };
    let head = world.tree.defs.method(method).head;
    channel::declare(world, source, event, node, name).map_err(|error| world.tree.defs.at(head, error))
}

/// The source and the event that `method` subscribes to as a method of `node`, if it is an `=on`.
pub(crate) fn listened_to(world: &mut World, node: NodeId, method: MethodId) -> Result<Option<(NodeId, Key)>> {
    let method = world.tree.defs.method(method);
    let (Some(listens), site) = (method.listens.clone(), method.head) else { return Ok(None) };
    let mut source = || {
        if world.tree.flags(node).has(Flags::LIST) {
            return Err(Error::new(ErrorKind::Content, "a method that subscribes has to be a member of an object"));
        }
        let start = world.tree.start(node, listens.start, Some(site), Intent::Use)?;
        let source = world.tree.read(start.into(), Route::here(&listens.steps), Intent::Use)?;
        world.tree.node(source)
    };
    source().map(|source| Some((source, listens.event))).map_err(|error| world.tree.defs.at(listens.spot, error))
}

/// Stops `top` and all in it, children first. The tree has marked them as stopping.
pub(crate) fn stop(world: &mut World, top: NodeId) {
    let mut nodes = events(world).spare.nodes.pop().unwrap_or_default();
    world.tree.list_nodes(top, &mut nodes);
    let late_parts = world.tree.late_parts();
    for node in nodes.drain(..) {
        // An earlier `deinit` may have taken it out, to go on without the rest.
        if !world.tree.flags(node).has(Flags::STOPPING) || world.tree.stop_if_idle(node) {
            continue;
        }
        world.tree.being_stopped.push(node);
        if states::has_machine(world, node) {
            states::leave_all(world, node);
        }
        let flags = world.tree.flags(node);
        world.tree.flags_mut(node).clear(Flags::STARTED.or(Flags::AWAITS_INIT));
        if flags.has(Flags::STARTED) && !flags.has(Flags::AWAITS_INIT) {
            call_own(world, DEINIT, &Invocation::new(node, world.top, 0));
        }
        close(world, node);
        world.tree.being_stopped.pop();
    }
    // A part that a `deinit` was the first to touch has got a node since the list was made.
    if world.tree.late_parts() != late_parts {
        world.tree.list_nodes(top, &mut nodes);
    }
    for node in nodes.drain(..) {
        if world.tree.flags(node).has(Flags::STOPPING) && !world.tree.flags(node).has(Flags::CLOSED) {
            world.tree.flags_mut(node).clear(Flags::STARTED);
            close(world, node);
        }
    }
    events(world).spare.nodes.push(nodes);
}

fn close(world: &mut World, node: NodeId) {
    let flags = world.tree.flags_mut(node);
    if flags.has(Flags::STOPPING) {
        flags.set(Flags::CLOSED);
    }
    scope::close(world, node);
    if world.tree.flags(node).has(Flags::HEARD) {
        channel::end_waiters(world, node);
    }
    world.stop_resources(node);
}
