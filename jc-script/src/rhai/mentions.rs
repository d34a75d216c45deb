//! What a Rhai method names. The rewriter shows each expression to this before it changes it.

use jc_core::{Named, Spot, Start, Way, World};
use rhai::{ASTFlags, Expr, FnCallExpr, Position};

use super::calls::{Callee, QUESTIONS, word_name};
use super::engine::Machine;
use super::frame::STARTS;
use super::text::Text;
use crate::Scripts;
use crate::mentions::{Known, Notes};

pub(super) struct Reader<'a> {
    pub world: &'a mut World,
    pub machine: &'a Machine,
    pub text: &'a Text,
    pub notes: &'a mut Notes,
    /// It is inside a `try`, where a path may be meant to fail.
    pub is_trying: bool,
}

/// The names, indices and calls that follow the first value of a chain such as `a.b[i].c()`.
fn links(mut chain: &Expr) -> Vec<&Expr> {
    let mut links = Vec::new();
    while let Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _) = chain {
        let goes_on = matches!(chain, Expr::Dot(..)) || !flags.contains(ASTFlags::BREAK);
        match &parts.rhs {
            Expr::Dot(next, ..) | Expr::Index(next, ..) if goes_on => links.push(&next.lhs),
            last => return [links, vec![last]].concat(),
        }
        chain = &parts.rhs;
    }
    links
}

impl Reader<'_> {
    /// Notes what `expr` itself names. What is inside it has its own turn.
    pub fn expression(&mut self, expr: &Expr, is_assigned: bool) {
        match expr {
            Expr::StringConstant(text, pos) => self.notes.add(Named::Text(text.as_str().into()), self.text.spot(*pos)),
            Expr::Map(map, _) => {
                for (name, _) in &map.0 {
                    self.notes.add(Named::Text(name.as_str().into()), self.text.spot(name.pos));
                }
            }
            Expr::FnCall(call, pos) if call.op_token.is_none() => self.function(call, self.text.spot(*pos)),
            Expr::Dot(chain, ..) | Expr::Index(chain, ..) => self.chain(&chain.lhs, &links(expr), is_assigned),
            _ => {}
        }
    }

    fn start(&self, expr: &Expr) -> Way {
        let Expr::Variable(variable, ..) = expr else { return Way::default() };
        let start = STARTS.iter().find(|(name, _)| variable.1 == *name).filter(|_| !self.is_trying);
        Way { start: start.map(|(_, start)| *start), steps: Vec::new() }
    }

    fn and(&mut self, way: Way, name: Option<&str>, pos: Position) -> Way {
        way.and(name.and_then(|name| self.world.tree.defs.step(name).ok()), self.text.spot(pos))
    }

    /// `way`, and the name or index `link`.
    fn and_link(&mut self, way: Way, link: &Expr) -> Way {
        let name = match link {
            // Rhai has these of its own for lists, strings and numbers.
            Expr::Property(name, _) if name.2 == "len" || name.2 == "bytes" => None,
            Expr::Property(name, _) if name.2.starts_with("is_") && self.is_rhais(&name.2) => None,
            Expr::Property(name, _) => Some(name.2.as_str()),
            Expr::StringConstant(name, pos) => {
                self.notes.use_up(self.text.spot(*pos));
                Some(name.as_str())
            }
            _ => None,
        };
        self.and(way, name, link.position())
    }

    fn is_rhais(&self, name: &str) -> bool {
        name == "call" || self.machine.library.contains(name)
    }

    fn known(&mut self, expr: &Expr) -> Known {
        match expr {
            Expr::StringConstant(text, pos) => Known::text(text, self.text.spot(*pos)),
            Expr::Dot(chain, ..) | Expr::Index(chain, ..) => {
                let start = self.start(&chain.lhs);
                Known::at(links(expr).into_iter().fold(start, |way, link| self.and_link(way, link)))
            }
            _ => Known::at(self.start(expr)),
        }
    }

    fn chain(&mut self, first: &Expr, links: &[&Expr], is_assigned: bool) {
        let (mut way, spot) = (self.start(first), self.text.spot(first.position()));
        for link in links {
            match link {
                Expr::MethodCall(call, pos) => self.method(std::mem::take(&mut way), call, *pos),
                _ => way = self.and_link(way, link),
            }
        }
        if !way.steps.is_empty() {
            self.notes.add_way(way, spot, if is_assigned { Named::Written } else { Named::Read });
        }
    }

    fn word(&mut self, name: &str, receiver: Option<Known>, call: &FnCallExpr, spot: Spot) {
        let inputs: Vec<Known> = receiver.into_iter().chain(call.args.iter().map(|arg| self.known(arg))).collect();
        let host = &self.world.layers.get::<Scripts>().host;
        self.notes.word(&mut self.world.tree.defs, host, word_name(name), &inputs, spot);
    }

    fn function(&mut self, call: &FnCallExpr, spot: Spot) {
        if Callee::named(self.world, &call.name).is_some() {
            self.word(&call.name, None, call, spot);
        } else if !self.is_rhais(&call.name) || call.args.is_empty() {
            let way = Way::at(Start::Up(0)).and(self.world.tree.defs.step(&call.name).ok(), spot);
            self.notes.add(Named::Called { way, needs_method: !self.is_trying }, spot);
        }
    }

    fn method(&mut self, receiver: Way, call: &FnCallExpr, pos: Position) {
        let (name, spot) = (call.name.as_str(), self.text.spot(pos));
        let is_this = receiver.start == Some(Start::Up(0)) && receiver.steps.is_empty();
        let is_function = self.is_rhais(name) || Callee::named(self.world, name).is_some();
        // Only `this` is known to be an object, on which any name is a call.
        if name == "call" || QUESTIONS.contains(&name) || is_function && !is_this {
            self.notes.add(Named::Text(name.into()), spot);
            self.notes.add_way(receiver, spot, Named::Read);
        } else {
            let way = self.and(receiver, Some(name), pos);
            self.notes.add(Named::Called { way, needs_method: false }, spot);
        }
    }
}
