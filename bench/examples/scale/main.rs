//! Our side of the work that `bench/scale` runs at two sizes. It is a program of its own, since it counts its memory.

mod soak;

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::Instant;

use jc_runtime::{Handle, Result, World};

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
fn measured(row: &str, items: usize, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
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

/// Destroys half the objects in a list, each of which has a subscription. `first` is where that half begins.
fn remove(row: &str, size: usize, first: usize, backwards: bool) -> Result<()> {
    let mut world = World::new();
    let game = world.start_json(r#"{ "all": [], "thing": { "=": "prefab", "live": ["=on CLOCK/tick"] } }"#)?;
    let (thing, all) = (world.handle(game, "thing")?, world.handle(game, "all")?);
    let mut objects: Vec<Handle> = (0..size).map(|_| world.spawn(thing, all, ())).collect::<Result<_>>()?;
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
        (Some(row @ "remove_front"), Some(size)) => remove(row, size, 0, false)?,
        (Some(row @ "remove_middle"), Some(size)) => remove(row, size, size / 4, false)?,
        (Some(row @ "remove_end"), Some(size)) => remove(row, size, size - size / 2, true)?,
        (Some("soak"), Some(frames @ 1000..)) => {
            let [early, late] = soak::run(frames as u32, || ALLOCATED.load(Ordering::Relaxed))?;
            println!("{early} bytes after 1000 frames of spawning and destroying, and {late} after {frames}");
            return Ok(if late <= early { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        _ => {
            eprintln!("usage: scale script_move|remove_front|remove_middle|remove_end|soak SIZE");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
