//! What every file of the library is wrapped in, so that a damaged or foreign one is known before it is read.
//!
//! | bytes | hold |
//! | --- | --- |
//! | 8 | the magic number of its kind |
//! | 4 | the version of that kind's format |
//! | 4, 8 | the lengths of the head and the body |
//! | 4, 4 | their CRC-32s |
//! | 4 | the CRC-32 of all the above |
//!
//! The head and the body follow. Numbers are little-endian. This much never changes, whatever the version.

use jc_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

/// How many bytes come before the head.
pub(crate) const PREFIX: usize = 36;

/// A kind of file.
pub(crate) struct Format {
    /// A transfer that changes line ends or drops the top bit spoils it, as in PNG.
    pub magic: [u8; 8],
    /// The newest version, which is the one that is written.
    pub version: u32,
    /// What messages call such a file.
    pub noun: &'static str,
}

/// What a file says of itself, once that has been checked.
pub(crate) struct Prefix {
    pub version: u32,
    head: (u64, u32),
    body: (u64, u32),
}

fn refused(message: String) -> Error {
    Error::new(ErrorKind::Content, message)
}

impl Format {
    pub fn wrap(&self, head: &[u8], body: &[u8]) -> Result<Vec<u8>> {
        let head_len =
            u32::try_from(head.len()).map_err(|_| Error::new(ErrorKind::Limit, "a header has to be under 4 GiB"))?;
        let mut file = Vec::with_capacity(PREFIX + head.len() + body.len());
        file.extend(self.magic);
        file.extend([self.version, head_len].into_iter().flat_map(u32::to_le_bytes));
        file.extend((body.len() as u64).to_le_bytes());
        file.extend([head, body].map(crc32fast::hash).into_iter().flat_map(u32::to_le_bytes));
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file.extend_from_slice(head);
        file.extend_from_slice(body);
        Ok(file)
    }

    /// Reads the first [`PREFIX`] bytes of `file`.
    pub fn prefix(&self, file: &[u8]) -> Result<Prefix> {
        if file.iter().zip(self.magic).any(|(byte, magic)| *byte != magic) {
            return Err(refused(format!("it is not a {}", self.noun)));
        }
        let prefix = file.get(..PREFIX).ok_or_else(|| cut_short(file.len() as u64, PREFIX as u64))?;
        let number = |at: usize, len: usize| {
            prefix[at..at + len].iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
        };
        if number(32, 4) != u64::from(crc32fast::hash(&prefix[..32])) {
            return Err(damaged());
        }
        match number(8, 4) as u32 {
            0 => Err(damaged()),
            version if version > self.version => {
                let message = format!(
                    "it is too new: its format is version {version}, and this program reads up to {}",
                    self.version
                );
                Err(refused(message).with_help("update the program"))
            }
            version => Ok(Prefix {
                version,
                head: (number(12, 4), number(24, 4) as u32),
                body: (number(16, 8), number(28, 4) as u32),
            }),
        }
    }

    /// The version, the head and the body of a whole file.
    pub fn unwrap<'a>(&self, file: &'a [u8]) -> Result<(u32, &'a [u8], &'a [u8])> {
        let prefix = self.prefix(file)?;
        prefix.check_len(file.len() as u64)?;
        let head = prefix.head(file)?;
        let body = &file[PREFIX + head.len()..];
        if crc32fast::hash(body) == prefix.body.1 { Ok((prefix.version, head, body)) } else { Err(damaged()) }
    }
}

impl Prefix {
    /// How much of the file it takes to have the head.
    pub fn head_end(&self) -> u64 {
        PREFIX as u64 + self.head.0
    }

    /// Fails unless `len` is that of the whole file.
    pub fn check_len(&self, len: u64) -> Result<()> {
        match self.head_end().saturating_add(self.body.0) {
            whole if len < whole => Err(cut_short(len, whole)),
            whole if len > whole => Err(refused(format!("it is damaged: {} bytes follow its end", len - whole))),
            _ => Ok(()),
        }
    }

    /// The head, from at least that much of the file.
    pub fn head<'a>(&self, file: &'a [u8]) -> Result<&'a [u8]> {
        let head = usize::try_from(self.head_end()).ok().and_then(|end| file.get(PREFIX..end));
        let head = head.ok_or_else(|| cut_short(file.len() as u64, self.head_end()))?;
        if crc32fast::hash(head) == self.head.1 { Ok(head) } else { Err(damaged()) }
    }
}

fn cut_short(len: u64, whole: u64) -> Error {
    refused(if len == 0 {
        "it is empty".to_owned()
    } else {
        format!("it is cut short: it has {len} bytes, of at least {whole}")
    })
}

fn damaged() -> Error {
    refused("it is damaged: its checksum is wrong".to_owned())
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data is written to memory")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(refused("it is corrupt: its content does not fit its format".to_owned())),
    }
}
