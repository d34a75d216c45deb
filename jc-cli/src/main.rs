//! `jctool`: reads, checks and runs a folder of JSON. It uses only what `jc-runtime` offers every host.

mod arguments;
mod check;
mod commands;
mod explain;
mod fetch;
mod graph;
mod open;
mod patches;
mod play;
mod realtime;
mod report;
mod saves;
mod updates;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command, Save};

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Get(get) => commands::get(&get),
        Command::Check(check) => check::run(&check),
        Command::Explain(explain) => explain::run(&explain),
        Command::Graph(graph) => graph::run(&graph),
        Command::Run(run) => commands::run(&run),
        Command::Diff(diff) => patches::diff(&diff),
        Command::Patch(patch) => patches::patch(&patch),
        Command::Save(Save::Show(show)) => saves::show(&show),
        Command::Save(Save::Check(check)) => saves::check(&check),
        Command::Update(update) => updates::run(update),
    };
    match result {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            report::show(&error);
            ExitCode::FAILURE
        }
    }
}
