//! The stack language, action lists and Rhai. Games use `jc-runtime`, which offers what they need of this.
//!
//! A method is compiled when it is checked or first called. The depth of the stack is known at each word, so each place on it
//! becomes a register, and the code is then specialised for each shape of `self` that it meets.

mod actions;
mod code;
mod compile;
mod fuse;
mod host;
mod mentions;
mod op;
mod program;
#[cfg_attr(not(feature = "rhai"), path = "rhai/absent.rs")]
mod rhai;
mod vm;
mod words;

use jc_core::{
    Error, ErrorKind, FormKind, Hasher, Layer, MethodId, MethodKind, Outcome, PackId, Result, Scope, Spot, Undo, World,
};
use jc_sched::{Code, Language, Resumption};

pub use actions::enqueue;
pub use host::{HostFn, HostWord, adopt_words, host_words, register_method, register_word};
pub use rhai::parse_file as parse_rhai_file;
pub use words::{WordInfo, built_in_words, play, sort};

/// The numbers of the languages.
const STACK: u8 = 1;
const ACTIONS: u8 = 2;
const RHAI: u8 = 3;

/// The layer. Compiled code and the host's words are not game state; a waiting method is the scheduler's.
#[derive(Default)]
pub struct Scripts {
    code: code::Library,
    calls: vm::Calls,
    lists: actions::Lists,
    host: host::Registry,
    #[cfg(feature = "rhai")]
    rhai: rhai::Library,
    nothing: (),
}

/// Adds events, the scheduler and the stack language to `world`. Other threads can have `inbox` calls waiting.
pub fn install(world: &mut World, inbox: usize) {
    jc_sched::install(world, Language { resume, unwind, accept }, inbox);
    world.layers.install(Scripts::default());
    jc_events::set_crowd_runner(world, vm::run_crowd);
    let kind = MethodKind { language: STACK, invoke: vm::invoke, check: compile::check, mentions: compile::mentions };
    let rhai = MethodKind { language: RHAI, invoke: rhai::invoke, check: rhai::check, mentions: rhai::mentions };
    for (name, form) in [
        ("fn", FormKind::Method(kind)),
        ("on", FormKind::Listener(kind)),
        ("actions", FormKind::Method(actions::KIND)),
        ("rhai", FormKind::Method(rhai)),
    ] {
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

fn accept(world: &mut World, method: MethodId, point: u32, frame: PackId, len: usize) -> Result<Spot> {
    match world.tree.defs.method(method).kind.language {
        STACK => vm::accept(world, method, point, frame, len),
        ACTIONS => actions::accept(world, method, point, frame, len),
        _ => Err(Error::new(ErrorKind::Content, "it is in a language that cannot wait")),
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

    fn forget_definitions(&mut self) -> Option<Undo> {
        let mut former = std::mem::take(self);
        std::mem::swap(&mut self.host, &mut former.host);
        Some(Box::new(move |world| {
            std::mem::swap(&mut scripts(world).host, &mut former.host);
            *scripts(world) = former;
        }))
    }
}
