//! The tree's part of a save: what differs from the definitions, by name, with nothing of one run in it.
//!
//! These types are the file format. Their fields and variants are written in order and without their names, so a change
//! to any of them, other than a variant added at the end, needs a new version of the format and a migration.
//!
//! A `u32` is an index into the table that its field names. No type here contains itself, so no file can make reading recurse.
#![allow(missing_docs, reason = "a field has a comment unless its name and type say all")]

pub mod names;

use serde::{Deserialize, Serialize, Serializer};

/// Writes every NaN as the same one. Processors disagree on the bits of those that they make.
pub fn float<S: Serializer>(float: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(if float.is_nan() { f64::from_bits(0x7ff8 << 48) } else { *float })
}

/// The same for a vector.
pub fn lanes<S: Serializer, const N: usize>(lanes: &[f32; N], to: S) -> Result<S::Ok, S::Error>
where
    [f32; N]: Serialize,
{
    lanes.map(|lane| if lane.is_nan() { f32::from_bits(0x7fc0 << 16) } else { lane }).serialize(to)
}

#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    pub random: u64,
    pub last_id: i64,
    pub last_fresh_key: u64,
    /// The first is `ROOT`.
    pub objects: Vec<Object>,
    /// Each comes after the one that it is in.
    pub places: Vec<Place>,
    pub lists: Vec<List>,
    pub excerpts: Vec<Excerpt>,
    /// Each comes after the one beneath it.
    pub methods: Vec<Method>,
    pub packs: Vec<Pack>,
    pub first_uses: Vec<FirstUse>,
    /// The strings that slots hold, and the names of the members that the game has added.
    pub texts: Vec<String>,
}

/// Something that the files define.
#[derive(Serialize, Deserialize)]
pub struct Place {
    pub at: At,
    /// What the files had there.
    pub family: Family,
}

#[derive(Serialize, Deserialize)]
pub enum At {
    Root,
    Member {
        of: u32,
        name: String,
        /// The key of a member whose `_WAS` already had this name, and which so is not its new name.
        /// If that `_WAS` was malformed, a digest of it: for as long as it stays the same, it has no news.
        not: Option<u64>,
    },
    Item {
        of: u32,
        index: u32,
    },
    /// The place of an item, and the excerpts to make it from if the files no longer have it.
    /// With `exact`, that is so unless it is found by its `_ID` or its content.
    Kept {
        item: u32,
        layers: Vec<u32>,
        exact: bool,
    },
    /// An object that is written in a method, or was kept by an earlier load: its excerpts, from the lowest layer up.
    Written(Vec<u32>),
    Template(String),
    NewList,
    NewObject,
    NewSorted,
}

/// The kinds that a save tells apart.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    Absent,
    Null,
    Bool,
    Number,
    Text,
    V2,
    V3,
    Method,
    Native(String),
    Object,
    List,
    Reference,
    /// A state or a state group.
    Fixed,
    Gauge,
    Faulty,
}

/// What the items of a list in the files are known by.
#[derive(Serialize, Deserialize)]
pub struct List {
    pub place: u32,
    /// Of all its items, as they are written.
    pub digest: u64,
    /// All of a short list, and of a long one those that the save names.
    pub items: Vec<Mark>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mark {
    pub index: u32,
    /// A digest of its `_ID`.
    pub id: Option<u64>,
    /// A digest of it as it is written; how many items have that, and how many of them come before it.
    pub content: u64,
    pub alike: u32,
    pub nth: u32,
}

/// A value as a file had it, which the save carries in case that file changes.
#[derive(Serialize, Deserialize)]
pub struct Excerpt {
    pub json: String,
    pub has_forms: bool,
    /// The names from `ROOT` to its file.
    pub file: Vec<String>,
    /// Where it is written, and how many of those steps lead to the mixin or literal around it.
    pub home: Vec<HomeStep>,
    pub loose: Option<u32>,
    pub origin: ExcerptOrigin,
}

/// Which value of which file an excerpt is. If that file is unchanged, its own value is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExcerptOrigin {
    pub file_id: u64,
    pub file_digest: u64,
    /// The number of the value in the file, and of the first value inside it.
    pub offset: u32,
    pub inner: u32,
}

#[derive(Serialize, Deserialize)]
pub enum HomeStep {
    Member(String),
    Index(u32),
    /// The value with this number in the file, and its index if it is an item.
    Written(u32, Option<u32>),
}

