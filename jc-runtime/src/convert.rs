//! Between Rust's types and [`Value`].

use std::mem::ManuallyDrop;
use std::ops::Range;

use jc_core::{Error, ErrorKind, Handle, NativeValue, Result, Tag, V2, V3, Val, Value, with_article};

/// What can be written to a world, or given to a call.
///
/// ```
/// # use jc_runtime::{IntoValue, V2, Value, World};
/// # let mut world = World::new();
/// struct Tile(u8, u8);
/// impl IntoValue for Tile {
///     fn into_value(self) -> Value { V2::new(self.0.into(), self.1.into()).into() }
/// }
/// let game = world.start_json(r#"{ "pos": "=v2 0 0" }"#)?;
/// world.set(game, "pos", Tile(3, 4))?;
/// assert_eq!(world.get::<f32>(game, "pos/y")?, 4.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait IntoValue {
    /// The value.
    fn into_value(self) -> Value;

    /// A short way for a plain value. `None` leaves it to [`IntoValue::into_value`].
    #[doc(hidden)]
    #[inline(always)]
    fn to_plain(&self) -> Option<Val> {
        None
    }

    /// The value in the tree. A type that can build itself there does so; any other is given to `import`.
    #[doc(hidden)]
    #[inline(always)]
    fn into_tree(
        self,
        world: &mut jc_core::World,
        import: impl FnOnce(&mut jc_core::World, Value) -> Result<Val>,
    ) -> Result<Val>
    where
        Self: Sized,
    {
        import(world, self.into_value())
    }
}

/// What can be read from a world. An int passes as a float, and a float with no fraction as an int.
///
/// ```
/// # use jc_runtime::{FromValue, Result, Value, World};
/// # let mut world = World::new();
/// struct Percent(f64);
/// impl FromValue for Percent {
///     fn from_value(value: Value) -> Result<Self> { f64::from_value(value).map(|part| Self(part * 100.0)) }
/// }
/// let game = world.start_json(r#"{ "progress": 0.25 }"#)?;
/// assert_eq!(world.get::<Percent>(game, "progress")?.0, 25.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait FromValue: Sized {
    /// Fails with [`ErrorKind::WrongKind`] if `value` is of another kind, or does not fit.
    fn from_value(value: Value) -> Result<Self>;

    /// A short way for a plain value, which may be as a slot holds it. `None` leaves it to [`FromValue::from_value`].
    #[doc(hidden)]
    #[inline(always)]
    fn from_plain(val: Val) -> Option<Self> {
        Self::from_value(Value::from_inert(val)?).ok()
    }

    /// The way for a type that looks inside an object or a list, of which a [`Value`] has only the handle.
    #[doc(hidden)]
    #[inline(always)]
    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        Self::from_value(world.export(val))
    }
}

#[cold]
pub(crate) fn mismatch(wanted: &str, found: &Value) -> Error {
    let found = match found {
        Value::Null => "null".to_owned(),
        Value::Bool(_) => "a bool".to_owned(),
        Value::Int(int) => format!("the int {int}"),
        Value::Float(float) => format!("the float {float:?}"),
        Value::String(_) => "a string".to_owned(),
        Value::V2(_) => "a v2".to_owned(),
        Value::V3(_) => "a v3".to_owned(),
        Value::Native(native) => with_article(native.type_name()),
        Value::Pending(pending) if let jc_core::Pending::Refused(error) = &**pending => return error.clone(),
        _ => "an object, a list or a method".to_owned(),
    };
    Error::new(ErrorKind::WrongKind, format!("expected {wanted}, found {found}"))
}

macro_rules! into_value {
    (|$value:ident| $plain:expr; $($type:ty),*) => {$(
        impl IntoValue for $type {
            #[inline(always)]
            fn into_value(self) -> Value {
                self.into()
            }

            #[inline(always)]
            fn to_plain(&self) -> Option<Val> {
                let $value = self;
                $plain
            }
        }
    )*};
}

into_value!(|value| value.to_inert(); Value);
into_value!(|value| ManuallyDrop::new(Value::from(*value)).to_inert(); bool, i8, i16, i32, i64, u8, u16, u32, f32, f64, V2, V3);
into_value!(|_value| None; &str, String, &String, NativeValue, Handle);

/// `None` is null.
impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self) -> Value {
        self.map_or(Value::Null, T::into_value)
    }
}

/// A new list.
impl<T: IntoValue> IntoValue for Vec<T> {
    fn into_value(self) -> Value {
        Value::List(self.into_iter().map(T::into_value).collect())
    }
}

macro_rules! from_value {
    ($($type:ty, $wanted:literal $([$val:ident => $plain:expr])?: $($pattern:pat => $result:expr),+;)*) => {$(
        impl FromValue for $type {
            #[inline]
            fn from_value(value: Value) -> Result<Self> {
                match value {
                    $($pattern => Ok($result),)+
                    other => Err(mismatch($wanted, &other)),
                }
            }

            $(#[inline(always)]
            fn from_plain($val: Val) -> Option<Self> {
                $plain
            })?
        }
    )*};
}

