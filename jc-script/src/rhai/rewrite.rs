//! Changing a method's syntax tree, for what the engine has no setting.
//!
//! - A call that is not of Rhai's library becomes one of [`FUNCTION`] or [`METHOD`], with its name and its arguments.
//! - A value that may be large goes through [`WEIGH`] wherever it may be kept.
//! - A closure gets constant copies of the variables that it uses. Shared ones could form cycles that are never freed.

use std::sync::Arc;

use hashbrown::HashMap;
use jc_core::{Error, ErrorKind, Result, World};
use rhai::{
    AST, ASTFlags, BinaryExpr, Dynamic, Expr, FlowControl, FnCallExpr, FnPtr, ImmutableString, Module, Position,
    ScriptFuncDef, Stmt, StmtBlock, Token,
};

use super::calls::{Callee, QUESTIONS, word_name};
use super::compile::Script;
use super::engine::{MOST_ARGUMENTS, Machine};
use super::hooks::{CAUGHT, ENTER, FUNCTION, METHOD, POWER, WEIGH};
use super::mentions::Reader;
use crate::mentions::Notes;
use crate::scripts;

/// A level of calls stands for 2.5 KiB of native stack. The engine takes this many before the first statement.
const ENGINE_LEVELS: u32 = 2;

pub(super) struct Rewriter<'a> {
    world: &'a mut World,
    machine: &'a Machine,
    script: &'a mut Script,
    notes: Option<&'a mut Notes>,
    is_trying: bool,
    /// How deep this point is, in half levels, and the deepest so far.
    depth: u32,
    deepest: u32,
    /// The closures as they were parsed, by name.
    closures: HashMap<ImmutableString, Arc<ScriptFuncDef>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        world: &'a mut World,
        machine: &'a Machine,
        script: &'a mut Script,
        notes: Option<&'a mut Notes>,
    ) -> Self {
        Self { world, machine, script, notes, is_trying: false, depth: 0, deepest: 0, closures: HashMap::new() }
    }

    pub fn rewrite(mut self, parsed: &AST) -> Result<()> {
        let closures = parsed.shared_lib().iter_script_fn_info().map(|(.., closure)| closure);
        self.closures = closures.map(|closure| (closure.name.clone(), closure.clone())).collect();
        let mut statements = parsed.statements().to_vec();
        statements.iter_mut().try_for_each(|statement| self.statement(statement))?;
        self.script.levels = ENGINE_LEVELS + self.deepest.div_ceil(2);
        self.script.ast = AST::new(statements, Module::new());
        Ok(())
    }

    /// `halves` is the native stack that the engine takes to get inside, in half levels, as measured.
    fn deeper(&mut self, halves: u32, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += halves;
        self.deepest = self.deepest.max(self.depth);
        inside(self).map(|()| self.depth -= halves)
    }

    /// Rewrites `constant` if it is a closure, whose first `copies` parameters are the variables that it uses.
    fn closure(&mut self, constant: &mut Dynamic, copies: usize) -> Result<()> {
        let parsed = constant.read_lock::<FnPtr>().and_then(|closure| self.closures.get(closure.fn_name()));
        let Some(mut closure) = parsed.map(|closure| ScriptFuncDef::clone(closure)) else { return Ok(()) };
        let outer = (std::mem::take(&mut self.depth), std::mem::take(&mut self.deepest));
        self.block(&mut closure.body)?;
        self.script.closure_levels = self.script.closure_levels.max(1 + self.deepest.div_ceil(2));
        (self.depth, self.deepest) = outer;

        let (pos, count, hooks) = (closure.body.position(), closure.params.len(), &self.machine.hooks);
        let flags = |index| if index < copies { ASTFlags::CONSTANT } else { ASTFlags::empty() };
        let parameters = closure.params.iter().enumerate();
        let weighed = parameters.map(|(index, name)| hooks.redefine(name, count - index, WEIGH, flags(index), pos));
        let first = [Stmt::FnCall(hooks.call(ENTER, []), pos)].into_iter().chain(weighed);
        closure.body.statements_mut().insert_many(0, first);
        *constant = FnPtr::from(closure).into();
        Ok(())
    }

    fn block(&mut self, block: &mut StmtBlock) -> Result<()> {
        self.deeper(2, |this| block.statements_mut().iter_mut().try_for_each(|statement| this.statement(statement)))
    }

    fn flow(&mut self, flow: &mut FlowControl) -> Result<()> {
        self.operand(&mut flow.expr)?;
        self.block(&mut flow.body)?;
        self.block(&mut flow.branch)
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<()> {
        match statement {
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => self.flow(flow),
            Stmt::For(parts, _) => self.value(&mut parts.2.expr).and_then(|()| self.block(&mut parts.2.body)),
            Stmt::TryCatch(flow, _) => {
                let was_trying = std::mem::replace(&mut self.is_trying, true);
                self.block(&mut flow.body)?;
                self.is_trying = was_trying;
                self.block(&mut flow.branch)?;
                if let Expr::Variable(variable, _, pos) = &flow.expr {
                    let first = self.machine.hooks.redefine(&variable.1, 1, CAUGHT, ASTFlags::empty(), *pos);
                    flow.branch.statements_mut().insert(0, first);
                }
                Ok(())
            }
            Stmt::Switch(parts, _) => {
                self.value(&mut parts.0)?;
                let mut cases = parts.1.expressions.iter_mut();
                cases.try_for_each(|case| self.operand(&mut case.lhs).and_then(|()| self.value(&mut case.rhs)))
            }
            Stmt::Var(parts, ..) => self.value(&mut parts.1),
            Stmt::Assignment(parts) => {
                let BinaryExpr { lhs, rhs } = &mut parts.1;
                self.value(rhs).and_then(|()| self.inside(lhs, true))
            }
            Stmt::FnCall(call, pos) => {
                *statement = Stmt::Expr(Box::new(Expr::FnCall(call.clone(), *pos)));
                self.statement(statement)
            }
            Stmt::Block(block) => self.block(block),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => self.value(value),
            _ => Ok(()),
        }
    }

    /// An expression whose value may be kept.
    fn value(&mut self, expr: &mut Expr) -> Result<()> {
        self.inside(expr, false)?;
        let is_light = match expr {
            Expr::StringConstant(text, _) => text.len() <= 64,
            // What a block gives has been weighed inside it.
            Expr::Stmt(_) | Expr::And(..) | Expr::Or(..) | Expr::DynamicConstant(..) | Expr::Unit(_) => true,
            Expr::BoolConstant(..) | Expr::CharConstant(..) | Expr::IntegerConstant(..) | Expr::FloatConstant(..) => {
                true
            }
            _ => false,
        };
        if !is_light {
            let pos = expr.start_position();
            *expr = Expr::FnCall(self.machine.hooks.call(WEIGH, [expr.take()]), pos);
        }
        Ok(())
    }

    /// An expression whose value is used up at once. A variable is weighed as it is used.
    fn operand(&mut self, expr: &mut Expr) -> Result<()> {
        match expr {
            Expr::Variable(..) => Ok(()),
            Expr::FnCall(call, _) if call.op_token.is_some() => self.inside(expr, false),
            _ => self.value(expr),
        }
    }

    fn inside(&mut self, expr: &mut Expr, is_assigned: bool) -> Result<()> {
        if let Some(notes) = &mut self.notes {
            let (machine, text, is_trying) = (self.machine, &self.script.text, self.is_trying);
            Reader { world: self.world, machine, text, notes, is_trying }.expression(expr, is_assigned);
        }
        let halves = match expr {
            Expr::FnCall(call, _) if call.op_token.is_none() || call.op_token == Some(Token::PowerOf) => 6,
            Expr::Variable(..) | Expr::IntegerConstant(..) | Expr::FloatConstant(..) | Expr::StringConstant(..) => 0,
            Expr::Array(..) | Expr::Map(..) => 3,
            _ => 2,
        };
        self.deeper(halves, |this| match expr {
            Expr::DynamicConstant(constant, _) => this.closure(constant, 0),
            Expr::InterpolatedString(parts, _) | Expr::Array(parts, _) => {
                parts.iter_mut().try_for_each(|part| this.value(part))
            }
            Expr::Map(map, _) => map.0.iter_mut().try_for_each(|(_, member)| this.value(member)),
            Expr::And(parts, _) | Expr::Or(parts, _) => parts.iter_mut().try_for_each(|part| this.operand(part)),
            Expr::Coalesce(parts, _) => parts.iter_mut().try_for_each(|part| this.value(part)),
            Expr::Stmt(block) => match &mut block.statements_mut()[..] {
                [Stmt::Share(_), Stmt::Expr(capture)] => {
                    this.capture(capture).map(|()| _ = block.statements_mut().remove(0))
                }
                _ => this.block(block),
            },
            Expr::FnCall(call, pos) => this.function(call, *pos),
            Expr::Dot(chain, ..) | Expr::Index(chain, ..) => {
                let is_this = matches!(&chain.lhs, Expr::Variable(variable, ..) if variable.1 == "this");
                this.operand(&mut chain.lhs).and_then(|()| this.chain(expr, is_assigned, is_this))
            }
            _ => Ok(()),
        })
    }

    /// The call by which the parser gives a closure its variables.
    fn capture(&mut self, capture: &mut Expr) -> Result<()> {
        if let Expr::FnCall(call, pos) = capture {
            let (copies, pos) = (call.args.len() - 1, *pos);
            if let Expr::DynamicConstant(closure, _) = &mut call.args[0] {
                self.closure(closure, copies)?;
            }
            *capture = Expr::FnCall(self.machine.hooks.call(WEIGH, [capture.take()]), pos);
        }
        Ok(())
    }

    /// What follows a dot or a bracket. In `a.b[i].c`, each link holds the next name or index and the link after it.
    fn chain(&mut self, link: &mut Expr, is_assigned: bool, on_this: bool) -> Result<()> {
        if is_assigned {
            self.script.assignments.insert(link.position());
        }
        let is_dot = matches!(link, Expr::Dot(..));
        let (Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _)) = link else { return Ok(()) };
        let goes_on = is_dot || !flags.contains(ASTFlags::BREAK);
        self.deeper(2, |this| {
            let name = match &mut parts.rhs {
                Expr::Dot(next, ..) | Expr::Index(next, ..) if goes_on => &mut next.lhs,
                last => return this.name_or_index(last, is_dot, on_this),
            };
            this.name_or_index(name, is_dot, on_this).and_then(|()| this.chain(&mut parts.rhs, is_assigned, false))
        })
    }

    fn name_or_index(&mut self, expr: &mut Expr, is_dot: bool, on_this: bool) -> Result<()> {
        match expr {
            Expr::MethodCall(call, pos) => self.deeper(1, |this| this.method(call, *pos, on_this)),
            _ if is_dot => Ok(()),
            _ => self.operand(expr),
        }
    }

    /// What `name` stands for. From now on, registering a word of that name would come too late.
    fn callee(&mut self, name: &str) -> Option<Callee> {
        scripts(self.world).host.asked_for.insert(word_name(name).into());
        Callee::named(self.world, name)
    }

    /// Records the name of a call, so that messages and saves can show it.
    fn note_call(&mut self, name: &str) -> Result<()> {
        self.world.tree.defs.step(name).map(drop)
    }

    fn pack(&mut self, call: &mut Box<FnCallExpr>, pos: Position, is_method: bool) -> Result<()> {
        call.args.iter_mut().try_for_each(|arg| self.value(arg))?;
        let args = Expr::Array(call.args.drain(..).collect(), pos);
        let name = Expr::StringConstant(call.name.clone(), pos);
        *call = self.machine.hooks.call(if is_method { METHOD } else { FUNCTION }, [name, args]);
        Ok(())
    }

    fn function(&mut self, call: &mut Box<FnCallExpr>, pos: Position) -> Result<()> {
        let (name, count) = (call.name.clone(), call.args.len());
        if call.op_token.is_some() || name == "call" {
            call.args.iter_mut().try_for_each(|arg| self.operand(arg))?;
            if call.op_token == Some(Token::PowerOf) {
                *call = self.machine.hooks.call(POWER, call.args.drain(..));
            }
            return Ok(());
        }
        let callee = self.callee(&name);
        if self.machine.library.contains(name.as_str())
            && (1..=MOST_ARGUMENTS).contains(&count)
            && !matches!(callee, Some(Callee::Host(_)))
        {
            // A variable that comes first is changed in place.
            self.operand(&mut call.args[0])?;
            return call.args[1..].iter_mut().try_for_each(|arg| self.value(arg));
        }
        match (&callee, &call.args[..]) {
            (None, _) => self.note_call(&name)?,
            (Some(Callee::Function(_)), [_, Expr::StringConstant(event, at), ..])
                if name == "emit" || name == "post" =>
            {
                self.note_call(event)?;
                // A name needs no weighing.
                call.args[1] = Expr::DynamicConstant(Box::new(event.clone().into()), *at);
            }
            (Some(callee), _) => callee.accept(&name, count).map_err(|error| self.at(pos, &error))?,
        }
        self.pack(call, pos, false)
    }

    fn method(&mut self, call: &mut Box<FnCallExpr>, pos: Position, on_this: bool) -> Result<()> {
        let (name, is_word) = (call.name.clone(), Callee::named(self.world, &call.name).is_some());
        let is_rhais =
            name == "call" || self.machine.library.contains(name.as_str()) && call.args.len() < MOST_ARGUMENTS;
        // Only `this` is known to be an object.
        if name != "call" && !QUESTIONS.contains(&name.as_str()) && (on_this || !is_rhais && !is_word) {
            self.note_call(&name)?;
        }
        if !is_rhais {
            return self.pack(call, pos, true);
        }
        self.script.method_calls.insert(pos);
        call.args.iter_mut().try_for_each(|arg| self.value(arg))
    }

    /// `error`, as a fault in the file.
    fn at(&self, pos: Position, error: &Error) -> Error {
        let fault = error.help().into_iter().fold(Error::new(ErrorKind::Content, error.message()), Error::with_help);
        self.world.tree.defs.at(self.script.text.spot(pos), fault)
    }
}
