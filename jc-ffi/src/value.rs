//! Values

use std::ffi::{c_char, c_void};

use jc_runtime::{Handle, Kind};

/// What a value is. Later versions may add kinds.
pub type jc_kind = u32;

/// Null. A zeroed `jc_value` is this.
pub const JC_NULL: jc_kind = 0;
/// `as.boolean`.
pub const JC_BOOL: jc_kind = 1;
/// `as.integer`.
pub const JC_INT: jc_kind = 2;
/// `as.number`.
pub const JC_FLOAT: jc_kind = 3;
/// `as.string`.
pub const JC_STRING: jc_kind = 4;
/// `as.v2`.
pub const JC_V2: jc_kind = 5;
/// `as.v3`.
pub const JC_V3: jc_kind = 6;
/// `as.list`: the items of a list that is yet to be made. One that is in a world is read as `JC_HANDLE`.
pub const JC_LIST: jc_kind = 7;
/// `as.object`: the members of an object that is yet to be made. One that is in a world is read as `JC_HANDLE`.
pub const JC_OBJECT: jc_kind = 8;
/// A method. Only `jc_kind_of` gives this: as a value, a method is a `JC_HANDLE`.
pub const JC_METHOD: jc_kind = 9;
/// `as.native`: a value of a registered type.
pub const JC_NATIVE: jc_kind = 10;
/// `as.handle`: something in a world.
pub const JC_HANDLE: jc_kind = 11;
/// `as.handle`: an object or list that is to be stored as a strong reference. Nothing is read as this.
pub const JC_STRONG: jc_kind = 12;

/// A checked name for an object, a list, a method or one plain member in a world. Zero is none.
///
/// It needs no freeing, and does not keep its object: see `jc_retain`. Handles to the same object have the same bits.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_handle {
    pub bits: u64,
}

/// UTF-8 text, which may hold NUL. Text that JC gives out also has a NUL after its `len` bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_str {
    pub data: *const c_char,
    pub len: usize,
}

/// A `v2`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_vec2 {
    pub x: f32,
    pub y: f32,
}

/// A `v3`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A value of a registered type: the type's name, and the value's address.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_instance {
    pub type_name: *const c_char,
    pub data: *const c_void,
}

/// The items of a `JC_LIST`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_items {
    pub items: *const jc_value,
    pub count: usize,
}

/// The members of a `JC_OBJECT`, in order.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_members {
    pub members: *const jc_member,
    pub count: usize,
}

/// The content of a value. Its kind says which member is set.
#[derive(Clone, Copy)]
#[repr(C)]
pub union jc_payload {
    pub boolean: bool,
    pub integer: i64,
    pub number: f64,
    pub string: jc_str,
    pub v2: jc_vec2,
    pub v3: jc_vec3,
    pub list: jc_items,
    pub object: jc_members,
    pub native: jc_instance,
    pub handle: jc_handle,
}

/// What is read from a world, or handed to one. It owns nothing. Make one with `jc_int`, `jc_string` and their kin.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_value {
    pub kind: jc_kind,
    pub r#as: jc_payload,
}

/// One member of a `JC_OBJECT`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_member {
    pub name: jc_str,
    pub value: jc_value,
}

impl jc_handle {
    pub(crate) fn some(self) -> Option<Handle> {
        (self.bits != 0).then(|| self.into())
    }
}

impl From<jc_handle> for Handle {
    #[inline(always)]
    fn from(handle: jc_handle) -> Self {
        Self::from_bits(handle.bits)
    }
}

impl From<Handle> for jc_handle {
    #[inline(always)]
    fn from(handle: Handle) -> Self {
        Self { bits: handle.to_bits() }
    }
}

pub(crate) fn kind_number(kind: Kind) -> jc_kind {
    match kind {
        Kind::Bool => JC_BOOL,
        Kind::Int => JC_INT,
        Kind::Float => JC_FLOAT,
        Kind::String => JC_STRING,
        Kind::V2 => JC_V2,
        Kind::V3 => JC_V3,
        Kind::List => JC_LIST,
        Kind::Object => JC_OBJECT,
        Kind::Method => JC_METHOD,
        Kind::Native => JC_NATIVE,
        _ => JC_NULL,
    }
}
