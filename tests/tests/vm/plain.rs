//! A stack machine with a real stack, and no fast paths.

use std::cmp::Ordering;

use jc_runtime::Value::{self, Bool, Float, Int};

use crate::generate::Word;

pub struct Machine {
    pub members: [Value; 6],
    pub printed: Vec<String>,
    locals: [Value; 3],
    stack: Vec<Value>,
}

#[derive(PartialEq)]
enum Flow {
    On,
    Break,
    Return,
}

impl Default for Machine {
    fn default() -> Self {
        let members = [Int(3), Float(0.5), Float(1.0), Float(2.0), Int(4), Float(-1.5)];
        Self { members, printed: Vec::new(), locals: Default::default(), stack: Vec::new() }
    }
}

fn float(value: &Value) -> f64 {
    match *value {
        Int(int) => int as f64,
        Float(float) => float,
        _ => unreachable!("the programs only compute with numbers"),
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Int(a), Float(b)) if b.fract() == 0.0 => Some(i128::from(*a).cmp(&(*b as i128))),
        (Float(_), Int(_)) => order(b, a).map(Ordering::reverse),
        _ => float(a).partial_cmp(&float(b)),
    }
}

fn binary(name: &str, a: Value, b: Value) -> Option<Value> {
    Some(match (name, &a, &b) {
        ("and", ..) => Bool(a == Bool(true) && b == Bool(true)),
        ("or", ..) => Bool(a == Bool(true) || b == Bool(true)),
        ("+", Int(a), Int(b)) => Int(a.checked_add(*b)?),
        ("-", Int(a), Int(b)) => Int(a.checked_sub(*b)?),
        ("*", Int(a), Int(b)) => Int(a.checked_mul(*b)?),
        ("+", ..) => Float(float(&a) + float(&b)),
        ("-", ..) => Float(float(&a) - float(&b)),
        ("*", ..) => Float(float(&a) * float(&b)),
        ("min" | "max", ..)
            if order(&a, &b) == Some(if name == "min" { Ordering::Greater } else { Ordering::Less }) =>
        {
            b
        }
        ("min" | "max", ..) => a,
        ("!=", ..) => Bool(order(&a, &b) != Some(Ordering::Equal)),
        _ => Bool(order(&a, &b).is_some_and(|order| name.contains(['<', '=', '>'][(order as i8 + 1) as usize]))),
    })
}

impl Machine {
    /// `None` if the method fails.
    pub fn call(&mut self, words: &[Word]) -> Option<()> {
        (self.locals, self.stack) = ([Float(0.25), Value::Null, Value::Null], Vec::new());
        self.run(words).map(drop)
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().unwrap()
    }

    fn run(&mut self, words: &[Word]) -> Option<Flow> {
        for word in words {
            let flow = match word {
                Word::Plain("break") => Flow::Break,
                Word::Plain("return") => Flow::Return,
                Word::With(name, blocks) => self.control(name, blocks)?,
                Word::Same(inside) => self.run(inside)?,
                _ => self.step(word).map(|()| Flow::On)?,
            };
            if flow != Flow::On {
                return Some(flow);
            }
        }
        Some(Flow::On)
    }

    fn step(&mut self, word: &Word) -> Option<()> {
        let len = self.stack.len();
        match *word {
            Word::Literal(ref value) => self.stack.push(value.clone()),
            Word::Local(local) => self.stack.push(self.locals[local].clone()),
            Word::SetLocal(local) => self.locals[local] = self.pop(),
            Word::Read(member) => self.stack.push(self.members[member].clone()),
            Word::Write(lane @ (2 | 3)) => self.members[lane] = Float((float(&self.pop()) as f32).into()),
            Word::Write(member) => self.members[member] = self.pop(),
            Word::Plain("dup") => self.stack.push(self.stack[len - 1].clone()),
            Word::Plain("over") => self.stack.push(self.stack[len - 2].clone()),
            Word::Plain("swap") => self.stack.swap(len - 2, len - 1),
            Word::Plain("rot") => self.stack[len - 3..].rotate_left(1),
            Word::Plain("drop") => drop(self.pop()),
            Word::Plain("not") => self.stack[len - 1] = Bool(self.stack[len - 1] == Bool(false)),
            Word::Plain("print") => match self.pop() {
                Int(int) => self.printed.push(int.to_string()),
                other => self.printed.push((float(&other) + 0.0).to_string()),
            },
            Word::Plain("yield") | Word::With(..) | Word::Same(_) => {}
            Word::Plain(name) => {
                let (b, a) = (self.pop(), self.pop());
                self.stack.push(binary(name, a, b)?);
            }
        }
        Some(())
    }

    fn control(&mut self, name: &str, blocks: &[Vec<Word>]) -> Option<Flow> {
        if name == "while" {
            self.run(&blocks[0])?;
        }
        let top = self.pop();
        let after_loop = |flow| if flow == Flow::Return { flow } else { Flow::On };
        match (name, top) {
            ("if" | "ifelse" | "&&", Bool(true)) | ("||", Bool(false)) => self.run(&blocks[0]),
            ("ifelse", _) => self.run(&blocks[1]),
            // The body of each `while` ends in `break`.
            ("while", Bool(true)) => self.run(&blocks[1]).map(after_loop),
            ("times", Int(count)) => {
                for index in 0..count {
                    self.stack.push(Int(index));
                    match self.run(&blocks[0])? {
                        Flow::On => {}
                        flow => return Some(after_loop(flow)),
                    }
                }
                Some(Flow::On)
            }
            (_, top) => {
                self.stack.extend(matches!(name, "&&" | "||").then_some(top));
                Some(Flow::On)
            }
        }
    }
}
