use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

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
    Check(crate::check::Check),
    /// Say why a value is what it is: each layer, include, mod and modifier that made it
    Explain(crate::explain::Explain),
    /// Print inheritance, or an object's state machines, as Mermaid or DOT
    Graph(crate::graph::Graph),
    /// Start main.json as the game, and run frames: without sleeping, or with --realtime at real speed
    Run(Run),
    /// Print the RFC 6902 patch that makes one JSON file of another
    Diff(crate::patches::Diff),
    /// Print what an RFC 6902 patch makes of a JSON file
    Patch(crate::patches::Patch),
    /// Look into saves, and try them under changed files
    #[command(subcommand)]
    Save(Save),
    /// Publish signed updates, and apply them
    #[command(subcommand)]
    Update(crate::updates::Update),
}

#[derive(Subcommand)]
pub enum Save {
    /// Print a save as JSON
    Show(ShowSave),
    /// Print what loading each save would drop, rename or end, and run nothing
    Check(CheckSaves),
}

#[derive(Args)]
pub struct Host {
    /// Stand in for the native words, forms and types in this manifest, which the game's host writes
    #[arg(long = "host", value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

#[derive(Args)]
pub struct ShowSave {
    /// The save
    pub file: PathBuf,
    #[command(flatten)]
    pub host: Host,
}

#[derive(Args)]
pub struct CheckSaves {
    /// The game's folder, as it is now
    pub folder: PathBuf,
    /// The saves to try
    #[arg(required = true, value_name = "SAVE")]
    pub saves: Vec<PathBuf>,
    /// Drop the objects whose prefab is gone, in place of refusing the save
    #[arg(long)]
    pub drop_lost_objects: bool,
    /// Also fail if a report has lines of these kinds: dropped,ended
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub deny: Vec<Denied>,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub host: Host,
}

/// The word with which a line of a report begins.
#[derive(Clone, Copy, ValueEnum)]
pub enum Denied {
    Dropped,
    Ended,
    Guessed,
    Renamed,
    Content,
}

#[derive(Args)]
pub struct Content {
    /// Lay this folder's files over the others (any number of times; in order, unless a _MOD.json says otherwise)
    #[arg(long = "mod", value_name = "FOLDER")]
    pub mods: Vec<PathBuf>,
    /// Also read files with this ending as JSON (any number of times)
    #[arg(long = "ext", value_name = "ENDING")]
    pub endings: Vec<String>,
    /// Use the version of the files that this store of updates has
    #[arg(long, value_name = "DIR")]
    pub store: Option<PathBuf>,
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
    #[command(flatten)]
    pub host: Host,
}

#[derive(Args)]
pub struct Run {
    /// The folder that has main.json
    pub folder: PathBuf,
    /// How many frames to run [default: 0; all of a replay; with --realtime, until interrupted]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Run at real speed, with a frame every --dt seconds
    #[arg(long, conflicts_with_all = ["task_steps", "replay", "sync_test"])]
    pub realtime: bool,
    /// With --realtime, reload files as they are edited
    #[arg(long, requires = "realtime", conflicts_with_all = ["record", "store"])]
    pub watch: bool,
    /// With --realtime, serve the inspector on this port of 127.0.0.1, or any free one for 0, and print its address
    #[arg(long, value_name = "PORT", requires = "realtime")]
    pub inspect: Option<u16>,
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
    /// Write a recording of the run to this file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Replay this recording in place of starting the game, and stop if the game leaves it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["load", "record", "sync_test", "dt", "seed", "task_steps"])]
    pub replay: Option<PathBuf>,
    /// Run every frame twice from a snapshot, and name the first path that differs
    #[arg(long)]
    pub sync_test: bool,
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