from_value! {
    bool, "a bool": Value::Bool(value) => value;
    f64, "a number" [val => val.to_number()]: Value::Float(float) => float, Value::Int(int) => int as f64;
    f32, "a number" [val => if val.tag() == Tag::INT { Some(val.as_int() as f32) } else { Some(val.to_number()? as f32) }]:
        Value::Float(float) => float as f32, Value::Int(int) => int as f32;
    String, "a string": Value::String(text) => text;
    V2, "a v2" [val => (val.tag() == Tag::V2).then_some(val.lanes()).map(|[x, y, _]| V2 { x, y })]:
        Value::V2(vector) => vector;
    V3, "a v3" [val => (val.tag() == Tag::V3).then_some(val.lanes()).map(|[x, y, z]| V3 { x, y, z })]:
        Value::V3(vector) => vector;
    NativeValue, "a native value": Value::Native(native) => native;
    Handle, "an object, a list or a method": Value::Handle(handle) => handle;
}

macro_rules! int_from_value {
    ($($type:ty),*) => {$(
        impl FromValue for $type {
            #[inline]
            fn from_value(value: Value) -> Result<Self> {
                let int = match value {
                    Value::Int(int) => int.try_into().ok(),
                    Value::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => (float as i128).try_into().ok(),
                    _ => None,
                };
                int.ok_or_else(|| mismatch(concat!("a whole number that fits ", stringify!($type)), &value))
            }

            #[inline(always)]
            fn from_plain(val: Val) -> Option<Self> {
                val.as_int().try_into().ok().filter(|_| val.tag() == Tag::INT)
            }
        }
    )*};
}

int_from_value!(i8, i16, i32, i64, u8, u16, u32, u64, usize, isize, i128, u128);

impl FromValue for Value {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

/// Null is `None`.
impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self> {
        if matches!(value, Value::Null) { Ok(None) } else { T::from_value(value).map(Some) }
    }

    #[inline(always)]
    fn from_plain(val: Val) -> Option<Self> {
        if val.tag() == Tag::NULL { Some(None) } else { T::from_plain(val).map(Some) }
    }

    #[inline]
    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        if val.tag() == Tag::NULL { Ok(None) } else { T::from_tree(world, val).map(Some) }
    }
}

/// The arguments of a call: `()`, a tuple such as `(3, "fire")`, or an array, slice or vector of values.
///
/// ```
/// # use jc_runtime::World;
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "join": ["=fn a b", "$a $b concat"] }"#)?;
/// assert_eq!(world.call(game, "join", (3, " coins"))?, "3 coins".into());
/// assert_eq!(world.call(game, "join", ["fire", "ball"])?, "fireball".into());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Arguments {
    /// Gives each value to `each`, in order.
    ///
    /// ```
    /// # use jc_runtime::{Arguments, Result, Value, World};
    /// # let mut world = World::new();
    /// struct Hit { damage: i32, element: &'static str }
    /// impl Arguments for Hit {
    ///     fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
    ///         Arguments::each((self.damage, self.element), each)
    ///     }
    /// }
    /// let game = world.start_json(r#"{ "hurt": ["=fn damage element", "$element"] }"#)?;
    /// assert_eq!(world.call(game, "hurt", Hit { damage: 3, element: "fire" })?, "fire".into());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()>;

    /// Puts each value on the stack.
    #[doc(hidden)]
    #[inline(always)]
    fn push_all(self, world: &mut jc_core::World) -> Result<()>
    where
        Self: Sized,
    {
        self.each(
            #[inline(always)]
            |value| push(world, value),
        )
    }
}

/// What a callback takes: `()`, a tuple such as `(Handle, f64)`, or a `Vec<Value>` of all that it is given.
/// In a tuple, missing arguments are null and extra ones are dropped.
///
/// ```
/// # use jc_runtime::{Inputs, Value};
/// type Hit = (f64, Option<String>);
/// assert_eq!(<Hit as Inputs>::COUNT, Some(2));
/// assert_eq!(Hit::from_values([Value::Int(3)].into_iter())?, (3.0, None));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Inputs: Sized {
    /// How many values this is, unless it is any number.
    const COUNT: Option<u8>;

    /// Takes the values.
    fn from_values(values: impl Iterator<Item = Value>) -> Result<Self>;

    /// Takes them from these places on the stack.
    #[doc(hidden)]
    #[inline]
    fn from_stack(world: &mut jc_core::World, places: Range<usize>) -> Result<Self> {
        Self::from_values(places.map(|place| world.export(world.stack[place])))
    }
}

