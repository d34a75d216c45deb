//! States, and silencing an object.

use jc_core::{Error, ErrorKind, Flags, Handle, Intent, NodeId, Result};

use crate::World;
use crate::path::node_of;
use crate::record::Verb;

/// `node`, unless it is a state or a group. The groups inside a state are its owner's: as the state's own, they would
/// be in two states at once.
pub(crate) fn as_owner(world: &jc_core::World, node: NodeId) -> Result<NodeId> {
    if world.tree.owner_of(node) != Some(node) {
        let message = format!("{} is a state or a group, and not their owner", world.tree.describe(node));
        return Err(Error::new(ErrorKind::WrongKind, message));
    }
    Ok(node)
}

impl World {
    /// Moves a group of `owner` to a state, such as `"move/air"`, by the same rules as a script's `goto`.
    ///
    /// Fails if there is no such state, or its needs do not hold. An error in an `enter` or `exit` goes to the log.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "door": { "=": "states shut", "shut": {}, "open": {} } }"#)?;
    /// world.goto(game, "door/open")?;
    /// assert_eq!(world.state(game, "door")?, Some("open"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn goto(&mut self, owner: Handle, state: &str) -> Result<()> {
        self.go(owner, state, false)
    }

    /// The same, after entering the needs that are missing.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lock": { "=": "states on", "on": {}, "off": {} },
    ///     "door": { "=": "states shut", "shut": {}, "open": { "_NEEDS": "lock/off" } } }"#)?;
    /// world.force_goto(game, "door/open")?;
    /// assert_eq!(world.states(game)?, ["lock/off", "door/open"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn force_goto(&mut self, owner: Handle, state: &str) -> Result<()> {
        self.go(owner, state, true)
    }

    pub(crate) fn go(&mut self, owner: Handle, state: &str, force: bool) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Goto { state: state.into(), force }, &[owner], ());
        }
        self.0.entry(|world| {
            let owner = node_of(world, owner, Intent::Use)?;
            jc_events::goto(world, as_owner(world, owner)?, state, force)
        })
    }

    fn ask<T>(&mut self, object: Handle, ask: impl FnOnce(&mut jc_core::World, NodeId) -> Result<T>) -> Result<T> {
        self.look(object, "", |world, val| ask(world, world.tree.node(val)?))
    }

    /// Whether a state of `owner`, such as `"move/air"`, is active.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "door": { "=": "states shut", "shut": {}, "open": {} } }"#)?;
    /// assert!(world.in_state(game, "door/shut")? && !world.in_state(game, "door/open")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn in_state(&mut self, owner: Handle, state: &str) -> Result<bool> {
        self.ask(owner, |world, owner| jc_events::is_in(world, owner, state))
    }

    /// Whether the needs of a state of `owner` hold.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lock": { "=": "states on", "on": {}, "off": {} },
    ///     "door": { "=": "states shut", "shut": {}, "open": { "_NEEDS": "lock/off" } } }"#)?;
    /// assert!(!world.can_goto(game, "door/open")?);
    /// world.goto(game, "lock/off")?;
    /// assert!(world.can_goto(game, "door/open")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn can_goto(&mut self, owner: Handle, state: &str) -> Result<bool> {
        self.ask(owner, |world, owner| jc_events::can_goto(world, owner, state))
    }

    /// The name of the state that a group of `owner` is in, if it is in one.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "door": { "=": "states shut", "shut": {}, "open": {} } }"#)?;
    /// assert_eq!(world.state(game, "door")?, Some("shut"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn state(&mut self, owner: Handle, group: &str) -> Result<Option<&str>> {
        let state = self.ask(owner, |world, owner| jc_events::state_of(world, owner, group))?;
        Ok(state.and_then(|state| self.0.tree.defs.name(state)))
    }

    /// The active states of `owner`, each as `group/state`, in the order in which the groups are written.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let main = r#"{ "life": { "=": "states alive", "alive": {} }, "move": { "=": "states air", "air": {} } }"#;
    /// let game = world.start_json(main)?;
    /// assert_eq!(world.states(game)?, ["life/alive", "move/air"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn states(&mut self, owner: Handle) -> Result<Vec<String>> {
        self.ask(owner, |world, owner| Ok(jc_events::active_states(world, owner)))
    }

    /// Disables an object, which silences its subscriptions and those of all that is in it, or enables it again.
    /// Its methods can still be called, and its waits and jobs go on.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "ticks": 0, "count": ["=on CLOCK/tick", "@ticks 1 + !ticks"] }"#)?;
    /// world.set_enabled(game, false)?;
    /// world.frame(0.1)?;
    /// assert_eq!(world.get::<i64>(game, "ticks")?, 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_enabled(&mut self, object: Handle, enabled: bool) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::SetEnabled(enabled), &[object], ());
        }
        node_of(&mut self.0, object, Intent::Use).map(|node| _ = self.0.tree.set_enabled(node, enabled))
    }

    /// False if the object, or something around it, is disabled.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.handle(game, "orc")?;
    /// world.set_enabled(game, false)?;
    /// assert!(!world.is_enabled(orc)?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_enabled(&mut self, object: Handle) -> Result<bool> {
        self.ask(object, |world, node| Ok(!world.tree.flags(node).has(Flags::MUTED)))
    }
}
