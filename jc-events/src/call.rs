//! A call: the method, if there is one, and then each subscriber.

use jc_core::{
    Error, ErrorKind, Flags, Happening, Intent, Invocation, Key, MethodId, NodeId, Outcome, Result, Step, Val, World,
    with_article,
};

use crate::channel::{self, ChannelId, Listener};
use crate::scope::{ScopeId, Ties};
use crate::{Crowd, Events, events, host, states};

const NOW: Step = Step::member(Key::new("now"));

/// The method that a call of `name` on `node` runs, if there is one.
#[inline(always)]
pub fn method_of(world: &mut World, node: NodeId, name: Step) -> Result<Option<MethodId>> {
    match world.tree.recall_method(node, name.key) {
        Some(method) => Ok(method),
        None => look_for_method(world, node, name),
    }
}

fn look_for_method(world: &mut World, node: NodeId, name: Step) -> Result<Option<MethodId>> {
    let Some(member) = world.tree.member(node, name, Intent::Use)? else { return Ok(None) };
    member.to_method().map(Some).ok_or_else(|| {
        let (tree, found) = (&world.tree, with_article(world.tree.type_name(member)));
        let name = tree.defs.name(name.key).map_or("the member".to_owned(), |name| format!("`{name}`"));
        Error::new(ErrorKind::WrongKind, format!("{name} of {} is {found}, not a method", tree.describe(node)))
    })
}

/// False only if a call of `event` on `node` has no subscribers and is not counted, and `node` is not a state.
#[inline(always)]
fn is_heard(world: &World, node: NodeId, event: Key) -> bool {
    world.tree.flags(node).has(Flags::HEARD.or(Flags::STATE)) | world.layers.get::<Events>().hosts.may_hear(event)
}

/// Calls `name`. The outcome is the method's; with no method, it is null.
#[inline(always)]
pub fn call(world: &mut World, name: Step, call: &Invocation) -> Outcome {
    match method_of(world, call.this, name) {
        Ok(method) => call_and(world, method, name.key, call, |_, _| {}),
        Err(error) => world.fail(error),
    }
}

/// The same for a call that no script makes. If the member is no method, the error is placed at its object.
pub fn call_hook(world: &mut World, name: Key, call: &Invocation) {
    let method = method_of(world, call.this, Step::member(name)).unwrap_or_else(|error| {
        let error = world.tree.at(call.this, error);
        world.fail(error);
        None
    });
    call_and(world, method, name, call, |_, _| {});
}

/// The same for a method that has been looked up. `between` sees its outcome before any subscriber runs.
#[inline(always)]
pub fn call_and(
    world: &mut World,
    method: Option<MethodId>,
    event: Key,
    call: &Invocation,
    between: fn(&mut World, Outcome),
) -> Outcome {
    match (method, is_heard(world, call.this, event)) {
        (Some(method), false) => return world.invoke(method, call),
        (Some(_), true) => return call_heard::<true>(world, method, event, call, between),
        (None, true) => raise(world, event, call, between),
        (None, false) => {}
    }
    Outcome::Done(Val::NULL)
}

/// A call with no method.
#[inline(never)]
fn raise(world: &mut World, event: Key, call: &Invocation, between: fn(&mut World, Outcome)) {
    let Some(audience) = host::Direct::take(world, call.this, event) else {
        call_heard::<true>(world, None, event, call, between);
        return;
    };
    world.show_onlooker(Happening::Event(event, call));
    between(world, Outcome::Done(Val::NULL));
    as_subscribers(world, false, |world| {
        audience.tell(world, call);
        host::tell_those_who_hear_all(world, event, call);
    });
}

/// Runs `tell` outside any task's slice. What fails in it is not the caller's failure, unless that aborts the entry.
#[inline(always)]
fn as_subscribers(world: &mut World, method_failed: bool, tell: impl FnOnce(&mut World)) {
    let (sliced, failure) = (std::mem::replace(&mut world.run.slice.depth, 0), world.run.failure.take());
    tell(world);
    world.run.slice.depth = sliced;
    if !world.run.aborted || method_failed && failure.is_some() {
        world.run.failure = failure;
    }
}

/// Raises an event that is only raised because the host listens to it on this very object. Those who hear every object
/// are not told, or one connection would decide whether another is called.
pub(crate) fn raise_for_host(world: &mut World, event: Key, call: &Invocation) {
    call_heard::<false>(world, None, event, call, |_, _| {});
}

#[inline(never)]
fn call_heard<const TO_ALL: bool>(
    world: &mut World,
    method: Option<MethodId>,
    event: Key,
    call: &Invocation,
    between: fn(&mut World, Outcome),
) -> Outcome {
    let audience = gather(world, call.this, event);
    if let Some(onlooker) = world.onlooker
        && (audience.is_some() || host::is_of_note(world, call.this, event))
    {
        onlooker(world, Happening::Event(event, call));
    }
    let outcome = match method {
        Some(method) => invoke_heard(world, method, call),
        None => Outcome::Done(Val::NULL),
    };
    between(world, outcome);
    let top = world.top;
    if let Outcome::Done(result) = &outcome
        && !result.is_inert()
    {
        world.push(*result);
    }
    as_subscribers(world, matches!(outcome, Outcome::Failed), |world| {
        if let Some((channel, len)) = audience {
            let mut position = 0;
            while position < len {
                position += tell(world, channel, position, len - position, call);
            }
            if method.is_none() {
                host::open_line(world, channel);
            }
            dismiss(world, channel);
        }
        if TO_ALL {
            host::tell_those_who_hear_all(world, event, call);
        }
    });
    world.top = top;
    outcome
}

