/// A member's name as a number: the 64-bit FNV-1a hash of its UTF-8 bytes.
///
/// The function is fixed for good, so a key can be a constant in any language. A world records the names that it
/// meets, and reports two that share a key.
///
/// ```
/// # use jc_runtime::{Key, World};
/// # let mut world = World::new();
/// const STATS_HP: [Key; 2] = [Key::new("stats"), Key::new("hp")];
/// let game = world.start_json(r#"{ "stats": { "hp": 10 } }"#)?;
/// assert_eq!(world.get::<i64>(game, STATS_HP)?, 10);
/// assert_eq!(Key::new("a").to_bits(), 0xaf63_dc4c_8601_ec8c);
/// assert_eq!(Key::from_bits(0xaf63_dc4c_8601_ec8c), Key::new("a"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// The key of `name`. In a `const`, it costs nothing at run time.
    #[inline]
    pub const fn new(name: &str) -> Self {
        let bytes = name.as_bytes();
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut i = 0;
        while i < bytes.len() {
            hash = (hash ^ bytes[i] as u64).wrapping_mul(0x0000_0100_0000_01b3);
            i += 1;
        }
        Self(hash)
    }

    /// The key with this hash.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The hash.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// Names that the tree itself gives a meaning to.
pub(crate) mod known {
    use super::Key;

    pub const ALLOW: Key = Key::new("_ALLOW");
    pub const CLOCK: Key = Key::new("_CLOCK");
    pub const DEINIT: Key = Key::new("deinit");
    pub const DOCS: Key = Key::new("DOCS");
    pub const FAMILY: Key = Key::new("_FAMILY");
    pub const FORM: Key = Key::new("=");
    pub const GAME: Key = Key::new("GAME");
    pub const HISTORY: Key = Key::new("_HISTORY");
    pub const ID: Key = Key::new("_ID");
    pub const NEEDS: Key = Key::new("_NEEDS");
    pub const WAS: Key = Key::new("_WAS");
    pub const INIT: Key = Key::new("init");
    pub const TIME: Key = Key::new("TIME");
    pub const LANES: [Key; 3] = [Key::new("x"), Key::new("y"), Key::new("z")];
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn keys_are_fnv_1a() {
        const FOOBAR: Key = Key::new("foobar");
        assert_eq!(Key::new("").to_bits(), 0xcbf2_9ce4_8422_2325);
        assert_eq!(Key::new("a").to_bits(), 0xaf63_dc4c_8601_ec8c);
        assert_eq!(FOOBAR.to_bits(), 0x8594_4171_f739_67e8);
    }
}
