//! The words whose code the compiler makes: the stack, logic, control and waiting.

use jc_sched::Join;

use super::{Body, Word, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Dup,
    Drop,
    Swap,
    Over,
    Rot,
    This,
    Equal(bool),
    Less,
    AtMost,
    More,
    AtLeast,
    And,
    Or,
    Not,
    /// Runs its block only if the value is so.
    OnlyIf(bool),
    If,
    IfElse,
    While,
    Times,
    Each,
    Sort,
    Break,
    Return,
    Defer,
    Wait,
    Yield,
    Until,
    Await,
    Job {
        repeats: bool,
    },
    Fork(Join),
}

const fn control(name: &'static str, effect: &'static str, doc: &'static str, control: Control) -> Word {
    word(name, effect, doc, Body::Control(control))
}

pub(super) const WORDS: &[Word] = &[
    control("dup", "a -- a a", "Repeats the top value.", Control::Dup),
    control("drop", "a --", "Drops the top value.", Control::Drop),
    control("swap", "a b -- b a", "Exchanges the top two values.", Control::Swap),
    control("over", "a b -- a b a", "Repeats the value under the top one.", Control::Over),
    control("rot", "a b c -- b c a", "Brings the third value to the top.", Control::Rot),
    control(
        "==",
        "a b -- bool",
        "Whether they are equal. Objects and lists are equal only to themselves.",
        Control::Equal(true),
    ),
    control("!=", "a b -- bool", "Whether they differ.", Control::Equal(false)),
    control("<", "a b -- bool", "Whether `a` is less: of two numbers, or two strings in byte order.", Control::Less),
    control("<=", "a b -- bool", "Whether `a` is less or equal.", Control::AtMost),
    control(">", "a b -- bool", "Whether `a` is greater.", Control::More),
    control(">=", "a b -- bool", "Whether `a` is greater or equal.", Control::AtLeast),
    control("and", "a b -- bool", "Whether both are true.", Control::And),
    control("or", "a b -- bool", "Whether either is true.", Control::Or),
    control("not", "a -- bool", "Whether it is false or null.", Control::Not),
    control("&&", "a [b] -- value", "`a` if that is false, and else what the block leaves.", Control::OnlyIf(true)),
    control("||", "a [b] -- value", "`a` if that is true, and else what the block leaves.", Control::OnlyIf(false)),
    control("if", "c [a] --", "Runs the block if `c` is true.", Control::If),
    control("ifelse", "c [a] [b] --", "Runs the first block if `c` is true, and else the second.", Control::IfElse),
    control(
        "while",
        "[c] [a] --",
        "Runs the second block for as long as the first leaves a true value.",
        Control::While,
    ),
    control("times", "n [a] --", "Runs the block with each of 0 to `n` - 1 pushed.", Control::Times),
    control(
        "each",
        "x [a] --",
        "Runs the block with each item or member value that was there at the start and still is.",
        Control::Each,
    ),
    control("break", "--", "Leaves the innermost loop.", Control::Break),
    control("return", "--", "Ends the method, with the one value on the stack as its result.", Control::Return),
    control(
        "defer",
        "[a] --",
        "Runs the block when the method ends for any reason, the last deferred first.",
        Control::Defer,
    ),
    control("self", "-- obj", "The object whose method this is.", Control::This),
    control(
        "sort",
        "list [a] --",
        "Sorts in place, stably, by the number or string that the block makes of each item.",
        Control::Sort,
    ),
    control("wait", "seconds --", "Waits that long on the object's clock.", Control::Wait),
    control("yield", "--", "Waits for the clock's next step.", Control::Yield),
    control(
        "until",
        "[c] --",
        "Waits until the block leaves a true value. It is tested at once, and then in each step.",
        Control::Until,
    ),
    control("await", "obj event -- value", "Waits for the event, and gives its first argument.", Control::Await),
    control(
        "after",
        "seconds [a] -- job",
        "Runs the block once, later, on a copy of the locals.",
        Control::Job { repeats: false },
    ),
    control(
        "every",
        "seconds [a] -- job",
        "Runs the block once in each period, on one copy of the locals.",
        Control::Job { repeats: true },
    ),
    control(
        "all",
        "[[a] [b]] --",
        "Runs the blocks side by side, and waits for all of them.",
        Control::Fork(Join::All),
    ),
    control(
        "race",
        "[[a] [b]] --",
        "Runs the blocks side by side until one ends, and cancels the rest.",
        Control::Fork(Join::Race),
    ),
];
