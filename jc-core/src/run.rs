//! Entries: everything that one call from the host, one `tick` subscriber, one due wait or one posted call causes.

use crate::slice::Slice;
use crate::{Caller, Error, ErrorKind, MethodId, NodeId, Result, Spot, Val, World};

/// A chain of calls longer than this is cut in the middle.
const SHOWN_CALLERS: usize = 16;

/// One stay in a state, by `jc-events`' number for it. The waits and jobs of the state's methods end with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope(pub u64);

impl Scope {
    /// No state: what the method begins belongs to its object.
    pub const OBJECT: Self = Self(0);
}

/// One call of a method.
#[derive(Clone, Copy, Debug)]
pub struct Invocation {
    /// The method's `self`.
    pub this: NodeId,
    /// Where its arguments begin on the stack.
    pub args: usize,
    /// How many there are.
    pub count: usize,
    /// The state whose method it is.
    pub scope: Scope,
}

impl Invocation {
    /// A call of a method of `this` itself.
    #[inline(always)]
    pub const fn new(this: NodeId, args: usize, count: usize) -> Self {
        Self { this, args, count, scope: Scope::OBJECT }
    }

    /// A call of a method of `this`, with the same arguments.
    #[inline(always)]
    #[must_use]
    pub const fn to(&self, this: NodeId) -> Self {
        Self::new(this, self.args, self.count)
    }
}

/// How a method came out.
#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    /// It ended, with this result.
    Done(Val),
    /// It waits. The number is the scheduler's name for it.
    Waiting(u64),
    /// It was ended where it would have waited.
    Ended,
    /// It failed, and [`Run::failure`] has been reported.
    Failed,
}

/// The state of the entry that is under way.
#[derive(Default)]
pub struct Run {
    /// The steps that are left. Below zero, the entry has to be aborted.
    pub steps: i64,
    /// How deep calls are nested.
    pub depth: u32,
    /// A limit was passed, so every running method ends and no other begins.
    pub aborted: bool,
    /// The methods that are calling, outermost first, and where each does.
    pub callers: Vec<(MethodId, Spot)>,
    /// The error that the last failed method ended with.
    pub failure: Option<Error>,
    /// The task's slice, if the entry is one.
    pub slice: Slice,
    /// How often the host's subscriptions have changed. Whoever goes through them tests it after each callback.
    pub rewirings: u64,
    /// How many entries are nested: a callback's calls are part of the entry that called it.
    entries: u32,
    /// Whether deferred blocks have had their further budget.
    reprieved: bool,
}

