//! What starting and stopping an object have to visit. What they do there is `jc-events`' business.

use super::{Flags, Intent, Loc, NodeId, Tree, Why};
use crate::defs::{DefFlags, Method};
use crate::key::known;
use crate::{Error, Key, MethodId, Result, Route, Step, Tag};

/// Something in an object that starting it has to act on.
pub enum Part {
    /// An object or list that becomes started. Its own parts follow, and then its `End`.
    Begin(NodeId),
    /// A method that subscribes, with its object and its name there.
    Listener(NodeId, Key, MethodId),
    /// An object that has a state group to begin.
    Owner(NodeId),
    /// The end of the parts of an object or list.
    End(NodeId),
    /// An object that cannot be started, since it is faulty.
    Broken(Error),
}

impl Tree {
    /// Whether the definition of the started `node` has anything to start.
    pub fn is_lively(&self, node: NodeId) -> bool {
        self.def_flags(node).has(DefFlags::LIVELY)
    }

    /// Marks `node` as started and returns true, if that is all there is to starting it.
    #[inline(always)]
    pub fn start_if_idle(&mut self, node: NodeId) -> Result<bool> {
        let is_idle = !self.defs.survey(self[node].def)?.has(DefFlags::LIVELY) && !self.has_slots(node);
        if is_idle {
            self[node].flags.set(Flags::STARTED);
        }
        Ok(is_idle)
    }

    /// Marks `node`, which is being removed, as stopped and returns true, if that is all there is to stopping it.
    #[inline]
    pub fn stop_if_idle(&mut self, node: NodeId) -> bool {
        let is_idle = !self[node].flags.has(Flags::SCOPED.or(Flags::HEARD))
            && self.own_slot(node, Step::member(known::DEINIT)).is_none()
            && self.resources.is_empty();
        if is_idle {
            self[node].flags.clear(Flags::STARTED.or(Flags::AWAITS_INIT));
            self[node].flags.set(Flags::CLOSED);
        }
        is_idle
    }

    /// Marks `node` and all in it as started, prefabs apart, and adds to `parts`, in order, what is left to do.
    ///
    /// Their resources are put in line, for [`World::settle_resources`](crate::World::settle_resources).
    /// A part with nothing to do gets no node, and takes the mark from its parent if it ever gets one.
    pub fn mark_started(&mut self, node: NodeId, parts: &mut Vec<Part>) -> Result<()> {
        self.wake_parts(node)?;
        let joins = |owner: &NodeId| self[*owner].flags.only(Flags::STARTED.or(Flags::STATE)) == Flags::STARTED;
        parts.extend(self.parent(node).filter(|_| self.is_group(node)).filter(joins).map(Part::Owner));
        self.list_parts(node, parts);
        Ok(())
    }

    /// Gives a node to each part that has something to do. This may fail, so it comes before any mark.
    pub fn wake_parts(&mut self, node: NodeId) -> Result<()> {
        let is_lively = self.defs.survey(self[node].def)?.has(DefFlags::LIVELY);
        if !is_lively && !self.has_slots(node) {
            return Ok(());
        }
        for pos in self.positions(node) {
            let val = self.settled(Loc { node, pos });
            val.to_method().into_iter().for_each(|method| self.wake_source_of_init(node, method));
            let wakes = match val.tag() {
                Tag::LAZY => {
                    self.defs.survey(val.as_def())?.only(DefFlags::LIVELY.or(DefFlags::PREFAB)) == DefFlags::LIVELY
                }
                Tag::CHILD => !self[val.as_node()].flags.has(Flags::PREFAB),
                _ => false,
            };
            if let Some(child) = if wakes { self.child(Loc { node, pos })? } else { None } {
                self.wake_parts(child)?;
            }
        }
        Ok(())
    }

    /// An object with no `init` still raises that event, so one that `method` listens to has something to do.
    fn wake_source_of_init(&mut self, node: NodeId, method: MethodId) {
        let Method { listens, head, .. } = self.defs.method(method);
        if let Some(listens) = listens.as_ref().filter(|listens| listens.event == known::INIT).cloned()
            && let Ok(start) = self.start(node, listens.start, Some(*head), Intent::Look)
        {
            // A path that leads nowhere is reported when the method subscribes.
            let _ = self.read(start.into(), Route::here(&listens.steps), Intent::Look);
        }
    }

