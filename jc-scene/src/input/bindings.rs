//! Reading an `input` component. It is read afresh each time, so a write to it needs no notice.

use jc_core::{Error, ErrorKind, Flags, Intent, Key, NodeId, Result, Step, Tree, Val, nearest};
use smallvec::SmallVec;

/// When a command is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    Press,
    Release,
    Change,
    Input,
}

const WHENS: [(&str, When); 4] =
    [("press", When::Press), ("release", When::Release), ("change", When::Change), ("input", When::Input)];

/// The name of an input, as the keys of what stands before its first `/` and of the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct InputKey(Key, Key);

impl InputKey {
    pub fn of(name: &str) -> Result<Self> {
        match name.split_once('/') {
            Some((device, control)) if !device.is_empty() && !control.is_empty() => {
                Ok(Self(Key::new(device), Key::new(control)))
            }
            _ => Err(Error::new(ErrorKind::Invalid, format!("`{name}` is not the name of an input"))
                .with_help("a name is a device and a control, such as `key/space`")),
        }
    }
}

/// One input of a command.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub input: InputKey,
    pub with: Option<InputKey>,
    pub scale: f64,
    pub dead_zone: f64,
    pub priority: f64,
}

pub(super) struct Command {
    /// The id of its component.
    pub context: i64,
    pub name: Val,
    pub receiver: NodeId,
    pub when: When,
    pub threshold: f64,
    /// Its part of [`Bindings::inputs`].
    pub inputs: std::ops::Range<usize>,
}

/// The commands of all enabled components. They hold only until the world next changes; it is the buffers that last.
#[derive(Default)]
pub(super) struct Bindings {
    pub commands: Vec<Command>,
    pub inputs: Vec<Binding>,
    /// What is wrong with those that were left out.
    pub faults: Vec<Error>,
    names: Vec<Val>,
    /// A check reports a faulty member by itself, and a reference that leads nowhere may yet lead somewhere.
    is_checking: bool,
}

/// What is wrong with the bindings of the component `node`, which need not be started.
pub(crate) fn faults(tree: &mut Tree, node: NodeId) -> Vec<Error> {
    let mut bindings = Bindings { is_checking: true, ..Bindings::default() };
    if let Err(error) = bindings.read_context(tree, 0, node) {
        bindings.fault(tree, node, &tree.describe(node), error);
    }
    bindings.faults
}

#[derive(Clone, Copy)]
struct Context {
    id: i64,
    receiver: NodeId,
    devices: Option<NodeId>,
    priority: f64,
}

fn content(message: String) -> Error {
    Error::new(ErrorKind::Content, message)
}

fn member(tree: &mut Tree, node: NodeId, name: &str) -> Result<Option<Val>> {
    tree.member(node, Step::named(name), Intent::Look)
}

fn number(tree: &mut Tree, node: NodeId, name: &str, otherwise: f64) -> Result<f64> {
    let Some(val) = member(tree, node, name)? else { return Ok(otherwise) };
    let number = val.to_number().filter(|number| number.is_finite());
    number.ok_or_else(|| tree.wrong_kind("a finite number", val).with_prefix(&format!("`{name}`: ")))
}

fn as_object(tree: &Tree, val: Val) -> Option<NodeId> {
    val.to_node().filter(|node| !tree.flags(*node).has(Flags::LIST))
}

fn object(tree: &Tree, val: Val, name: &str) -> Result<NodeId> {
    as_object(tree, val).ok_or_else(|| tree.wrong_kind("an object", val).with_prefix(&format!("`{name}`: ")))
}

/// A misspelt setting would otherwise be its default, and nothing would say so.
fn only(tree: &Tree, node: NodeId, known: &[&str]) -> Result<()> {
    match tree.names(node).filter_map(|name| tree.text(name)).find(|name| !known.contains(name) && *name != "_ID") {
        Some(name) => Err(nearest(content(format!("there is no setting `{name}`")), name, known.iter().copied())),
        None => Ok(()),
    }
}

/// `None` if it is null, as a reference is once its target has been removed.
fn receiver(tree: &mut Tree, node: NodeId, otherwise: NodeId) -> Result<Option<NodeId>> {
    match member(tree, node, "receiver")? {
        None => Ok(Some(otherwise)),
        Some(val) if tree.equal(val, Val::NULL) => Ok(None),
        Some(val) => object(tree, val, "receiver").map(|node| Some(node).filter(|node| tree.is_alive(*node))),
    }
}

impl Context {
    /// The input that the host knows `name` as. `None` if it is null, or this player has no such device.
    fn input(&self, tree: &mut Tree, name: Val) -> Result<Option<InputKey>> {
        if tree.equal(name, Val::NULL) {
            return Ok(None);
        }
        let text = tree.text(name).ok_or_else(|| tree.wrong_kind("the name of an input", name))?;
        let InputKey(device, control) = InputKey::of(text)?;
        let own = self.devices.map(|devices| tree.member(devices, Step::member(device), Intent::Look)).transpose()?;
        match own.flatten() {
            None => Ok(Some(InputKey(device, control))),
            Some(own) if tree.equal(own, Val::NULL) => Ok(None),
            Some(own) => match tree.text(own).filter(|own| !own.is_empty() && !own.contains('/')) {
                Some(own) => Ok(Some(InputKey(Key::new(own), control))),
                None => Err(content("each of `devices` has to be null, or a name with no `/`".to_owned())),
            },
        }
    }

