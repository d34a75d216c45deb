//! The commands. Each returns how many errors the world reported.

use std::io::{self, Write};
use std::path::Path;

use jc_runtime::{Budget, Error, ErrorKind, JsonOptions, Key, LoadOptions, Options, Result, SaveHeader, Source, World};

use crate::arguments::{Check, Content, Get, Run};
use crate::report;

/// A world with `source` mounted. If that is one file, its folder is mounted, and the file's name comes back too.
fn open(source: &Path, content: &Content, options: Options) -> Result<(World, Option<Key>)> {
    let mut world = World::with_options(options);
    world.on_log(report::show);
    world.on_print(print_line);
    let file = source.file_name().filter(|_| source.exists() && !source.is_dir()).map(|name| name.to_string_lossy());
    let folder = match source.parent().filter(|_| file.is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        parent => parent.unwrap_or(source),
    };
    for folder in [folder].into_iter().chain(content.mods.iter().map(AsRef::as_ref)) {
        let source = content.endings.iter().fold(Source::folder(folder), |source, ending| source.with_ending(ending));
        world.mount(file.iter().fold(source, |source, file| source.with_file(&**file)))?;
    }
    Ok((world, file.map(|name| Key::new(&name.replace('.', "__")))))
}

fn print_line(line: &str) {
    match writeln!(io::stdout(), "{line}") {
        Ok(()) => {}
        // The reader has had enough, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            report::show(&Error::new(ErrorKind::Io, format!("cannot write to standard output: {error}")));
            std::process::exit(1);
        }
    }
}

pub fn get(get: &Get) -> Result<u64> {
    let mut options = Options::default();
    options.plain = get.plain;
    let (mut world, file) = open(&get.source, &get.content, options)?;
    let root = world.root();
    let docs = world.handle(root, "DOCS")?;
    let from = file.map_or(Ok(docs), |file| world.handle(docs, file))?;
    print_line(&world.to_json(from, &get.path, JsonOptions::default().pretty())?);
    Ok(world.error_count())
}

pub fn check(check: &Check) -> Result<u64> {
    let (mut world, file) = open(&check.source, &check.content, Options::default())?;
    match file {
        Some(file) => world.check_file(file)?,
        None => world.check(),
    };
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
    match &run.load {
        Some(save) => world.load_file(save, load_options(run.drop_lost_objects))?.iter().for_each(report::show_change),
        None => start(&mut world, &run.folder)?,
    }
    world.set_task_budget(Budget::Steps(run.task_steps));
    (0..run.frames).try_for_each(|_| world.frame(run.dt))?;
    run.save.iter().try_for_each(|save| world.save_file(save, &SaveHeader::default()))?;
    if run.hash {
        print_line(&format!("{:016x}", world.hash()?));
    }
    Ok(world.error_count())
}

fn load_options(drop_lost_objects: bool) -> LoadOptions {
    if drop_lost_objects { LoadOptions::default().drop_lost_objects() } else { LoadOptions::default() }
}

fn start(world: &mut World, folder: &Path) -> Result<()> {
    let root = world.root();
    let mut is_there = |name: &&str| world.has(root, format!("DOCS/{name}")).unwrap_or(false);
    let main = ["main.json", "main.jsonc", "main.JSON"].into_iter().find(&mut is_there);
    world.start_game(
        main.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("{} has no main.json", folder.display())))?,
    )?;
    Ok(())
}
