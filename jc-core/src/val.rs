//! The 16 bytes that every member, item, local and argument is made of.

use crate::{DefId, MethodId, NodeId, PackId, V2, V3};

/// What a [`Val`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(u8);

// The order matters: the fast paths tell the groups apart with one comparison.
impl Tag {
    /// Null.
    pub const NULL: Self = Self(0);
    /// True or false.
    pub const BOOL: Self = Self(1);
    /// A 64-bit integer.
    pub const INT: Self = Self(2);
    /// A 64-bit float.
    pub const FLOAT: Self = Self(3);
    /// A [`V2`].
    pub const V2: Self = Self(4);
    /// A [`V3`].
    pub const V3: Self = Self(5);
    /// A string in the definitions.
    pub const TEXT: Self = Self(6);
    /// A method. This and the tags before it own nothing.
    pub const METHOD: Self = Self(7);
    /// A counted string that the game made.
    pub const STRING: Self = Self(8);
    /// A native value in the definitions. It never changes, so it is shared.
    pub const DEF_NATIVE: Self = Self(9);
    /// A counted native value.
    pub const NATIVE: Self = Self(10);
    /// An object or list. In a slot: a weak reference to it.
    pub const OBJECT: Self = Self(11);
    /// An object or list that is to be stored strongly. In a slot: a strong reference to it.
    pub const STRONG: Self = Self(12);
    /// A counted row of values that a layer keeps. Scripts never see one.
    pub const PACK: Self = Self(13);

    // The rest are found in slots and definitions only; reading resolves them.

    /// The node that the slot owns.
    pub(crate) const CHILD: Self = Self(14);
    /// A child that is still exactly its definition, and has no node yet.
    pub(crate) const LAZY: Self = Self(15);
    /// A reference as a file wrote it.
    pub(crate) const LINK: Self = Self(16);
    /// A bound weak reference to a plain value: its owner, and the steps from there.
    pub(crate) const WEAK_MEMBER: Self = Self(17);
    /// The same, keeping the owner readable.
    pub(crate) const STRONG_MEMBER: Self = Self(18);
    /// A float that only the library writes.
    pub(crate) const GAUGE: Self = Self(19);
    /// A member of a definition that has not been worked out yet.
    pub(crate) const PENDING: Self = Self(20);
    /// One that is being worked out.
    pub(crate) const BUSY: Self = Self(21);
    /// One that could not be.
    pub(crate) const FAULT: Self = Self(22);

    // And these in files as written only.

    /// A string that is a form.
    pub(crate) const FORM: Self = Self(23);
    /// A file or folder of a mount.
    pub(crate) const ENTRY: Self = Self(24);
    /// All the mounts, one over another.
    pub(crate) const MOUNTS: Self = Self(25);
}

/// A value, as two words, so that it travels in registers.
///
/// `head` is the tag in its low byte, the slot's marks in the next, and 32 bits of payload at the top. Marks describe a
/// slot, not its value: they mean nothing on a `Val` that was read out, and every store sets them anew.
#[derive(Clone, Copy, Debug, Default)]
pub struct Val {
    head: u64,
    bits: u64,
}

/// The game wrote this slot.
const WRITTEN: u64 = 1 << 8;
/// The slot began as null, so it takes any kind.
const OPEN: u64 = 1 << 9;
/// The slot holds what a `-tw` or `-ts` reference was bound to.
const BOUND: u64 = 1 << 10;
const MARKS: u64 = 0xff00;

impl Val {
    /// Null.
    pub const NULL: Self = Self::new(Tag::NULL, 0, 0);
    /// Null as a file or `put` leaves it.
    pub(crate) const OPEN_NULL: Self = Self { head: OPEN, bits: 0 };
    /// No value at all. A script never has this.
    pub const PENDING: Self = Self::new(Tag::PENDING, 0, 0);

    #[inline(always)]
    pub(crate) const fn new(tag: Tag, aux: u32, bits: u64) -> Self {
        Self { head: tag.0 as u64 | (aux as u64) << 32, bits }
    }

    /// A bool.
    #[inline(always)]
    pub const fn bool(value: bool) -> Self {
        Self::new(Tag::BOOL, 0, value as u64)
    }

    /// An int.
    #[inline(always)]
    pub const fn int(value: i64) -> Self {
        Self::new(Tag::INT, 0, value as u64)
    }

    /// A float.
    #[inline(always)]
    pub const fn float(value: f64) -> Self {
        Self::new(Tag::FLOAT, 0, value.to_bits())
    }

