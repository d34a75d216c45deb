use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::handles::Handles;
use crate::run::Run;
use crate::snapshot::Snapshots;
use crate::{Error, Happening, Layers, Limits, NodeId, Onlooker, Severity, Tree, Val};

/// How many messages are kept for a host that has set no log.
const KEPT_MESSAGES: usize = 1024;

/// Numbers the worlds, so that one can refuse another's handles. It never reaches a result.
static WORLDS: AtomicU32 = AtomicU32::new(0);

type Sink<T> = Option<Box<dyn FnMut(&T) + Send>>;

/// Whether a recording or a replay is on, and if so, whose code is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    /// Neither is on.
    Off,
    /// The host's, so what it asks for has to be recorded, or refused.
    Host,
    /// A request that has been seen is being carried out.
    Game,
}

/// The tree, the layers' state, and what is running.
pub struct World {
    /// The definitions and the live objects.
    pub tree: Tree,
    /// The state of the crates above this one.
    pub layers: Layers,
    /// The registers and arguments of all running methods. It only grows; the part in use ends at `top`.
    pub stack: Vec<Val>,
    /// The end of the part of `stack` that is in use.
    pub top: usize,
    /// The entry that is under way.
    pub run: Run,
    /// It is here, and in no layer, because every request of the host's looks at it.
    pub tap: Tap,
    /// Stops an object that is about to be removed.
    pub on_stop: fn(&mut World, NodeId),
    /// Runs when an entry has ended, before removed objects are freed.
    pub on_tidy: fn(&mut World),
    /// Receives errors and warnings.
    pub log: Sink<Error>,
    /// Receives the lines that scripts print.
    pub print: Sink<str>,
    /// The inspector, while there is one.
    pub onlooker: Option<Onlooker>,
    pub(crate) handles: Handles,
    pub(crate) snapshots: Snapshots,
    number: u32,
    tag: u64,
    errors: u64,
    messages: VecDeque<Error>,
}

impl World {
    /// An empty world with no layers. `seed` begins its random numbers.
    pub fn new(limits: Limits, seed: u64) -> Self {
        let number = WORLDS.fetch_add(1, Ordering::Relaxed);
        Self {
            tree: Tree::new(limits, seed),
            layers: Layers::default(),
            stack: Vec::new(),
            top: 0,
            run: Run::default(),
            tap: Tap::Off,
            on_stop: |_, _| {},
            on_tidy: |_| {},
            log: None,
            print: None,
            onlooker: None,
            handles: Handles::default(),
            snapshots: Snapshots::default(),
            number,
            tag: u64::from(number % 0xffff + 1),
            errors: 0,
            messages: VecDeque::new(),
        }
    }

    pub(crate) fn number(&self) -> u32 {
        self.number
    }

    /// Sixteen bits, never zero, that go into everything that this world gives a host to keep.
    #[inline(always)]
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// Gives `error` to the host's log, unless it has been there. Returns it, marked as reported.
    #[cold]
    pub fn report(&mut self, error: Error) -> Error {
        if error.is_reported() {
            return error;
        }
        self.errors += u64::from(error.severity() == Severity::Error);
        self.show_onlooker(Happening::Message(&error));
        match &mut self.log {
            Some(log) => log(&error),
            // The first errors are the ones that explain the rest.
            None if self.messages.len() < KEPT_MESSAGES => self.messages.push_back(error.clone()),
            None => {}
        }
        error.into_reported()
    }

    /// Whether `error` has been to the log. Failing with such an error logs nothing, and costs no steps.
    pub fn has_reported(error: &Error) -> bool {
        error.is_reported()
    }

    /// `error`, marked as if it had been to the log.
    pub fn as_reported(error: Error) -> Error {
        error.into_reported()
    }

    /// Runs `body` with nothing printed, logged or counted as an error.
    pub fn silently<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.log.replace(Box::new(|_| {})), self.print.take(), self.onlooker.take(), self.errors);
        let result = body(self);
        (self.log, self.print, self.onlooker, self.errors) = before;
        result
    }

    /// Reports `error` as a warning.
    pub fn warn(&mut self, error: Error) {
        self.report(error.into_warning());
    }

    /// How many errors have been reported.
    pub fn error_count(&self) -> u64 {
        self.errors
    }

    /// The oldest message that was reported while there was no log.
    pub fn next_message(&mut self) -> Option<Error> {
        self.messages.pop_front()
    }

    #[cold]
    pub(crate) fn report_warnings(&mut self) {
        let mut warnings = std::mem::take(&mut self.tree.defs.warnings);
        self.tree.defs.drop_allowed(&mut warnings);
        for warning in warnings {
            self.report(warning);
        }
    }
}
