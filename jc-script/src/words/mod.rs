//! The built-in words. Each has its name, stack effect, doc line and body in one entry.

mod control;
mod events;
mod jobs;
mod numbers;
mod states;
mod text;
mod tree;

use std::sync::LazyLock;

use jc_core::{Error, ErrorKind, Hot, Invocation, NodeId, Result, Tree, Val, World, with_article};

pub(crate) use control::Control;
pub use jobs::play;
pub(crate) use numbers::{divide, lerp, order};
pub use tree::sort;

/// A built-in word, as the reference describes it.
///
/// ```
/// # use jc_runtime::{WordInfo, built_in_words};
/// let WordInfo { effect, doc, .. } = built_in_words().find(|word| word.name == "dup").unwrap();
/// assert_eq!((effect, doc), ("a -- a a", "Repeats the top value."));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WordInfo {
    /// The word.
    pub name: &'static str,
    /// Its inputs, `--`, and its outputs. Blocks are in brackets, and `( … )` stands for arguments.
    pub effect: &'static str,
    /// What it does.
    pub doc: &'static str,
}

impl WordInfo {
    /// For the built-in words of another crate.
    #[doc(hidden)]
    pub const fn new(name: &'static str, effect: &'static str, doc: &'static str) -> Self {
        Self { name, effect, doc }
    }
}

/// The built-in words of the language itself.
pub fn built_in_words() -> impl Iterator<Item = WordInfo> {
    WORDS.iter().map(|word| word.info)
}

/// Why a word that needs nothing but its inputs has no result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    /// It takes these kinds.
    Takes(&'static str),
    Because(&'static str),
}

pub(crate) type PureFn = fn(Val, Val, Val) -> Result<Val, Refusal>;

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Pure(PureFn),
    /// Its result is dropped if it has no output.
    World(fn(&mut World, Inputs) -> Result<Val>),
    /// The compiler makes its code.
    Control(Control),
}

#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub info: WordInfo,
    pub body: Body,
    /// For a word of at most one input: its result where that is plain to see, so that the fast loop need not stop.
    pub quick: Option<fn(&mut Hot<'_>, Val) -> Option<Val>>,
}

const fn word(name: &'static str, effect: &'static str, doc: &'static str, body: Body) -> Word {
    Word { info: WordInfo { name, effect, doc }, body, quick: None }
}

pub(crate) static WORDS: LazyLock<Vec<Word>> = LazyLock::new(|| {
    [numbers::WORDS, control::WORDS, text::WORDS, tree::WORDS, events::WORDS, jobs::WORDS, states::WORDS].concat()
});

/// The pure words come first, so the fast loop can index them without touching the lock.
pub(crate) const PURE_WORDS: &[Word] = numbers::WORDS;

impl Word {
    const fn or_quickly(self, quick: fn(&mut Hot<'_>, Val) -> Option<Val>) -> Self {
        Self { quick: Some(quick), ..self }
    }

    fn sides(&self) -> (&'static str, &'static str) {
        self.info.effect.split_once("--").unwrap_or_default()
    }

    pub fn inputs(&self) -> usize {
        self.sides().0.split_whitespace().filter(|input| !input.contains(['[', ']', '(', '…', ')'])).count()
    }

    pub fn outputs(&self) -> usize {
        self.sides().1.split_whitespace().count()
    }

    pub fn blocks(&self) -> usize {
        self.sides().0.split_whitespace().filter(|input| input.starts_with('[') && !input.ends_with("]]")).count()
    }

    pub fn takes_arguments(&self) -> bool {
        self.sides().0.contains('(')
    }
}

/// The error for a pure word that refused `inputs`.
#[cold]
pub(crate) fn refused(tree: &Tree, name: &str, refusal: Refusal, inputs: &[Val]) -> Error {
    match refusal {
        Refusal::Because(reason) => Error::new(ErrorKind::Script, format!("`{name}`: {reason}")),
        Refusal::Takes(kinds) => {
            let found: Vec<String> = inputs.iter().map(|input| with_article(tree.type_name(*input))).collect();
            Error::new(ErrorKind::WrongKind, format!("`{name}` takes {kinds}, not {}", found.join(" and ")))
        }
    }
}

/// A word's inputs and then its arguments, on the stack.
#[derive(Clone, Copy)]
pub(crate) struct Inputs(pub Invocation);

impl Inputs {
    #[inline]
    fn val(self, world: &World, index: usize) -> Val {
        world.stack[self.0.args + index]
    }

    #[inline]
    fn node(self, world: &World, index: usize) -> Result<NodeId> {
        world.tree.node(self.val(world, index))
    }

    fn text(self, world: &World, index: usize) -> Result<&str> {
        let val = self.val(world, index);
        world.tree.text(val).ok_or_else(|| world.tree.wrong_kind("a string", val))
    }

    /// The arguments after the first `inputs`, for a call of `this`.
    #[inline]
    fn rest(self, inputs: usize, this: NodeId) -> Invocation {
        Invocation::new(this, self.0.args + inputs, self.0.count - inputs)
    }
}
