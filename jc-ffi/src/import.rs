//! From the host's values to Rust's, which own what they hold.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jc_runtime::binding::RawCopier;
use jc_runtime::{Arguments, Error, ErrorKind, Result, V2, V3, Value};

use crate::pointer::{array, bytes, check_array, null, text, utf8};
use crate::status::invalid;
use crate::value::*;

/// What converting a value has to know of its world. Senders share it, since they cannot ask the world.
pub(crate) struct Importer {
    pub nesting: u32,
    types: Mutex<Vec<RawCopier>>,
}

impl Importer {
    pub fn new(nesting: u32) -> Self {
        Self { nesting, types: Mutex::default() }
    }

    /// No hook or destructor may run while this is held.
    fn types(&self) -> MutexGuard<'_, Vec<RawCopier>> {
        self.types.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn learn_type(&self, copier: Option<RawCopier>) {
        self.types().extend(copier);
    }

    pub fn forget_types(&self) {
        let types = std::mem::take(&mut *self.types());
        drop(types);
    }

    #[inline(always)]
    pub unsafe fn value(&self, value: jc_value) -> Result<Value> {
        match value.kind {
            JC_INT => Ok(Value::Int(value.r#as.integer)),
            JC_FLOAT => Ok(Value::Float(value.r#as.number)),
            JC_HANDLE => Ok(Value::Handle(value.r#as.handle.into())),
            _ => self.nested(value, 0),
        }
    }

    /// The values of an array, each converted as the call takes it.
    #[inline(always)]
    pub unsafe fn arguments(&self, args: *const jc_value, count: usize) -> Result<impl Arguments> {
        check_array(args, count, "args").map(|()| Converted { importer: self, args, count })
    }

    unsafe fn nested(&self, jc_value { kind, r#as: payload }: jc_value, depth: u32) -> Result<Value> {
        Ok(match kind {
            JC_NULL => Value::Null,
            // Another language's true may be any byte but zero.
            JC_BOOL => Value::Bool((&raw const payload).cast::<u8>().read() != 0),
            JC_INT => Value::Int(payload.integer),
            JC_FLOAT => Value::Float(payload.number),
            JC_STRING => Value::String(string(payload.string, "string")?.to_owned()),
            JC_V2 => Value::V2(V2::new(payload.v2.x, payload.v2.y)),
            JC_V3 => Value::V3(V3::new(payload.v3.x, payload.v3.y, payload.v3.z)),
            JC_HANDLE => Value::Handle(payload.handle.into()),
            JC_STRONG => Value::Strong(payload.handle.into()),
            JC_NATIVE => self.native(payload.native)?,
            JC_LIST | JC_OBJECT if depth >= self.nesting => {
                let message = format!("nesting passes the limit of {} levels", self.nesting);
                return Err(Error::new(ErrorKind::Limit, message));
            }
            JC_LIST => {
                let items = array(payload.list.items, payload.list.count, "items")?;
                Value::List(items.map(|item| self.nested(item, depth + 1)).collect::<Result<_>>()?)
            }
            JC_OBJECT => {
                let member =
                    |jc_member { name, value }| Ok((string(name, "name")?.to_owned(), self.nested(value, depth + 1)?));
                let members = array(payload.object.members, payload.object.count, "members")?;
                Value::Object(members.map(member).collect::<Result<_>>()?)
            }
            _ => return Err(invalid(format!("no value can be made of the kind {kind}"))),
        })
    }

    unsafe fn native(&self, jc_instance { type_name, data }: jc_instance) -> Result<Value> {
        let name = text(type_name, "type_name")?;
        let copier = self.types().iter().find(|copier| copier.type_name() == name).cloned();
        let copier =
            copier.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no type `{name}` has been registered")))?;
        if data.is_null() { Err(null("data")) } else { Ok(Value::Native(copier.copy(data.cast()))) }
    }
}

pub(crate) unsafe fn string<'a>(string: jc_str, what: &str) -> Result<&'a str> {
    if string.data.is_null() { Err(null(what)) } else { utf8(bytes(string.data, string.len, what)?, what) }
}

/// Only `Importer::arguments` makes one, whose caller vouches for the values.
struct Converted<'a> {
    importer: &'a Importer,
    args: *const jc_value,
    count: usize,
}

impl Arguments for Converted<'_> {
    #[inline(always)]
    fn each(self, mut each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        for index in 0..self.count {
            // SAFETY: see the type.
            unsafe {
                // The host has just written a number field by field, and to load it whole would stall the processor.
                let value = self.args.add(index);
                match (*value).kind {
                    JC_INT => each(Value::Int((*value).r#as.integer))?,
                    JC_FLOAT => each(Value::Float((*value).r#as.number))?,
                    _ => each(self.importer.value(value.read())?)?,
                }
            }
        }
        Ok(())
    }
}
