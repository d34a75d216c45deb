use std::borrow::Cow;
use std::fmt;
use std::io::Write;

use smallvec::SmallVec;

use crate::key::known;
use crate::{Error, ErrorKind, Key, Result};

/// Where a path begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// This many levels above the holder.
    Up(u32),
    /// `ROOT`.
    Root,
    /// `ROOT/DOCS`.
    Docs,
    /// `ROOT/GAME`.
    Game,
    /// The file in which the path is written.
    File,
    /// The holder's clock.
    Clock,
}

/// One name in a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// What it means in an object.
    pub key: Key,
    /// What it means in a list, or [`Step::NO_INDEX`].
    pub index: u32,
}

impl Step {
    /// The index of a name that is not digits.
    pub const NO_INDEX: u32 = u32::MAX;

    /// The step for `name`.
    #[inline]
    pub fn named(name: &str) -> Self {
        let digits = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
        let index = if digits { name.parse().unwrap_or(Self::NO_INDEX) } else { Self::NO_INDEX };
        Self { key: Key::new(name), index }
    }

    /// The step for the digits of `number`.
    pub fn numbered(number: i64) -> Self {
        let mut digits = [0; 20];
        let mut free = &mut digits[..];
        // Twenty bytes hold any 64-bit number, and digits are UTF-8.
        let _ = write!(free, "{number}");
        let len = 20 - free.len();
        Self::named(std::str::from_utf8(&digits[..len]).unwrap_or_default())
    }

    /// The step for a member of an object.
    #[inline]
    pub const fn member(key: Key) -> Self {
        Self { key, index: Self::NO_INDEX }
    }

    /// The step for an item of a list. It finds nothing in an object.
    #[inline]
    pub const fn item(index: u32) -> Self {
        Self { key: Key::from_bits(0), index }
    }

    /// The component of a vector that this names.
    #[inline]
    pub fn lane(self) -> Option<u8> {
        known::LANES.iter().position(|lane| *lane == self.key).map(|lane| lane as u8)
    }
}

/// A path that has been parsed, as the tree walks it.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    /// Where it begins.
    pub start: Start,
    /// The names after that.
    pub steps: &'a [Step],
    /// The text that the steps were parsed from, if any. A world does not record names that are only looked up.
    pub text: &'a str,
}

impl<'a> Route<'a> {
    /// `steps`, from the holder.
    #[inline]
    pub fn here(steps: &'a [Step]) -> Self {
        Self { start: Start::Up(0), steps, text: "" }
    }

    /// The name in the text that has this key.
    pub fn name_of(&self, key: Key) -> Option<Cow<'a, str>> {
        self.text.split('/').filter_map(|part| Self::unescape(part).ok()).find(|name| Key::new(name) == key)
    }

    /// Parses `text` and lends it to `then`. Unless the path is long, nothing is allocated.
    #[inline]
    pub fn parsed<T>(text: &str, then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T> {
        let mut steps = SmallVec::<[Step; 8]>::new();
        let start = Self::split(text, |name| {
            steps.push(Step::named(name));
            Ok(())
        })?;
        then(Route { start, steps: &steps, text })
    }

    /// Gives each name of `text` to `each`, and returns where the path begins. The empty path is the holder.
    pub fn split(text: &str, mut each: impl FnMut(&str) -> Result<()>) -> Result<Start> {
        if text.is_empty() {
            return Ok(Start::Up(0));
        }
        let mut parts = text.split('/').peekable();
        let named = match parts.peek().copied() {
            Some("ROOT") => Some(Start::Root),
            Some("DOCS") => Some(Start::Docs),
            Some("GAME") => Some(Start::Game),
            Some("FILE") => Some(Start::File),
            Some("CLOCK") => Some(Start::Clock),
            _ => None,
        };
        let start = if let Some(start) = named {
            parts.next();
            start
        } else {
            let marks = std::iter::from_fn(|| parts.next_if_eq(&"&")).count() as u32;
            Start::Up(marks.saturating_sub(1))
        };
        for part in parts {
            each(&Route::unescape(part)?)?;
        }
        Ok(start)
    }

    /// The name that is written so in a path.
    pub fn unescape(part: &str) -> Result<Cow<'_, str>> {
        if !part.contains('~') {
            return Ok(part.into());
        }
        if part.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            let error = Error::new(ErrorKind::Invalid, format!("`{part}` has a `~` that stands for nothing"));
            return Err(error.with_help("in a path, write `~0` for `~` and `~1` for `/`"));
        }
        Ok(part.replace("~1", "/").replace("~0", "~").into())
    }

    /// `name` as it is written in a path.
    pub fn escape(name: &str) -> Cow<'_, str> {
        if name.contains(['~', '/']) { name.replace('~', "~0").replace('/', "~1").into() } else { name.into() }
    }
}

/// A path that is parsed and hashed once, for use on any object of any world.
///
/// ```
/// # use jc_runtime::{Handle, Path, World};
/// # let mut world = World::new();
/// let hp = Path::new("stats/hp")?;
/// let game = world.start_json(r#"{ "mobs": [{ "stats": { "hp": 3 } }, { "stats": { "hp": 4 } }] }"#)?;
/// let mobs: Vec<Handle> = world.values(game, "mobs")?;
/// assert_eq!(world.get::<i64>(mobs[0], &hp)? + world.get::<i64>(mobs[1], &hp)?, 7);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    start: Start,
    steps: Box<[Step]>,
    text: Box<str>,
}

impl Path {
    /// Parses a path such as `stats/hp`, `slots/0/id` or `GAME/hero`.
    pub fn new(text: &str) -> Result<Self> {
        Route::parsed(text, |route| Ok(Self { start: route.start, steps: route.steps.into(), text: text.into() }))
    }

    /// The steps, if the path begins at its holder.
    #[doc(hidden)]
    #[inline(always)]
    pub fn steps_from_here(&self) -> Option<&[Step]> {
        if self.start == Start::Up(0) { Some(&self.steps) } else { None }
    }
}

#[doc(hidden)]
impl<'a> From<&'a Path> for Route<'a> {
    #[inline]
    fn from(path: &'a Path) -> Self {
        Self { start: path.start, steps: &path.steps, text: &path.text }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
