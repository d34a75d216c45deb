//! What every set of flags can do.

/// Gives a tuple struct around an integer the operations of a set. Its flags are its own constants, so that each can have
/// its own visibility, and its spare bits can hold something else.
macro_rules! flag_set {
    ($name:ident) => {
        #[allow(dead_code, reason = "not every set needs each")]
        impl $name {
            /// No flag.
            pub const NONE: Self = Self(0);

            /// Whether any of these is set.
            #[inline(always)]
            pub const fn has(self, any: Self) -> bool {
                self.0 & any.0 != 0
            }

            #[inline(always)]
            pub(crate) const fn has_all(self, all: Self) -> bool {
                self.0 & all.0 == all.0
            }

            /// Both sets together.
            #[inline(always)]
            pub const fn or(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            #[inline(always)]
            pub(crate) const fn only(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            /// Sets these.
            #[inline(always)]
            pub fn set(&mut self, other: Self) {
                self.0 |= other.0;
            }

            /// Clears these.
            #[inline(always)]
            pub fn clear(&mut self, other: Self) {
                self.0 &= !other.0;
            }
        }
    };
}
