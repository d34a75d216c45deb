//! Our side of the work that `bench/scale` runs at two sizes. It is a program of its own, since it counts its memory.

#[path = "../../src/load/level.rs"]
#[expect(dead_code, reason = "only a peer reads the file by its path")]
mod level;
mod soak;
#[path = "../../src/load/sum.rs"]
mod sum;

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::Instant;

use jc_runtime::{Handle, Source, World};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

static ALLOCATED: AtomicIsize = AtomicIsize::new(0);

struct Counting;

// SAFETY: it leaves all the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATED.fetch_add(size as isize - layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Does `work` and prints its time for each item. `bench/scale` counts the instructions of the function with this name.
#[inline(never)]
fn measured(row: &str, items: usize, work: &mut dyn FnMut() -> jc_runtime::Result<()>) -> Result<()> {
    let start = Instant::now();
    work()?;
    let each = start.elapsed().as_secs_f64() * 1e9 / items as f64;
    println!(r#"{{"row": "{row}", "unit": "ns", "ours": {each:.1}, "items": {items}}}"#);
    Ok(())
}

fn script_move(size: usize) -> Result<()> {
    const FRAMES: usize = 20;
    let mut world = World::new();
    let game = world.start_json(include_str!("../../games/move.json"))?;
    world.call(game, "fill", (size as i64, "ball"))?;
    world.frame(1.0 / 64.0)?;
    measured("script_move", size * FRAMES, &mut || (0..FRAMES).try_for_each(|_| world.frame(1.0 / 64.0)))?;
    assert_eq!(world.take_messages(), []);
    Ok(())
}

/// Instances of a prefab of 10 parts with 5 fields each.
fn spawn(size: usize) -> Result<()> {
    let parts = (0..10).map(|part| format!(r#""part{part}": {{ "a": 0.5, "b": 1.5, "c": 2.5, "d": 3.5, "e": 4.5 }},"#));
    let mut world = World::new();
    let game =
        world.start_json(&format!(r#"{{ "all": [], "thing": {{ "=": "prefab", {} }} }}"#, String::from_iter(parts)))?;
    let (thing, all) = (world.handle(game, "thing")?, world.handle(game, "all")?);
    measured("spawn", size, &mut || (0..size).try_for_each(|_| world.spawn(thing, all, ()).map(drop)))?;
    assert_eq!(world.len(all, "")?, size);
    Ok(())
}

/// A file of so many tens of MB is parsed, and all in it is read.
fn load(size: usize) -> Result<()> {
    let (level, mut world) = (level::Level::write(size)?, World::new());
    world.mount(Source::folder(level.folder.path()))?;
    let (root, mut sum) = (world.root(), sum::Sum::default());
    measured("load", level.things, &mut || world.deserialize(root, "DOCS/level").map(|all| sum = all))?;
    assert_ne!(sum.checksum(), sum::Sum::default().checksum());
    Ok(())
}

/// Destroys half the objects in a list, each of which has a subscription. `first` is where that half begins.
fn remove(row: &str, size: usize, first: usize, backwards: bool) -> Result<()> {
    let mut world = World::new();
    let game = world.start_json(r#"{ "all": [], "thing": { "=": "prefab", "live": ["=on CLOCK/tick"] } }"#)?;
    let (thing, all) = (world.handle(game, "thing")?, world.handle(game, "all")?);
    let mut objects: Vec<Handle> = (0..size).map(|_| world.spawn(thing, all, ())).collect::<jc_runtime::Result<_>>()?;
    let doomed = &mut objects[first..][..size / 2];
    if backwards {
        doomed.reverse();
    }
    measured(row, doomed.len(), &mut || doomed.iter().try_for_each(|object| world.destroy(*object)))?;
    assert_eq!(world.len(all, "")?, size - size / 2);
    Ok(())
}

fn main() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    match (arguments.next().as_deref(), arguments.next().and_then(|size| size.parse::<usize>().ok())) {
        (Some("script_move"), Some(size)) => script_move(size)?,
        (Some("spawn"), Some(size)) => spawn(size)?,
        (Some("load"), Some(size)) => load(size)?,
        (Some(row @ "remove_front"), Some(size)) => remove(row, size, 0, false)?,
        (Some(row @ "remove_middle"), Some(size)) => remove(row, size, size / 4, false)?,
        (Some(row @ "remove_end"), Some(size)) => remove(row, size, size - size / 2, true)?,
        (Some("soak"), Some(frames @ 1000..)) => {
            let [early, late] = soak::run(frames as u32, || ALLOCATED.load(Ordering::Relaxed))?;
            println!("{early} bytes after 1000 frames of spawning and destroying, and {late} after {frames}");
            return Ok(if late <= early { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        _ => {
            eprintln!("usage: scale script_move|spawn|load|remove_front|remove_middle|remove_end|soak SIZE");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
