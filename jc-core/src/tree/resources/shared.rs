//! Finding the shared resources that a part of the files will want, before anything in it is started.

use hashbrown::HashSet;

use crate::tree::{NodeId, Tree};
use crate::{NativeValue, Result, Site, Tag};

impl Tree {
    /// The values of [shared](crate::TypeInfo::is_shared) types that the files put in `node`, prefabs included, and where
    /// each is written. It makes no node and follows no reference. The first of equal values is the first written.
    pub fn shared_values(&mut self, node: NodeId) -> Result<Vec<(NativeValue, Site)>> {
        let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), vec![(self[node].def, 0)]);
        while let Some((def, slot)) = open.pop() {
            if slot == 0 {
                // This refuses an object that would expand without end.
                self.defs.survey(def)?;
            }
            if slot == self.defs.store.len(def) {
                continue;
            }
            open.push((def, slot + 1));
            let val = self.defs.member(def, slot)?;
            if val.tag() == Tag::LAZY && seen.insert(val.as_def()) {
                open.push((val.as_def(), 0));
            } else if let Some(native) = self.native_ref(val).filter(|native| native.info.is_shared()) {
                let value = native.to_owned();
                found.push((value, self.defs.member_site(def, slot).unwrap_or(self.defs.store[def].site)));
            }
        }
        Ok(found)
    }
}
