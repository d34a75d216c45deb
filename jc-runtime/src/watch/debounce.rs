//! When the files that have changed are ready to be read. It is told the time, and reads no clock or file.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// How long nothing may change first. An editor's truncate and write, or its two renames, are far closer than this,
/// and a designer who switches to the game's window takes longer.
const QUIET: Duration = Duration::from_millis(100);

/// The longest that a change waits, since a file that is written all the time would hold up the rest for ever.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Debounce {
    paths: BTreeSet<String>,
    /// When the first and the last of them changed.
    span: Option<(Instant, Instant)>,
}

impl Debounce {
    pub fn note(&mut self, path: String, now: Instant) {
        self.paths.insert(path);
        self.span = Some((self.span.map_or(now, |(first, _)| first), now));
    }

    /// All that has changed, once it is ready, and else nothing. Files that are saved together come together.
    pub fn take_ready(&mut self, now: Instant) -> BTreeSet<String> {
        let ready = self.span.take_if(|(first, last)| now >= (*last + QUIET).min(*first + PATIENCE));
        ready.map(|_| std::mem::take(&mut self.paths)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays `changes`, each at its millisecond, and returns what is ready at which. It looks every 10 ms.
    fn play(changes: &[(u64, &str)]) -> Vec<(u64, String)> {
        let (start, mut debounce, mut ready) = (Instant::now(), Debounce::default(), Vec::new());
        for time in (0..6000).step_by(10) {
            let now = start + Duration::from_millis(time);
            changes.iter().filter(|(at, _)| *at == time).for_each(|(_, path)| debounce.note((*path).to_owned(), now));
            let paths = Vec::from_iter(debounce.take_ready(now));
            ready.extend((!paths.is_empty()).then(|| (time, paths.join(" "))));
        }
        ready
    }

    #[test]
    fn a_file_that_is_written_in_parts_is_read_once_after_the_last() {
        assert_eq!(play(&[(0, "a"), (60, "a"), (120, "a")]), [(220, "a".into())]);
    }

    #[test]
    fn files_that_are_saved_together_come_together() {
        assert_eq!(play(&[(0, "b"), (50, "a"), (500, "c")]), [(150, "a b".into()), (600, "c".into())]);
    }

    #[test]
    fn a_file_that_never_rests_does_not_hold_up_the_others() {
        let changes: Vec<_> = (0..60).map(|step| (step * 50, "busy")).chain([(100, "a")]).collect();
        assert_eq!(play(&changes), [(2000, "a busy".into()), (3050, "busy".into())]);
    }
}
