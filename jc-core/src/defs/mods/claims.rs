//! What each mod has done to the values of one file, and what a later one undoes of that.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::defs::{Data, Node, Span, Turn};
use crate::{Route, Tag};

/// Each claim has a copy of the names on its way, so what a layer has under a longer name is not compared.
const LONGEST_NAME: usize = 1024;

/// Where something is written: which of the file's documents, and where in that.
pub(super) type Spot = (usize, Span);

#[derive(Clone, Copy)]
pub(super) enum Deed<'a> {
    Set(&'a Node),
    Unset,
    /// It builds on what is beneath it.
    Modify,
}

#[derive(Clone)]
pub(super) struct Claim<'a> {
    pub mount: usize,
    pub way: Vec<Turn>,
    pub deed: Deed<'a>,
    pub spot: Spot,
}

/// One mod has undone what another did.
pub(super) struct Clash {
    pub path: String,
    pub loser: (usize, Spot),
    pub winner: (usize, Spot),
}

/// A step that means the same in every version of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Id {
    Member(String),
    Item(u32),
}

pub(super) fn ids(way: &[Turn]) -> Vec<Id> {
    let id = |turn: &Turn| match turn {
        Turn::Member(name) => Id::Member(name.clone()),
        Turn::Item { id, .. } => Id::Item(*id),
    };
    way.iter().map(id).collect()
}

pub(super) fn path_of(way: &[Turn]) -> String {
    let step = |turn: &Turn| match turn {
        Turn::Member(name) => format!("/{}", Route::escape(name)),
        Turn::Item { index, .. } => format!("/{index}"),
    };
    way.iter().map(step).collect()
}

/// The name of the form that `node` is, and its words.
pub(super) fn form(node: &Node) -> Option<(&str, &str)> {
    let head = match &node.data {
        Data::List(items) => items.first()?.text()?.strip_prefix('=')?,
        Data::Object(_) => node.member("=")?.text()?,
        _ => node.text()?.strip_prefix('=')?,
    };
    let (name, words) = head.split_once(char::is_whitespace).unwrap_or((head, ""));
    name.starts_with(char::is_alphabetic).then_some((name, words.trim()))
}

fn calls_super(node: &Node) -> bool {
    let is_call = |text: &str| [".super", "?super", "super("].iter().any(|call| text.contains(call));
    if let Data::List(items) = &node.data { items.iter().any(calls_super) } else { node.text().is_some_and(is_call) }
}

#[derive(Default)]
pub(super) struct Claims<'a> {
    has_forms: bool,
    /// The game's own file. A mod that only repeats a value of it loses nothing when that is changed.
    original: Option<&'a Node>,
    pub clashes: Vec<Clash>,
    standing: BTreeMap<Vec<Id>, Vec<Claim<'a>>>,
    /// The members of each object that has been looked into, by its address.
    members: HashMap<*const Node, HashMap<&'a str, &'a Node>>,
}

impl<'a> Claims<'a> {
    pub fn new(has_forms: bool, original: Option<&'a Node>) -> Self {
        Self { has_forms, original, ..Self::default() }
    }

    /// What is at the end of `way`. Fails with the last value on the way.
    fn follow(&mut self, mut node: &'a Node, way: &[Turn]) -> Result<&'a Node, &'a Node> {
        for turn in way {
            let next = match (&node.data, turn) {
                (Data::List(items), Turn::Item { index, .. }) => items.get(*index),
                (Data::Object(members), Turn::Member(name)) => {
                    let index = || members.iter().map(|(name, member)| (name.as_str(), member)).collect();
                    self.members.entry(node).or_insert_with(index).get(name.as_str()).copied()
                }
                _ => None,
            };
            node = next.ok_or(node)?;
        }
        Ok(node)
    }

    fn is_original(&mut self, way: &[Turn], node: &Node) -> bool {
        self.original.is_some_and(|file| self.follow(file, way).is_ok_and(|original| original.equals(node)))
    }

    /// Adds what the file `node` does as a layer. `beneath` is what the lowest file has in its place.
    pub fn lay(&mut self, by: (usize, usize), way: &mut Vec<Turn>, node: &'a Node, beneath: Option<&'a Node>) {
        let deed = match (form(node).filter(|_| self.has_forms), &node.data) {
            (Some(("then", _)), Data::List(items)) => {
                return items[1..].iter().for_each(|item| self.lay(by, way, item, beneath));
            }
            (Some(("items", field)), Data::Object(members)) => {
                let items = by_field(beneath, if field.is_empty() { "_ID" } else { field });
                for (name, member) in members.iter().filter(|(name, _)| name != "=") {
                    let item = items.get(name).copied();
                    way.push(item.map_or_else(
                        || Turn::Member(name.clone()),
                        |(index, item)| Turn::Item { index, id: item.key.start },
                    ));
                    self.lay(by, way, member, item.map(|(_, item)| item));
                    way.pop();
                }
                return;
            }
            (None | Some(("sorted" | "prefab" | "mixin" | "timer" | "task" | "states", _)), Data::Object(members)) => {
                for (name, member) in members {
                    // Includes add up, whatever their keys, and an `_ALLOW` is for its own file.
                    let is_member = !self.has_forms || name != "=" && !crate::defs::is_directive(name);
                    if is_member && name.len() <= LONGEST_NAME {
                        way.push(Turn::Member(name.clone()));
                        let beneath = beneath.and_then(|beneath| self.follow(beneath, &way[way.len() - 1..]).ok());
                        self.lay(by, way, member, beneath);
                        way.pop();
                    }
                }
                return;
            }
            (Some(("unset", _)), _) => Deed::Unset,
            (Some(("add" | "mul" | "append" | "remove", _)), _) => Deed::Modify,
            (Some(_), _) if calls_super(node) => Deed::Modify,
            _ => Deed::Set(node),
        };
        self.add(Claim { mount: by.0, way: way.clone(), deed, spot: (by.1, node.span) });
    }

