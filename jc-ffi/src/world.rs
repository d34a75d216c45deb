//! Worlds

use jc_runtime::{Options, Result, World};

use crate::gate::{enter, guard, jc_world, look};
use crate::import::Importer;
use crate::pointer::{output, sized};
use crate::status::{invalid, jc_status};
use crate::value::jc_handle;

/// A flag of `jc_options`: read files as plain JSON, with no forms or includes.
pub const JC_PLAIN: usize = 1;

/// How to make a world. Zero in any field but `size` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_options {
    /// `sizeof(jc_options)`.
    pub size: usize,
    /// `JC_PLAIN`, or 0.
    pub flags: usize,
    /// Where the game's random numbers begin.
    pub seed: u64,
    /// The limit on the size of one file: 256 MiB.
    pub file_bytes: u64,
    /// The limit on the world's memory: 1 GiB.
    pub memory_bytes: u64,
    /// The limit on the steps that one entry into the game may cause: 50 million.
    pub steps: u64,
    /// The limit on how deep objects and lists nest: 128. More needs more native stack.
    pub nesting: u32,
    /// The limit on a chain of includes, copies or references: 256.
    pub chain: u32,
    /// The limit on the values in one object once its includes and copies are expanded: 50 million.
    pub expansion: u32,
    /// The limit on how deep calls nest: 200. More needs more native stack.
    pub call_depth: u32,
    /// How many calls from other threads can be waiting: 4096. At most 1,048,576.
    pub inbox: u32,
    /// Zero.
    pub reserved: u32,
}

impl jc_options {
    fn convert(self) -> Result<Options> {
        fn choose<T: Default + PartialEq>(setting: &mut T, given: T) {
            if given != T::default() {
                *setting = given;
            }
        }
        if self.flags & !JC_PLAIN != 0 || self.reserved != 0 {
            return Err(invalid("an option is out of range"));
        }
        let mut options = Options::default();
        (options.plain, options.seed) = (self.flags & JC_PLAIN != 0, self.seed);
        choose(&mut options.inbox, self.inbox as usize);
        let limits = &mut options.limits;
        choose(&mut limits.file_bytes, self.file_bytes.try_into().unwrap_or(usize::MAX));
        choose(&mut limits.memory_bytes, self.memory_bytes.try_into().unwrap_or(usize::MAX));
        choose(&mut limits.steps, self.steps);
        choose(&mut limits.nesting, self.nesting);
        choose(&mut limits.chain, self.chain);
        choose(&mut limits.expansion, self.expansion);
        choose(&mut limits.call_depth, self.call_depth);
        Ok(options)
    }
}

/// Makes an empty world, which the host frees with `jc_world_free`. `options` may be null, for the defaults.
/// `JC_ERROR_INVALID` if an option is out of range or unknown; there is no world to leave a message on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_world_new(options: *const jc_options, out: *mut *mut jc_world) -> jc_status {
    guard(|| {
        let options = if options.is_null() { Options::default() } else { sized(options, "options")?.convert()? };
        let importer = Importer::new(options.limits.nesting);
        output(out, || Ok(jc_world::open(World::with_options(options)?, importer)))
    })
}

/// Frees a world, a poisoned one too, and runs the destructors of its callbacks. No script runs.
/// Inside any callback it is `JC_ERROR_BUSY`, and the world stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_world_free(world: *mut jc_world) -> jc_status {
    jc_world::close(world)
}

/// `ROOT`, where a path such as `DOCS/monsters/orc` or `GAME/hero` can start. It lasts as long as the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_root(world: *mut jc_world, out: *mut jc_handle) -> jc_status {
    look(world, |world, _| output(out, || Ok(world.root().into())))
}

/// The game's next random number, from 0 up to but not including 1. Taking one is a change to the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_random(world: *mut jc_world, out: *mut f64) -> jc_status {
    enter(world, |world, _| output(out, || world.random()))
}

/// About how many bytes the definitions and the game's state take: the figure that `memory_bytes` limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_memory(world: *mut jc_world, out: *mut usize) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.memory())))
}

/// Frees removed objects that only keep each other in memory through strong references, and gives how many objects and
/// lists that was. The game cannot notice. It takes time in line with the size of the world.
/// `JC_ERROR_BUSY` inside a callback other than the game loop's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_collect_cycles(world: *mut jc_world, out: *mut usize) -> jc_status {
    enter(world, |world, _| output(out, || world.collect_cycles()))
}
