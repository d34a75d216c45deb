use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::Lint;

/// A result whose error is an [`Error`].
///
/// ```
/// # use jc_runtime::{ErrorKind, Handle, Result, World};
/// # let mut world = World::new();
/// fn heal(world: &mut World, hero: Handle) -> Result<()> {
///     let most: i64 = world.get(hero, "max_hp")?;
///     world.set(hero, "hp", most)
/// }
/// let game = world.start_json(r#"{ "hp": 1 }"#)?;
/// assert_eq!(heal(&mut world, game).unwrap_err().kind(), ErrorKind::NotFound);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for a program to act on. The message is for people.
///
/// ```
/// # use jc_runtime::{Error, ErrorKind, Source, World};
/// # let mut world = World::new();
/// use ErrorKind::{Busy, Content, Diverged, Invalid, Io, Limit, NotFound, Script, Stale, WrongKind};
/// let whom_to_tell = |error: Error| match error.kind() {
///     Content | Script | Limit | NotFound | WrongKind => "the designer",
///     Stale | Invalid | Busy | Diverged => "the programmer",
///     Io => "the player",
///     _ => "everyone",
/// };
/// assert_eq!(world.mount(Source::folder("no such folder")).map_err(whom_to_tell), Err("the player"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A path, a member or a name leads nowhere.
    NotFound,
    /// A value is not of the kind that is needed.
    WrongKind,
    /// A handle or a ticket is for something that is gone, or belongs to another world.
    Stale,
    /// A file is faulty: its syntax, a form, an include or a method that does not compile.
    Content,
    /// A script or a callback failed as it ran.
    Script,
    /// One of the [`Limits`](crate::Limits) was passed, or a queue is full.
    Limit,
    /// A file or folder could not be read or written.
    Io,
    /// The request makes no sense, or comes at the wrong time.
    Invalid,
    /// The request cannot be made from inside a callback.
    Busy,
    /// A replay has left its recording, or a frame that was run twice came out differently.
    Diverged,
}

/// Whether something failed, or only looks like a mistake.
///
/// ```
/// # use jc_runtime::{Error, Severity, World};
/// # let mut world = World::new();
/// world.start_json(r#"{ "hp": 1, "hp": 2, "init": ["=fn", "@mana print"] }"#)?;
/// let severities: Vec<Severity> = world.take_messages().iter().map(Error::severity).collect();
/// assert!(severities.contains(&Severity::Warning)); // `hp` is there twice.
/// assert!(severities.contains(&Severity::Error)); // `mana` is not there at all.
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Something failed.
    Error,
    /// The game goes on as written.
    Warning,
}

/// A place in a file.
///
/// ```
/// # use jc_runtime::{Location, World};
/// # let mut world = World::new();
/// let error = world.start_json(r#"{ "hp": @ }"#).unwrap_err();
/// let Location { file, line, column, excerpt, span, .. } = error.location().unwrap();
/// assert_eq!((&**file, *line, *column), ("main.json", 1, 9));
/// assert_eq!(&excerpt[span.clone()], "@");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, as its mount names it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The text of the line; of a very long line, the part around the place.
    pub excerpt: String,
    /// The bytes of `excerpt` that are meant.
    pub span: Range<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One link in the chain of calls that led to an error.
///
/// ```
/// # use jc_runtime::{Caller, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "outer": ["=fn", "?inner"], "inner": ["=fn", "1 0 /"] }"#)?;
/// let error = world.call(game, "outer", ()).unwrap_err();
/// let Caller { method, location, .. } = &error.callers()[1];
/// assert_eq!((&**method, location.as_ref().unwrap().column), ("outer", 21));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// The name of the method.
    pub method: String,
    /// Where in that method.
    pub location: Option<Location>,
}

/// An error or a warning, with its place. Cloning it is cheap.
///
/// ```
/// # use jc_runtime::{ErrorKind, Severity, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "speed": 2, "sprint": ["=fn", "@sped 2 *"] }"#)?;
/// let error = world.call(game, "sprint", ()).unwrap_err();
/// assert_eq!((error.kind(), error.severity()), (ErrorKind::NotFound, Severity::Error));
/// assert_eq!(error.message(), "`sped` is not a member of DOCS/main__json");
/// assert_eq!(error.help(), Some("did you mean `speed`?"));
/// assert_eq!(error.location().unwrap().to_string(), "main.json:1:34");
/// assert_eq!(error.callers()[0].method, "sprint");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Arc<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    severity: Severity,
    lint: Option<Lint>,
    message: String,
    help: Option<String>,
    location: Option<Location>,
    callers: Vec<Caller>,
    /// The fault is that something is missing which an includer could supply, so it is none in a mixin.
    wants_includer: bool,
    /// Nothing is wrong, but the value depends on a form of which only the name is known.
    wants_host: bool,
    reported: bool,
}

