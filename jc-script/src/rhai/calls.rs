//! What `name(…)` and `x.name(…)` do, where Rhai's own library has nothing for them.

use jc_core::{Error, ErrorKind, Flags, Intent, Invocation, NodeId, Outcome, Result, Step, Val, World, with_article};
use jc_sched::Ticket;
use rhai::{Array, Dynamic};

use super::errors::{cannot_wait, error};
use super::frame::Frame;
use super::functions::{self, Function};
use super::value::{self, node_of, to_rhai};
use crate::words::{self, Body, Control, Inputs, WORDS, Word};
use crate::{HostWord, Scripts};

/// On an object that has no such method, these ask about the object. As events they could give no answer.
pub(super) const QUESTIONS: [&str; 7] = ["len", "keys", "has", "get", "contains", "to_string", "type_of"];

pub(super) enum Callee {
    Host(HostWord),
    Word(&'static Word),
    Function(&'static Function),
}

/// The word that `name` stands for. One whose name Rhai keeps for itself, such as `in`, is written with `_` after it.
pub(super) fn word_name(name: &str) -> &str {
    name.strip_suffix('_').filter(|word| super::engine::is_keyword(word)).unwrap_or(name)
}

impl Callee {
    pub fn named(world: &World, name: &str) -> Option<Self> {
        let (host, name) = (&world.layers.get::<Scripts>().host, word_name(name));
        let hosts = host.by_name.get(name).map(|index| Self::Host(host.words[*index as usize].clone()));
        let built_in = || WORDS.iter().find(|word| word.info.name == name).map(Self::Word);
        hosts.or_else(built_in).or_else(|| functions::named(name).map(Self::Function))
    }

    /// Fails unless this can be called from Rhai with `given` arguments.
    pub fn accept(&self, name: &str, given: usize) -> Result<()> {
        let (takes, or_more) = match self {
            Self::Host(word) if word.waits => return Err(cannot_wait(name)),
            Self::Host(word) => (word.inputs.into(), false),
            Self::Word(Word { body: Body::Control(control), .. }) => return Err(refusal(name, *control)),
            Self::Word(word) => (word.inputs(), word.takes_arguments()),
            Self::Function(function) => (function.inputs, function.or_more),
        };
        if given == takes || given > takes && or_more {
            return Ok(());
        }
        let (least, plural) = (if or_more { "at least " } else { "" }, if takes == 1 { "" } else { "s" });
        let error = error(format!("`{name}` takes {least}{takes} argument{plural}, not {given}"));
        Err(match self {
            Self::Word(word) => error.with_help(format!("its effect is `{}`", word.info.effect)),
            _ => error,
        })
    }
}

fn refusal(name: &str, control: Control) -> Error {
    match control {
        Control::Wait | Control::Yield | Control::Until | Control::Await | Control::Fork(_) => cannot_wait(name),
        Control::Job { .. } => error(format!("`{name}` runs a block later, and Rhai cannot wait"))
            .with_help("make the job in an `=fn` method, and call that"),
        Control::Sort => error("`sort` takes an array").with_help("`to_array` makes one of a list"),
        _ => error(format!("`{name}` is a word of the stack language only")),
    }
}

impl Frame<'_> {
    /// `name(…)`: a word, or else a method that `this` has to have.
    pub fn function(&mut self, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        if let Some(callee) = Callee::named(self.world, name) {
            return self.apply(&callee, name, args);
        }
        let this = self.call.this;
        if !self.world.tree.has(this.into(), Step::named(name), Intent::Use)? {
            return Err(self.no_function(name, args));
        }
        self.event(this, name, args)
    }

    #[cold]
    fn no_function(&mut self, name: &str, args: &[Dynamic]) -> Error {
        if !super::machine(self.world).library.contains(name) {
            return self.world.tree.missing(self.call.this, name);
        }
        let found: Vec<String> = args.iter().map(|arg| with_article(&value::type_name(self.world, arg))).collect();
        let found = if found.is_empty() { "no arguments".to_owned() } else { found.join(" and ") };
        let error = Error::new(ErrorKind::WrongKind, format!("Rhai has no `{name}` for {found}"));
        match args.first().and_then(node_of) {
            Some(_) => error.with_help("`to_array` makes an array of a list or an object"),
            None => error,
        }
    }

    /// `receiver.name(…)`: on an object a call, and on anything else a word whose first input that is.
    pub fn method(&mut self, receiver: &Dynamic, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        let tree = &mut self.world.tree;
        if let Some(object) = node_of(receiver).filter(|node| !tree.flags(*node).has(Flags::LIST))
            && (!QUESTIONS.contains(&name) || self.has_method(object, name)?)
        {
            return self.event(object, name, args);
        }
        self.word_on(receiver, name, args)
    }

    fn has_method(&mut self, object: NodeId, name: &str) -> Result<bool> {
        Ok(self.world.tree.member(object, Step::named(name), Intent::Use)?.and_then(Val::to_method).is_some())
    }

    #[inline(never)]
    fn word_on(&mut self, receiver: &Dynamic, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        let args = [std::slice::from_ref(receiver), args].concat();
        match Callee::named(self.world, name) {
            Some(callee) => self.apply(&callee, name, &args),
            None if super::machine(self.world).library.contains(name) => Err(self.no_function(name, &args)),
            None => {
                let found = with_article(&value::type_name(self.world, receiver));
                Err(Error::new(ErrorKind::WrongKind, format!("`{name}` cannot be called on {found}")))
            }
        }
    }

    /// Pushes `args`, for a word or a method of `this`.
    pub fn arguments(&mut self, args: &[Dynamic]) -> Result<Invocation> {
        let first = self.world.top;
        args.iter().try_for_each(|arg| self.push(arg).map(drop))?;
        Ok(Invocation::new(self.call.this, first, args.len()))
    }

    pub fn event(&mut self, object: NodeId, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        let (name, call) = (Step::named(name), self.arguments(args)?.to(object));
        let method = jc_events::method_of(self.world, object, name)?;
        let outcome = jc_events::call_and(self.world, method, name.key, &call, |_, _| {});
        self.result(outcome)
    }

    /// A method that waits goes on by itself, and gives null.
    pub fn result(&mut self, outcome: Outcome) -> Result<Dynamic> {
        match outcome {
            Outcome::Done(val) => to_rhai(self.world, val),
            Outcome::Waiting(_) | Outcome::Ended => Ok(Dynamic::UNIT),
            Outcome::Failed => Err(self.failure()),
        }
    }

    pub fn apply(&mut self, callee: &Callee, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        callee.accept(name, args.len())?;
        match callee {
            Callee::Host(word) => self.host_word(word, args),
            Callee::Word(word) => self.built_in(word, args),
            Callee::Function(function) => (function.body)(self, args),
        }
    }

    pub fn built_in(&mut self, word: &Word, args: &[Dynamic]) -> Result<Dynamic> {
        let call = match word.info.name {
            // As a list or an object with no parent, an array or a map would show nothing of what it holds.
            "print" | "concat" | "format" => {
                let shown = |arg: &Dynamic| match arg.is_array() || arg.is_map() {
                    true => value::text(self.world, arg),
                    false => Ok(arg.clone()),
                };
                let args = args.iter().map(shown).collect::<Result<Array>>()?;
                self.arguments(&args)?
            }
            _ => self.arguments(args)?,
        };
        let world = &mut *self.world;
        let result = match word.body {
            Body::Pure(body) => {
                let inputs = &world.stack[call.args..][..call.count];
                let [a, b, c] = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or_default());
                body(a, b, c).map_err(|refusal| words::refused(&world.tree, word.info.name, refusal, inputs))?
            }
            Body::World(body) => {
                world.tree.toil = 0;
                let result = body(world, Inputs(call))?;
                world.run.steps -= std::mem::take(&mut world.tree.toil) as i64;
                result
            }
            Body::Control(control) => return Err(refusal(word.info.name, control)),
        };
        to_rhai(world, if word.outputs() == 0 { Val::NULL } else { result })
    }

    /// Several outputs come as an array.
    fn host_word(&mut self, word: &HostWord, args: &[Dynamic]) -> Result<Dynamic> {
        let (call, top) = (self.arguments(args)?, self.world.top);
        (word.body)(self.world, &call, Ticket::default())?;
        let world = &mut *self.world;
        let left = top..world.top;
        if left.len() != word.outputs.into() {
            let message = format!("the host's word should leave {} values, but left {}", word.outputs, left.len());
            return Err(error(message));
        }
        let mut outputs = left.map(|index| to_rhai(world, world.stack[index])).collect::<Result<Array>>()?;
        Ok(if outputs.len() > 1 { outputs.into() } else { outputs.pop().unwrap_or_default() })
    }
}
