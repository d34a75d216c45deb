//! The answers, as a host sees them.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{Error, Location};

/// How a value came to be what it is. `Display` gives what `jctool explain` prints, and `Serialize` what it prints with
/// `--format json`. Values are short texts for people, which are cut off if they are long.
///
/// ```
/// # use jc_runtime::{Explanation, World};
/// # let mut world = World::new();
/// let main = r#"{ "orc": { "hp": 14 }, "chief": { "_INCL__": "=p -l FILE/orc", "hp": "=mul 3" } }"#;
/// let game = world.start_json(main)?;
/// let Explanation { path, value, written, steps, error, .. } = world.explain(game, "chief/hp")?;
/// assert_eq!((&*path, value.as_deref()), ("DOCS/main__json/chief/hp", Some("42")));
/// assert_eq!((written, steps.len(), error), (false, 2, None));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The member, as messages name it. If the path could not be followed to its end, this is where it stopped.
    pub path: String,
    /// Its value now, unless it is faulty, or has been unset or deleted.
    pub value: Option<String>,
    /// Whether the running game has written it. The steps before the game's then say what the files would give.
    pub written: bool,
    /// What made it, from the bottom layer up.
    pub steps: Vec<ExplanationStep>,
    /// Why it cannot be read, if it is faulty. The last step says the same.
    #[serde(skip)]
    pub error: Option<Error>,
}

/// One layer, patch or write in an [`Explanation`].
///
/// ```
/// # use jc_runtime::{ExplanationStep, Source, StepKind, World};
/// # let mut world = World::new();
/// world.mount(Source::texts([("main.json", r#"{ "hp": 30 }"#)]))?;
/// world.mount(Source::texts([("main.json", r#"{ "hp": "=add 12" }"#), ("_MOD.json", r#"{ "name": "hard" }"#)]))?;
/// let game = world.start_game("main")?;
/// let ExplanationStep { what, text, location, mod_name, value, via, .. } = world.explain(game, "hp")?.steps.remove(1);
/// assert_eq!((what, &*text, value.as_deref()), (StepKind::Adds, r#""=add 12""#, Some("42")));
/// assert_eq!((location.unwrap().column, mod_name.as_deref(), via.len()), (9, Some("hard"), 0));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExplanationStep {
    /// What it does.
    pub what: StepKind,
    /// What is written there, in short. For a step that no file has, what happened.
    pub text: String,
    /// Where it is written, unless it is the game's doing, a folder, or built in.
    pub location: Option<Location>,
    /// The mod that brought it: any mount but the first.
    pub mod_name: Option<String>,
    /// The value so far, if there is one.
    pub value: Option<String>,
    /// The includes and copies by which it got here, beginning with the one nearest to the member.
    pub via: Vec<Via>,
}

/// An include, a copy, a template or a spawn that has brought an [`ExplanationStep`] along.
///
/// ```
/// # use jc_runtime::{Via, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "orc": { "hp": 14 }, "grub": "=p -l orc" }"#)?;
/// let Via { text, location, .. } = world.explain(game, "grub/hp")?.steps.remove(0).via.remove(0);
/// assert_eq!((&*text, &*location.unwrap().to_string()), (r#""=p -l orc""#, "main.json:1:32"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Via {
    /// What is written there, in short. For an object that the game made, what that is a copy of.
    pub text: String,
    /// Where it is written.
    pub location: Option<Location>,
}

