//! The stack language and action lists. Games use `jc-runtime`, which offers what they need of this.
//!
//! A method is compiled when it is first called. The depth of the stack is known at each word, so each place on it
//! becomes a register, and the code is then specialised for each shape of `self` that it meets.

mod actions;
mod code;
mod compile;
mod host;
mod op;
mod vm;
mod words;

use jc_core::{FormKind, Hasher, Layer, MethodKind, Outcome, PackId, Scope, World};
use jc_sched::{Code, Language, Resumption};

pub use actions::enqueue;
pub use host::{HostFn, HostWord, register_method, register_word};
pub use words::{WordInfo, built_in_words, play, sort};

/// The numbers of the languages whose methods can wait.
const STACK: u8 = 1;
const ACTIONS: u8 = 2;

/// The layer. Compiled code and the host's words are not game state; a waiting method is the scheduler's.
pub struct Scripts {
    code: code::Library,
    lists: actions::Lists,
    host: host::Registry,
    nothing: (),
}

/// Adds events, the scheduler and the stack language to `world`. Other threads can have `inbox` calls waiting.
pub fn install(world: &mut World, inbox: usize) {
    jc_sched::install(world, Language { resume, unwind }, inbox);
    world.layers.install(Scripts {
        code: code::Library::default(),
        lists: Vec::new(),
        host: host::Registry::default(),
        nothing: (),
    });
    jc_events::set_crowd_runner(world, vm::run_crowd);
    let kind = MethodKind { language: STACK, invoke: vm::invoke, check: compile::check };
    for (name, form) in
        [("fn", FormKind::Method(kind)), ("on", FormKind::Listener(kind)), ("actions", FormKind::Method(actions::KIND))]
    {
        world.tree.defs.register_form(name, form).expect("a new world has used no form");
    }
    actions::register_built_ins(world).expect("a new world has used no form");
}

fn resume(world: &mut World, resumption: Resumption) -> Outcome {
    match world.tree.defs.method(resumption.code.method).kind.language {
        ACTIONS => actions::resume(world, resumption),
        _ => vm::resume(world, resumption),
    }
}

fn unwind(world: &mut World, scope: Scope, code: Code, frame: PackId) {
    match world.tree.defs.method(code.method).kind.language {
        ACTIONS => actions::unwind(world, scope, code, frame),
        _ => vm::unwind(world, scope, code, frame),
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