#[inline(never)]
fn invoke_heard(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    match world.tree.flags(call.this).has(Flags::STATE) {
        true => {
            let own = states::as_owners(world, call);
            world.invoke(method, &own)
        }
        false => world.invoke(method, call),
    }
}

/// Counts the event. Returns its channel and how many are in it now: one who joins later hears the next.
#[inline(always)]
fn gather(world: &mut World, source: NodeId, event: Key) -> Option<(ChannelId, usize)> {
    let id = channel::find(world, source, event)?;
    let channel = &mut events(world).state.channels[id];
    channel.calls += 1;
    let len = channel.listeners.len();
    if let Some((count, _)) = channel.record {
        stamp(world, source, id, count + 1);
    }
    Some((id, len))
}

#[inline(never)]
fn stamp(world: &mut World, source: NodeId, id: ChannelId, count: i64) {
    let now = world.tree.clock(source, Intent::Use).and_then(|clock| world.tree.member(clock, NOW, Intent::Use));
    let now = now.unwrap_or_else(|error| {
        world.fail(error);
        None
    });
    events(world).state.channels[id].record = Some((count, now.and_then(Val::to_number)));
}

#[inline(always)]
fn dismiss(world: &mut World, id: ChannelId) {
    if let Some(channel) = events(world).state.channels.get_mut(id) {
        channel.calls -= 1;
        if channel.gaps > 0 {
            channel::close_gaps(world, id);
        }
    }
}

/// Tells the listener at `position`, and perhaps some after it, up to `most` in all. Returns how many.
#[inline(always)]
fn tell(world: &mut World, channel: ChannelId, position: usize, most: usize, call: &Invocation) -> usize {
    let layer = world.layers.get::<Events>();
    match layer.state.channels.get(channel).and_then(|channel| channel.listeners.get(position)) {
        Some(&(Listener::Method(this, _), _)) if world.tree.flags(this).has(Flags::MUTED) => {}
        Some(&(Listener::Method(this, name), _)) => {
            let call = &call.to(this);
            match method_of(world, this, Step::member(name)) {
                // A subscriber's call is an event too, and a ring of those has to run into the depth limit.
                Ok(method) if is_heard(world, this, name) => {
                    world.nested(method, |world| {
                        // That level is for its own subscribers. The method is no deeper than if nothing might hear.
                        world.run.depth -= 1;
                        call_heard::<true>(world, method, name, call, |world, _| world.run.depth += 1)
                    });
                }
                // It costs the same step, since only the host may be listening.
                Ok(method) => {
                    world.run.steps -= 1;
                    method.into_iter().for_each(|method| _ = world.invoke(method, call));
                }
                Err(error) => drop(world.fail(error)),
            }
        }
        Some(&(Listener::State(scope, name), _)) => tell_state(world, scope, name, call),
        Some(&(Listener::Waiter(waiter), _)) => (layer.hooks.wake)(world, waiter, call),
        Some(&(Listener::Host(id), _)) => return host::tell_from(world, id, (channel, position), most, call),
        Some((Listener::Gone, _)) | None => {}
    }
    1
}

/// This call is no event: it often has the name of the owner's event that it hears.
fn tell_state(world: &mut World, scope: ScopeId, name: Key, call: &Invocation) {
    let Ties { state, owner, .. } = events(world).state.scopes[scope];
    match method_of(world, state, Step::member(name)) {
        _ if world.tree.flags(state).has(Flags::MUTED) => {}
        Ok(Some(method)) => drop(world.invoke(method, &Invocation { scope: scope.into(), ..call.to(owner) })),
        Ok(None) => {}
        Err(error) => drop(world.fail(error)),
    }
}

/// Raises `event` from outside any entry, with the method and each subscriber as an entry of its own.
pub fn raise_apart(world: &mut World, source: NodeId, event: Key, argument: Val) {
    let call = &Invocation::new(source, world.top, 1);
    world.push(argument);
    let audience = world.entry(|world| {
        let audience = gather(world, source, event);
        match method_of(world, source, Step::member(event)) {
            Ok(method) => drop(method.map(|method| world.invoke(method, call))),
            Err(error) => drop(world.fail(error)),
        }
        audience
    });
    if let Some((channel, len)) = audience {
        let mut position = 0;
        while position < len {
            let reached = (events(world).run_crowd)(world, Crowd { channel, positions: position..len }, call);
            if reached == position {
                world.entry(|world| tell(world, channel, position, 1, call));
            }
            position = reached.max(position + 1);
        }
        dismiss(world, channel);
    }
    if world.tree.is_alive(source) {
        world.entry(|world| host::tell_those_who_hear_all(world, event, call));
    }
    world.top = call.args;
}