/// What an [`ExplanationStep`] does. It is shown and serialized as its name in small letters.
///
/// ```
/// # use jc_runtime::{StepKind, World};
/// # let mut world = World::new();
/// use StepKind::*;
/// let whose = |what| match what {
///     Sets | Replaces | Merges | Unsets | Patches => "a layer's",
///     Adds | Multiplies | Appends | Removes => "a modifier's",
///     Refers | Copies | Includes => "another member's",
///     Writes | Deletes => "the game's",
///     Fails | _ => "nobody's",
/// };
/// let game = world.start_json(r#"{ "hp": ["=then", 21, "=mul 2"] }"#)?;
/// let last = world.explain(game, "hp")?.steps[1].what;
/// assert_eq!((whose(last), &*last.to_string()), ("a modifier's", "multiplies"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// It gives a value where there was none.
    Sets,
    /// It gives a value in place of the one beneath.
    Replaces,
    /// It lays members over an object, or over items of a list.
    Merges,
    /// It is an `add`.
    Adds,
    /// It is a `mul`.
    Multiplies,
    /// It is an `append`.
    Appends,
    /// It is a `remove`.
    Removes,
    /// It is an `unset`.
    Unsets,
    /// It is an operation of a mod's patch.
    Patches,
    /// It is a reference. The steps before it are those of its target.
    Refers,
    /// It is a copy. The steps before it are those of its source.
    Copies,
    /// It is an include by reference, which is asked for what the object lacks.
    Includes,
    /// The running game wrote, stored or changed it.
    Writes,
    /// The running game deleted it.
    Deletes,
    /// It is faulty. The step has the error's message and place.
    Fails,
}

impl fmt::Display for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sets => "sets",
            Self::Replaces => "replaces",
            Self::Merges => "merges",
            Self::Adds => "adds",
            Self::Multiplies => "multiplies",
            Self::Appends => "appends",
            Self::Removes => "removes",
            Self::Unsets => "unsets",
            Self::Patches => "patches",
            Self::Refers => "refers",
            Self::Copies => "copies",
            Self::Includes => "includes",
            Self::Writes => "writes",
            Self::Deletes => "deletes",
            Self::Fails => "fails",
        })
    }
}

/// Where a member has its value from. It is serialized as its name in small letters.
///
/// ```
/// # use jc_runtime::{Provenance, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "orc": { "hp": 14 }, "grub": "=p -l orc" }"#)?;
/// assert_eq!(world.provenance(game, "orc/hp")?, Provenance::Own);
/// assert_eq!(world.provenance(game, "grub/hp")?, Provenance::Inherited);
/// world.set(game, "grub/hp", 14)?;
/// assert_eq!(world.provenance(game, "grub/hp")?, Provenance::Written);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provenance {
    /// The files, or a mod's, write it at this very object, perhaps over what that inherits.
    Own,
    /// It comes from an include, a copy's source, a template, or the prefab that its object was spawned from.
    Inherited,
    /// The running game wrote, put or spawned it. Of an object or a list: the game stored it here.
    Written,
}

/// A member that is a reference: a file's, or one that the game stored.
///
/// ```
/// # use jc_runtime::{Reference, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "gate": {}, "exit": "=p -s gate" }"#)?;
/// world.delete(game, "gate")?;
/// let Reference { target, .. } = world.reference(game, "exit")?.unwrap();
/// assert_eq!(target, None);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The path from `ROOT` of what it leads to next, which may be another reference. It has none if it leads nowhere,
    /// or to something that has been removed or is outside the tree.
    pub target: Option<String>,
}

impl ExplanationStep {
    /// A step that no file has.
    pub(crate) fn unplaced(what: StepKind, text: impl Into<String>, value: Option<String>) -> Self {
        Self { what, text: text.into(), location: None, mod_name: None, value, via: Vec::new() }
    }
}

fn serialize_place<S: SerializeStruct>(out: &mut S, location: Option<&Location>) -> Result<(), S::Error> {
    out.serialize_field("file", &location.map(|location| &location.file))?;
    out.serialize_field("line", &location.map(|location| location.line))?;
    out.serialize_field("column", &location.map(|location| location.column))
}

impl Serialize for StepKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for ExplanationStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("ExplanationStep", 8)?;
        out.serialize_field("what", &self.what)?;
        out.serialize_field("text", &self.text)?;
        serialize_place(&mut out, self.location.as_ref())?;
        out.serialize_field("mod", &self.mod_name)?;
        out.serialize_field("value", &self.value)?;
        out.serialize_field("via", &self.via)?;
        out.end()
    }
}

impl Serialize for Via {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Via", 4)?;
        out.serialize_field("text", &self.text)?;
        serialize_place(&mut out, self.location.as_ref())?;
        out.end()
    }
}
