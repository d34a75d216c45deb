//! A save inside a recording. Unlike a player's, it has the objects that only the host has, and says which node is which.

use jc_core::{Memory, Numbering, Result};

use super::container::encode;
use super::{FORMAT, Keep, LoadOptions, SaveHeader, unpack};
use crate::World;

impl World {
    /// A whole save, and the node of each of its objects.
    pub(crate) fn save_embedded(&mut self) -> Result<(Vec<u8>, Numbering)> {
        let (game, nodes, _) = self.capture(Keep::HostsObjects)?;
        FORMAT.wrap(&SaveHeader::default().encode(), &encode(&game)).map(|save| (save, nodes))
    }

    /// Loads what [`World::save_embedded`] gave. `hold` is given the node of each object before any script runs, and before
    /// anything is freed that only the host kept.
    pub(crate) fn load_embedded(
        &mut self,
        save: &[u8],
        hold: impl FnOnce(&mut jc_core::World, &Numbering) -> Result<()>,
    ) -> Result<()> {
        let (_, game, _) = unpack(save)?;
        let keep = (Keep::HostsObjects, LoadOptions::default());
        let (loaded, catch_up) = self.replace((&game, &[], &Memory::default()), keep, None, |_| Ok(()))?;
        let held = hold(&mut self.0, &loaded.nodes);
        catch_up.run(&mut self.0, &loaded.fresh);
        held
    }
}
