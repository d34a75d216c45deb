//! The rows whose two sides are driven from Rust. It takes a row's name, and prints that row.

mod bytes;
mod cubes;
mod inspected;
mod load;
mod pairs;
mod saves;
mod scripts;
mod snapshot;
mod spawn_bytes;
mod worst_frame;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    match std::env::args().nth(1).as_deref() {
        Some("cubes") => cubes::run()?,
        Some("inspected") => inspected::run()?,
        Some(row) if let Some(result) = scripts::run(row) => result?,
        Some(row @ ("load" | "load_bytes" | "load_yyjson")) => load::run(row, std::env::args().nth(2))?,
        Some("spawn_bytes") => spawn_bytes::run()?,
        Some(row @ ("save_growth" | "load_growth")) => saves::run(row, row == "load_growth")?,
        Some("snapshot") => snapshot::run()?,
        Some(row @ "worst_frame") => worst_frame::run(row, worst_frame::Load::Steady)?,
        Some(row @ "worst_growth") => worst_frame::run(row, worst_frame::Load::Growth)?,
        Some(row @ "worst_teardown") => worst_frame::run(row, worst_frame::Load::Teardown)?,
        Some(row @ "worst_first_call") => worst_frame::run(row, worst_frame::Load::FirstCall)?,
        _ => {
            eprintln!("usage: jc-bench ROW");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
