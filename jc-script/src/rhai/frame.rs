//! One run of a method.

use jc_core::{Error, ErrorKind, Intent, Invocation, MethodId, Outcome, Result, Start, Val, World};
use rhai::{Dynamic, EvalAltResult as Fault, Position, Scope};

use super::compile::{Script, compiled};
use super::errors::{self, Thrown};
use super::value::{from_rhai, to_rhai};
use super::weight::MOST;

/// One of Rhai's operations takes about as long as this many steps of the stack language.
pub(super) const STEPS_PER_OPERATION: usize = 8;
const STEPS_PER_ACT: i64 = 32;
const STEPS_PER_ERROR: i64 = 256;

/// The names that every method has, and where the paths that they stand for begin.
pub(super) const STARTS: [(&str, Start); 7] = [
    ("this", Start::Up(0)),
    ("PARENT", Start::Up(1)),
    ("ROOT", Start::Root),
    ("DOCS", Start::Docs),
    ("GAME", Start::Game),
    ("FILE", Start::File),
    ("CLOCK", Start::Clock),
];

pub(super) struct Frame<'a> {
    pub world: &'a mut World,
    pub method: MethodId,
    pub call: Invocation,
    pub script: &'a Script,
    /// The depth of calls at which the method began.
    depth: u32,
    /// Why the entry was aborted. Rhai drops some errors, so this one does not travel through it.
    abort: Option<Error>,
}

pub(crate) fn invoke(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    let script = match compiled(world, method) {
        Ok(script) => script,
        Err(error) => return world.fail(error),
    };
    let depth = world.run.depth;
    let mut frame = Frame { world, method, call: *call, script: &script, depth, abort: None };
    let result = frame.run();
    frame.world.run.depth = depth;
    match result {
        Ok(val) if !frame.world.run.aborted => Outcome::Done(val),
        other => frame.fail(other.err()),
    }
}

impl Frame<'_> {
    fn run(&mut self) -> Thrown<Val> {
        let (machine, script, mut scope) = (super::machine(self.world), self.script, Scope::new());
        self.attempt(|frame| {
            frame.descend(0)?;
            for (index, name) in script.parameters.iter().enumerate() {
                let given = (index < frame.call.count).then(|| frame.world.stack[frame.call.args + index]);
                scope.push_dynamic(name.as_str(), to_rhai(frame.world, given.unwrap_or_default())?);
            }
            Ok(())
        })?;
        let result: Dynamic =
            machine.gate.lend(self, || machine.engine.eval_ast_with_scope(&mut scope, &script.ast))?;
        self.attempt(|frame| from_rhai(frame.world, &result))
    }

    #[cold]
    fn fail(&mut self, fault: Option<Box<Fault>>) -> Outcome {
        let (thrown, position) = fault.map(|fault| errors::from_rhai(*fault)).unzip();
        let Some(error) = self.abort.take().or(thrown.filter(|_| !self.world.run.aborted)) else {
            return Outcome::Failed;
        };
        self.world.run.callers.push((self.method, self.script.text.spot(position.unwrap_or(Position::NONE))));
        let outcome = self.world.fail(error);
        self.world.run.callers.pop();
        outcome
    }

    /// Counts the native stack that Rhai takes, `level` of its calls into the method, as depth of calls.
    pub fn descend(&mut self, level: usize) -> Result<()> {
        self.world.run.depth = self.depth + self.script.levels + level as u32 * self.script.closure_levels;
        match self.world.nested(Some(self.method), |_| Outcome::Done(Val::NULL)) {
            Outcome::Done(_) => Ok(()),
            _ => Err(self.failure()),
        }
    }

    /// The error of a method that has just failed. It has been reported.
    pub fn failure(&self) -> Error {
        self.world.run.failure.clone().unwrap_or_else(|| errors::error("the call failed"))
    }

    /// Runs `body`, and gives its error to Rhai. Once the entry is aborted, that is one which cannot be caught.
    #[inline]
    pub fn attempt<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Thrown<T> {
        match body(self) {
            Ok(done) if !self.world.run.aborted => Ok(done),
            other => Err(self.throw(other.err())),
        }
    }

    #[cold]
    fn throw(&mut self, error: Option<Error>) -> Box<Fault> {
        match error {
            Some(error) if !self.world.run.aborted => {
                // A loop can catch one in every turn, and a value may have been made before it was found too large.
                self.world.run.steps -= if error.kind() == ErrorKind::Limit { MOST as i64 } else { STEPS_PER_ERROR };
                errors::throw(error)
            }
            error => {
                self.abort = self.abort.take().or(error);
                Fault::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()
            }
        }
    }

    /// The same for what may run other methods, at `position`. What it pushes on the stack is kept until it ends.
    #[inline]
    pub fn act<T>(&mut self, position: Position, body: impl FnOnce(&mut Self) -> Result<T>) -> Thrown<T> {
        let top = self.world.top;
        self.world.run.steps -= STEPS_PER_ACT;
        self.world.run.callers.push((self.method, self.script.text.spot(position)));
        let result = self.attempt(body);
        self.world.run.callers.pop();
        self.world.top = top;
        self.world.tree.sweep(&self.world.stack[..top]);
        result
    }

    /// Puts `value` on the stack, where a sweep leaves it alone.
    pub fn push(&mut self, value: &Dynamic) -> Result<Val> {
        from_rhai(self.world, value).inspect(|val| self.world.push(*val))
    }

    pub fn start(&mut self, start: Start) -> Result<Dynamic> {
        let site = self.world.tree.defs.method(self.method).head;
        let node = self.world.tree.start(self.call.this, start, Some(site), Intent::Use)?;
        to_rhai(self.world, node.into())
    }
}