    /// A vector with the tag [`Tag::V2`] or [`Tag::V3`]. The third component of a `V2` is dropped.
    #[inline(always)]
    pub fn vector(tag: Tag, [x, y, z]: [f32; 3]) -> Self {
        let z = if tag == Tag::V3 { z.to_bits() } else { 0 };
        Self::new(tag, z, u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32)
    }

    /// An object or list.
    #[inline(always)]
    pub const fn object(node: NodeId) -> Self {
        Self::new(Tag::OBJECT, 0, node.to_bits())
    }

    /// A method.
    #[inline(always)]
    pub const fn method(method: MethodId) -> Self {
        Self::new(Tag::METHOD, 0, method.0 as u64)
    }

    /// A pack.
    #[inline(always)]
    pub const fn pack(pack: PackId) -> Self {
        Self::new(Tag::PACK, 0, pack.0 as u64)
    }

    pub(crate) const fn lazy(def: DefId) -> Self {
        Self::new(Tag::LAZY, 0, def.0 as u64)
    }

    /// What this holds.
    #[inline(always)]
    pub const fn tag(self) -> Tag {
        Tag(self.head as u8)
    }

    /// The same payload under another tag.
    #[inline(always)]
    pub const fn retagged(self, tag: Tag) -> Self {
        Self::new(tag, self.aux(), self.bits)
    }

    /// The same without marks. A plain copy would be one wide load, which has to wait if two narrow stores have just
    /// written the value.
    #[inline(always)]
    pub const fn unmarked(self) -> Self {
        Self { head: self.head & !MARKS, ..self }
    }

    /// Null, which takes any kind if it is open.
    #[inline(always)]
    pub(crate) const fn null(is_open: bool) -> Self {
        if is_open { Self::OPEN_NULL } else { Self::NULL }
    }

    /// Whether both are numbers, and exactly equal: an int is not rounded to be compared with a float.
    pub(crate) fn is_same_number(self, other: Self) -> bool {
        match (self.tag(), other.tag()) {
            (Tag::INT, Tag::INT) => self.as_int() == other.as_int(),
            (Tag::FLOAT, Tag::FLOAT) => self.as_float() == other.as_float(),
            (Tag::INT, Tag::FLOAT) => {
                other.as_float().fract() == 0.0 && other.as_float() as i128 == self.as_int().into()
            }
            (Tag::FLOAT, Tag::INT) => other.is_same_number(self),
            _ => false,
        }
    }

    /// Whether copying the bits copies the value.
    #[inline(always)]
    pub fn is_inert(self) -> bool {
        self.tag() <= Tag::METHOD
    }

    /// Whether this is [`Val::PENDING`].
    #[inline(always)]
    pub fn is_pending(self) -> bool {
        self.tag() == Tag::PENDING
    }

    /// Whether this is an int or a float.
    #[inline(always)]
    pub fn is_number(self) -> bool {
        matches!(self.tag(), Tag::INT | Tag::FLOAT)
    }

    /// Whether this is a `V2` or a `V3`.
    #[inline(always)]
    pub fn is_vector(self) -> bool {
        matches!(self.tag(), Tag::V2 | Tag::V3)
    }

    /// Whether this is a string.
    #[inline(always)]
    pub fn is_string(self) -> bool {
        matches!(self.tag(), Tag::TEXT | Tag::STRING)
    }

    /// Whether this is a value of a registered type.
    #[inline(always)]
    pub(crate) fn is_native(self) -> bool {
        matches!(self.tag(), Tag::DEF_NATIVE | Tag::NATIVE)
    }

    /// Null and false are false; all else is true.
    #[inline(always)]
    pub fn is_true(self) -> bool {
        (self.tag() > Tag::BOOL) | (self.bits != 0)
    }

    /// The payload of an int.
    #[inline(always)]
    pub const fn as_int(self) -> i64 {
        self.bits as i64
    }

    /// The payload of a float.
    #[inline(always)]
    pub const fn as_float(self) -> f64 {
        f64::from_bits(self.bits)
    }

    /// An int or a float, as a float.
    #[inline(always)]
    pub fn to_number(self) -> Option<f64> {
        match self.tag() {
            Tag::FLOAT => Some(self.as_float()),
            Tag::INT => Some(self.as_int() as f64),
            _ => None,
        }
    }

    /// The components of a vector. The third of a `V2` is zero.
    #[inline(always)]
    pub fn lanes(self) -> [f32; 3] {
        [f32::from_bits(self.bits as u32), f32::from_bits((self.bits >> 32) as u32), f32::from_bits(self.aux())]
    }

