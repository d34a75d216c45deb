//! Signed updates: publishing a folder's versions as static files, and bringing a player's store up to date from them.
//!
//! A store keeps files by the hash of their content, and one small record says which of them are the game. So an update
//! adds files that nothing names yet, and then replaces that record with one rename. No name from a site is ever a path on disk.

/// The start of an example that updates a `store` from a `site`, with the key `trusted`. Only its last line shows.
macro_rules! example_site {
    () => {
        r#"# let (folder, keys) = (tempfile::tempdir()?, [SecretKey::generate()?]);
# let (site, trusted) = (folder.path().join("site"), keys[0].public_key());
# let files = |main| Source::texts([("main.json", main)]);
# publish(files("{ hp: 1 }"), &site, &keys, UpdateLimits::default())?;
# publish(files("{ hp: 2 }"), &site, &keys, UpdateLimits::default())?;
# let store = Store::open(files("{ hp: 1 }"), folder.path().join("store"))?;
# let fetch = |request: &Request| std::fs::read(site.join(&request.path)).unwrap().split_off(request.offset as usize);
# let fetch_all = |update: &mut Update| -> Result<()> {
#     while let Some(request) = update.next_request()? {
#         update.receive_all(&fetch(&request)[..])?;
#     }
#     Ok(())
# };
// The `store` has version 1 and the `site` has 2. `fetch` downloads one request, and `fetch_all` every one."#
    };
}

mod contents;
mod disk;
mod download;
#[cfg(all(test, feature = "publish"))]
mod faults;
mod keys;
mod pack;
mod plan;
#[cfg(feature = "publish")]
mod publish;
mod record;
mod shipped;
mod site;
mod store;
mod tree;

use jc_core::{Error, ErrorKind};

pub use self::download::{Progress, Request, Update};
pub use self::keys::PublicKey;
pub use self::store::Store;
#[cfg(feature = "publish")]
pub use self::{
    keys::SecretKey,
    publish::{Published, publish},
};

/// What an update may ask of a player's machine. Start from the default and change what you need.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_site!()]
/// let mut limits = UpdateLimits::default();
/// (limits.file_bytes, limits.total_bytes) = (4, 1 << 20);
/// let mut update = store.update(&[trusted], limits)?;
/// assert_eq!(fetch_all(&mut update).unwrap_err().kind(), ErrorKind::Limit);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UpdateLimits {
    /// The size of one file: 256 MiB. Unpacking one takes up to four times its size in memory.
    pub file_bytes: u64,
    /// The size of all that one update unpacks: 4 GiB.
    pub total_bytes: u64,
}

impl Default for UpdateLimits {
    fn default() -> Self {
        Self { file_bytes: 256 << 20, total_bytes: 4 << 30 }
    }
}

/// The error for what a site offers and may not be used.
fn refused(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Content, format!("the update is refused: {why}"))
}

fn too_large(what: impl std::fmt::Display, limit: u64) -> Error {
    Error::new(ErrorKind::Limit, format!("{what} passes the limit of {limit} bytes"))
}