impl Error {
    /// An error with no place yet. One that a callback returns gets the place of the word or form that called it.
    ///
    /// ```
    /// # use jc_runtime::{Error, ErrorKind, World};
    /// # let mut world = World::new();
    /// world.register_word("rumble", |_, _, ()| Err::<(), _>(Error::new(ErrorKind::Script, "there is no pad")))?;
    /// let game = world.start_json(r#"{ "hit": ["=fn", "rumble"] }"#)?;
    /// let error = world.call(game, "hit", ()).unwrap_err();
    /// assert_eq!((error.message(), error.location().unwrap().line), ("there is no pad", 1));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details {
            kind,
            severity: Severity::Error,
            lint: None,
            message: message.into(),
            help: None,
            location: None,
            callers: Vec::new(),
            wants_includer: false,
            wants_host: false,
            reported: false,
        }))
    }

    /// Adds a hint at the cure.
    ///
    /// ```
    /// # use jc_runtime::{Error, ErrorKind};
    /// let error = Error::new(ErrorKind::Content, "no such sound").with_help("sounds are in `audio`");
    /// assert_eq!(error.to_string(), "no such sound (sounds are in `audio`)");
    /// ```
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        self.change(|details| details.help = Some(help.into()))
    }

    /// Says first what was being done, such as which file was being loaded.
    #[doc(hidden)]
    #[must_use]
    pub fn with_prefix(self, prefix: &str) -> Self {
        self.change(|details| details.message.insert_str(0, prefix))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The lasting name of a warning about the files, such as `dead-path`. An `_ALLOW` in them silences it by that.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", r#"{ "speed": 2, "sprint": ["=fn", "@sped 2 *"] }"#)]))?;
    /// world.check();
    /// assert_eq!(world.take_messages()[0].code(), Some("dead-path"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn code(&self) -> Option<&str> {
        self.0.lint.map(Lint::name)
    }

    /// One line that says what went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A hint at the cure, such as the nearest name.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Where it went wrong, if that is in a file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The calls that led here, innermost first.
    pub fn callers(&self) -> &[Caller] {
        &self.0.callers
    }

    fn change(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    pub(crate) fn content(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Content, message)
    }

    pub(crate) fn into_warning(self) -> Self {
        self.change(|details| details.severity = Severity::Warning)
    }

    pub(crate) fn into_lint(self, lint: Lint) -> Self {
        self.change(|details| (details.severity, details.lint) = (Severity::Warning, Some(lint)))
    }

    pub(crate) fn lint(&self) -> Option<Lint> {
        self.0.lint
    }

    pub(crate) fn located(self, location: Option<Location>) -> Self {
        self.change(|details| details.location = location)
    }

    pub(crate) fn called_from(self, callers: Vec<Caller>) -> Self {
        self.change(|details| details.callers = callers)
    }

    pub(crate) fn excused_in_mixin(self) -> Self {
        self.change(|details| details.wants_includer = true)
    }

    pub(crate) fn is_excused_in_mixin(&self) -> bool {
        self.0.wants_includer
    }

    /// The error for reading what `form` makes, where the host's code is not there to make it.
    pub(crate) fn for_want_of_host(form: &str) -> Self {
        Self::content(format!("only the host can work out `={form}`")).change(|details| details.wants_host = true)
    }

    pub(crate) fn wants_host(&self) -> bool {
        self.0.wants_host
    }

    pub(crate) fn into_reported(self) -> Self {
        self.change(|details| details.reported = true)
    }

    pub(crate) fn is_reported(&self) -> bool {
        self.0.reported
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        f.write_str(self.message())?;
        if let Some(help) = self.help() {
            write!(f, " ({help})")?;
        }
        if let Some(code) = self.code() {
            write!(f, " [{code}]")?;
        }
        for caller in self.callers() {
            write!(f, "\n  in `{}`", caller.method)?;
            if let Some(location) = &caller.location {
                write!(f, " at {location}")?;
            }
        }
        Ok(())
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
