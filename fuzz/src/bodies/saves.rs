//! Forged saves and recordings. An input is a game's files, a zero byte, and the save or recording.

use jc_runtime::{LoadOptions, SaveHeader, save_to_json};

use super::files::{self, Mount};
use super::host::Host;

/// The bytes before a file's head, as `jc-runtime/src/save/container.rs` lays them out.
pub const PREFIX: usize = 36;
const SAVE: &[u8] = b"\x89JCS\r\n\x1a\n";

/// The game's files, and the forged one.
pub fn split(input: &[u8]) -> Option<(&[u8], &[u8])> {
    input.iter().position(|byte| *byte == 0).map(|at| (&input[..at], &input[at + 1..]))
}

pub fn run(input: &[u8]) {
    let Some((game, file)) = split(input) else { return };
    let (host, mounts, mut file) = (Host::default(), files::mounts(game), file.to_vec());
    // A recording has whole saves inside it.
    for at in (1..file.len()).rev() {
        if file[at..].starts_with(SAVE) {
            seal(&mut file[at..], None);
        }
    }
    let len = file.len();
    seal(&mut file, Some(len));
    open(&host, &mounts, &file);
}

/// Mends the checksums of the file that `bytes` begin with, and has it end at `end` if that is given.
fn seal(bytes: &mut [u8], end: Option<usize>) -> Option<()> {
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let body = PREFIX.checked_add(number(12)?)?;
    let end = end.or(body.checked_add(number(16)?))?;
    let sums = [bytes.get(PREFIX..body)?, bytes.get(body..end)?].map(|part| crc32fast::hash(part).to_le_bytes());
    bytes[16..24].copy_from_slice(&((end - body) as u64).to_le_bytes());
    bytes[24..32].copy_from_slice(sums.as_flattened());
    let sum = crc32fast::hash(&bytes[..32]);
    bytes[32..PREFIX].copy_from_slice(&sum.to_le_bytes());
    Some(())
}

fn open(host: &Host, mounts: &[Mount], file: &[u8]) -> Option<()> {
    let mut world = host.world(mounts);
    host.heed(world.start_game("main"));
    let before = host.heed(world.hash())?;
    let is_accepted = if file.starts_with(SAVE) {
        host.heed(SaveHeader::from_bytes(file));
        if let Some(text) = host.heed(save_to_json(file)) {
            serde_json::from_str::<serde::de::IgnoredAny>(&text).expect("a save is shown as JSON");
        }
        host.heed(world.load(file, LoadOptions::default().drop_lost_objects())).is_some()
    } else {
        host.heed(world.start_replay(file)).is_some()
    };
    if !is_accepted {
        host.assert_hash(&mut world, before, "after a refusal");
        return None;
    }
    while world.is_replaying() {
        host.heed(world.replay_frame());
    }
    host.look(&mut world);
    let snapshot = host.heed(world.snapshot())?;
    host.run(&mut world);
    // A forged game can be in a state that no real one reaches, so what is loaded need not have the same hash.
    if let Some(save) = host.expect(world.save(&SaveHeader::default()), "saving") {
        host.heed(world.load(&save, LoadOptions::default()));
    }
    host.heed(world.restore(&snapshot));
    host.heed(world.collect_cycles());
    host.run(&mut world);
    let root = world.root();
    host.heed(world.handle(root, "GAME").and_then(|game| world.destroy(game)))
}
