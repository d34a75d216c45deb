//! Between the host's values and handles and the format's.
//!
//! Naming an object can give it a number, so a replay has to read all that was written, once and in the same order.

use jc_core::image::{Native, Plain};
use jc_core::{Error, ErrorKind, Handle, NativeValue, Result, V2, V3, Value};

use super::format::{Address, Datum, Referent};
use super::spell::steps;
use crate::IntoValue;

impl From<jc_core::Address> for Address {
    fn from(address: jc_core::Address) -> Self {
        Self { number: address.number, path: steps(&address.path) }
    }
}

impl From<Address> for jc_core::Address {
    fn from(address: Address) -> Self {
        Self { number: address.number, path: steps(&address.path) }
    }
}

/// What `handle` names. Only a retain can use a removed object that nothing keeps for the host, and says so.
pub fn referent(world: &mut jc_core::World, handle: Handle, even_removed: bool) -> Result<Referent> {
    Ok(match world.referent(handle, even_removed)? {
        jc_core::Referent::Nothing => Referent::Nothing,
        jc_core::Referent::Part(address, own) if own.is_empty() => Referent::Object(address.into()),
        jc_core::Referent::Part(address, own) => Referent::Member(address.into(), steps(&own)),
        jc_core::Referent::Boxed(address) => Referent::Boxed(address.into()),
        jc_core::Referent::Method(id) => Referent::Method(id),
    })
}

pub fn handle(world: &mut jc_core::World, referent: Referent) -> Result<Handle> {
    let what = if matches!(referent, Referent::Method(_)) { "a method" } else { "an object" };
    let referent = match referent {
        Referent::Nothing => jc_core::Referent::Nothing,
        Referent::Object(address) => jc_core::Referent::Part(address.into(), [].into()),
        Referent::Member(address, own) => jc_core::Referent::Part(address.into(), steps(&own)),
        Referent::Boxed(address) => jc_core::Referent::Boxed(address.into()),
        Referent::Method(id) => jc_core::Referent::Method(id),
    };
    let absent = || Error::new(ErrorKind::NotFound, format!("the host used {what} that this world does not have"));
    world.handle_for(&referent).ok_or_else(absent)
}

pub fn flatten(world: &mut jc_core::World, values: &[Value]) -> Result<Vec<Datum>> {
    let mut data = Vec::with_capacity(values.len());
    values.iter().try_for_each(|value| add(world, value, 0, &mut data)).map(|()| data)
}

fn add(world: &mut jc_core::World, value: &Value, depth: u32, data: &mut Vec<Datum>) -> Result<()> {
    match value {
        // The world refuses it without looking inside.
        Value::List(_) | Value::Object(_) if depth >= world.tree.defs.limits.nesting => data.push(Datum::List(0)),
        Value::List(items) => {
            data.push(Datum::List(items.len() as u64));
            items.iter().try_for_each(|item| add(world, item, depth + 1, data))?;
        }
        Value::Object(members) => {
            data.push(Datum::Object(members.iter().map(|(name, _)| name.clone()).collect()));
            members.iter().try_for_each(|(_, member)| add(world, member, depth + 1, data))?;
        }
        Value::Null => data.push(Datum::Null),
        Value::Bool(value) => data.push(Datum::Bool(*value)),
        Value::Int(value) => data.push(Datum::Int(*value)),
        Value::Float(value) => data.push(Datum::Float(*value)),
        Value::String(text) => data.push(Datum::String(text.clone())),
        Value::V2(V2 { x, y }) => data.push(Datum::V2([*x, *y])),
        Value::V3(V3 { x, y, z }) => data.push(Datum::V3([*x, *y, *z])),
        Value::Native(native) => data.push(write_native(world, native)?),
        Value::Handle(handle) => data.push(Datum::Handle(referent(world, *handle, false)?)),
        Value::Strong(handle) => data.push(Datum::Strong(referent(world, *handle, false)?)),
        Value::Pending(pending) => match world.tree.defs.finish((**pending).clone()) {
            Ok(value) => add(world, &value, depth, data)?,
            // The world refuses it, at the same point as a handle to nothing.
            Err(_) => data.push(Datum::Handle(Referent::Nothing)),
        },
        other => return Err(Error::new(ErrorKind::Invalid, format!("{other:?} cannot be recorded"))),
    }
    Ok(())
}

fn write_native(world: &mut jc_core::World, value: &NativeValue) -> Result<Datum> {
    // The world refuses it, at the same point as a handle to nothing.
    if !world.has_type_of(value) {
        return Ok(Datum::Handle(Referent::Nothing));
    }
    let mut objects = Vec::new();
    let native = Native::of(value, |handle| {
        objects.push(referent(world, handle, false)?);
        Ok(Plain::Object(objects.len() as u32 - 1))
    })?;
    Ok(Datum::Native(Box::new((native, objects))))
}

fn read_native(world: &mut jc_core::World, (native, objects): (Native, Vec<Referent>)) -> Result<NativeValue> {
    let handles = objects.into_iter().map(|referent| handle(world, referent)).collect::<Result<Vec<_>>>()?;
    let object = |index: u32| {
        Ok(handles.get(index as usize).filter(|handle| **handle != Handle::default()).copied().into_value())
    };
    // A field that the type no longer takes shows in the hash.
    native.value(world.tree.defs.types(), object, |_, _| {})
}

pub fn rebuild(world: &mut jc_core::World, data: Vec<Datum>) -> Result<Vec<Value>> {
    let (mut values, data) = (Vec::with_capacity(data.len()), &mut data.into_iter());
    while data.len() > 0 {
        values.push(next(world, data, 0)?);
    }
    Ok(values)
}

fn next(world: &mut jc_core::World, data: &mut impl Iterator<Item = Datum>, depth: u32) -> Result<Value> {
    let datum = data.next().filter(|_| depth <= world.tree.defs.limits.nesting);
    Ok(match datum.ok_or_else(|| Error::new(ErrorKind::Invalid, "a value is cut short, or nests too deep"))? {
        Datum::Null => Value::Null,
        Datum::Bool(value) => Value::Bool(value),
        Datum::Int(value) => Value::Int(value),
        Datum::Float(value) => Value::Float(value),
        Datum::String(text) => Value::String(text),
        Datum::V2([x, y]) => Value::V2(V2 { x, y }),
        Datum::V3([x, y, z]) => Value::V3(V3 { x, y, z }),
        Datum::Native(native) => Value::Native(read_native(world, *native)?),
        Datum::Handle(referent) => Value::Handle(handle(world, referent)?),
        Datum::Strong(referent) => Value::Strong(handle(world, referent)?),
        Datum::List(len) => Value::List((0..len).map(|_| next(world, data, depth + 1)).collect::<Result<_>>()?),
        Datum::Object(names) => {
            let members = names.into_iter().map(|name| Ok((name, next(world, data, depth + 1)?)));
            Value::Object(members.collect::<Result<_>>()?)
        }
    })
}
