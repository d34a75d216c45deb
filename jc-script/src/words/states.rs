//! Words on states, and on silencing an object.

use jc_core::{Flags, NodeId, Result, Val, World};
use smallvec::SmallVec;

use super::Body::World as Acts;
use super::{Inputs, Word, word};

pub(super) const WORDS: &[Word] = &[
    word(
        "goto",
        "state --",
        "Moves one of the object's groups to a state, named as `'group/state'`.",
        Acts(|world, inputs| go(world, inputs, false)),
    ),
    word(
        "force_goto",
        "state --",
        "The same, after entering the needs that are missing.",
        Acts(|world, inputs| go(world, inputs, true)),
    ),
    word(
        "in",
        "state -- bool",
        "Whether the state is active.",
        Acts(|world, inputs| with_name(world, inputs, jc_events::is_in).map(Val::bool)),
    ),
    word(
        "can_goto",
        "state -- bool",
        "Whether the state's needs hold.",
        Acts(|world, inputs| with_name(world, inputs, jc_events::can_goto).map(Val::bool)),
    ),
    word("state", "group -- name", "The name of the group's active state, or null.", Acts(state)),
    word(
        "disable",
        "obj --",
        "Silences the subscriptions of the object, and of all that is in it.",
        Acts(|world, inputs| set_enabled(world, inputs, false)),
    ),
    word("enable", "obj --", "Undoes `disable`.", Acts(|world, inputs| set_enabled(world, inputs, true))),
    word(
        "enabled",
        "obj -- bool",
        "False if it, or something around it, is disabled.",
        Acts(|world, inputs| Ok(Val::bool(!world.tree.flags(inputs.node(world, 0)?).has(Flags::MUTED)))),
    ),
];

fn with_name<T>(
    world: &mut World,
    inputs: Inputs,
    then: impl FnOnce(&mut World, NodeId, &str) -> Result<T>,
) -> Result<T> {
    let name = SmallVec::<[u8; 64]>::from_slice(inputs.text(world, 0)?.as_bytes());
    world.spend(name.len() / 16)?;
    then(world, inputs.0.this, str::from_utf8(&name).unwrap_or_default())
}

fn go(world: &mut World, inputs: Inputs, force: bool) -> Result<Val> {
    with_name(world, inputs, |world, owner, name| jc_events::goto(world, owner, name, force)).map(|()| Val::NULL)
}

fn state(world: &mut World, inputs: Inputs) -> Result<Val> {
    let state = with_name(world, inputs, jc_events::state_of)?;
    Ok(state.and_then(|state| world.tree.defs.name_as_value(state)).unwrap_or_default())
}

fn set_enabled(world: &mut World, inputs: Inputs, enabled: bool) -> Result<Val> {
    let node = inputs.node(world, 0)?;
    let slots = world.tree.set_enabled(node, enabled);
    world.spend_by_chance(slots / 4);
    Ok(Val::NULL)
}
