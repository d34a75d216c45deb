//! The standard collections and the wider numbers, as values.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::hash::BuildHasher;

use jc_core::{Error, ErrorKind, Intent, Kind, Pending, Result, Val, Value};

use super::fault::Fault;
use crate::convert::mismatch;
use crate::{FromValue, IntoValue};

macro_rules! wide_ints {
    ($($type:ty),*) => {$(
        /// One that does not fit an `i64` is refused where it is used.
        impl IntoValue for $type {
            #[inline]
            fn into_value(self) -> Value {
                i64::try_from(self).map_or_else(|_| too_wide(self), Value::Int)
            }
        }
    )*};
}

wide_ints!(u64, usize, isize, i128, u128);

#[cold]
fn too_wide(int: impl Display) -> Value {
    Pending::Refused(Error::new(
        ErrorKind::WrongKind,
        format!("{int} does not fit an int, which has 64 bits and a sign"),
    ))
    .into()
}

/// A string.
impl IntoValue for char {
    fn into_value(self) -> Value {
        self.to_string().into()
    }
}

/// A new list.
impl<T: IntoValue, const N: usize> IntoValue for [T; N] {
    fn into_value(self) -> Value {
        Value::List(self.into_iter().map(T::into_value).collect())
    }
}

/// A new list.
impl<T: IntoValue + Clone> IntoValue for &[T] {
    fn into_value(self) -> Value {
        Value::List(self.iter().cloned().map(T::into_value).collect())
    }
}

/// A new object.
impl<K: Into<String>, T: IntoValue> IntoValue for BTreeMap<K, T> {
    fn into_value(self) -> Value {
        Value::Object(self.into_iter().map(|(name, value)| (name.into(), value.into_value())).collect())
    }
}

/// A new object, with its members in the order of their names, so that it is the same in each run.
impl<K: Into<String>, T: IntoValue, S> IntoValue for HashMap<K, T, S> {
    fn into_value(self) -> Value {
        self.into_iter().map(|(name, value)| (name.into(), value)).collect::<BTreeMap<String, T>>().into_value()
    }
}

fn within(name: impl Display, error: Error) -> Error {
    Fault::from(error).within(name).into_error()
}

/// The items of a list.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self> {
        let Value::List(items) = value else { return Err(mismatch("a list", &value)) };
        (0..).zip(items).map(|(index, item)| T::from_value(item).map_err(|error| within(index, error))).collect()
    }

    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        let items = world.tree.values(world.tree.list(val)?, Intent::Look)?;
        (0..).zip(items).map(|(index, item)| T::from_tree(world, item).map_err(|error| within(index, error))).collect()
    }
}

fn exactly<T, const N: usize>(items: Vec<T>) -> Result<[T; N]> {
    let len = items.len();
    items.try_into().map_err(|_| Error::new(ErrorKind::WrongKind, format!("expected {N} items, found {len}")))
}

/// The items of a list that has exactly so many.
impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn from_value(value: Value) -> Result<Self> {
        Vec::from_value(value).and_then(exactly)
    }

    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        Vec::from_tree(world, val).and_then(exactly)
    }
}

fn members_of_value<T: FromValue, M: FromIterator<(String, T)>>(value: Value) -> Result<M> {
    let Value::Object(members) = value else { return Err(mismatch("an object", &value)) };
    let convert = |(name, member)| T::from_value(member).map_err(|error| within(&name, error)).map(|it| (name, it));
    members.into_iter().map(convert).collect()
}

fn members_in_tree<T: FromValue, M: FromIterator<(String, T)>>(world: &mut jc_core::World, val: Val) -> Result<M> {
    if world.tree.kind(val) != Kind::Object {
        return Err(world.tree.wrong_kind("an object", val));
    }
    let (_, positions) = world.tree.part_positions(val);
    let convert = |pos| {
        let name = world.tree.part_name(val, pos).unwrap_or_default().to_owned();
        let member = world.tree.part_with_node(val, pos).and_then(|member| T::from_tree(world, member));
        member.map_err(|error| within(&name, error)).map(|member| (name, member))
    };
    positions.map(convert).collect()
}

/// The members of an object.
impl<T: FromValue> FromValue for BTreeMap<String, T> {
    fn from_value(value: Value) -> Result<Self> {
        members_of_value(value)
    }

    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        members_in_tree(world, val)
    }
}

/// The members of an object.
impl<T: FromValue, S: BuildHasher + Default> FromValue for HashMap<String, T, S> {
    fn from_value(value: Value) -> Result<Self> {
        members_of_value(value)
    }

    fn from_tree(world: &mut jc_core::World, val: Val) -> Result<Self> {
        members_in_tree(world, val)
    }
}
