//! Between [`Error`] and the errors of the host's own code, so that `?` works both ways.

use std::error::Error as StdError;
use std::fmt::Write;
use std::io;

use crate::{Error, ErrorKind};

impl Error {
    /// Any other error, as a callback's failure: [`ErrorKind::Script`], with the messages of `error` and its sources.
    /// One of JC's own, or of input and output, keeps its kind.
    ///
    /// ```
    /// # use jc_core as jc_runtime;
    /// use jc_runtime::{Error, Result};
    ///
    /// fn address(text: &str) -> Result<std::net::Ipv4Addr> {
    ///     text.parse().map_err(Error::other)
    /// }
    /// assert_eq!(address("here").unwrap_err().message(), "invalid IPv4 address syntax");
    /// ```
    pub fn other(error: impl Into<Box<dyn StdError>>) -> Self {
        Self::like(&*error.into())
    }

    fn like(error: &(dyn StdError + 'static)) -> Self {
        let io = error.downcast_ref::<io::Error>();
        let inner = io.and_then(io::Error::get_ref).and_then(|inner| inner.downcast_ref::<Self>());
        if let Some(own) = error.downcast_ref::<Self>().or(inner) {
            return own.clone();
        }
        let mut message = error.to_string();
        for source in std::iter::successors(error.source(), |source| (*source).source()) {
            // Writing to a string cannot fail.
            let _ = write!(message, ": {source}");
        }
        Self::new(if io.is_some() { ErrorKind::Io } else { ErrorKind::Script }, message)
    }
}

macro_rules! from_others {
    ($($type:ty),* $(,)?) => {$(
        /// See [`Error::other`].
        impl From<$type> for Error {
            fn from(error: $type) -> Self {
                Self::other(error)
            }
        }
    )*};
}

from_others! {
    io::Error, Box<dyn StdError>, String, &str, std::fmt::Error, std::str::Utf8Error, std::string::FromUtf8Error,
    std::num::ParseIntError, std::num::ParseFloatError, std::num::TryFromIntError,
}

/// See [`Error::other`].
impl From<Box<dyn StdError + Send + Sync>> for Error {
    fn from(error: Box<dyn StdError + Send + Sync>) -> Self {
        Self::like(&*error)
    }
}

/// Converting it back gives the same error.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::NotFound => io::ErrorKind::NotFound,
            ErrorKind::WrongKind | ErrorKind::Content => io::ErrorKind::InvalidData,
            ErrorKind::Invalid => io::ErrorKind::InvalidInput,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
