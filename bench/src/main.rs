//! The rows whose two sides are driven from Rust. It takes a row's name, and prints that row.

mod cubes;
mod pairs;
mod saves;
mod scripts;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    match std::env::args().nth(1).as_deref() {
        Some("cubes") => cubes::run()?,
        Some(row) if let Some(result) = scripts::run(row) => result?,
        Some(row @ ("save_growth" | "load_growth")) => saves::run(row, row == "load_growth")?,
        _ => {
            eprintln!("usage: jc-bench ROW");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
