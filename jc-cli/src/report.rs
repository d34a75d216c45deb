//! Results, errors and warnings as a designer sees them.

use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use jc_runtime::{Caller, Change, Error, ErrorKind, Location, Severity};

/// Writes `line` to standard output.
pub fn print_line(line: &str) {
    match writeln!(io::stdout(), "{line}") {
        Ok(()) => {}
        // The reader has had enough, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            show(&Error::new(ErrorKind::Io, format!("cannot write to standard output: {error}")));
            std::process::exit(1);
        }
    }
}

/// Writes `error` to standard error.
pub fn show(error: &Error) {
    let is_styled = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if is_styled { Renderer::styled() } else { Renderer::plain() };
    // There is nowhere left to say that this failed.
    let _ = writeln!(io::stderr(), "{}\n", render(error, &renderer));
}

/// Writes a warning of the tool's own to standard error.
pub fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}

/// Writes a line of a load's report to standard error.
pub fn show_change(change: &Change) {
    let _ = writeln!(io::stderr(), "{change}");
}

fn render(error: &Error, renderer: &Renderer) -> String {
    let level = if error.severity() == Severity::Warning { Level::WARNING } else { Level::ERROR };
    let title = [error.message(), &error.code().map(|code| format!(" [{code}]")).unwrap_or_default()].concat();
    let mut group = annotate_snippets::Group::with_title(level.primary_title(title));
    if let Some(Location { file, line, excerpt, span, .. }) = error.location() {
        let mark = AnnotationKind::Primary.span(span.clone()).label(error.help());
        group = group.element(Snippet::source(excerpt).line_start(*line as usize).path(file).annotation(mark));
    } else if let Some(help) = error.help() {
        group = group.element(Level::HELP.message(help));
    }
    for calls in error.callers().chunk_by(|a, b| (&a.method, &a.location) == (&b.method, &b.location)) {
        let (Caller { method, location, .. }, again) = (&calls[0], if calls.len() > 1 { ", repeatedly" } else { "" });
        let place = location
            .as_ref()
            .filter(|location| Some(*location) != error.location())
            .map(|location| format!(", at {location}"));
        group = group.element(Level::NOTE.message(format!("in `{method}`{}{again}", place.unwrap_or_default())));
    }
    let text = renderer.render(&[group]);
    // The renderer counts columns in the excerpt, which may be cut from a longer line.
    match error.location() {
        Some(location @ Location { file, line, excerpt, span, .. }) => text.replacen(
            &format!("{file}:{line}:{}", excerpt[..span.start].chars().count() + 1),
            &location.to_string(),
            1,
        ),
        None => text,
    }
}
