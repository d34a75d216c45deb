//! A game that is compiled and run. Saves, snapshots, recordings and reloads all have to give the same game.

use jc_runtime::LoadOptions;

use super::files::{self, Mount};
use super::host::Host;

/// The first mount is the game. The last, if it is another, is then loaded in its place.
pub fn run(input: &[u8]) {
    let mounts = files::mounts(input);
    if let Some((first, rest)) = mounts.split_at_checked(1) {
        play(&Host::default(), first, &rest[rest.len().saturating_sub(1)..]);
    }
}

fn play(host: &Host, mounts: &[Mount], edited: &[Mount]) -> Option<()> {
    let mut world = host.world(mounts);
    host.heed(world.start_recording(1))?;
    host.start(&mut world)?;
    host.run(&mut world);
    let (snapshot, early) = (host.heed(world.snapshot())?, host.heed(world.hash())?);
    let mut twin = host.twin(&mut world, mounts)?;
    host.run(&mut world);
    let late = host.heed(world.hash())?;
    host.run(&mut twin);
    host.assert_hash(&mut twin, late, "when a loaded game goes on");

    let recording = host.expect(world.stop_recording(), "recording")?;
    host.expect(twin.start_replay(&recording), "starting a replay")?;
    while host.expect(twin.replay_frame(), "replaying")? {}

    host.expect(world.restore(&snapshot), "restoring")?;
    host.look(&mut world);
    host.assert_hash(&mut world, early, "after a restore and a look");
    host.run(&mut world);
    host.assert_hash(&mut world, late, "when a restored game goes on");

    host.heed(world.collect_cycles());
    let hash = host.heed(world.hash())?;
    if edited.is_empty() {
        host.expect(world.reload(&[""], LoadOptions::default()), "reloading")?;
    } else if host.heed(world.remount([edited[0].source()], LoadOptions::default().drop_lost_objects())).is_some() {
        host.run(&mut world);
        return host.twin(&mut world, edited).map(drop);
    }
    host.assert_hash(&mut world, hash, "after a reload that changes nothing");
    Some(())
}
