//! The host's raw inputs, and the commands that they lead to. Every change that this makes to the game is an ordinary
//! request, so a recording has it, and a replay needs nothing from here.

use jc_core::{Error, ErrorKind, Handle, Key, Result, Value};
use jc_scene::input::{Effect, HELD, INPUT, Mapper, TOLD, check_held, check_input, has_input};

use crate::{Query, World};

/// The family of the components that hold bindings.
const FAMILY: &str = "input";

/// Buffers, made at the first input.
pub(crate) struct Commands {
    query: Query,
    mapper: Mapper,
}

impl World {
    /// Tells the game that an input, such as `"key/space"` or `"pad/left_x"`, now has `value`: 1 for pressed, 0 for
    /// released, or an analogue reading. The commands that `input` components bind to it are called at once.
    ///
    /// Returns whether an enabled command listens to it. A faulty binding, or an error in a command, goes to the log.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// let main = r#"{ "jumps": 0, "jump": ["=fn", "@jumps 1 + !jumps"],
    ///                 "controls": { "=": "component input", "commands": { "jump": "key/space" } } }"#;
    /// let mut world = World::new();
    /// world.mount(Source::texts([("main.json", main)]))?;
    /// let game = world.start_game("main")?;
    /// world.input("key/space", 1.0)?;
    /// assert_eq!(world.get::<i64>(game, "jumps")?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn input(&mut self, name: &str, value: f64) -> Result<bool> {
        check_input(name, value)?;
        self.accept_input()?;
        self.run_commands(Some((name, value)))
    }

    /// Lets go of every input that is held, as for a window that has lost the focus. `change` commands are told 0, and no
    /// `release` command is called.
    pub fn release_inputs(&mut self) -> Result<()> {
        self.accept_input()?;
        if !has_input(&self.0.tree) {
            return Ok(());
        }
        let root = self.root();
        self.put(root, "ROOT/INPUT/held", Value::List(Vec::new()))?;
        self.run_commands(None).map(drop)
    }

    /// Says that just these inputs are held now. A load or a rewind brings back those of its own time, so call this after
    /// one. Only `change` commands hear of it: a key that the player has held all along is not pressed again.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// let main = r#"{ "speed": 0, "walk": ["=fn speed", "$speed !speed"], "controls":
    ///     { "=": "component input", "commands": { "walk": { "on": "change", "inputs": "pad/x" } } } }"#;
    /// let mut world = World::new();
    /// world.mount(Source::texts([("main.json", main)]))?;
    /// let game = world.start_game("main")?;
    /// world.hold_inputs(&[("pad/x", 0.5), ("key/shift", 1.0)])?;
    /// assert_eq!(world.get::<f64>(game, "speed")?, 0.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn hold_inputs(&mut self, inputs: &[(&str, f64)]) -> Result<()> {
        check_held(inputs)?;
        self.accept_input()?;
        let (root, mut before) = (self.root(), Vec::new());
        if has_input(&self.0.tree) {
            for row in 0..self.len(root, format!("ROOT/{INPUT}/{HELD}"))? {
                let row = self.handle(root, format!("ROOT/{INPUT}/{HELD}/{row}"))?;
                before.push((self.get::<String>(row, 1)?, self.get::<f64>(row, 0)?));
            }
        }
        // Rows that stay are not touched, so saying what the game knows already leaves its hash alone.
        for (row, (name, old)) in before.iter().enumerate().rev() {
            let value = inputs.iter().find(|(held, _)| held == name).map_or(0.0, |(_, value)| *value);
            if value != *old {
                self.carry_out(Effect::Update(HELD, row, value), None)?;
            }
        }
        for &(name, value) in inputs {
            if value != 0.0 && before.iter().all(|(held, _)| held != name) {
                self.carry_out(Effect::Hold, Some((name, value)))?;
            }
        }
        if has_input(&self.0.tree) { self.run_commands(None).map(drop) } else { Ok(()) }
    }

    fn accept_input(&self) -> Result<()> {
        self.0.between_entries("giving input")?;
        match self.is_replaying() {
            true => Err(Error::new(ErrorKind::Invalid, "a game that is being replayed takes no input")
                .with_help("stop the replay to take over from here")),
            false => Ok(()),
        }
    }

    /// Before a frame: tells receivers what a change of the bindings has made of the inputs that are held.
    #[inline]
    pub(crate) fn settle_inputs(&mut self, seconds: f64) {
        if has_input(&self.0.tree)
            && !self.is_replaying()
            && jc_sched::check_frame(&self.0, seconds).is_ok()
            && let Err(error) = self.zone(jc_core::ZoneKind::Phase, "input", |world| world.run_commands(None))
        {
            self.0.report(error);
        }
    }

    fn run_commands(&mut self, input: Option<(&str, f64)>) -> Result<bool> {
        let mut commands = match self.host().commands.take() {
            Some(commands) => commands,
            None => Box::new(Commands { query: self.query(FAMILY, &[])?, mapper: Mapper::default() }),
        };
        let mut effects = Vec::new();
        let is_bound = self.map_input(&mut commands, input, &mut effects);
        self.host().commands = Some(commands);
        self.0.tidy();
        let is_bound = is_bound?;
        effects.into_iter().try_for_each(|effect| self.carry_out(effect, input)).map(|()| is_bound)
    }

    fn map_input(&mut self, own: &mut Commands, input: Option<(&str, f64)>, effects: &mut Vec<Effect>) -> Result<bool> {
        if input.is_none() && own.mapper.is_idle(&mut self.0.tree)? {
            return Ok(false);
        }
        self.run_query(&mut own.query)?;
        own.mapper.map(&mut self.0, own.query.ids(), input, effects)
    }

    fn carry_out(&mut self, effect: Effect, input: Option<(&str, f64)>) -> Result<()> {
        match effect {
            Effect::Hold => {
                input.map_or(Ok(()), |(name, value)| self.add_input_row(HELD, vec![value.into(), name.into()]))
            }
            Effect::Remember { value, name, context, receiver } => {
                let receiver = self.id(receiver)?;
                self.add_input_row(TOLD, vec![value.into(), name.into(), context.into(), receiver.into()])
            }
            Effect::Update(list, row, value) => {
                let root = self.root();
                match value {
                    0.0 => self.delete(root, format!("ROOT/{INPUT}/{list}/{row}")),
                    _ => self.set(root, format!("ROOT/{INPUT}/{list}/{row}/0"), value),
                }
            }
            Effect::Call(receiver, name, value) => {
                self.command(receiver, &name, value);
                Ok(())
            }
        }
    }

    fn add_input_row(&mut self, list: &str, row: Vec<Value>) -> Result<()> {
        let root = self.root();
        if !has_input(&self.0.tree) {
            let lists = [HELD, TOLD].map(|name| (name.to_owned(), Value::List(Vec::new())));
            self.put(root, format!("ROOT/{INPUT}"), Value::Object(lists.into()))?;
        }
        self.push(root, [Key::new(INPUT), Key::new(list)], row)
    }

    fn command(&mut self, receiver: Handle, name: &str, value: f64) {
        // An earlier command of the same input may have removed it.
        if self.is_alive(receiver)
            && let Err(error) = self.call(receiver, Key::new(name), (value,))
        {
            self.0.report(error);
        }
    }
}
