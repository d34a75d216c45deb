//! The inputs that a target starts from, made of the project's own cases, examples and fixtures.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use jc_runtime::{Handle, SaveHeader, Schedule, V2, Value, World};

use crate::bodies::files::{self, MARK};
use crate::bodies::host::Host;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Fills the corpus of `target` with `inputs` and the kept ones, unless an earlier run has.
pub fn plant(target: &str, inputs: fn() -> Vec<Vec<u8>>) {
    let corpus = repository().join("fuzz/corpus").join(target);
    if paths_in(&corpus).is_empty() {
        fs::create_dir_all(&corpus).unwrap();
        let kept = paths_in(&repository().join("fuzz/kept").join(target)).into_iter().flat_map(fs::read);
        for (index, input) in inputs().into_iter().chain(kept).enumerate() {
            fs::write(corpus.join(format!("start-{index}")), input).unwrap();
        }
    }
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The texts of the files in `folder` whose names end in `ending`.
fn texts(folder: &str, ending: &str) -> Vec<(String, String)> {
    let paths = paths_in(&repository().join(folder)).into_iter();
    let named = paths.map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), path));
    named
        .filter(|(name, _)| name.ends_with(ending))
        .map(|(name, path)| (name, fs::read_to_string(path).unwrap()))
        .collect()
}

/// The input that has these files.
pub fn join<T: AsRef<[u8]>>(files: &[(String, T)]) -> Vec<u8> {
    let file =
        |(path, bytes): &(String, T)| [MARK, path.as_bytes(), b"\n", bytes.as_ref().trim_ascii_end(), b"\n"].concat();
    files.iter().flat_map(file).collect()
}

pub fn documents() -> Vec<Vec<u8>> {
    let mut inputs = Vec::new();
    for (_, cases) in texts("tests/cases", ".cases").iter().filter(|(name, _)| name != "rhai.cases") {
        inputs.extend(cases.split("\n=== ").map(|case| join(&files::split(case.as_bytes()))));
    }
    let games =
        ["actions", "duel/data", "platforms", "states", "tasks", "village"].map(|name| format!("examples/{name}"));
    let fixtures = ["saves/1", "recordings/1/game"].map(|name| format!("tests/fixtures/{name}"));
    inputs.extend(games.iter().chain(&fixtures).map(|folder| join(&texts(folder, ".json"))));
    for (_, page) in texts("docs", ".md") {
        for (fence, name) in [("```xml\n", "main.xml"), ("```jsonc\n", "main.json"), ("```json\n", "main.json")] {
            let blocks = page.split(fence).skip(1).filter_map(|rest| rest.split("```").next());
            inputs.extend(blocks.map(|block| join(&[(name.to_owned(), block)])));
        }
    }
    inputs.retain(|input| !input.is_empty());
    inputs
}

pub fn games() -> Vec<Vec<u8>> {
    let mut inputs = documents();
    inputs.retain(|input| files::split(input).iter().any(|(path, _)| path.ends_with("main.json")));
    inputs
}

/// A save of each game, and a recording of every fourth.
pub fn saves() -> Vec<Vec<u8>> {
    let (host, mut inputs) = (Host::default(), Vec::new());
    for (index, game) in games().iter().enumerate() {
        let mut world = host.world(&files::mounts(game));
        let Some(main) = host.start(&mut world) else { continue };
        host.heed(world.frame(0.5));
        let save = world.save(&SaveHeader::new("title"));
        let recording = (index % 4 == 0).then(|| record(&host, &mut world, main));
        inputs.extend([save].into_iter().chain(recording).flatten().map(|file| [game, &[0][..], &file].concat()));
    }
    for (folder, file) in [("saves/1", "saves/1/game.sav"), ("recordings/1/game", "recordings/1/run.jcr")] {
        let file = fs::read(repository().join("tests/fixtures").join(file)).unwrap();
        inputs.push([join(&texts(&format!("tests/fixtures/{folder}"), ".json")), vec![0], file].concat());
    }
    inputs
}

fn record(host: &Host, world: &mut World, game: Handle) -> jc_runtime::Result<Vec<u8>> {
    world.start_recording(0)?;
    world.put(game, "pile", Value::List(vec![V2::default().into(), Value::Strong(game), "text".into()]))?;
    let (pile, made) = (world.handle(game, "pile")?, world.create(Value::Object(vec![("n".into(), 1.into())]))?);
    let (spawned, snapshot) = (world.spawn(made, pile, (1,))?, world.snapshot()?);
    world.retain(spawned)?;
    world.connect(game, "ping", |world, game, ()| world.set(game, "pile/2", "heard"))?;
    world.schedule(game, "ping", (), Schedule::Every(0.25), None)?;
    host.run(world);
    world.take(spawned)?;
    world.restore(&snapshot)?;
    world.destroy(spawned)?;
    world.release(spawned)?;
    host.run(world);
    world.stop_recording()
}

/// For a target whose input is a row of choices.
pub fn choices() -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(1);
    (1..200).map(|len| (0..len * 5).map(|_| rng.u8(..)).collect()).collect()
}