impl World {
    /// Runs `body` as an entry, or as part of the one that is under way.
    #[inline(always)]
    pub fn entry<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.run.entries == 0 {
            self.renew_budget();
        }
        self.run.entries += 1;
        let top = self.top;
        let result = body(self);
        self.top = top;
        self.run.entries -= 1;
        self.tidy();
        result
    }

    #[inline(always)]
    fn renew_budget(&mut self) {
        self.run.steps = self.tree.defs.limits.steps.min(i64::MAX as u64) as i64;
        (self.run.aborted, self.run.reprieved) = (false, false);
    }

    /// Outside any entry: removes and frees what was left behind, and reports the warnings of files just read.
    #[inline(always)]
    pub fn tidy(&mut self) {
        let has_work = self.tree.has_garbage() | self.tree.resources.is_due() | !self.tree.defs.warnings.is_empty();
        if has_work && self.run.entries == 0 {
            self.tidy_now();
        }
    }

    #[inline(never)]
    fn tidy_now(&mut self) {
        // One budget for all of it, since a `deinit` can leave another object behind each time.
        self.renew_budget();
        self.run.entries += 1;
        self.remove_abandoned();
        self.tree.resources.detach_lingering();
        self.run.entries -= 1;
        if !self.tree.defs.warnings.is_empty() {
            self.report_warnings();
        }
    }

    /// Runs `look`, whose reads would otherwise tidy, and so could run a `deinit`.
    pub(crate) fn without_tidying<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        self.run.entries += 1;
        let result = look(self);
        self.run.entries -= 1;
        result
    }

    /// Fails inside a callback, where `what` cannot be done.
    pub fn between_entries(&self, what: &str) -> Result<()> {
        match self.run.entries {
            0 => Ok(()),
            _ => Err(Error::new(ErrorKind::Busy, format!("{what} cannot be done inside a callback"))),
        }
    }

    /// Pushes `val` on the stack, where it stays until `top` is put back.
    #[inline(always)]
    pub fn push(&mut self, val: Val) {
        if self.top == self.stack.len() {
            self.grow_stack();
        }
        self.stack[self.top] = val;
        self.top += 1;
    }

    #[cold]
    #[inline(never)]
    fn grow_stack(&mut self) {
        self.stack.resize(self.top + 64, Val::NULL);
    }

    /// Counts `steps` against the budget.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.run.steps -= steps as i64;
        if self.run.steps < 0 && !self.borrow_steps() { Err(self.out_of_steps()) } else { Ok(()) }
    }

    /// Aborts the entry, whose budget has run out.
    #[cold]
    fn out_of_steps(&mut self) -> Error {
        self.abort(self.tree.defs.limits.steps_error())
    }

    #[cold]
    fn abort(&mut self, error: Error) -> Error {
        // It is one error, however many deferred blocks run into it again.
        let is_repeat =
            std::mem::replace(&mut self.run.aborted, true) || self.run.reprieved && self.run.steps < -1 << 40;
        if self.run.reprieved && self.run.steps < 0 {
            self.run.steps = i64::MIN / 2;
        }
        if is_repeat { error.into_reported() } else { error }
    }

    /// Runs a deferred block, which is never set aside. If the entry was aborted, all of those share one further budget.
    pub fn reprieve(&mut self, block: impl FnOnce(&mut Self)) {
        let aborted = std::mem::take(&mut self.run.aborted);
        if aborted && !self.run.reprieved {
            self.renew_budget();
            self.run.reprieved = true;
        }
        let sliced = std::mem::take(&mut self.run.slice.depth);
        block(self);
        self.run.slice.depth = sliced;
        self.run.aborted |= aborted;
    }

    /// Runs `method`. This is no event: that is `jc-events`' business.
    #[inline(always)]
    pub fn invoke(&mut self, method: MethodId, call: &Invocation) -> Outcome {
        if self.is_profiled() { self.invoke_in_zone(method, call) } else { self.invoke_plainly(method, call) }
    }

    #[inline(always)]
    fn invoke_plainly(&mut self, method: MethodId, call: &Invocation) -> Outcome {
        let invoke = self.tree.defs.method(method).kind.invoke;
        self.nested(Some(method), |world| invoke(world, method, call))
    }

    /// Apart, so that a call with no profiler makes no closure.
    #[cold]
    #[inline(never)]
    fn invoke_in_zone(&mut self, method: MethodId, call: &Invocation) -> Outcome {
        self.method_zone(method, |world| world.invoke_plainly(method, call))
    }

    /// Runs `body`, which runs `method` if any, one call deeper.
    #[inline(always)]
    pub fn nested(&mut self, method: Option<MethodId>, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.run.steps -= 1;
        let is_doubtful =
            (self.run.depth >= self.tree.defs.limits.call_depth) | (self.run.steps < 0) | self.run.aborted;
        if is_doubtful && self.refuses(method) {
            return Outcome::Failed;
        }
        self.run.depth += 1;
        let outcome = body(self);
        self.run.depth -= 1;
        outcome
    }

    #[cold]
    fn refuses(&mut self, method: Option<MethodId>) -> bool {
        if self.run.aborted {
            return true;
        }
        if self.run.steps < 0 && self.borrow_steps() && self.run.depth < self.tree.defs.limits.call_depth {
            return false;
        }
        let limits = &self.tree.defs.limits;
        let error = self.abort(if self.run.steps < 0 { limits.steps_error() } else { limits.call_depth_error() });
        let defs = &self.tree.defs;
        let spot =
            self.run.callers.last().map(|(_, spot)| *spot).or(method.map(|method| defs.method(method).head.into()));
        self.fail(spot.into_iter().fold(error, |error, spot| defs.at(spot, error)));
        true
    }

    /// Reports `error`, with the chain of calls, as the end of the running method.
    #[cold]
    pub fn fail(&mut self, mut error: Error) -> Outcome {
        if !error.is_reported() {
            // A report takes as long as thousands of steps, and a loop can cause one in every turn.
            self.run.steps -= (self.tree.defs.limits.steps / 20_000) as i64;
            let (defs, callers) = (&self.tree.defs, &self.run.callers);
            let caller = |(method, spot): &(MethodId, Spot)| Caller {
                method: defs.method(*method).name.to_string(),
                location: defs.locate(*spot),
            };
            let cut = SHOWN_CALLERS / 2..callers.len().saturating_sub(SHOWN_CALLERS / 2);
            let shown = callers.iter().rev().enumerate().filter(|(index, _)| !cut.contains(index));
            let chain = shown.map(|(_, call)| caller(call)).collect();
            error = callers.last().into_iter().fold(error, |error, (_, spot)| defs.at(*spot, error)).called_from(chain);
        }
        self.run.failure = Some(self.report(error));
        Outcome::Failed
    }
}
