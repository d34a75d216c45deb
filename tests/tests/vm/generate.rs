//! Random programs whose stacks add up.

use fastrand::Rng;
use jc_runtime::Value;

pub const MEMBERS: [&str; 6] = ["a", "b", "at/x", "at/y", "inner/x", "inner/y"];
pub const LOCALS: [&str; 3] = ["p", "q", "r"];

pub enum Word {
    Literal(Value),
    /// A word that takes no blocks.
    Plain(&'static str),
    Local(usize),
    SetLocal(usize),
    Read(usize),
    Write(usize),
    /// A word with its blocks.
    With(&'static str, Vec<Vec<Word>>),
    /// A call of a method that returns its argument.
    Same(Vec<Word>),
}

pub fn source(words: &[Word]) -> String {
    let text = |word: &Word| match word {
        Word::Literal(Value::Int(int)) => int.to_string(),
        Word::Literal(Value::Float(float)) => format!("{float:?}"),
        Word::Literal(other) => (*other == Value::Bool(true)).to_string(),
        Word::Plain(name) => (*name).to_owned(),
        Word::Local(local) => format!("${}", LOCALS[*local]),
        Word::SetLocal(local) => format!("->{}", LOCALS[*local]),
        Word::Read(member) => format!("@{}", MEMBERS[*member]),
        Word::Write(member) => format!("!{}", MEMBERS[*member]),
        Word::With(name, blocks) => {
            blocks.iter().map(|block| format!("[ {} ] ", source(block))).collect::<String>() + *name
        }
        Word::Same(inside) => format!("( {} ) ?same", source(inside)),
    };
    words.iter().map(text).collect::<Vec<_>>().join(" ")
}

struct Writer {
    rng: Rng,
    /// Whether it may wait and print.
    leaves_loop: bool,
}

pub fn program(seed: u64, leaves_loop: bool) -> Vec<Word> {
    let mut writer = Writer { rng: Rng::with_seed(seed), leaves_loop };
    let mut words = vec![Word::Literal(2.into()), Word::SetLocal(1), Word::Literal((-0.75).into()), Word::SetLocal(2)];
    words.extend(writer.block(0, 0, 3, None));
    words
}

impl Writer {
    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.rng.usize(..from.len())]
    }

    fn number(&mut self) -> Word {
        match self.rng.u8(..40) {
            0 => Word::Literal(self.pick(&[i64::MAX, 40_000, 1 << 53]).into()),
            1..10 => Word::Literal(self.rng.i64(-3..9).into()),
            10..16 => Word::Literal((f64::from(self.rng.i8(-9..9)) / 4.0).into()),
            16..28 => Word::Local(self.rng.usize(..LOCALS.len())),
            _ => Word::Read(self.rng.usize(..MEMBERS.len())),
        }
    }

    fn sink(&mut self) -> Word {
        match self.rng.u8(..8) {
            0 => Word::Plain("drop"),
            1 | 2 if self.leaves_loop => Word::Plain("print"),
            3..6 => Word::SetLocal(self.rng.usize(..LOCALS.len())),
            _ => Word::Write(self.rng.usize(..MEMBERS.len())),
        }
    }

    /// Words that push one truth value.
    fn test(&mut self, nesting: u32) -> Vec<Word> {
        let order = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let mut words = vec![self.number(), self.number(), Word::Plain(order)];
        match self.rng.u8(..8) {
            0 => words.push(Word::Plain("not")),
            1 | 2 if nesting > 0 => {
                words.extend(self.test(nesting - 1).into_iter().chain([Word::Plain(self.pick(&["and", "or"]))]))
            }
            3 if nesting > 0 => words.push(Word::With(self.pick(&["&&", "||"]), vec![self.test(nesting - 1)])),
            4 if self.rng.u8(..4) == 0 => words = vec![Word::Literal(self.rng.bool().into())],
            _ => {}
        }
        words
    }

    /// Words that take the stack from `depth` numbers to `end`. `in_loop` is the depth at which `break` may stand.
    fn block(&mut self, mut depth: usize, end: usize, nesting: u32, in_loop: Option<usize>) -> Vec<Word> {
        let mut words = Vec::new();
        for _ in 0..self.rng.usize(..4 + 6 * nesting as usize) {
            let (word, after) = match self.rng.u8(..22) {
                0..4 if depth >= 2 => (Word::Plain(self.pick(&["+", "-", "*", "+", "-", "min", "max"])), depth - 1),
                4 if depth >= 1 => (Word::Plain("dup"), depth + 1),
                5 if depth >= 2 => (Word::Plain("swap"), depth),
                6 if depth >= 2 => (Word::Plain("over"), depth + 1),
                7 if depth >= 3 => (Word::Plain("rot"), depth),
                8..12 if depth >= 1 => (self.sink(), depth - 1),
                12 if nesting > 0 => {
                    words.extend(self.test(2));
                    (Word::With("if", vec![self.block(depth, depth, nesting - 1, in_loop)]), depth)
                }
                13 if nesting > 0 => {
                    words.extend(self.test(2));
                    let after = self.rng.usize(..depth + 2);
                    (
                        Word::With("ifelse", [(); 2].map(|()| self.block(depth, after, nesting - 1, in_loop)).into()),
                        after,
                    )
                }
                14 if nesting > 0 => {
                    words.push(Word::Literal(self.rng.i64(0..4).into()));
                    (Word::With("times", vec![self.block(depth + 1, depth, nesting - 1, Some(depth))]), depth)
                }
                15 if nesting > 0 => {
                    let body =
                        self.block(depth, depth, nesting - 1, Some(depth)).into_iter().chain([Word::Plain("break")]);
                    (Word::With("while", vec![self.test(1), body.collect()]), depth)
                }
                16 if in_loop == Some(depth) || depth <= 1 && self.rng.u8(..4) == 0 => {
                    words.extend(self.test(1));
                    (
                        Word::With(
                            "if",
                            vec![vec![Word::Plain(if in_loop == Some(depth) { "break" } else { "return" })]],
                        ),
                        depth,
                    )
                }
                17 if self.leaves_loop => (Word::Plain("yield"), depth),
                18 if self.leaves_loop || self.rng.u8(..4) == 0 => {
                    (Word::Same(vec![self.number(), self.number(), Word::Plain("+")]), depth + 1)
                }
                _ => (self.number(), depth + 1),
            };
            words.push(word);
            depth = after;
        }
        words.extend((depth..end).map(|_| self.number()).collect::<Vec<_>>());
        words.extend((end..depth).map(|_| self.sink()));
        words
    }
}
