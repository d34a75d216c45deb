//! What a stack method names. Literals and paths are followed through the stack, and through locals that are set once.
//!
//! This is a pass of its own, so that compiling pays nothing for it.

use bumpalo::Bump;
use hashbrown::HashMap;
use jc_core::{Defs, Mention, MethodId, Named, Route, Spot, Start, Way, World};

use super::syntax::{Item, Parser, Syntax, is_plain_word};
use crate::Scripts;
use crate::host::Registry;
use crate::mentions::{Known, Notes};
use crate::words::{Body, Control, WORDS};

/// Only so many values at the top of the stack are followed, since each branch makes a copy of them.
const DEEPEST: usize = 32;

pub(crate) fn mentions(world: &mut World, method: MethodId, all: &mut Vec<Mention>) {
    let (arena, defs) = (Bump::new(), &mut world.tree.defs);
    let Ok(items) = Parser { arena: &arena, defs }.items(defs.method(method).body(), 0) else { return };
    let mut stores = defs.method(method).parameters.iter().map(|name| (&*arena.alloc_str(name), 1)).collect();
    count_stores(items, &mut stores);
    let (host, (locals, stack, notes)) = (&world.layers.get::<Scripts>().host, Default::default());
    let mut reader = Reader { defs, host, stores, locals, stack, goes_on: true, notes };
    reader.sequence(items);
    reader.notes.finish(all);
}

fn count_stores<'a>(items: &[Item<'a>], stores: &mut HashMap<&'a str, usize>) {
    for item in items {
        match item.syntax {
            Syntax::Block(inside) | Syntax::Group(inside) => count_stores(inside, stores),
            Syntax::Word(word) => {
                word.strip_prefix("->").into_iter().for_each(|name| *stores.entry(name).or_default() += 1)
            }
            _ => {}
        }
    }
}

struct Reader<'a, 'w> {
    defs: &'w mut Defs,
    host: &'w Registry,
    /// In how many places each local is set.
    stores: HashMap<&'a str, usize>,
    locals: HashMap<&'a str, Known>,
    /// The top of the stack. Nothing is known of what is under it.
    stack: Vec<Known>,
    /// False after `return` and `break`.
    goes_on: bool,
    notes: Notes,
}

