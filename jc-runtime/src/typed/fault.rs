//! An error on its way out through serde.

use std::fmt::{self, Display};

use jc_core::{Error, ErrorKind, Route};
use serde::de::{Expected, Unexpected};

#[derive(Debug)]
pub struct Fault {
    pub error: Error,
    /// The names that lead to it, innermost first.
    pub names: Vec<String>,
    /// Whether it has left the value that it is about, so that no outer one takes it for its own.
    pub is_placed: bool,
}

impl Fault {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Error::new(kind, message.to_string()).into()
    }

    /// The fault, as the holder of the part `name` has it.
    #[cold]
    pub fn within(mut self, name: impl Display) -> Self {
        self.names.push(Route::escape(&name.to_string()).into_owned());
        self
    }

    #[cold]
    pub fn into_error(mut self) -> Error {
        const MOST_NAMES: usize = 16;
        self.names.reverse();
        if self.names.len() > MOST_NAMES {
            self.names.splice(MOST_NAMES / 2..self.names.len() - MOST_NAMES / 2, ["…".to_owned()]);
        }
        if self.names.is_empty() {
            self.error
        } else {
            self.error.with_prefix(&format!("`{}`: ", self.names.join("/")))
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, names: Vec::new(), is_placed: false }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(ErrorKind::WrongKind, message)
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        match found {
            Unexpected::Unit => Self::custom(format_args!("expected {wanted}, found null")),
            Unexpected::Seq => Self::custom(format_args!("expected {wanted}, found a list")),
            Unexpected::Map => Self::custom(format_args!("expected {wanted}, found an object")),
            found => Self::custom(format_args!("expected {wanted}, found {found}")),
        }
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(ErrorKind::NotFound, format_args!("the member `{name}` is missing"))
    }
}
