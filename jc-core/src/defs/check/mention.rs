//! What a method names literally, in terms that are the same for every language.

use crate::defs::{Defs, Spot};
use crate::{MethodId, Start, Step, Tag, Val, World};

/// Something that a method names, and where.
#[derive(Clone, Debug)]
pub struct Mention {
    /// What is named, and what is done with it.
    pub named: Named,
    /// Where its name is written. Of a path, that is the last name.
    pub spot: Spot,
}

/// What a [`Mention`] is of.
#[derive(Clone, Debug)]
pub enum Named {
    /// A path that is read.
    Read(Way),
    /// A path that is written.
    Written(Way),
    /// A method or an event that is called, now or later. Its name is the last step.
    Called {
        /// The object, and then the name.
        way: Way,
        /// Whether it is an error that there is no such method.
        needs_method: bool,
    },
    /// A state, as `group/state`, that is given to `goto` or `force_goto`.
    Entered(Box<str>),
    /// A state that is given to `in` or `can_goto`.
    Asked(Box<str>),
    /// A group that is given to `state`.
    Group(Box<str>),
    /// An event that is subscribed to, awaited or counted. Its name is the last step.
    Heard(Way),
    /// A member that is added. Its name is the last step.
    Put(Way),
    /// A family whose components are looked for.
    Family(Box<str>),
    /// Any other text, which may be used as a name somewhere else.
    Text(Box<str>),
}

/// A path, as far as the method's text tells.
#[derive(Clone, Debug, Default)]
pub struct Way {
    /// Where it begins, unless that is a value that is worked out as the game runs.
    pub start: Option<Start>,
    /// Each name, unless it is worked out as the game runs, and where it is written.
    pub steps: Vec<(Option<Step>, Spot)>,
}

impl Way {
    /// The path that has only its start.
    pub const fn at(start: Start) -> Self {
        Self { start: Some(start), steps: Vec::new() }
    }

    /// This path, and one more name.
    #[must_use]
    pub fn and(mut self, step: Option<Step>, spot: Spot) -> Self {
        self.steps.push((step, spot));
        self
    }

    /// Its last name, if that is literal.
    pub fn last(&self) -> Option<Step> {
        self.steps.last()?.0
    }
}

impl World {
    /// What `method` names literally, in the order written. An action list has the mentions of the methods in it, but
    /// no method has those of the one beneath it. A native method has none, and a faulty one may lack some.
    pub fn mentions(&mut self, method: MethodId) -> Vec<Mention> {
        let mut mentions = Vec::new();
        (self.tree.defs.method(method).kind.mentions)(self, method, &mut mentions);
        mentions
    }
}

impl Defs {
    /// The member `name` of what [`Defs::literal`] gave, and where it is written.
    pub fn literal_member(&mut self, literal: Val, name: &str) -> Option<(Val, Spot)> {
        let (def, step) = ((literal.tag() == Tag::LAZY).then(|| literal.as_def())?, Step::named(name));
        let member = self.member(def, self.slot(&self.store[def], step)?).ok()?;
        Some((member, self.written(def, step.key)?.into()))
    }
}
