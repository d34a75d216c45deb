//! What the words make of literal inputs, for each language that has the words.

use jc_core::{Defs, Mention, Named, Spot, Way};

use crate::host::Registry;

/// A value that could be more texts than this, or is at the end of a longer path, is taken to be unknown.
const MOST: usize = 16;

/// What the text of a method tells of a value.
#[derive(Clone, Default)]
pub(crate) enum Known {
    #[default]
    Nothing,
    /// It is one of these literals.
    Texts(Vec<(Box<str>, Spot)>),
    /// It is what is at this path.
    At(Way),
}

impl Known {
    pub fn text(text: &str, spot: Spot) -> Self {
        Self::Texts(vec![(text.into(), spot)])
    }

    pub fn at(way: Way) -> Self {
        if way.steps.len() > MOST { Self::Nothing } else { Self::At(way) }
    }

    /// A value that is this one or `other`.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Texts(mut texts), Self::Texts(more)) => {
                for text in more {
                    texts.extend((!texts.contains(&text)).then_some(text));
                }
                if texts.len() > MOST { Self::Nothing } else { Self::Texts(texts) }
            }
            (Self::At(a), Self::At(b)) if (a.start, &a.steps) == (b.start, &b.steps) => Self::At(a),
            _ => Self::Nothing,
        }
    }

    pub fn way(&self) -> Way {
        if let Self::At(way) = self { way.clone() } else { Way::default() }
    }

    fn texts(&self) -> &[(Box<str>, Spot)] {
        if let Self::Texts(texts) = self { texts } else { &[] }
    }
}

/// The mentions of one method, as they are gathered.
#[derive(Default)]
pub(crate) struct Notes {
    mentions: Vec<Mention>,
    /// The texts whose use is known, and so are not [`Named::Text`].
    used: hashbrown::HashSet<Spot>,
}

impl Notes {
    pub fn add(&mut self, named: Named, spot: Spot) {
        self.mentions.push(Mention { named, spot });
    }

    /// Adds a mention of `way`, whose last name is at `spot` unless the way knows better.
    #[cfg(feature = "rhai")]
    pub fn add_way(&mut self, way: Way, spot: Spot, named: impl FnOnce(Way) -> Named) {
        let spot = way.steps.last().map_or(spot, |(_, spot)| *spot);
        self.add(named(way), spot);
    }

    /// Notes a use of the word `name`, which is at `spot`. Its inputs are in order, the deepest first.
    pub fn word(&mut self, defs: &mut Defs, host: &Registry, name: &str, inputs: &[Known], spot: Spot) {
        let call = |way| Named::Called { way, needs_method: false };
        match (name, inputs) {
            _ if host.hides(name) => {}
            ("goto" | "force_goto", [state]) => self.each_text(state, Named::Entered),
            ("in" | "can_goto", [state]) => self.each_text(state, Named::Asked),
            ("state", [group]) => self.each_text(group, Named::Group),
            ("components" | "near", [.., family]) => self.each_text(family, Named::Family),
            ("await" | "register" | "count" | "last", [source, event]) => {
                self.member(defs, source, event, spot, Named::Heard);
            }
            ("subscribe", [source, event, listener, method]) => {
                self.member(defs, source, event, spot, Named::Heard);
                self.member(defs, listener, method, spot, call);
            }
            ("emit" | "post", [object, event, ..]) => self.member(defs, object, event, spot, call),
            ("play", [object, method, ..]) => {
                self.member(defs, object, method, spot, |way| Named::Called { way, needs_method: true });
            }
            ("put", [object, key, _]) | ("add_component", [_, object, key]) => {
                self.member(defs, object, key, spot, Named::Put);
            }
            ("get", [object, key]) => self.member(defs, object, key, spot, Named::Read),
            _ => {}
        }
    }

    /// Says that the text at `spot` is a name in a path, and nothing more.
    #[cfg(feature = "rhai")]
    pub fn use_up(&mut self, spot: Spot) {
        self.used.insert(spot);
    }

    fn each_text(&mut self, known: &Known, named: fn(Box<str>) -> Named) {
        for (text, spot) in known.texts() {
            self.used.insert(*spot);
            self.add(named(text.clone()), *spot);
        }
    }

    fn member(&mut self, defs: &mut Defs, object: &Known, name: &Known, spot: Spot, named: impl Fn(Way) -> Named) {
        if name.texts().is_empty() {
            self.add(named(object.way().and(None, spot)), spot);
        }
        for (text, spot) in name.texts() {
            self.used.insert(*spot);
            self.add(named(object.way().and(defs.step(text).ok(), *spot)), *spot);
        }
    }

    pub fn finish(self, all: &mut Vec<Mention>) {
        let is_used = |mention: &Mention| matches!(mention.named, Named::Text(_)) && self.used.contains(&mention.spot);
        all.extend(self.mentions.into_iter().filter(|mention| !is_used(mention)));
    }
}