/// What a word leaves on the stack: `()`, one value, or a tuple of them.
///
/// ```
/// # use jc_runtime::{Outputs, Value, World};
/// # let mut world = World::new();
/// world.register_word("screen", |_, _, ()| Ok((640, 480)))?;
/// let game = world.start_json(r#"{ "pixels": ["=fn", "screen *"] }"#)?;
/// assert_eq!(world.call(game, "pixels", ())?, Value::Int(640 * 480));
/// assert_eq!(<(i32, i32) as Outputs>::COUNT, 2);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Outputs {
    /// How many values this is.
    const COUNT: u8;

    /// Gives each value to `each`, in order.
    ///
    /// ```
    /// # use jc_runtime::{Outputs, Value};
    /// let mut stack = Vec::new();
    /// Outputs::each((640, "wide"), |value| Ok(stack.push(value)))?;
    /// assert_eq!(stack, [Value::Int(640), "wide".into()]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()>;

    /// Puts each value on the stack.
    #[doc(hidden)]
    #[inline]
    fn leave(self, world: &mut jc_core::World) -> Result<()>
    where
        Self: Sized,
    {
        self.each(|value| push(world, value))
    }
}

/// `first`, and then the values that `give` gives.
pub(crate) fn gathered(
    first: impl IntoIterator<Item = Value>,
    give: impl FnOnce(&mut dyn FnMut(Value) -> Result<()>) -> Result<()>,
) -> Result<Vec<Value>> {
    let mut all = Vec::from_iter(first);
    give(&mut |value| {
        all.push(value);
        Ok(())
    })?;
    Ok(all)
}

#[inline(always)]
fn push(world: &mut jc_core::World, value: impl IntoValue) -> Result<()> {
    let val = value.into_tree(
        world,
        #[inline(always)]
        |world, value| world.import(value),
    )?;
    world.push(val);
    Ok(())
}

impl<T: IntoValue> Outputs for T {
    const COUNT: u8 = 1;

    fn each(self, mut each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        each(self.into_value())
    }

    #[inline]
    fn leave(self, world: &mut jc_core::World) -> Result<()> {
        push(world, self)
    }
}

impl<T: IntoValue> Arguments for Vec<T> {
    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.into_iter().map(T::into_value).try_for_each(each)
    }
}

impl<T: IntoValue, const N: usize> Arguments for [T; N] {
    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.into_iter().map(T::into_value).try_for_each(each)
    }
}

impl<T: IntoValue + Clone> Arguments for &[T] {
    #[inline]
    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.iter().cloned().map(T::into_value).try_for_each(each)
    }
}

impl Inputs for Vec<Value> {
    const COUNT: Option<u8> = None;

    fn from_values(values: impl Iterator<Item = Value>) -> Result<Self> {
        Ok(values.collect())
    }
}

#[inline]
fn input<T>(value: Result<T>, index: usize) -> Result<T> {
    value.map_err(|error| error.with_prefix(&format!("input {}: ", index + 1)))
}

macro_rules! tuples {
    ($($count:literal: ($($type:ident $index:tt),*);)*) => {$(
        impl<$($type: IntoValue),*> Arguments for ($($type,)*) {
            #[inline]
            fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
                let values: [Value; $count] = [$(self.$index.into_value()),*];
                values.into_iter().try_for_each(each)
            }

            #[inline]
            fn push_all(self, _world: &mut jc_core::World) -> Result<()> {
                $(push(_world, self.$index)?;)*
                Ok(())
            }
        }

        impl<$($type: IntoValue),*> Outputs for ($($type,)*) {
            const COUNT: u8 = $count;

            fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
                Arguments::each(self, each)
            }

            #[inline]
            fn leave(self, world: &mut jc_core::World) -> Result<()> {
                self.push_all(world)
            }
        }

        impl<$($type: FromValue),*> Inputs for ($($type,)*) {
            const COUNT: Option<u8> = Some($count);

            #[inline]
            fn from_values(values: impl Iterator<Item = Value>) -> Result<Self> {
                let _values = &mut values.fuse();
                Ok(($(input($type::from_value(_values.next().unwrap_or_default()), $index)?,)*))
            }

            #[inline]
            fn from_stack(_world: &mut jc_core::World, mut _places: Range<usize>) -> Result<Self> {
                Ok(($({
                    let val = _places.next().map_or(Val::NULL, |place| _world.stack[place]);
                    input($type::from_tree(_world, val), $index)?
                },)*))
            }
        }
    )*};
}

tuples! {
    0: ();
    1: (A 0);
    2: (A 0, B 1);
    3: (A 0, B 1, C 2);
    4: (A 0, B 1, C 2, D 3);
    5: (A 0, B 1, C 2, D 3, E 4);
    6: (A 0, B 1, C 2, D 3, E 4, F 5);
    7: (A 0, B 1, C 2, D 3, E 4, F 5, G 6);
    8: (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
}
