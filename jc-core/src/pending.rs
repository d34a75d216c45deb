//! Values of the host's that only a world can finish, or refuse.

use crate::{Defs, Error, ErrorKind, Result, Value, nearest};

/// What a [`Value::Pending`] holds. Converting to a value cannot fail and has no world, so both wait until it is used.
#[derive(Clone, Debug, PartialEq)]
pub enum Pending {
    /// It could not be converted.
    Refused(Error),
    /// A value of the native type with this name: its default, with these fields set.
    Native(String, Vec<(String, Value)>),
}

impl From<Pending> for Value {
    #[cold]
    fn from(pending: Pending) -> Self {
        Self::Pending(Box::new(pending))
    }
}

impl Defs {
    /// The value that `pending` stands for.
    pub fn finish(&self, pending: Pending) -> Result<Value> {
        let (name, fields) = match pending {
            Pending::Refused(error) => return Err(error),
            Pending::Native(name, fields) => (name, fields),
        };
        let info = self.types().iter().rfind(|info| info.name() == name).ok_or_else(|| {
            let error = Error::new(ErrorKind::NotFound, format!("the host has registered no type `{name}`"));
            nearest(error, &name, self.types().iter().map(|info| info.name()))
        })?;
        let mut native = info.default_value().ok_or_else(|| {
            Error::new(ErrorKind::Invalid, format!("`{name}` has no default, so it cannot be made from its fields"))
        })?;
        for (field, value) in fields {
            let index = info.field_index(crate::Key::new(&field)).ok_or_else(|| info.no_field(&field))?;
            native.set_field(index, value)?;
        }
        Ok(Value::Native(native))
    }
}
