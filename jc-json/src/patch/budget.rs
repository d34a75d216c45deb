//! The limits on a patch, which can ask in a few lines for work and memory without end.

use jc_core::{Data, Error, ErrorKind, Limits, Node, Span};

use super::operation::{Fault, Pointer};

/// Moving an item is a copy of a few words, and so only this fraction of a step.
const ITEMS_IN_A_STEP: usize = 4;

/// Indexing a member takes about as long as this many steps of a script.
const STEPS_TO_OPEN: usize = 8;

/// The sizes with 64 bits. They are fixed, so that a patch which applies on one platform applies on all.
const NODE_BYTES: usize = 48;
const NAME_BYTES: usize = 24;
const _: () = assert!(size_of::<Node>() <= NODE_BYTES && size_of::<String>() <= NAME_BYTES);

/// The memory that a value takes, and its levels of nesting.
fn weigh(node: &Node) -> (usize, usize) {
    let add = |(bytes, height): (usize, usize), (name, inner): (usize, &Node)| {
        let (more, levels) = weigh(inner);
        (bytes + name + more, height.max(levels + 1))
    };
    let own = NODE_BYTES;
    match &node.data {
        Data::Scalar(_) => (own, 0),
        Data::Text(text) => (own + text.len(), 0),
        Data::List(items) => items.iter().map(|item| (0, item)).fold((own, 1), add),
        Data::Object(members) => members.iter().map(|(name, node)| (NAME_BYTES + name.len(), node)).fold((own, 1), add),
    }
}

/// What is left of the work that a patch may cause, and of what it may copy.
pub(super) struct Budget<'a> {
    limits: &'a Limits,
    steps: u64,
    bytes: usize,
}

impl<'a> Budget<'a> {
    /// Going once through all that is `given` does not count against the limits, or a large file could not be patched.
    pub fn new(limits: &'a Limits, given: [&Node; 2]) -> Self {
        let bytes = given.map(|node| weigh(node).0).into_iter().fold(0, usize::saturating_add);
        let steps = limits.steps.saturating_add(bytes as u64 / 4);
        Self { limits, steps, bytes: limits.file_bytes.min(limits.memory_bytes).saturating_add(bytes) }
    }

    pub fn open(&mut self, values: usize, span: Span) -> Result<(), Fault> {
        self.work(values * STEPS_TO_OPEN, span)
    }

    pub fn shift(&mut self, items: usize, span: Span) -> Result<(), Fault> {
        self.work(items / ITEMS_IN_A_STEP, span)
    }

    fn work(&mut self, steps: usize, span: Span) -> Result<(), Fault> {
        let passed = || {
            (span, Error::new(ErrorKind::Limit, format!("the patch passes the limit of {} steps", self.limits.steps)))
        };
        self.steps = self.steps.checked_sub(steps as u64).ok_or_else(passed)?;
        Ok(())
    }

    pub fn copy(&mut self, node: &Node, span: Span) -> Result<(), Fault> {
        let limit = self.limits.file_bytes.min(self.limits.memory_bytes);
        let passed = || {
            (
                span,
                Error::new(
                    ErrorKind::Limit,
                    format!("what the patch copies and moves passes the limit of {limit} bytes"),
                ),
            )
        };
        self.bytes = self.bytes.checked_sub(weigh(node).0).ok_or_else(passed)?;
        Ok(())
    }

    pub fn nest(&self, node: &Node, path: &Pointer, span: Span) -> Result<(), Fault> {
        let fits = path.names.len() + weigh(node).1 <= self.limits.nesting as usize;
        if fits { Ok(()) } else { Err((span, self.limits.nesting_error())) }
    }
}