#[derive(Serialize, Deserialize)]
pub enum Method {
    Native(String),
    Script { excerpt: u32, below: Option<u32> },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Object {
    pub place: u32,
    pub role: Role,
    /// The sum of those of [`flag`] that hold.
    pub flags: u16,
    pub id: Option<i64>,
    /// The places of the members that were deleted.
    pub deleted: Vec<u32>,
    /// What the game wrote. A list that is [`flag::RESHAPED`] has all its items here.
    pub members: Vec<Member>,
    pub hidden: Vec<Hidden>,
}

pub mod flag {
    pub const STARTED: u16 = 1;
    pub const DISABLED: u16 = 1 << 1;
    pub const PREFAB: u16 = 1 << 2;
    pub const REMOVED: u16 = 1 << 3;
    /// It may have been written to, which counts in what a copy of it costs.
    pub const DIRTY: u16 = 1 << 4;
    /// Members or items were added or removed.
    pub const RESHAPED: u16 = 1 << 5;
    /// Items have changed their indices.
    pub const SHIFTED: u16 = 1 << 6;
    /// A copy that has not been placed.
    pub const UNBOUND: u16 = 1 << 7;
    /// A reference is bound to one of its plain members.
    pub const AIMED_AT: u16 = 1 << 8;
    pub const HOST_OWNED: u16 = 1 << 9;
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Role {
    /// `ROOT`, or what the game or the host made.
    #[default]
    Made,
    /// It is where the definition of this object, which comes before it, puts it.
    Part(u32),
    /// It was a part, so many steps down in an object, which may be gone.
    Moved { from: Option<u32>, steps: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    pub slot: Slot,
    pub value: Value,
    /// False for an item that is still as the files had it.
    pub written: bool,
    /// It takes any kind.
    pub open: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Slot {
    Place(u32),
    /// By the text of its name.
    Added(u32),
    /// The next item of a list that is the game's.
    Next,
}

/// What an object keeps beside its members.
#[derive(Serialize, Deserialize)]
pub enum Hidden {
    /// The last value of a deleted member, for strong references.
    Buried { place: u32, value: Value, open: bool },
    /// What an include by `-tw` or `-ts` is bound to.
    Base(Binding),
}

#[derive(Serialize, Deserialize)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(#[serde(serialize_with = "float")] f64),
    V2(#[serde(serialize_with = "lanes")] [f32; 2]),
    V3(#[serde(serialize_with = "lanes")] [f32; 3]),
    /// A text that came from a file, and one that the game made.
    Text(u32),
    String(u32),
    Native(Box<Native>),
    Method(u32),
    /// An object that the slot owns.
    Child(u32),
    Weak(u32),
    Strong(u32),
    Pack(u32),
    /// A reference as a file wrote it, by its excerpt.
    Link(u32),
    Bound(Box<Binding>),
    Gauge(#[serde(serialize_with = "float")] f64),
    /// A native value that stays in memory through a reload. No file has one.
    InMemory(u32),
    /// An item that was faulty in the files.
    Faulty,
}

/// What a `-w` or `-s` has settled on.
#[derive(Serialize, Deserialize)]
pub struct Binding {
    /// The reference's excerpt.
    pub link: u32,
    pub object: Option<u32>,
    /// The steps from there to a plain value.
    pub steps: Vec<(MemberName, u32)>,
}

/// A reference that leaves `DOCS`, in the object or list at a place.
#[derive(Serialize, Deserialize)]
pub struct FirstUse {
    pub holder: u32,
    pub binding: Binding,
}

/// A name, or only its key if its text is very long, or the world has never met that.
#[derive(Serialize, Deserialize)]
pub enum Name {
    Text(String),
    Key(u64),
}

/// The name of a member or an event of some object, whose `_WAS` may rename it.
#[derive(Serialize, Deserialize)]
pub struct MemberName {
    pub name: Name,
    /// As in [`At::Member`].
    pub not: Option<u64>,
    /// Whether the files gave the object that member.
    pub is_defined: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Native {
    pub type_name: String,
    pub fields: Vec<(String, Plain)>,
    /// What the type's own hook wrote, in place of the fields.
    pub archive: Option<Vec<Plain>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Plain {
    Null,
    Bool(bool),
    Int(i64),
    Float(#[serde(serialize_with = "float")] f64),
    V2(#[serde(serialize_with = "lanes")] [f32; 2]),
    V3(#[serde(serialize_with = "lanes")] [f32; 3]),
    String(String),
    Bytes(Vec<u8>),
    Object(u32),
}

/// Values that a method shares among its blocks, or a loop keeps. None of them is a pack.
#[derive(Serialize, Deserialize)]
pub struct Pack {
    pub owner: Option<u32>,
    /// It is the position of an `each` in the list that is its first value.
    pub is_cursor: bool,
    pub values: Vec<Kept>,
}

/// A value in a pack or a frame.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub value: Value,
    /// It keeps its object from being removed for having no parent.
    pub pins: bool,
}
