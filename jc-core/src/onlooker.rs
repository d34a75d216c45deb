//! What an inspector is shown as it happens. It comes beside the host's own log and profiler, and replaces neither.

use crate::{Error, Invocation, Key, MethodId, World, ZoneKind};

/// Something that is happening.
#[derive(Clone, Copy)]
pub enum Happening<'a> {
    /// A zone or a method begins.
    Begins,
    /// The zone that began last ends.
    ZoneEnds(ZoneKind, &'a str),
    /// The same, for a method. Only while [`World::time_methods`] is on.
    MethodEnds(MethodId),
    /// An event is raised that somebody may hear. Neither its method nor a subscriber has run yet.
    Event(Key, &'a Invocation),
    /// An error or a warning is reported.
    Message(&'a Error),
    /// A script prints a line.
    Line(&'a str),
}

/// It may only look: it makes no node, runs nothing and spends no step.
pub type Onlooker = fn(&mut World, Happening<'_>);

impl World {
    /// Shows `happening` to the onlooker, if there is one.
    #[inline(always)]
    pub fn show_onlooker(&mut self, happening: Happening<'_>) {
        if let Some(onlooker) = self.onlooker {
            onlooker(self, happening);
        }
    }

    /// Gives a line to the host.
    pub fn print_line(&mut self, line: &str) {
        self.show_onlooker(Happening::Line(line));
        if let Some(print) = &mut self.print {
            print(line);
        }
    }
}
