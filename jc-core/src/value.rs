use std::fmt;

use crate::{Handle, NativeValue, Tag, V2, V3, Val};

/// A value that the host owns: what it reads from a world, or hands to one.
///
/// ```
/// # use jc_runtime::{V2, V3, Value, World, native_type};
/// # let mut world = World::new();
/// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
/// world.register_type(native_type!(Color as "color" { r, g, b }))?;
/// # let game = world.start_json("{}")?;
/// let plain = vec![
///     Value::Null, Value::Bool(true), Value::Int(3), Value::Float(0.5), Value::String("Ann".into()),
///     Value::V2(V2::default()), Value::V3(V3::default()), Value::Native(world.native(Color::default())?),
/// ];
/// let members = vec![("plain".into(), Value::List(plain.clone())), ("owner".into(), Value::Strong(game))];
/// let made = world.create(Value::Object(members))?;
/// assert_eq!(world.values::<Value>(made, "plain")?, plain);
/// assert_eq!(world.get::<Value>(made, "owner")?, Value::Handle(game));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Null.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// An int.
    Int(i64),
    /// A float.
    Float(f64),
    /// A string.
    String(String),
    /// A `v2`.
    V2(V2),
    /// A `v3`.
    V3(V3),
    /// A copy of a value of a registered type.
    Native(NativeValue),
    /// Something in a world. Objects, lists and methods are read as this.
    Handle(Handle),
    /// An object or list that is to be stored as a strong reference. Nothing is read as this.
    Strong(Handle),
    /// The items of a list that is yet to be made.
    List(Vec<Value>),
    /// The members of an object that is yet to be made.
    Object(Vec<(String, Value)>),
    /// What only a world can finish, or refuse.
    #[doc(hidden)]
    Pending(Box<crate::Pending>),
}

impl Value {
    /// The value, if it needs no pool.
    #[doc(hidden)]
    #[inline(always)]
    pub fn to_inert(&self) -> Option<Val> {
        Some(match *self {
            Self::Null => Val::NULL,
            Self::Bool(value) => Val::bool(value),
            Self::Int(value) => Val::int(value),
            Self::Float(value) => Val::float(value),
            Self::V2(value) => value.into(),
            Self::V3(value) => value.into(),
            _ => return None,
        })
    }

    /// The value of a null, a bool, a number or a vector.
    #[doc(hidden)]
    #[inline(always)]
    pub fn from_inert(val: Val) -> Option<Self> {
        let [x, y, z] = val.lanes();
        Some(match val.tag() {
            Tag::NULL => Self::Null,
            Tag::BOOL => Self::Bool(val.is_true()),
            Tag::INT => Self::Int(val.as_int()),
            Tag::FLOAT => Self::Float(val.as_float()),
            Tag::V2 => Self::V2(V2 { x, y }),
            Tag::V3 => Self::V3(V3 { x, y, z }),
            _ => return None,
        })
    }
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i8 => Int, i16 => Int, i32 => Int, i64 => Int, u8 => Int, u16 => Int, u32 => Int);
value_from!(f32 => Float, f64 => Float, &str => String, String => String, &String => String);
value_from!(V2 => V2, V3 => V3, NativeValue => Native, Handle => Handle);

/// The kinds of value.
///
/// ```
/// # use jc_runtime::{Kind, World};
/// # let mut world = World::new();
/// let editor = |kind: Kind| match kind {
///     Kind::Bool => "check box",
///     Kind::Int | Kind::Float | Kind::String => "text field",
///     Kind::V2 | Kind::V3 | Kind::Native | Kind::List | Kind::Object => "tree",
///     Kind::Null | Kind::Method => "label",
///     _ => kind.name(),
/// };
/// let game = world.start_json(r#"{ "hp": 10 }"#)?;
/// assert_eq!(editor(world.kind(game, "hp")?), "text field");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Null.
    Null,
    /// True or false.
    Bool,
    /// A 64-bit integer.
    Int,
    /// A 64-bit float.
    Float,
    /// UTF-8 text.
    String,
    /// Two 32-bit floats.
    V2,
    /// Three 32-bit floats.
    V3,
    /// Items, by index.
    List,
    /// Members, by name.
    Object,
    /// A script or a native method.
    Method,
    /// A value of a type that the host registered.
    Native,
}

impl Kind {
    /// The name that messages use.
    ///
    /// ```
    /// # use jc_runtime::Kind;
    /// assert_eq!(Kind::V2.name(), "v2");
    /// ```
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::V2 => "v2",
            Self::V3 => "v3",
            Self::List => "list",
            Self::Object => "object",
            Self::Method => "method",
            Self::Native => "native",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A type's name as it stands in a sentence: "an int", "a string", "null".
pub fn with_article(name: &str) -> String {
    match name.chars().next() {
        _ if name == "null" => name.to_owned(),
        Some('a' | 'e' | 'i' | 'o' | 'u' | 'A' | 'E' | 'I' | 'O' | 'U') => format!("an {name}"),
        _ => format!("a {name}"),
    }
}
