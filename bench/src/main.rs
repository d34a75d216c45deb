//! The rows whose two sides are driven from Rust. It takes a row's name, and prints that row.

mod bytes;
mod cubes;
mod load;
mod pairs;
mod saves;
mod script_move;
mod spawn_bytes;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    match std::env::args().nth(1).as_deref() {
        Some("cubes") => cubes::run()?,
        Some(row @ ("load" | "load_bytes" | "load_yyjson")) => load::run(row, std::env::args().nth(2))?,
        Some("spawn_bytes") => spawn_bytes::run()?,
        Some("script_move") => script_move::run()?,
        Some(row @ ("save_growth" | "load_growth")) => saves::run(row, row == "load_growth")?,
        _ => {
            eprintln!("usage: jc-bench ROW");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
