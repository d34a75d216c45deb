use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// Reads, checks and runs a game that is a folder of JSON.
///
/// The exit status is 0, 1 if any error was reported, or 2 for a wrong call.
#[derive(Parser)]
#[command(name = "jctool", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a value as JSON, with its includes and forms worked out
    Get(Get),
    /// Load and compile everything, run nothing, and report every error and warning
    Check(Check),
    /// Start main.json as the game, and run frames without sleeping
    Run(Run),
}

#[derive(Args)]
pub struct Content {
    /// Lay this folder's files over the others (any number of times, in order)
    #[arg(long = "mod", value_name = "FOLDER")]
    pub mods: Vec<PathBuf>,
    /// Also read files with this ending as JSON (any number of times)
    #[arg(long = "ext", value_name = "ENDING")]
    pub endings: Vec<String>,
}

#[derive(Args)]
pub struct Get {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    /// Where the value is, from SOURCE: monsters/orc/hp
    #[arg(default_value = "", hide_default_value = true)]
    pub path: String,
    /// Read files as plain JSON, with no forms or includes
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub content: Content,
}

#[derive(Args)]
pub struct Check {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    #[command(flatten)]
    pub content: Content,
}

#[derive(Args)]
pub struct Run {
    /// The folder that has main.json
    pub folder: PathBuf,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub frames: u64,
    /// The length of a frame in seconds: 0.02, or 1/50
    #[arg(long, value_name = "S", default_value = "1/60", value_parser = seconds)]
    pub dt: f64,
    /// Where the game's random numbers begin
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many steps background tasks get in each frame
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    pub task_steps: u64,
    /// Begin from this save, in place of starting the game
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// With --load, drop the objects whose prefab is gone, in place of refusing the save
    #[arg(long)]
    pub drop_lost_objects: bool,
    /// Save the game after the last frame
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Print the world's hash as the last line
    #[arg(long)]
    pub hash: bool,
    #[command(flatten)]
    pub content: Content,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let (over, under) = text.split_once('/').unwrap_or((text, "1"));
    let seconds = over.parse::<f64>().ok().zip(under.parse::<f64>().ok()).map(|(over, under)| over / under);
    seconds
        .filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
        .ok_or("expected zero or more seconds, such as 0.02 or 1/50")
}
