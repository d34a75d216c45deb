//! Finding out what a word is, and the words that take no blocks.

use jc_core::{Result, Tag, nearest};

use super::stack::Operand;
use super::{Compiler, Item, error, stray_group};
use crate::op::{CallKind, Op, SELF};
use crate::words::{Body, Control, WORDS};

/// Ints up to this size compare with a float that is this small exactly as they do as floats.
const EXACT: f64 = (1_u64 << 52) as f64;

impl<'a> Compiler<'a, '_> {
    /// Compiles a word with the blocks before it, and the number of arguments if `( … )` is before it.
    pub fn word(&mut self, word: &'a str, blocks: &[Item<'a>], arguments: Option<usize>) -> Result<()> {
        let is_plain = super::is_plain_word(word);
        if is_plain && !self.host.asked_for.contains(word) {
            self.host.asked_for.insert(word.into());
        }
        let hosts = self.host.by_name.get(word).copied();
        let built_in = WORDS.iter().position(|known| known.info.name == word).filter(|_| hosts.is_none());
        if is_plain && hosts.is_none() && built_in.is_none() {
            let known = self.host.by_name.keys().map(|name| &**name).chain(WORDS.iter().map(|known| known.info.name));
            let error = error(format!("`{word}` is not a known word"));
            return Err(if self.locals.contains_key(word) {
                error.with_help(format!("did you mean `${word}`?"))
            } else {
                nearest(error, word, known)
            });
        }
        let takes = built_in.map_or(0, |index| WORDS[index].blocks());
        if blocks.len() != takes {
            let error = error(format!("`{word}` takes {}", ["no block", "one block", "two blocks"][takes]));
            return Err(built_in
                .into_iter()
                .fold(error, |error, index| error.with_help(format!("its effect is `{}`", WORDS[index].info.effect))));
        }
        if arguments.is_some()
            && !word.starts_with(['.', '?', '^'])
            && built_in.is_none_or(|index| !WORDS[index].takes_arguments())
        {
            return Err(stray_group());
        }
        let count = arguments.unwrap_or(0);
        match (hosts, built_in, word.split_at_checked(1).unwrap_or_default()) {
            (Some(index), ..) => self.host_word(word, index),
            (_, Some(index), _) => self.built_in(index, blocks, count),
            (.., ("$", name)) => self.push_local(name),
            (.., ("@", path)) => self.read(path),
            (.., ("!", path)) => self.write(word, path),
            (.., (".", path)) => self.call(CallKind::Go, path, count),
            (.., ("?", path)) => self.call(CallKind::Wait, path, count),
            (.., ("^", path)) => self.call(CallKind::Post, path, count),
            (.., ("+", path)) => self.add_to(word, &path[1..]),
            _ => self.store_local(word, word.strip_prefix("->").unwrap_or_default()),
        }
    }

    /// `+!PATH`, which is `@PATH + !PATH` whatever the host has made of `+`.
    fn add_to(&mut self, word: &str, path: &'a str) -> Result<()> {
        self.need(word, 1)?;
        let add = WORDS.iter().position(|known| known.info.name == "+").expect("`+` is built in");
        self.read(path)?;
        self.pure(add)?;
        self.write(word, path)
    }

    fn host_word(&mut self, name: &str, index: u32) -> Result<()> {
        let word = &self.host.words[index as usize];
        let (inputs, outputs) = (word.inputs.into(), word.outputs);
        if word.waits {
            self.will_wait(name)?;
        }
        self.need(name, inputs)?;
        let args = self.pop_in_a_row(inputs);
        self.emit(Op::HostWord { word: index, args });
        (0..outputs).try_for_each(|_| self.push(Operand::Placed))
    }

    fn built_in(&mut self, index: usize, blocks: &[Item<'a>], arguments: usize) -> Result<()> {
        let word = &WORDS[index];
        // The arguments are above the word's inputs, and count for none of them.
        let pushed = self.stack.split_off(self.stack.len() - arguments);
        self.need(word.info.name, word.inputs())?;
        pushed.into_iter().try_for_each(|argument| self.push(argument))?;
        match word.body {
            Body::Control(control) => self.control(word.info.name, control, blocks),
            Body::Pure(_) => self.pure(index),
            Body::World(_) => {
                let count = word.inputs() + arguments;
                let args = self.pop_in_a_row(count);
                self.emit(Op::Word { word: index as u8, args, count: count as u16 });
                (0..word.outputs()).try_for_each(|_| self.push(Operand::Placed))
            }
        }
    }

    /// Pops the top value if it is a number in the source that `fits`.
    fn pop_number(&mut self, fits: impl Fn(bool, f64) -> bool) -> Option<(bool, f64)> {
        let Some(Operand::Constant(val)) = self.stack.last() else { return None };
        let number = (val.tag() == Tag::INT, val.to_number()?);
        fits(number.0, number.1).then(|| self.stack.pop()).map(|_| number)
    }

    fn pure(&mut self, index: usize) -> Result<()> {
        let word = &WORDS[index];
        let name = word.info.name;
        let small = |is_int: bool, k: f64| matches!(name, "+" | "-" | "*") && (!is_int || f64::from(k as i16) == k);
        if let Some((is_int, k)) = self.pop_number(small) {
            let (a, to, int) = (self.pop(), self.push_result()?, k as i16);
            self.emit(match name {
                "+" => Op::AddK { to, a, is_int, int, k },
                "-" => Op::SubK { to, a, is_int, int, k },
                _ => Op::MulK { to, a, is_int, int, k },
            });
            return Ok(());
        }
        let mut inputs = [SELF; 3];
        inputs[..word.inputs()].iter_mut().rev().for_each(|input| *input = self.pop());
        let ([a, b, _], to) = (inputs, self.push_result()?);
        self.emit(match name {
            "+" => Op::Add { to, a, b },
            "-" => Op::Sub { to, a, b },
            "*" => Op::Mul { to, a, b },
            "/" => Op::Div { to, a, b },
            "neg" => Op::Neg { to, a },
            "abs" => Op::Abs { to, a },
            _ => Op::Pure { to, word: index as u8, inputs },
        });
        Ok(())
    }

    /// The words that make a bool.
    pub fn test(&mut self, test: Control) -> Result<()> {
        let is_order = matches!(test, Control::Less | Control::AtMost | Control::More | Control::AtLeast);
        let k = self.pop_number(|_, k| is_order && k.abs() < EXACT).map(|(_, k)| k);
        let b = if k.is_some() || test == Control::Not { SELF } else { self.pop() };
        let (a, to) = (self.pop(), self.push_result()?);
        self.emit(match (test, k) {
            (Control::Less, Some(k)) => Op::LessK { to, a, k },
            (Control::AtMost, Some(k)) => Op::AtMostK { to, a, k },
            (Control::More, Some(k)) => Op::MoreK { to, a, k },
            (_, Some(k)) => Op::AtLeastK { to, a, k },
            (Control::Less, _) => Op::Less { to, a, b },
            (Control::AtMost, _) => Op::AtMost { to, a, b },
            (Control::More, _) => Op::Less { to, a: b, b: a },
            (Control::AtLeast, _) => Op::AtMost { to, a: b, b: a },
            (Control::Equal(is), _) => Op::Equal { to, a, b, is },
            (Control::And, _) => Op::And { to, a, b },
            (Control::Or, _) => Op::Or { to, a, b },
            _ => Op::Not { to, a },
        });
        Ok(())
    }
}