    pub fn add(&mut self, claim: Claim<'a>) {
        let ids = ids(&claim.way);
        if !matches!(claim.deed, Deed::Modify) {
            let inner = self.standing.range(ids.clone()..).map(|(inner, _)| inner);
            let inner: Vec<Vec<Id>> = inner.take_while(|inner| inner.starts_with(&ids)).cloned().collect();
            let overwrites = |claim: &&Claim<'a>| !matches!(claim.deed, Deed::Modify);
            let around = (0..=ids.len()).rev().find_map(|len| self.standing.get(&ids[..len])?.iter().rfind(overwrites));
            if let Some(outer) = around.filter(|outer| outer.way.len() < ids.len()).cloned() {
                self.compare_with_outer(&outer, &claim);
            }
            // One warning says enough about all that a mod has lost in one place.
            let mut losers = Vec::new();
            for earlier in inner.iter().filter_map(|inner| self.standing.remove(inner)).flatten().collect::<Vec<_>>() {
                if !losers.contains(&earlier.mount) && self.undoes(&claim, &earlier) {
                    losers.push(earlier.mount);
                    self.clash(&earlier.way, (earlier.mount, earlier.spot), &claim);
                }
            }
        }
        // One of a mod's changes in a place stands for all that it makes there.
        let standing = self.standing.entry(ids).or_default();
        if standing.last().is_none_or(|last| last.mount != claim.mount) {
            standing.push(claim);
        }
    }

    /// Whether `earlier`, which is at or inside the place of `claim`, is lost.
    fn undoes(&mut self, claim: &Claim<'a>, earlier: &Claim<'a>) -> bool {
        let now = match claim.deed {
            Deed::Set(node) => self.follow(node, &earlier.way[claim.way.len()..]).ok(),
            _ => None,
        };
        match earlier.deed {
            Deed::Set(node) => !now.is_some_and(|now| now.equals(node)) && !self.is_original(&earlier.way, node),
            Deed::Unset => now.is_some(),
            Deed::Modify => true,
        }
    }

    /// `outer` has set or taken away something that the place of `claim` is inside.
    fn compare_with_outer(&mut self, outer: &Claim<'a>, claim: &Claim<'a>) {
        let then = match outer.deed {
            Deed::Set(node) => Some(self.follow(node, &claim.way[outer.way.len()..])),
            _ => None,
        };
        let span = match (then, claim.deed) {
            (Some(Ok(then)), Deed::Set(node)) if then.equals(node) => return,
            (Some(Ok(then)), _) if self.is_original(&claim.way, then) => return,
            (Some(Ok(then)), _) if claim_is_in(outer, then) => then.span,
            (None | Some(Err(_)), Deed::Unset) => return,
            // A new member takes nothing away.
            (Some(Err(Node { data: Data::Object(_), .. })), _) => return,
            _ => outer.spot.1,
        };
        self.clash(&claim.way, (outer.mount, (outer.spot.0, span)), claim);
    }

    fn clash(&mut self, way: &[Turn], loser: (usize, Spot), winner: &Claim<'a>) {
        self.clashes.push(Clash { path: path_of(way), loser, winner: (winner.mount, winner.spot) });
    }
}

/// Whether `node` is written where `claim` is. What a patch moves or copies is not.
fn claim_is_in(claim: &Claim<'_>, node: &Node) -> bool {
    (claim.spot.1.start..claim.spot.1.end).contains(&node.span.start)
}

/// The items of a list with their indices, by the text or the int that each has at `field`.
fn by_field<'a>(list: Option<&'a Node>, field: &str) -> HashMap<String, (usize, &'a Node)> {
    let Some(Node { data: Data::List(items), .. }) = list else { return HashMap::new() };
    let name = |item: &Node| match &item.member(field)?.data {
        Data::Text(text) => Some(text.clone()),
        Data::Scalar(val) if val.tag() == Tag::INT => Some(val.as_int().to_string()),
        _ => None,
    };
    items.iter().enumerate().filter_map(|(index, item)| Some((name(item)?, (index, item)))).collect()
}
