//! The kinds of warning. Their names stand in games' files and in tools, and so never change.

use crate::{Error, nearest};

macro_rules! lints {
    ($($lint:ident $name:literal,)*) => {
        /// A kind of warning. `docs/check.md` says what each means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Lint { $($lint,)* }

        impl Lint {
            const ALL: &[Self] = &[$(Self::$lint,)*];

            /// What messages and `_ALLOW` call it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$lint => $name,)* }
            }
        }
    };
}

lints! {
    MisspeltOverride "misspelt-override",
    ChangedKind "changed-kind",
    DeadPath "dead-path",
    DeadReference "dead-reference",
    MissingT "missing-t",
    UnknownState "unknown-state",
    UnknownFamily "unknown-family",
    UnraisedEvent "unraised-event",
    UnheardEvent "unheard-event",
    BadSetting "bad-setting",
    DeadRename "dead-rename",
    RepeatedKey "repeated-key",
    ReservedName "reserved-name",
    HugeInteger "huge-integer",
    XmlValue "xml-value",
    LetterCase "letter-case",
    ModConflict "mod-conflict",
    ModSlip "mod-slip",
    BadAllow "bad-allow",
}

impl Lint {
    /// The kind that an `_ALLOW` names, or else the warning about that name.
    pub(crate) fn named(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|lint| lint.name() == name).ok_or_else(|| {
            let warning = Self::BadAllow.warning(format!("`{name}` is not the name of a warning"));
            let warning = warning.with_help("a warning ends with its name in brackets, such as `[dead-path]`");
            nearest(warning, name, Self::ALL.iter().map(|lint| lint.name()))
        })
    }

    pub(crate) fn warning(self, message: impl Into<String>) -> Error {
        Error::content(message).into_lint(self)
    }
}
