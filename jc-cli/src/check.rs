//! `jctool check`.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use clap::{Args, ValueEnum};
use jc_runtime::{Error, ErrorKind, Location, Options, Result, Severity};
use serde::Serialize;

use crate::arguments::{Content, Host};
use crate::open::{Manifest, open_with_log};
use crate::report::{self, print_line};

/// It goes up only for a change that a reader of the JSON would get wrong. Members are added without that.
const VERSION: u32 = 1;

#[derive(Args)]
pub struct Check {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    /// How to write the errors and warnings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Exit with 1 if there is any warning
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub host: Host,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// For people, on standard error
    Text,
    /// For editors and CI, on standard output
    Json,
}

/// Returns how many of the messages fail the check.
pub fn run(check: &Check) -> Result<u64> {
    let (log, logged) = mpsc::channel();
    let failure = examine(check, log).err();
    let mut messages: Vec<Error> = logged.try_iter().collect();
    messages.extend(failure);
    let warnings = messages.iter().filter(|message| message.severity() == Severity::Warning).count();
    let errors = messages.len() - warnings;
    match check.format {
        Format::Text => messages.iter().for_each(report::show),
        Format::Json => {
            let report =
                Report { jc_check: VERSION, errors, warnings, messages: messages.iter().map(Message::of).collect() };
            print_line(
                &serde_json::to_string_pretty(&report).map_err(|why| Error::new(ErrorKind::Io, why.to_string()))?,
            );
        }
    }
    Ok(if check.deny_warnings { messages.len() } else { errors } as u64)
}

fn examine(check: &Check, log: Sender<Error>) -> Result<usize> {
    let log = move |message: &Error| _ = log.send(message.clone());
    let (mut world, file) = open_with_log(&check.source, &check.content, Options::default(), log)?;
    Manifest::read(&check.host)?.register(&mut world)?;
    match file {
        Some(file) => world.check_at(file),
        None => Ok(world.check()),
    }
}

#[derive(Serialize)]
struct Report<'a> {
    jc_check: u32,
    errors: usize,
    warnings: usize,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Message<'a> {
    severity: &'static str,
    code: Option<&'a str>,
    message: &'a str,
    help: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<u32>,
}

impl<'a> Message<'a> {
    fn of(error: &'a Error) -> Self {
        let place = error.location();
        let end =
            |Location { column, excerpt, span, .. }: &Location| column + excerpt[span.clone()].chars().count() as u32;
        Self {
            severity: if error.severity() == Severity::Warning { "warning" } else { "error" },
            code: error.code(),
            message: error.message(),
            help: error.help(),
            file: place.map(|place| &*place.file),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
            end_line: place.map(|place| place.line),
            end_column: place.map(end),
        }
    }
}
