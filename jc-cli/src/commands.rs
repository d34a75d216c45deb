//! The commands `get` and `run`. Each returns how many errors the world reported.

use std::path::Path;

use jc_runtime::{Error, ErrorKind, JsonOptions, Options, Result, SaveHeader, World};

use crate::arguments::{Get, Run};
use crate::open::{load_options, open, open_to_look};
use crate::play::play;
use crate::report::{self, print_line};

pub fn get(get: &Get) -> Result<u64> {
    let mut options = Options::default();
    options.plain = get.plain;
    let (mut world, from) = open_to_look(&get.source, &get.content, &get.host, options)?;
    print_line(&world.to_json(from, &get.path, JsonOptions::default().pretty())?);
    Ok(world.error_count())
}

pub fn run(run: &Run) -> Result<u64> {
    if run.folder.is_file() {
        let error = Error::new(ErrorKind::Invalid, format!("{} is a file", run.folder.display()));
        return Err(error.with_help("give the folder that has main.json"));
    }
    let mut options = Options::default();
    options.seed = run.seed;
    let (mut world, _) = open(&run.folder, &run.content, options)?;
    play(&mut world, run, |world| match &run.load {
        Some(save) => {
            let changes = world.load_file(save, load_options(run.drop_lost_objects));
            changes.map(|changes| changes.iter().for_each(report::show_change))
        }
        None => start(world, &run.folder),
    })?;
    run.save.iter().try_for_each(|save| world.save_file(save, &SaveHeader::default()))?;
    if run.hash {
        print_line(&format!("{:016x}", world.hash()?));
    }
    Ok(world.error_count())
}

fn start(world: &mut World, folder: &Path) -> Result<()> {
    let root = world.root();
    let docs = world.handle(root, "DOCS")?;
    let main = ["main.json", "main.jsonc"].into_iter().find(|name| world.has(docs, *name).unwrap_or(false));
    world.start_game(main.ok_or_else(|| no_main(folder))?).map(drop)
}

/// The likely causes are a capital, and an ending such as the `.txt` that Notepad adds.
fn no_main(folder: &Path) -> Error {
    let error = Error::new(ErrorKind::NotFound, format!("{} has no main.json", folder.display()));
    let names = folder.read_dir().into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    match names.filter(|name| name.to_lowercase().starts_with("main.json")).min() {
        Some(name) => {
            error.with_help(format!("it has `{name}`, but the ending and the letter case count: rename that"))
        }
        None => error,
    }
}
