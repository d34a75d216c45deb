//! Mounts, reading and writing JSON, and reading XML. Games use `jc-runtime`, which offers what they need of this.

mod disk;
mod encoding;
mod exact;
mod files;
mod json_file;
mod mount;
mod patch;
mod quick;
mod removal;
mod selection;
mod source;
mod spelling;
#[cfg(feature = "updates")]
pub mod update;
mod writer;
mod xml;

pub use files::{FileEntry, Files};
pub use json_file::{JsonFile, diff, patch};
pub use mount::mount;
pub use selection::Selection;
pub use source::Source;
pub use writer::{JsonOptions, to_json};
pub use xml::parse_xml;

use jc_core::{Builder, Codec, Document, Limits, SyntaxError};

/// How a save writes and reads the parts of files that it carries.
pub const CODEC: Codec = Codec { parse, write: writer::to_text };

/// Reads `bytes` as plain JSON, as a game's file is read. Messages call them `label`.
pub fn read_document(label: &str, bytes: &[u8], limits: Limits) -> jc_core::Result<Document> {
    encoding::check_len(bytes.len(), &limits, || label.to_owned())?;
    Document::parse(label, encoding::decode(bytes.to_vec(), || label.to_owned())?, parse, limits)
}

/// Parses JSON as people write it.
///
/// Strict JSON with nothing to warn of streams through `serde_json`. Anything else is read again by a parser that
/// knows positions, and that one alone decides what is accepted and what the messages are.
fn parse(text: &str, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
    if !builder.is_exact() {
        if quick::parse(text, builder) {
            return Ok(());
        }
        builder.restart();
    }
    exact::parse(text, builder)
}
