//! The commands `save show` and `save check`. Each returns how many errors it has reported.

use jc_runtime::{Change, ChangeKind, Error, ErrorKind, Limits, Options, Result, SaveHeader, World, save_to_json};

use crate::arguments::{CheckSaves, Denied, ShowSave};
use crate::open::{Manifest, load_options, open, unreadable};
use crate::report::{self, print_line};

pub fn show(show: &ShowSave) -> Result<u64> {
    // A save says all that is shown of it, but a script that gives every command the manifest should hear of a bad one.
    Manifest::read(&show.host)?.register(&mut World::new())?;
    // This refuses what is no save, however large, having read only its beginning.
    SaveHeader::from_file(&show.file)?;
    print_line(&save_to_json(&std::fs::read(&show.file).map_err(|why| unreadable(&show.file, &why))?)?);
    Ok(0)
}

pub fn check(check: &CheckSaves) -> Result<u64> {
    if check.folder.is_file() {
        let error = Error::new(ErrorKind::Invalid, format!("{} is a file", check.folder.display()));
        return Err(error.with_help("give the game's folder first, and then the saves"));
    }
    let manifest = Manifest::read(&check.host)?;
    let new_world = || {
        let (mut world, _) = open(&check.folder, &check.content, Options::default())?;
        manifest.register(&mut world).map(|()| world)
    };
    let (mut world, mut failures) = (new_world()?, 0);
    for save in &check.saves {
        // One world reads each file once for all the saves, but it also keeps the old code that each of them carries.
        if world.memory() > Limits::default().memory_bytes / 4 {
            world = new_world()?;
        }
        let report = world.check_save_file(save, load_options(check.drop_lost_objects));
        if let Err(error) = print_report(&save.display().to_string(), report, &check.deny) {
            report::show(&error);
            failures += 1;
        }
    }
    Ok(failures)
}

/// Fails if the save was refused, or has a change that is denied.
fn print_report(save: &str, report: Result<Vec<Change>>, deny: &[Denied]) -> Result<()> {
    let changes = report.inspect_err(|_| print_line(&format!("{save}: refused")))?;
    let count = |count: usize| format!("{count} change{}", if count == 1 { "" } else { "s" });
    match changes.len() {
        0 => print_line(&format!("{save}: loads")),
        len => print_line(&format!("{save}: loads, with {}", count(len))),
    }
    changes.iter().for_each(|change| print_line(&format!("  {change}")));
    match changes.iter().filter(|change| deny.iter().any(|denied| kind(*denied) == change.kind)).count() {
        0 => Ok(()),
        denied => Err(Error::new(ErrorKind::Content, format!("{save} has {} that `--deny` forbids", count(denied)))),
    }
}

fn kind(denied: Denied) -> ChangeKind {
    match denied {
        Denied::Dropped => ChangeKind::Dropped,
        Denied::Ended => ChangeKind::Ended,
        Denied::Guessed => ChangeKind::Guessed,
        Denied::Renamed => ChangeKind::Renamed,
        Denied::Content => ChangeKind::Content,
    }
}
