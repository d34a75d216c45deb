//! `jctool check`.

use std::path::PathBuf;

use clap::Args;
use jc_runtime::{Options, Result};

use crate::arguments::{Content, Host};
use crate::open::{Manifest, open};

#[derive(Args)]
pub struct Check {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub host: Host,
}

/// Returns how many errors the world reported.
pub fn run(check: &Check) -> Result<u64> {
    let (mut world, file) = open(&check.source, &check.content, Options::default())?;
    Manifest::read(&check.host)?.register(&mut world)?;
    match file {
        Some(file) => world.check_file(file)?,
        None => world.check(),
    };
    Ok(world.error_count())
}
