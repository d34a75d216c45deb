use crate::{Error, ErrorKind};

/// How much a game may ask of a world. Files and scripts can come from strangers, so passing a limit is an error that
/// names it, never a crash or a hang.
///
/// ```
/// # use jc_runtime::{ErrorKind, Limits, Options, World};
/// let mut options = Options::default();
/// let limits: &mut Limits = &mut options.limits;
/// (limits.file_bytes, limits.memory_bytes, limits.expansion) = (1 << 20, 64 << 20, 100_000);
/// (limits.nesting, limits.chain, limits.call_depth, limits.steps) = (32, 32, 50, 10_000);
/// let mut world = World::with_options(options)?;
/// let game = world.start_json(r#"{ "hang": ["=fn", "[ true ] [ ] while"] }"#)?;
/// assert_eq!(world.call(game, "hang", ()).unwrap_err().kind(), ErrorKind::Limit);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one file, in bytes. 256 MiB by default.
    pub file_bytes: usize,
    /// How deep objects and lists nest. 128 by default and 60,000 at most; more needs more native stack.
    pub nesting: u32,
    /// The length of a chain of includes, copies or references. 256 by default.
    pub chain: u32,
    /// The values in one object once its includes and copies are expanded. 50 million by default.
    pub expansion: u32,
    /// The memory of the world, in bytes. 1 GiB by default.
    pub memory_bytes: usize,
    /// The steps that one entry into the game may cause. 50 million by default: well under a second.
    pub steps: u64,
    /// How deep calls nest. 200 by default; more needs more native stack.
    pub call_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 256 << 20,
            nesting: 128,
            chain: 256,
            expansion: 50_000_000,
            memory_bytes: 1 << 30,
            steps: 50_000_000,
            call_depth: 200,
        }
    }
}

fn passed(message: String) -> Error {
    Error::new(ErrorKind::Limit, message)
}

impl Limits {
    /// The error for passing [`Limits::nesting`].
    #[doc(hidden)]
    pub fn nesting_error(&self) -> Error {
        passed(format!("nesting passes the limit of {} levels", self.nesting))
    }

    pub(crate) fn chain_error(&self) -> Error {
        passed(format!("a chain of includes, copies or references passes the limit of {}", self.chain))
    }

    /// The error for passing [`Limits::expansion`].
    #[doc(hidden)]
    pub fn expansion_error(&self) -> Error {
        passed(format!("the expansion of this object passes the limit of {} values", self.expansion))
    }

    pub(crate) fn memory_error(&self) -> Error {
        passed(format!("the world's memory passes the limit of {} bytes", self.memory_bytes))
    }

    pub(crate) fn steps_error(&self) -> Error {
        passed(format!("the budget of {} steps ran out", self.steps))
            .with_help("a loop that is meant to go on needs a `wait` or `yield` in it")
    }

    pub(crate) fn call_depth_error(&self) -> Error {
        passed(format!("calls pass the depth limit of {}", self.call_depth))
    }
}
