//! From the host's inputs to commands. This only looks at the world, and says what is to be done: the caller does that
//! through requests that a recording knows.

mod bindings;
mod memory;

use jc_core::{Error, ErrorKind, Handle, Result, Tree, Val, World};

pub(crate) use self::bindings::faults;
use self::bindings::{Binding, Bindings, Command, InputKey, When};
use self::memory::Memory;
pub use self::memory::{HELD, INPUT, TOLD, has_input};

/// Far more than any devices have controls. A host that makes names up meets this, and no slow frames.
const MOST_HELD: usize = 1024;

/// From here up, a binding's `with` is down.
const MODIFIER_DOWN: f64 = 0.5;

/// One thing to do. An index is a row's place once all that comes before has been done.
pub enum Effect {
    /// Add the input to [`HELD`].
    Hold,
    /// Add a row to [`TOLD`].
    Remember {
        /// What the receiver is told.
        value: f64,
        /// The command.
        name: String,
        /// The id of its component.
        context: i64,
        /// Its receiver.
        receiver: Handle,
    },
    /// Change the value of a row in one of the two lists, or for zero delete the row.
    Update(&'static str, usize, f64),
    /// Call a receiver's method with a value.
    Call(Handle, String, f64),
}

/// Fails unless `name` and `value` can be an input.
pub fn check_input(name: &str, value: f64) -> Result<()> {
    InputKey::of(name)?;
    match value.is_finite() {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Invalid, format!("the value of `{name}` has to be finite, not {value}"))),
    }
}

/// Fails unless all of these can be held at once.
pub fn check_held(inputs: &[(&str, f64)]) -> Result<()> {
    if inputs.len() > MOST_HELD {
        return Err(too_many_held());
    }
    inputs.iter().enumerate().try_for_each(|(index, (name, value))| {
        match inputs[..index].iter().any(|(earlier, _)| earlier == name) {
            true => Err(Error::new(ErrorKind::Invalid, format!("`{name}` is given twice"))),
            false => check_input(name, *value),
        }
    })
}

fn too_many_held() -> Error {
    Error::new(ErrorKind::Limit, format!("more than {MOST_HELD} inputs are held at once"))
}

/// Works out commands. None of it is game state, and it allocates nothing while nothing changes.
#[derive(Default)]
pub struct Mapper {
    bindings: Bindings,
    memory: Memory,
    /// The faults that have been logged, so that each is once and not on every frame.
    reported: Vec<Error>,
}

impl Binding {
    /// What it makes of its input's value. Beyond the dead zone it rises from 0, so that there is no jump.
    fn shape(&self, raw: f64) -> f64 {
        let shaped = ((raw.abs() - self.dead_zone).max(0.0) / (1.0 - self.dead_zone)).copysign(raw);
        (shaped.clamp(f64::MIN, f64::MAX) * self.scale).clamp(f64::MIN, f64::MAX)
    }
}

impl Mapper {
    /// Whether nothing is held and no receiver believes otherwise, so that no change of the bindings can matter.
    pub fn is_idle(&mut self, tree: &mut Tree) -> Result<bool> {
        self.memory.read(tree).map(|()| self.memory.held.is_empty() && self.memory.told.is_empty())
    }

    /// Adds to `effects` what `input` leads to under the components with the ids `contexts`, and what is left to do
    /// since they last changed. All writes come before all calls. Returns whether a command listens to `input`.
    pub fn map(
        &mut self,
        world: &mut World,
        contexts: &[i64],
        input: Option<(&str, f64)>,
        effects: &mut Vec<Effect>,
    ) -> Result<bool> {
        self.memory.read(&mut world.tree)?;
        self.bindings.read(&mut world.tree, contexts);
        for fault in self.bindings.faults.iter().filter(|fault| !self.reported.contains(fault)) {
            world.report(fault.clone());
        }
        std::mem::swap(&mut self.reported, &mut self.bindings.faults);

        let input = input.map(|(name, value)| InputKey::of(name).map(|key| (key, value))).transpose()?;
        if let Some((key, value)) = input {
            effects.extend(self.hold(key, value)?);
        }
        let (mut calls, mut is_bound) = (Vec::new(), false);
        self.update_told(world, input, effects, &mut calls);
        for command in &self.bindings.commands {
            let Some((key, raw)) = input else { break };
            let own = &self.bindings.inputs[command.inputs.clone()];
            let binding = own.iter().find(|binding| binding.input == key && self.is_open(binding, input));
            is_bound |= binding.is_some();
            let (before, value) = (self.value(command, None), self.value(command, input));
            let (was_down, is_down) = (before >= command.threshold, value >= command.threshold);
            let argument = match command.when {
                When::Change => None,
                // Pressing a modifier while its key is down, or letting it go, is no press of that key.
                When::Press => Some(value).filter(|_| is_down && !was_down && binding.is_some()),
                When::Release => Some(value).filter(|_| was_down && !is_down),
                When::Input => binding.map(|binding| binding.shape(raw)).filter(|value| *value != 0.0),
            };
            calls.extend(argument.map(|value| call(world, command.receiver, command.name, value)));
        }
        effects.append(&mut calls);
        Ok(is_bound)
    }

