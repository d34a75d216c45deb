//! `jctool explain`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use jc_runtime::{Error, ErrorKind, Options, Result};

use crate::arguments::{Content, Host};
use crate::open::{load_options, open_to_look};
use crate::report::{self, print_line};

#[derive(Args)]
pub struct Explain {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    /// Where the value is, from SOURCE: monsters/orc/hp
    pub path: String,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Explain the value that the game has in this save
    #[arg(long, value_name = "SAVE")]
    pub load: Option<PathBuf>,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub host: Host,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// A table, for people
    Text,
    /// One object, for tools
    Json,
}

/// Returns how many errors the world reported.
pub fn run(explain: &Explain) -> Result<u64> {
    let (mut world, from) = open_to_look(&explain.source, &explain.content, &explain.host, Options::default())?;
    if let Some(save) = &explain.load {
        // An object that is new since the save is started, and what its `init` prints is no part of the answer.
        world.on_print(|_| {});
        world.load_file(save, load_options(false))?.iter().for_each(report::show_change);
    }
    let explanation = world.explain(from, &explain.path)?;
    print_line(&match explain.format {
        Format::Text => explanation.to_string(),
        Format::Json => serde_json::to_string_pretty(&explanation)
            .map_err(|why| Error::new(ErrorKind::Invalid, format!("cannot write the explanation: {why}")))?,
    });
    explanation.error.map_or(Ok(world.error_count()), Err)
}
