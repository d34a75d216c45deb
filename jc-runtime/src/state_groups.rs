//! An object's state machines as data, for diagrams. Nothing here changes what the game does next, or its hash.

use std::collections::HashSet;

use jc_core::{Chart, Defs, Handle, Key, MethodId, Named, NodeId, Raw, Result, Site};
use serde::Serialize;

use crate::World;
use crate::states::as_owner;

/// A state group, as [`World::state_groups`] describes it. Wherever a state is `group/state`, it is spelled as for
/// `goto`.
///
/// ```
/// # use jc_runtime::{StateGroup, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "door": { "=": "states shut", "shut": {}, "open": {} } }"#)?;
/// world.goto(game, "door/open")?;
/// let StateGroup { name, inside, needs, initial, history, active, states, transitions, .. } =
///     world.state_groups(game)?.remove(0);
/// assert_eq!((&*name, &*initial, active.as_deref(), states.len()), ("door", "shut", Some("open"), 2));
/// assert!(inside.is_none() && needs.is_empty() && !history && transitions.is_empty());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StateGroup {
    /// Its name.
    pub name: String,
    /// The `group/state` in which it is written, and which it so needs.
    pub inside: Option<String>,
    /// Each other `group/state` that all its states need.
    pub needs: Vec<String>,
    /// The name of the state that it begins in.
    pub initial: String,
    /// Whether it goes back to the state that it last had.
    pub history: bool,
    /// The name of the state that it is in, if it is in one.
    pub active: Option<String>,
    /// Its states, in the order written.
    pub states: Vec<State>,
    /// The transitions that lead to those.
    pub transitions: Vec<Transition>,
}

/// A state of a [`StateGroup`].
///
/// ```
/// # use jc_runtime::{State, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "door": { "=": "states open", "open": { "_NEEDS": "lock/off" } },
///     "lock": { "=": "states off", "off": {} } }"#)?;
/// let State { name, needs, .. } = world.state_groups(game)?.remove(0).states.remove(0);
/// assert_eq!((&*name, needs), ("open", vec!["lock/off".to_owned()]));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct State {
    /// Its name.
    pub name: String,
    /// Each `group/state` that it needs beyond what its group does.
    pub needs: Vec<String>,
}

/// A `goto` or `force_goto` whose state is written out in a method.
///
/// ```
/// # use jc_runtime::{Transition, World};
/// # let mut world = World::new();
/// let main = r#"{ "door": { "=": "states shut", "shut": { "push": ["=fn", "'door/open' goto"] }, "open": {} } }"#;
/// let game = world.start_json(main)?;
/// let Transition { from, to, on, .. } = world.state_groups(game)?.remove(0).transitions.remove(0);
/// assert_eq!((from.as_deref(), &*to, &*on), (Some("door/shut"), "door/open", "push"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transition {
    /// The `group/state` that has the method, unless the owner itself has it.
    pub from: Option<String>,
    /// The `group/state` that it goes to.
    pub to: String,
    /// The name of the method.
    pub on: String,
}

impl World {
    /// The state groups of `owner`, each before those inside its states. It need not have been started, and may be a
    /// prefab.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": { "=": "prefab", "mood": { "=": "states calm", "calm": {} } } }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// let groups = world.state_groups(orc)?;
    /// assert_eq!((&*groups[0].name, &groups[0].active), ("mood", &None));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn state_groups(&mut self, owner: Handle) -> Result<Vec<StateGroup>> {
        self.look(owner, "", |world, owner| {
            let owner = as_owner(world, world.tree.node(owner)?)?;
            let chart = world.tree.chart(owner)?;
            let mut groups: Vec<_> =
                (0..chart.groups.len()).map(|group| describe(world, owner, &chart, group)).collect();
            let methods = world.tree.callable_methods(owner);
            add_transitions(world, &chart, None, &methods, &mut groups);
            let mut nodes = Vec::new();
            for (index, state) in chart.states.iter().enumerate() {
                let group = &chart.groups[state.group];
                let holder = group.inside.map_or(owner, |outer| nodes[outer]);
                nodes.push(world.tree.state_node(holder, group.name, state.name)?);
                let methods = world.tree.methods(nodes[index], true);
                add_transitions(world, &chart, Some(index), &methods, &mut groups);
            }
            Ok(groups)
        })
    }
}

fn name(defs: &Defs, key: Key) -> String {
    defs.name(key).unwrap_or_default().to_owned()
}

/// All of a group but its transitions.
fn describe(world: &mut jc_core::World, owner: NodeId, chart: &Chart, group: usize) -> StateGroup {
    let group = &chart.groups[group];
    // A group that has only just been started is not in the owner's machine yet.
    let active = jc_events::state_of(world, owner, &name(&world.tree.defs, group.name)).ok().flatten();
    let defs = &world.tree.defs;
    let paths = |states: &[usize]| states.iter().map(|state| chart.path(defs, *state)).collect();
    let states = chart.states[group.states.clone()].iter();
    StateGroup {
        name: name(defs, group.name),
        inside: group.inside.map(|state| chart.path(defs, state)),
        needs: paths(&chart.states[group.initial].needs[usize::from(group.inside.is_some())..group.shared_needs]),
        initial: name(defs, chart.states[group.initial].name),
        history: group.has_history,
        active: active.map(|state| name(defs, state)),
        states: states
            .map(|state| State { name: name(defs, state.name), needs: paths(&state.needs[group.shared_needs..]) })
            .collect(),
        transitions: Vec::new(),
    }
}

/// Adds those in the `methods` of the state `from`, or of the owner. One to a state that is not there is `check`'s to
/// tell of.
fn add_transitions(
    world: &mut jc_core::World,
    chart: &Chart,
    from: Option<usize>,
    methods: &[(Key, MethodId)],
    groups: &mut [StateGroup],
) {
    for &(key, method) in methods {
        let (mut next, mut targets) = (Some(method), HashSet::new());
        while let Some(layer) = next {
            let (mentions, defs) = (world.mentions(layer), &world.tree.defs);
            let entered = mentions.iter().filter_map(|mention| match &mention.named {
                Named::Entered(path) => chart.state_named(defs, path).ok(),
                _ => None,
            });
            for to in entered.filter(|to| targets.insert(*to)) {
                // The game can put a method under a name that no file has.
                let on = defs.name(key).unwrap_or(&defs.method(method).name).to_owned();
                let transition =
                    Transition { from: from.map(|from| chart.path(defs, from)), to: chart.path(defs, to), on };
                groups[chart.states[to].group].transitions.push(transition);
            }
            next = defs.method(layer).below.filter(|_| defs.method(layer).body().any(|item| calls_super(defs, item)));
        }
    }
}

fn calls_super(defs: &Defs, item: Site) -> bool {
    match defs.raw(item) {
        Raw::Text(text) => [".super", "?super", "super("].iter().any(|call| text.contains(call)),
        Raw::List(mut items) => items.any(|item| calls_super(defs, item)),
        Raw::Scalar(_) | Raw::Object => false,
    }
}