impl<'a> Reader<'a, '_> {
    fn push(&mut self, known: Known) {
        if self.stack.len() == DEEPEST {
            self.stack.remove(0);
        }
        self.stack.push(known);
    }

    fn pop(&mut self) -> Known {
        self.stack.pop().unwrap_or_default()
    }

    /// The top `count` values, the deepest first.
    fn take(&mut self, count: usize) -> Vec<Known> {
        let mut taken: Vec<Known> = (0..count).map(|_| self.pop()).collect();
        taken.reverse();
        taken
    }

    fn sequence(&mut self, items: &[Item<'a>]) {
        for (index, item) in items.iter().enumerate() {
            match item.syntax {
                Syntax::Scalar(_) | Syntax::Object(_) => self.push(Known::Nothing),
                Syntax::Text(text) => {
                    self.notes.add(Named::Text(text.into()), item.spot);
                    self.push(Known::text(text, item.spot));
                }
                // No word's arguments say what it names.
                Syntax::Group(inside) => self.apart(inside),
                Syntax::Block(_) => {}
                Syntax::Word(word) if is_plain_word(word) => {
                    let is_block = |item: &&Item<'_>| matches!(item.syntax, Syntax::Block(_));
                    let blocks = items[..index].iter().rev().take_while(is_block).count();
                    self.word(word, &items[index - blocks..index], item.spot);
                }
                Syntax::Word(word) => self.with_sigil(word, item.spot),
            }
        }
    }

    fn apart(&mut self, items: &[Item<'a>]) {
        let around = (std::mem::take(&mut self.stack), self.goes_on);
        self.sequence(items);
        (self.stack, self.goes_on) = around;
    }

    fn with_sigil(&mut self, word: &'a str, spot: Spot) {
        let (sigil, rest) = word.split_at(if word.starts_with(['-', '+']) { 2 } else { 1 });
        match sigil {
            "$" => self.push(self.locals.get(rest).cloned().unwrap_or_default()),
            "->" => {
                let known = self.pop();
                self.locals.extend((self.stores[rest] == 1).then_some((rest, known)));
            }
            "@" => {
                let way = self.way(rest, spot);
                self.notes.add(Named::Read(way.clone()), spot);
                self.push(Known::at(way));
            }
            "!" | "+!" => {
                let (way, _) = (self.way(rest, spot), self.pop());
                self.notes.add(Named::Written(way), spot);
            }
            _ => {
                if rest != "super" {
                    let way = self.way(rest, spot);
                    self.notes.add(Named::Called { way, needs_method: sigil == "?" }, spot);
                }
                if sigil == "?" {
                    self.push(Known::Nothing);
                }
            }
        }
    }

    fn way(&mut self, path: &str, spot: Spot) -> Way {
        let local = path.strip_prefix('$').map(|path| path.split_once('/').unwrap_or((path, "")).0);
        let mut steps = Vec::new();
        let start = Route::split(path, |name| {
            steps.push((self.defs.step(name).ok().filter(|_| !name.starts_with('$')), spot));
            Ok(())
        });
        let Some(local) = local else { return Way { start: start.ok(), steps } };
        let mut way = self.locals.get(local).map(Known::way).unwrap_or_default();
        way.steps.extend(steps.into_iter().skip(1));
        way
    }

    fn word(&mut self, name: &str, blocks: &[Item<'a>], spot: Spot) {
        let hosts = self.host.by_name.get(name).map(|index| &self.host.words[*index as usize]);
        let (inputs, outputs, control) = match (hosts, WORDS.iter().find(|word| word.info.name == name)) {
            (Some(word), _) => (word.inputs.into(), word.outputs.into(), None),
            (_, Some(word)) => (
                word.inputs(),
                word.outputs(),
                if let Body::Control(control) = word.body { Some(control) } else { None },
            ),
            _ => return self.stack.clear(),
        };
        let inputs = self.take(inputs);
        self.notes.word(self.defs, self.host, name, &inputs, spot);
        let mut shuffle = |order: &[usize]| order.iter().for_each(|index| self.push(inputs[*index].clone()));
        match control {
            Some(Control::Dup) => shuffle(&[0, 0]),
            Some(Control::Swap) => shuffle(&[1, 0]),
            Some(Control::Over) => shuffle(&[0, 1, 0]),
            Some(Control::Rot) => shuffle(&[1, 2, 0]),
            Some(Control::This) => self.push(Known::At(Way::at(Start::Up(0)))),
            Some(Control::Break | Control::Return) => self.goes_on = false,
            Some(Control::If | Control::IfElse) => self.branches(blocks),
            _ => {
                blocks.iter().for_each(|block| self.block(control, block));
                (0..outputs).for_each(|_| self.push(Known::Nothing));
            }
        }
    }

    fn block(&mut self, of: Option<Control>, block: &Item<'a>) {
        match of {
            Some(Control::Fork(_)) => inside(block).iter().for_each(|branch| self.apart(inside(branch))),
            Some(Control::Defer | Control::Job { .. }) => self.apart(inside(block)),
            // It may run any number of times, and change what is under its own values.
            _ => {
                self.stack.clear();
                self.apart(inside(block));
            }
        }
    }

    fn branches(&mut self, blocks: &[Item<'a>]) {
        let before = (self.stack.clone(), self.goes_on);
        let [(first, first_goes_on), (second, second_goes_on)] = [0, 1].map(|index| {
            (self.stack, self.goes_on) = before.clone();
            self.sequence(blocks.get(index).map_or(&[], inside));
            (std::mem::take(&mut self.stack), self.goes_on)
        });
        self.goes_on = first_goes_on || second_goes_on;
        self.stack = match (first_goes_on, second_goes_on) {
            (true, true) => first.into_iter().rev().zip(second.into_iter().rev()).map(|(a, b)| a.or(b)).rev().collect(),
            (true, false) => first,
            (false, _) => second,
        };
    }
}

fn inside<'a>(block: &Item<'a>) -> &'a [Item<'a>] {
    if let Syntax::Block(items) = block.syntax { items } else { &[] }
}
