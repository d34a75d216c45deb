//! The world's errors inside Rhai, and Rhai's errors as the world's.

use jc_core::{Error, ErrorKind, with_article};
use rhai::{Dynamic, EvalAltResult as Fault, Map, Position};

use super::value;

pub(super) type Thrown<T = Dynamic> = Result<T, Box<Fault>>;

/// How the name that Rhai gives a closure begins.
const CLOSURE: &str = "anon$";

pub(super) fn error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Script, message)
}

pub(super) fn cannot_wait(word: &str) -> Error {
    error(format!("`{word}` waits, and Rhai cannot wait")).with_help("do the waiting in an `=fn` method, and call that")
}

/// `error`, for `catch` to catch.
#[cold]
pub(super) fn throw(error: Error) -> Box<Fault> {
    Fault::ErrorRuntime(Dynamic::from(error), Position::NONE).into()
}

/// The error that a script ended with, and where.
#[cold]
pub(super) fn from_rhai(mut fault: Fault) -> (Error, Position) {
    let mut position = fault.take_position();
    while let Fault::ErrorInFunctionCall(_, _, inner, _) = fault {
        fault = *inner;
        position = fault.take_position().or_else(position);
    }
    let error = match fault {
        Fault::ErrorRuntime(thrown, _) => thrown.try_cast_result().unwrap_or_else(|thrown| match thrown.is_unit() {
            true => error("the method gave up with `throw`"),
            false => error(value::plain_text(&thrown)),
        }),
        Fault::ErrorMismatchDataType(wanted, found, _) if wanted == "bool" => {
            let found = found.replace("i64", "int").replace("f64", "float").replace("()", "null");
            Error::new(ErrorKind::WrongKind, format!("expected a bool, found {found}"))
                .with_help("a condition in Rhai is true or false: compare, as in `x != null`")
        }
        Fault::ErrorDotExpr(ref message, _)
            if let [_, name, _, kind, ..] = message.split('\'').collect::<Vec<_>>()[..] =>
        {
            Error::new(ErrorKind::WrongKind, format!("{} has no member `{name}` to read or write", with_article(kind)))
        }
        Fault::ErrorFunctionNotFound(call, _) if !call.contains(CLOSURE) => {
            let call = call.replace("&str | ImmutableString | String", "string").replacen(" (", "` does not take (", 1);
            Error::new(ErrorKind::WrongKind, format!("`{call}"))
        }
        Fault::ErrorAssignmentToConstant(name, _) => unchangeable(&format!("`{name}`")),
        Fault::ErrorNonPureMethodCallOnConstant(name, _) => unchangeable(&format!("what `{name}` is called on")),
        Fault::ErrorTooManyVariables(_) => Error::new(
            ErrorKind::Limit,
            format!("the method passes the limit of {} variables", super::engine::VARIABLES),
        ),
        other => error(sentence(&other.to_string())),
    };
    (error, position)
}

pub(super) fn unchangeable(what: &str) -> Error {
    error(format!("{what} cannot be changed")).with_help("it is a constant, or a closure's copy of a variable")
}

/// One of Rhai's messages, in the style of the others.
pub(super) fn sentence(message: &str) -> String {
    if message.contains(CLOSURE) {
        return "the closure takes another number of arguments".to_owned();
    }
    let mut rest = message.chars();
    rest.next().into_iter().flat_map(char::to_lowercase).chain(rest).collect()
}

/// What `catch` gives: a value that the script threw, or else a message. Rhai's own account of an error names closures
/// by a hash that differs between builds.
pub(super) fn caught(thrown: Dynamic) -> Dynamic {
    let ours = thrown.read_lock::<Error>().map(|error| error.message().to_owned());
    let rhais = || {
        let map = thrown.read_lock::<Map>().filter(|map| map.contains_key("error") && map.contains_key("line"))?;
        Some(sentence(map.get("message")?.as_immutable_string_ref().ok()?.lines().next()?))
    };
    ours.or_else(rhais).map_or(thrown, Dynamic::from)
}
