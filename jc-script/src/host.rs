//! The host's words and native methods.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use jc_core::{Defs, Error, ErrorKind, Invocation, MethodId, MethodKind, Outcome, Result, Val, World};
use jc_sched::Ticket;

use crate::scripts;

/// A host's code. It finds its inputs through the invocation, and pushes its outputs on the world's stack.
/// The ticket is for a word that waits, and else is the default.
pub type HostFn = Arc<dyn Fn(&mut World, &Invocation, Ticket) -> Result<()> + Send + Sync>;

/// A word of the host's.
#[derive(Clone)]
pub struct HostWord {
    /// How many values it takes from the stack.
    pub inputs: u8,
    /// How many it leaves. A word that waits leaves at most one: what its ticket is finished with.
    pub outputs: u8,
    /// Whether the script waits until its ticket is finished.
    pub waits: bool,
    /// What it does.
    pub body: HostFn,
}

#[derive(Default)]
pub(crate) struct Registry {
    pub words: Vec<HostWord>,
    pub names: Vec<Box<str>>,
    pub by_name: HashMap<Box<str>, u32>,
    /// The words in methods that have been compiled. Registering one now would come too late for them.
    pub asked_for: HashSet<Box<str>>,
    methods: Vec<HostFn>,
    /// How many of the words are the library's own, from the crates above this one. They come first.
    built_in: usize,
}

impl Registry {
    /// Whether a word of the host's stands in place of the library's word `name`.
    pub fn hides(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|index| *index as usize >= self.built_in)
    }
}

/// Registers a word. It hides a built-in one of the same name.
pub fn register_word(world: &mut World, name: &str, word: HostWord) -> Result<()> {
    let host = &mut scripts(world).host;
    if !crate::compile::is_plain_word(name) {
        return Err(Error::new(ErrorKind::Invalid, format!("`{name}` cannot name a word"))
            .with_help("it would read as a literal, a path, a local or several words"));
    }
    if word.waits && word.outputs > 1 {
        return Err(Error::new(ErrorKind::Invalid, format!("`{name}` waits, so it can leave at most one value")));
    }
    if host.asked_for.contains(name) {
        return Err(Defs::too_late(name));
    }
    host.by_name.insert(name.into(), host.words.len() as u32);
    host.names.push(name.into());
    host.words.push(word);
    Ok(())
}

/// Makes the words that have been registered so far count as the library's.
pub fn adopt_words(world: &mut World) {
    let host = &mut scripts(world).host;
    host.built_in = host.words.len();
}

/// The host's words, in the order registered. Of two with one name, the later counts.
pub fn host_words(world: &World) -> impl Iterator<Item = (&str, &HostWord)> {
    let host = &world.layers.get::<crate::Scripts>().host;
    host.names.iter().map(|name| &**name).zip(&host.words).skip(host.built_in)
}

/// Registers the method that `"=native NAME"` stands for. Its result is the value that it pushes, if any.
/// With `event`, a path, it subscribes as an `=on` does.
pub fn register_method(world: &mut World, name: &str, event: Option<&str>, body: HostFn) -> Result<MethodId> {
    let index = scripts(world).host.methods.len() as u32;
    let method = world.tree.defs.register_method(name, MethodKind::native(invoke), index, event)?;
    scripts(world).host.methods.push(body);
    Ok(method)
}

fn invoke(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    let index = world.tree.defs.method(method).data as usize;
    let (body, top) = (scripts(world).host.methods[index].clone(), world.top);
    // On the stack, `self` stays readable to the host even if the method removes it.
    world.push(call.this.into());
    let outcome = match body(world, call, Ticket::default()) {
        Ok(()) if world.run.aborted => Outcome::Failed,
        Ok(()) => Outcome::Done(if world.top > top + 1 { world.stack[world.top - 1] } else { Val::NULL }),
        Err(error) => world.fail(error),
    };
    world.top = top;
    outcome
}
