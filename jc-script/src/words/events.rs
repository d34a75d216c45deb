//! Words on events, time and chance.

use jc_core::{Intent, Key, NodeId, Result, Val, World};

use super::Body::World as Acts;
use super::{Inputs, Word, word};

pub(super) const WORDS: &[Word] = &[
    word(
        "subscribe",
        "source event listener method --",
        "Has the listener's method called after each such event.",
        Acts(subscribe),
    ),
    word("unsubscribe", "source event listener method --", "Undoes `subscribe`, or an `=on`.", Acts(unsubscribe)),
    word("register", "obj event --", "Has the event counted and time-stamped from now on.", Acts(register)),
    word(
        "count",
        "obj event -- int",
        "How often a registered event has been raised.",
        Acts(|world, inputs| Ok(Val::int(record(world, inputs)?.0))),
    ),
    word("last", "obj event -- time", "When a registered event was last raised, or null.", Acts(last)),
    word("now", "-- time", "The time on the object's clock, in seconds.", Acts(now)),
    word(
        "random",
        "-- float",
        "The game's next random number, from 0 up to but not including 1.",
        Acts(|world, _| Ok(Val::float(world.tree.random()))),
    )
    .or_quickly(|hot, _| Some(Val::float(hot.random()))),
];

/// The object at `index` and the name after it.
fn named(world: &mut World, inputs: Inputs, index: usize) -> Result<(NodeId, Key)> {
    world.spend(inputs.text(world, index + 1)?.len() / 16)?;
    Ok((inputs.node(world, index)?, Key::new(inputs.text(world, index + 1)?)))
}

fn subscribe(world: &mut World, inputs: Inputs) -> Result<Val> {
    let ((source, event), (listener, method)) = (named(world, inputs, 0)?, named(world, inputs, 2)?);
    jc_events::subscribe(world, source, event, listener, method).map(|()| Val::NULL)
}

fn unsubscribe(world: &mut World, inputs: Inputs) -> Result<Val> {
    let ((source, event), (listener, method)) = (named(world, inputs, 0)?, named(world, inputs, 2)?);
    jc_events::unsubscribe(world, source, event, listener, method);
    Ok(Val::NULL)
}

fn register(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (source, event) = named(world, inputs, 0)?;
    jc_events::register(world, source, event).map(|()| Val::NULL)
}

fn record(world: &mut World, inputs: Inputs) -> Result<(i64, Option<f64>)> {
    let (source, event) = named(world, inputs, 0)?;
    jc_events::record(world, source, event, inputs.text(world, 1)?)
}

fn last(world: &mut World, inputs: Inputs) -> Result<Val> {
    Ok(record(world, inputs)?.1.map_or(Val::NULL, Val::float))
}

fn now(world: &mut World, inputs: Inputs) -> Result<Val> {
    jc_sched::now(world, inputs.0.this, Intent::Use).map(Val::float)
}
