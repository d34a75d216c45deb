//! `diff` and `patch`.

use std::path::PathBuf;

use clap::Args;
use jc_runtime::{JsonFile, Result, World};

use crate::report::{self, print_line};

#[derive(Args)]
pub struct Diff {
    /// The file as it was, of any ending
    old: PathBuf,
    /// The file as it is to be
    new: PathBuf,
}

#[derive(Args)]
pub struct Patch {
    /// The file to patch, of any ending. It is not changed
    doc: PathBuf,
    /// A list of RFC 6902 operations
    patch: PathBuf,
}

pub fn diff(diff: &Diff) -> Result<u64> {
    print(|world| world.diff(&JsonFile::path(&diff.old), &JsonFile::path(&diff.new)))
}

pub fn patch(patch: &Patch) -> Result<u64> {
    print(|world| world.patch(&JsonFile::path(&patch.doc), &JsonFile::path(&patch.patch)))
}

fn print(make: impl FnOnce(&mut World) -> Result<String>) -> Result<u64> {
    let mut world = World::new();
    world.on_log(report::show);
    print_line(&make(&mut world)?);
    Ok(world.error_count())
}