    fn list_parts(&mut self, node: NodeId, parts: &mut Vec<Part>) {
        let is_new = !self[node].flags.has(Flags::STARTED);
        let is_state = self[node].flags.has(Flags::STATE);
        self[node].flags.set(Flags::STARTED);
        if !self.has_slots(node) && !self.def_flags(node).has(DefFlags::LIVELY) {
            return parts.extend([Part::Begin(node), Part::End(node)].into_iter().filter(|_| is_new));
        }
        parts.extend(is_new.then_some(Part::Begin(node)));
        for pos in self.positions(node) {
            let (loc, val) = (Loc { node, pos }, self.raw(Loc { node, pos }));
            match val.to_method() {
                Some(method) if is_new && !is_state && self.defs.method(method).listens.is_some() => {
                    parts.push(Part::Listener(node, self.step_at(loc).key, method));
                }
                _ if val.tag() == Tag::CHILD && !self[val.as_node()].flags.has(Flags::PREFAB.or(Flags::STOPPING)) => {
                    let child = val.as_node();
                    if self.is_group(child) && !is_state && (is_new || !self[child].flags.has(Flags::STARTED)) {
                        parts.push(Part::Owner(node));
                    }
                    self.list_parts(child, parts);
                }
                _ if is_new && val.is_native() => self.gain_resource(loc, Why::Start),
                _ if is_new && val.tag() == Tag::FAULT && self.is_written_as_object(loc) => {
                    parts.push(Part::Broken(self.defs.fault_of(val)));
                }
                _ => {}
            }
        }
        parts.extend(is_new.then_some(Part::End(node)));
    }

    fn is_written_as_object(&mut self, loc: Loc) -> bool {
        let def = self[loc.node].def;
        match self.step_at(loc) {
            Step { index: Step::NO_INDEX, .. } => {
                let slot = self.defs.slot(&self.defs.store[def], self.step_at(loc));
                let top = slot.and_then(|slot| self.defs.member_layers(def, slot).pop());
                top.is_some_and(|top| self.defs.store[top.site].tag() == Tag::LAZY)
            }
            _ => true,
        }
    }

    /// Whether starting or stopping `node` calls its member `key`, which is `init` or `deinit`.
    ///
    /// In raw data, such a member is only data: whether that has a node to ask depends on who has looked at it.
    /// In a state it is a subscriber, and in a group a state.
    pub fn has_life_method(&mut self, node: NodeId, key: Key) -> bool {
        self.own_slot(node, Step::member(key))
            .filter(|_| !self[node].flags.has(Flags::STATE) && !self.is_group(node))
            .is_some_and(|loc| self.defs.resolved(self[node].def).is_some() || self.settled(loc).tag() == Tag::METHOD)
    }

    /// Adds to `nodes` those in and at `node` that exist, children before their parent.
    pub fn list_nodes(&mut self, node: NodeId, nodes: &mut Vec<NodeId>) {
        self.each_child(node, |tree, child| tree.list_nodes(child, nodes));
        nodes.push(node);
    }

    /// A mark that changes whenever a part of an object that is being removed gets a node.
    #[inline]
    pub fn late_parts(&self) -> u64 {
        self.late_parts
    }

    /// The names that the mounts give the members of the folder `node`, and whether each is a file. None is read.
    pub fn entries(&mut self, node: NodeId) -> Vec<(String, bool)> {
        self.defs.entries(self[node].def)
    }

    /// Works out all that is in `node`, so that no later use of it has to.
    pub fn preload(&mut self, node: NodeId) -> Result<()> {
        self.defs.survey(self[node].def).map(drop)
    }

    /// `error`, placed where the definition of `node` is written unless it has a place already.
    #[cold]
    pub fn at(&self, node: NodeId, error: Error) -> Error {
        self.defs.at(self.site(node), error)
    }

    /// Where the definition of `node` is written, for messages about it.
    pub fn site(&self, node: NodeId) -> crate::Site {
        self.defs.store[self[node].def].site
    }
}
