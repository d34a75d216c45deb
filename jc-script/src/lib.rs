//! The stack language. Games use `jc-runtime`, which offers what they need of this.
//!
//! A method is compiled when it is first called. The depth of the stack is known at each word, so each place on it
//! becomes a register, and the code is then specialised for each shape of `self` that it meets.

mod code;
mod compile;
mod host;
mod op;
mod vm;
mod words;

use jc_core::{FormKind, Hasher, Layer, MethodKind, World};
use jc_sched::Language;

pub use host::{HostFn, HostWord, register_method, register_word};
pub use words::{WordInfo, built_in_words, sort};

/// The layer. Compiled code and the host's words are not game state; a waiting method is the scheduler's.
pub struct Scripts {
    code: code::Library,
    host: host::Registry,
    nothing: (),
}

/// Adds events, the scheduler and the stack language to `world`. Other threads can have `inbox` calls waiting.
pub fn install(world: &mut World, inbox: usize) {
    jc_sched::install(world, Language { resume: vm::resume, unwind: vm::unwind }, inbox);
    world.layers.install(Scripts { code: code::Library::default(), host: host::Registry::default(), nothing: () });
    jc_events::set_crowd_runner(world, vm::run_crowd);
    let kind = MethodKind { invoke: vm::invoke, check: compile::check };
    for (name, form) in [("fn", FormKind::Method(kind)), ("on", FormKind::Listener(kind))] {
        world.tree.defs.register_form(name, form).expect("a new world has used no form");
    }
}

#[inline(always)]
fn scripts(world: &mut World) -> &mut Scripts {
    world.layers.get_mut()
}

impl Layer for Scripts {
    const SLOT: usize = 2;
    type State = ();

    fn state(&mut self) -> &mut () {
        &mut self.nothing
    }

    fn hash(&self, _: &mut Hasher<'_>) {}
}