    fn binding(&self, tree: &mut Tree, val: Val) -> Result<Option<Binding>> {
        let plain = |input| Binding { input, with: None, scale: 1.0, dead_zone: 0.0, priority: self.priority };
        let Some(node) = as_object(tree, val) else { return Ok(self.input(tree, val)?.map(plain)) };
        only(tree, node, &["input", "with", "scale", "dead_zone"])?;
        let (scale, dead_zone) = (number(tree, node, "scale", 1.0)?, number(tree, node, "dead_zone", 0.0)?);
        if !(0.0..1.0).contains(&dead_zone) {
            return Err(content(format!("`dead_zone` has to be from 0 up to but not including 1, not {dead_zone}")));
        }
        let input = member(tree, node, "input")?.ok_or_else(|| content("a binding needs an `input`".to_owned()))?;
        let modifier = member(tree, node, "with")?.unwrap_or(Val::NULL);
        let (input, with) = (self.input(tree, input)?, self.input(tree, modifier)?);
        let is_possible = with.is_some() || tree.equal(modifier, Val::NULL);
        Ok(input.filter(|_| is_possible).map(|input| Binding { with, scale, dead_zone, ..plain(input) }))
    }
}

impl Bindings {
    /// Reads the components with these ids.
    pub fn read(&mut self, tree: &mut Tree, ids: &[i64]) {
        self.commands.clear();
        self.inputs.clear();
        self.faults.clear();
        for id in ids {
            if let Some(node) = tree.by_id(*id).filter(|node| !tree.flags(*node).has(Flags::MUTED))
                && let Err(error) = self.read_context(tree, *id, node)
            {
                self.fault(tree, node, &tree.describe(node), error);
            }
        }
    }

    #[cold]
    fn fault(&mut self, tree: &Tree, node: NodeId, what: &str, error: Error) {
        if self.is_checking && (error.location().is_some() || error.kind() == ErrorKind::NotFound) {
            return;
        }
        let error = error.with_prefix(&format!("in the bindings at {what}: "));
        self.faults.push(tree.at(node, error));
    }

    fn read_context(&mut self, tree: &mut Tree, id: i64, node: NodeId) -> Result<()> {
        let owner = crate::owner(tree, node);
        let commands = member(tree, node, "commands")?.ok_or_else(|| tree.missing(node, "commands"))?;
        let commands = object(tree, commands, "commands")?;
        let devices = member(tree, node, "devices")?.map(|devices| object(tree, devices, "devices")).transpose()?;
        let priority = number(tree, node, "priority", 0.0)?;
        let Some(receiver) = receiver(tree, node, owner.unwrap_or(node))? else { return Ok(()) };
        let context = Context { id, receiver, devices, priority };
        self.names.clear();
        self.names.extend(tree.names(commands));
        for index in 0..self.names.len() {
            let (name, first) = (self.names[index], self.inputs.len());
            let step = Step::named(tree.text(name).unwrap_or_default());
            let val = tree.member(commands, step, Intent::Look).map(|val| val.unwrap_or(Val::NULL));
            let place = val.as_ref().ok().and_then(|val| val.to_node()).unwrap_or(commands);
            if let Err(error) = val.and_then(|val| self.read_command(tree, context, name, val)) {
                self.inputs.truncate(first);
                let what = format!("{}/{}", tree.describe(commands), tree.text(name).unwrap_or_default());
                self.fault(tree, place, &what, error);
            }
        }
        Ok(())
    }

    fn read_command(&mut self, tree: &mut Tree, context: Context, name: Val, mut inputs: Val) -> Result<()> {
        let (mut to, mut when, mut threshold) = (Some(context.receiver), When::Press, 0.5);
        if let Some(node) = as_object(tree, inputs) {
            only(tree, node, &["inputs", "on", "threshold", "receiver"])?;
            inputs = member(tree, node, "inputs")?.ok_or_else(|| content("a command needs `inputs`".to_owned()))?;
            (to, threshold) = (receiver(tree, node, context.receiver)?, number(tree, node, "threshold", threshold)?);
            if threshold <= 0.0 {
                return Err(content(format!("`threshold` has to be more than 0, not {threshold}")));
            }
            if let Some(on) = member(tree, node, "on")? {
                let known = WHENS.iter().find(|(word, _)| tree.text(on) == Some(word));
                when = known.ok_or_else(|| content("`on` has to be `press`, `release`, `change` or `input`".into()))?.1;
            }
            to = to.filter(|_| !tree.flags(node).has(Flags::MUTED));
        }
        let Some(receiver) = to else { return Ok(()) };
        let items: SmallVec<[Val; 8]> = match tree.kind(inputs) == jc_core::Kind::List {
            true => {
                let list = tree.list(inputs)?;
                let items = (0..tree.len(list)).map(|at| tree.member(list, Step::numbered(at.into()), Intent::Look));
                items.filter_map(Result::transpose).collect::<Result<_>>()?
            }
            false => [inputs].into_iter().collect(),
        };
        let first = self.inputs.len();
        for item in items {
            self.inputs.extend(context.binding(tree, item)?);
        }
        let inputs = first..self.inputs.len();
        self.commands.push(Command { context: context.id, name, receiver, when, threshold, inputs });
        Ok(())
    }
}