    fn hold(&self, key: InputKey, value: f64) -> Result<Option<Effect>> {
        let held = &self.memory.held;
        match held.iter().position(|(held, _)| *held == key) {
            Some(row) => Ok((held[row].1 != value).then_some(Effect::Update(HELD, row, value))),
            None if value == 0.0 => Ok(None),
            None if held.len() < MOST_HELD => Ok(Some(Effect::Hold)),
            None => Err(too_many_held()),
        }
    }

    /// Tells each receiver of a `change` command what it does not know yet. The zeroes come first, and one
    /// that still has the same command from another component is then told that value again.
    fn update_told(&self, world: &mut World, input: Input, writes: &mut Vec<Effect>, calls: &mut Vec<Effect>) {
        let commands = || self.bindings.commands.iter().filter(|command| command.when == When::Change);
        let is_same = |tree: &Tree, command: &Command, told: &memory::Told| {
            (told.context, told.receiver) == (command.context, Some(command.receiver))
                && tree.equal(told.name, command.name)
        };
        // From the end, so that deleting a row moves none that is still to come.
        for (row, told) in self.memory.told.iter().enumerate().rev() {
            let command = commands().find(|command| is_same(&world.tree, command, told));
            let value = command.map_or(0.0, |command| self.value(command, input));
            if value != told.value {
                writes.push(Effect::Update(TOLD, row, value));
                calls.extend(told.receiver.filter(|_| value == 0.0).map(|to| call(world, to, told.name, 0.0)));
            }
        }
        calls.reverse();
        for command in commands() {
            let value = self.value(command, input);
            let told = self.memory.told.iter().find(|told| is_same(&world.tree, command, told));
            let is_undone = |other: &memory::Told| {
                let has_fallen =
                    || commands().all(|its| !is_same(&world.tree, its, other) || self.value(its, input) == 0.0);
                other.receiver == Some(command.receiver) && world.tree.equal(other.name, command.name) && has_fallen()
            };
            if value == 0.0 || told.is_some_and(|told| told.value == value) && !self.memory.told.iter().any(is_undone) {
                continue;
            }
            if told.is_none() {
                let (name, receiver) = (text(world, command.name), world.handle(command.receiver));
                writes.push(Effect::Remember { value, name, context: command.context, receiver });
            }
            calls.push(call(world, command.receiver, command.name, value));
        }
    }

    fn raw(&self, key: InputKey, input: Input) -> f64 {
        input.filter(|(changed, _)| *changed == key).map_or_else(|| self.memory.value(key), |(_, value)| value)
    }

    /// Whether its modifier is down, and no binding takes its input from it: one of a higher priority, or of the same
    /// with a modifier where it has none.
    fn is_open(&self, binding: &Binding, input: Input) -> bool {
        let is_armed = |binding: &Binding| binding.with.is_none_or(|with| self.raw(with, input) >= MODIFIER_DOWN);
        let rank = |binding: &Binding| (binding.priority, binding.with.is_some());
        let hides = |other: &Binding| other.input == binding.input && rank(other) > rank(binding) && is_armed(other);
        is_armed(binding) && !self.bindings.inputs.iter().any(hides)
    }

    /// The strongest push each way, added: two keys for one direction are no faster than one, and opposites cancel.
    fn value(&self, command: &Command, input: Input) -> f64 {
        let (mut lowest, mut highest) = (0.0_f64, 0.0_f64);
        for binding in &self.bindings.inputs[command.inputs.clone()] {
            let value = binding.shape(self.raw(binding.input, input));
            if value != 0.0 && self.is_open(binding, input) {
                (lowest, highest) = (lowest.min(value), highest.max(value));
            }
        }
        lowest + highest
    }
}

/// The input that has just come, which the memory does not have yet.
type Input = Option<(InputKey, f64)>;

fn text(world: &World, name: Val) -> String {
    world.tree.text(name).unwrap_or_default().to_owned()
}

fn call(world: &mut World, receiver: jc_core::NodeId, name: Val, value: f64) -> Effect {
    Effect::Call(world.handle(receiver), text(world, name), value)
}
