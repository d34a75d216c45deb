//! Ed25519 keys, and the one line of text that each is kept as.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signature, VerifyingKey};
use jc_core::{Error, ErrorKind, Result};

use super::tree::hex;

const PUBLIC: &str = "jc-public-key";
pub(super) const SECRET: &str = "jc-secret-key";

/// A key that a game trusts. It is parsed from the text of a `.pub` file, and displays as that.
///
/// ```
/// # use jc_runtime::{PublicKey, SecretKey};
/// let text = SecretKey::generate()?.public_key().to_string();
/// let key: PublicKey = text.parse()?;
/// assert_eq!(key.to_string(), text);
/// assert!("not a key".parse::<PublicKey>().is_err());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

fn parse(text: &str, kind: &str) -> Result<[u8; 32]> {
    let faulty = |message: &str| Error::new(ErrorKind::Invalid, message);
    match text.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..] {
        [found, digits] if found == kind => {
            let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
            let digits = digits.filter(|digits| digits.len() == 64).ok_or_else(|| faulty("the key is damaged"))?;
            Ok(std::array::from_fn(|at| (digits[2 * at] << 4 | digits[2 * at + 1]) as u8))
        }
        [SECRET, _] => {
            Err(faulty("this is a secret key, which a game must never have").with_help("use the `.pub` file"))
        }
        [PUBLIC, _] => Err(faulty("this is a public key, which cannot sign").with_help("use the `.key` file")),
        _ => Err(faulty(&format!("this is not a key, which is `{kind}` and 64 digits"))),
    }
}

impl PublicKey {
    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        self.0.verify_strict(message, &Signature::from_bytes(signature)).is_ok()
    }
}

impl FromStr for PublicKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let key = VerifyingKey::from_bytes(&parse(text, PUBLIC)?).ok().filter(|key| !key.is_weak());
        key.map(Self).ok_or_else(|| Error::new(ErrorKind::Invalid, "the key is damaged"))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PUBLIC} {}", hex(self.0.as_bytes()))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A key that signs versions. It is parsed from the text of a `.key` file.
///
/// ```
/// # use jc_runtime::SecretKey;
/// let key = SecretKey::generate()?;
/// let read_back: SecretKey = key.reveal().parse()?;
/// assert_eq!(read_back.public_key(), key.public_key());
/// assert_ne!(SecretKey::generate()?.public_key(), key.public_key());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[cfg(feature = "publish")]
#[derive(Clone, Debug)]
pub struct SecretKey(ed25519_dalek::SigningKey);

#[cfg(feature = "publish")]
impl SecretKey {
    /// A new key, from the operating system's random numbers.
    pub fn generate() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| Error::new(ErrorKind::Io, format!("no random numbers: {error}")))?;
        Ok(Self(seed.into()))
    }

    /// The key for games to trust.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// The text of its `.key` file. This is not `Display`, so that it is never logged by accident.
    pub fn reveal(&self) -> String {
        format!("{SECRET} {}", hex(self.0.as_bytes()))
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        ed25519_dalek::Signer::sign(&self.0, message).to_bytes()
    }
}

#[cfg(feature = "publish")]
impl FromStr for SecretKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text, SECRET).map(|seed| Self(seed.into()))
    }
}