    /// Component `lane` (0, 1 or 2), if this is a vector that has it.
    #[inline(always)]
    pub fn lane(self, lane: u8) -> Option<f32> {
        match lane {
            0 if self.is_vector() => Some(self.lanes()[0]),
            1 if self.is_vector() => Some(self.lanes()[1]),
            2 if self.tag() == Tag::V3 => Some(self.lanes()[2]),
            _ => None,
        }
    }

    /// This vector with one component changed, if it has that component. Marks are kept.
    #[inline(always)]
    pub fn with_lane(self, lane: u8, value: f32) -> Option<Self> {
        const LOW: u64 = u32::MAX as u64;
        let value = u64::from(value.to_bits());
        match lane {
            0 if self.is_vector() => Some(Self { bits: self.bits & !LOW | value, ..self }),
            1 if self.is_vector() => Some(Self { bits: self.bits & LOW | value << 32, ..self }),
            2 if self.tag() == Tag::V3 => Some(Self { head: self.head & LOW | value << 32, ..self }),
            _ => None,
        }
    }

    /// The object or list, if this is one.
    #[inline(always)]
    pub fn to_node(self) -> Option<NodeId> {
        matches!(self.tag(), Tag::OBJECT | Tag::STRONG).then(|| self.as_node())
    }

    /// Whether a slot that holds this has a node, or a reference to one that may be gone.
    #[inline(always)]
    pub(crate) fn is_node_in_slot(self) -> bool {
        matches!(self.tag(), Tag::OBJECT | Tag::STRONG | Tag::CHILD)
    }

    /// The method, if this is one.
    #[inline(always)]
    pub fn to_method(self) -> Option<MethodId> {
        (self.tag() == Tag::METHOD).then(|| MethodId(self.id()))
    }

    /// The pack, if this is one.
    #[inline(always)]
    pub fn to_pack(self) -> Option<PackId> {
        (self.tag() == Tag::PACK).then(|| PackId(self.id()))
    }

    #[inline(always)]
    pub(crate) const fn as_node(self) -> NodeId {
        NodeId::from_bits(self.bits)
    }

    #[inline(always)]
    pub(crate) const fn as_def(self) -> DefId {
        DefId(self.id())
    }

    /// The index into whichever table the tag names.
    #[inline(always)]
    pub(crate) const fn id(self) -> u32 {
        self.bits as u32
    }

    #[inline(always)]
    pub(crate) const fn aux(self) -> u32 {
        (self.head >> 32) as u32
    }

    #[inline(always)]
    pub(crate) const fn is_written(self) -> bool {
        self.head & WRITTEN != 0
    }

    #[inline(always)]
    pub(crate) const fn is_open(self) -> bool {
        self.head & OPEN != 0
    }

    pub(crate) const fn is_bound(self) -> bool {
        self.head & BOUND != 0
    }

    #[inline(always)]
    pub(crate) const fn written(self) -> Self {
        Self { head: self.head | WRITTEN, ..self }
    }

    pub(crate) const fn bound(self) -> Self {
        Self { head: self.head & !MARKS | WRITTEN | BOUND, ..self }
    }

    /// Whether `new` can be written over this with nothing to check or to count.
    #[inline(always)]
    pub(crate) fn takes_plainly(self, new: Self) -> bool {
        self.tag() == new.tag() && new.is_inert() || self.is_number() && new.is_number()
    }

    /// This value as the game leaves it in a slot that held `old`.
    #[inline(always)]
    pub(crate) const fn written_over(self, old: Self) -> Self {
        Self { head: self.head & !MARKS | old.head & OPEN | WRITTEN, ..self }
    }

    /// This value with exactly the marks of `other`.
    #[inline(always)]
    pub(crate) const fn marked_like(self, other: Self) -> Self {
        Self { head: self.head & !MARKS | other.head & MARKS, ..self }
    }

    pub(crate) const fn marks(self) -> u64 {
        self.head & MARKS
    }
}

impl From<NodeId> for Val {
    #[inline(always)]
    fn from(node: NodeId) -> Self {
        Self::object(node)
    }
}

#[doc(hidden)]
impl From<V2> for Val {
    #[inline(always)]
    fn from(v: V2) -> Self {
        Self::vector(Tag::V2, [v.x, v.y, 0.0])
    }
}

#[doc(hidden)]
impl From<V3> for Val {
    #[inline(always)]
    fn from(v: V3) -> Self {
        Self::vector(Tag::V3, [v.x, v.y, v.z])
    }
}
