//! Running the host's hooks, and lending it what they made.

use std::any::Any;

use super::{Attachment, Member, Why};
use crate::tree::read::Walk;
use crate::tree::{Flags, Intent, Loc, NodeId, Tree};
use crate::{Error, ErrorKind, Result, Route, Val, World};

/// An entry of the table of resources. It holds until the world next changes.
#[derive(Clone, Copy)]
pub struct ResourceId(Member);

impl World {
    /// Detaches and attaches what edits and starts have put in line.
    #[inline(always)]
    pub fn settle_resources(&mut self) {
        if self.tree.resources.is_due {
            self.run_resource_hooks();
        }
    }

    #[inline(never)]
    fn run_resource_hooks(&mut self) {
        let resources = &mut self.tree.resources;
        if resources.is_busy {
            return;
        }
        resources.detach_leaving();
        let mut arriving = std::mem::take(&mut resources.arriving);
        for (member, why) in arriving.drain(..) {
            if self.tree.is_alive(member.owner) && self.tree[member.owner].flags.has(Flags::STARTED) {
                self.attach(member, why);
            }
        }
        let resources = &mut self.tree.resources;
        (resources.arriving, resources.is_due) = (arriving, !resources.lingering.is_empty());
    }

    /// Attaches a member of an object that exists, unless it is attached or is of no such type.
    pub(super) fn attach(&mut self, member: Member, why: Why) {
        let loc = self.tree.slot_of(member).filter(|_| !self.tree.resources.table.contains_key(&member));
        let Some((loc, native)) = loc.and_then(|loc| Some((loc, self.tree.native_ref(self.tree.raw(loc))?))) else {
            return;
        };
        let value = native.to_owned();
        let Some(attacher) = value.borrow().info.attacher() else { return };
        if attacher.only_in().is_some_and(|key| key.to_bits() != member.name) {
            return;
        }
        let owner = self.handle(member.owner);
        self.tree.resources.is_busy = true;
        let resource = self.without_tidying(|world| attacher.attach(world, owner, &value, why));
        self.tree.resources.is_busy = false;
        // The game goes on as if nothing had failed, and is not even charged for the report: its hash may not tell.
        let resource = resource.map_err(|error| self.tree.cannot_attach(loc, &error));
        if let Err(error) = &resource {
            self.report(error.clone());
        }
        let serial = self.tree.resources.next();
        self.tree.resources.table.insert(member, Attachment { owner, value, serial, resource });
    }

    /// Detaches the resources of `node`, which has been stopped, unless it has been started again since.
    #[inline(always)]
    pub fn stop_resources(&mut self, node: NodeId) {
        if !self.tree.resources.table.is_empty() {
            self.detach_all_of(node);
        }
    }

    #[inline(never)]
    fn detach_all_of(&mut self, node: NodeId) {
        if !self.tree[node].flags.has(Flags::STARTED) {
            let resources = &mut self.tree.resources;
            while let Some((&member, _)) = resources.table.range(Member::onwards(node, 0)).next() {
                resources.send_away(member, Why::Stop);
            }
            self.settle_resources();
        }
    }

    /// The entry for the native value at `route`.
    pub fn find_resource(&mut self, from: Val, route: Route<'_>) -> Result<ResourceId> {
        self.settle_resources();
        let tree = &mut self.tree;
        let found = tree.reach(from, route, &mut Walk::new(Intent::Look, route.text))?;
        let loc = found.loc.filter(|loc| found.fields.is_empty() && tree.holds_resource(*loc));
        let loc = loc.ok_or_else(|| tree.wrong_kind("a value of a type that has a resource", found.val))?;
        match tree.resources.table.get(&tree.member_at(loc)) {
            Some(_) => Ok(ResourceId(tree.member_at(loc))),
            None => {
                let error = Error::new(ErrorKind::NotFound, format!("{} is not attached", tree.describe_slot(loc)));
                Err(error.with_help("the members of an object are attached when it starts, in the order written"))
            }
        }
    }
}

impl Tree {
    /// What the hook made for an entry that has just been found, or why it failed.
    pub fn resource(&mut self, id: ResourceId) -> Result<&mut (dyn Any + Send)> {
        let attachment = self.resources.table.get_mut(&id.0).expect("the entry has just been found");
        attachment.resource.as_deref_mut().map_err(|error| error.clone())
    }

    /// The hook's error, placed where the files give the member, or else its object.
    #[cold]
    fn cannot_attach(&mut self, loc: Loc, cause: &Error) -> Error {
        let (val, def) = (self.raw(loc), self[loc.node].def);
        let slot = match self[loc.node].flags.has(Flags::SHIFTED) {
            true => {
                let is_it = |item: &Val| (item.tag(), item.aux(), item.id()) == (val.tag(), val.aux(), val.id());
                self.defs.store.row(def).iter().position(is_it).map(|slot| slot as u32)
            }
            false => self.defs.slot(&self.defs.store[def], self.step_at(loc)),
        };
        let site = slot.and_then(|slot| self.defs.member_site(def, slot)).unwrap_or(self.site(loc.node));
        let message = format!("{} cannot be attached: {}", self.describe_slot(loc), cause.message());
        let help = cause.help().or(val.is_written().then_some("the game has written this value"));
        self.defs.at(site, help.into_iter().fold(Error::new(cause.kind(), message), Error::with_help))
    }
}
