//! `jctool graph`.

mod diagram;
mod dot;
mod inheritance;
mod mermaid;
mod states;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use jc_runtime::{Error, ErrorKind, Options, Result};

use crate::arguments::{Content, Host};
use crate::open::open_to_look;
use crate::report::print_line;

#[derive(Args)]
pub struct Graph {
    /// A folder, or one file of any ending
    pub source: PathBuf,
    /// Where to look, from SOURCE: monsters/orc
    #[arg(default_value = "", hide_default_value = true)]
    pub path: String,
    /// Draw the state machines of the object at PATH, in place of inheritance
    #[arg(long)]
    pub states: bool,
    /// The language of the diagram
    #[arg(long, value_enum, default_value_t = Format::Mermaid)]
    pub format: Format,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub host: Host,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For a `mermaid` block in Markdown
    Mermaid,
    /// For Graphviz
    Dot,
}

/// Returns how many errors the world reported.
pub fn run(graph: &Graph) -> Result<u64> {
    let (mut world, from) = open_to_look(&graph.source, &graph.content, &graph.host, Options::default())?;
    let diagram = if graph.states {
        let owner = world.handle(from, &graph.path)?;
        let groups = world.state_groups(owner)?;
        if groups.is_empty() {
            let path = world.path_of(owner)?.unwrap_or_default();
            let message = format!("{} has no state groups", path.strip_prefix("ROOT/").unwrap_or(&path));
            return Err(
                Error::new(ErrorKind::NotFound, message).with_help("give the path of the object that holds them")
            );
        }
        states::draw(&groups)
    } else {
        inheritance::draw(&world.inheritance(from, &graph.path)?)
    };
    let lines = match graph.format {
        Format::Mermaid => mermaid::write(&diagram),
        Format::Dot => dot::write(&diagram),
    };
    print_line(&lines.join("\n"));
    Ok(world.error_count())
}
