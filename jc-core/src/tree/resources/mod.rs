//! What the host attaches to members of started objects. None of it is game state.
//!
//! Invariant: once the queues are empty, the table has an entry for exactly those members and items of started objects
//! and lists that hold a value whose type has an [`Attacher`]. An edit only fills the queues. Hooks run afterwards,
//! when the tree is whole, and only look at it.

mod attach;
mod reconcile;
mod shared;

use std::any::Any;
use std::collections::BTreeMap;

use super::cursor::Change;
use super::{Flags, Loc, NodeId, Tree};
use crate::{Error, Handle, Key, NativeValue, Result, Step, World};
pub use attach::ResourceId;
pub(crate) use reconcile::Census;

/// Why a resource is attached or detached.
///
/// ```
/// # use jc_runtime::{Why, World, native_type};
/// # let mut world = World::new();
/// # #[derive(Clone, Default)] struct Sound { pitch: f32 }
/// let fades_in = |why| match why {
///     Why::Start | Why::Write => true,
///     Why::Load | Why::Reload | Why::Rollback => false,
///     _ => unreachable!("{:?} and {:?} only detach", Why::Stop, Why::Clear),
/// };
/// let sound = native_type!(Sound as "sound" { pitch });
/// world.register_type(sound.with_resource(move |_, _, _, why| Ok(fades_in(why)), |_, _| {}))?;
/// let game = world.start_json(r#"{ "hum": "=sound 1" }"#)?;
/// assert!(*world.resource::<bool>(game, "hum")?);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Why {
    /// Its owner is being started. Only attaches.
    Start,
    /// Its owner has been stopped. Only detaches.
    Stop,
    /// The member has been put, written or deleted.
    Write,
    /// A save has been loaded.
    Load,
    /// The files have changed.
    Reload,
    /// A snapshot has been restored.
    Rollback,
    /// The world has been cleared, or is being dropped. Only detaches.
    Clear,
}

/// Is told when a started object gains or loses a member of one native type.
pub trait Attacher: Send + Sync {
    /// Makes what goes with `value`. It may only look at the world.
    fn attach(&self, world: &mut World, owner: Handle, value: &NativeValue, why: Why) -> Result<Box<dyn Any + Send>>;

    /// Ends what [`Attacher::attach`] made.
    fn detach(&self, resource: Box<dyn Any + Send>, why: Why);

    /// The one member in which a value is attached, if it is not in any.
    fn only_in(&self) -> Option<Key> {
        None
    }

    /// Whether equal values share what is behind their resources. One is then detached only when the outermost entry, or
    /// the load or rollback, is over, so that what is wanted again by then has never been without a user.
    fn is_shared(&self) -> bool {
        false
    }
}

/// A slot, by a name that lasts while others are added to an object or taken from it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    owner: NodeId,
    /// The bits of its key, or its index in a list.
    name: u64,
}

impl Member {
    /// The members of `owner` from `name` on.
    fn onwards(owner: NodeId, name: u64) -> std::ops::RangeInclusive<Self> {
        Self { owner, name }..=Self { owner, name: u64::MAX }
    }
}

struct Attachment {
    /// This finds the owner where a reload or a rollback has given it another node.
    owner: Handle,
    /// The value that it was attached for.
    value: NativeValue,
    /// Its place in the order of attaching.
    serial: u64,
    /// A failure is kept, so that it is reported once and not at every rollback.
    resource: Result<Box<dyn Any + Send>, Error>,
}

impl Attachment {
    fn detach(self, why: Why) {
        if let (Some(attacher), Ok(resource)) = (self.value.borrow().info.attacher(), self.resource) {
            attacher.detach(resource, why);
        }
    }
}

/// The table, and the queues of what is to be detached and attached.
#[derive(Default)]
pub(crate) struct Resources {
    table: BTreeMap<Member, Attachment>,
    leaving: Vec<(Attachment, Why)>,
    /// Those that have left and are shared.
    lingering: Vec<(Attachment, Why)>,
    /// Each is looked at again when its turn comes, so one that no longer needs anything does no harm.
    arriving: Vec<(Member, Why)>,
    /// Whether any of the three queues has anything in it.
    is_due: bool,
    /// A hook is running.
    is_busy: bool,
    /// Gives out serials and stamps.
    counter: u64,
    /// Two moments with the same stamp have the same members in the table, with equal values.
    stamp: u64,
}

impl Resources {
    /// Whether nothing is attached.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    /// About what the table takes. Its nodes are half full, and each value is boxed. The resources are the host's.
    pub fn bytes(&self) -> usize {
        self.table.len() * (2 * size_of::<(Member, Attachment)>() + 64)
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.is_due
    }

    fn next(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    fn will_change(&mut self) {
        (self.stamp, self.is_due) = (self.next(), true);
    }

    fn send_away(&mut self, member: Member, why: Why) {
        if let Some(attachment) = self.table.remove(&member) {
            self.leaving.push((attachment, why));
            self.will_change();
        }
    }

    /// The last to be attached goes first, since it may depend on an earlier one.
    fn detach_leaving(&mut self) {
        self.leaving.sort_unstable_by_key(|(attachment, _)| attachment.serial);
        while let Some((attachment, why)) = self.leaving.pop() {
            match attachment.value.borrow().info.is_shared() {
                true => self.lingering.push((attachment, why)),
                false => attachment.detach(why),
            }
        }
    }

    pub(crate) fn detach_lingering(&mut self) {
        if !self.lingering.is_empty() {
            self.is_due = !self.leaving.is_empty() || !self.arriving.is_empty();
            self.lingering.drain(..).for_each(|(attachment, why)| attachment.detach(why));
        }
    }

    #[inline(never)]
    fn shift(&mut self, list: NodeId, change: Change<'_>) {
        let first = match change {
            Change::Inserted(index) | Change::Removed(index) => index as u64,
            Change::Reordered(_) => 0,
        };
        let shifted = |Member { owner, name }| {
            let name = match change {
                Change::Inserted(_) => name + 1,
                Change::Removed(_) if name == first => name,
                Change::Removed(_) => name - 1,
                Change::Reordered(new_indices) => new_indices.get(name as usize).map_or(name, |new| (*new).into()),
            };
            Member { owner, name }
        };
        let range = Member::onwards(list, first);
        let moved: Vec<_> = self.table.extract_if(range.clone(), |_, _| true).collect();
        if !moved.is_empty() {
            self.stamp = self.next();
        }
        self.table.extend(moved.into_iter().map(|(member, attachment)| (shifted(member), attachment)));
        for (member, _) in self.arriving.iter_mut().filter(|(member, _)| range.contains(member)) {
            *member = shifted(*member);
        }
    }
}

impl Drop for Resources {
    fn drop(&mut self) {
        self.leaving.extend(std::mem::take(&mut self.table).into_values().map(|attachment| (attachment, Why::Clear)));
        self.detach_leaving();
        self.detach_lingering();
    }
}

impl Tree {
    fn member_at(&self, loc: Loc) -> Member {
        let is_item = self[loc.node].flags.has(Flags::LIST);
        Member { owner: loc.node, name: if is_item { loc.pos.into() } else { self.step_at(loc).key.to_bits() } }
    }

    fn slot_of(&self, Member { owner, name }: Member) -> Option<Loc> {
        let is_item = self[owner].flags.has(Flags::LIST);
        self.own_slot(owner, if is_item { Step::item(name as u32) } else { Step::member(Key::from_bits(name)) })
    }

    fn holds_resource(&self, loc: Loc) -> bool {
        self.native_ref(self.raw(loc)).is_some_and(|native| native.info.attacher().is_some())
    }

    /// Puts the slot in line to be attached, if its object is started and its value is of such a type.
    #[inline(never)]
    pub(super) fn gain_resource(&mut self, loc: Loc, why: Why) {
        if self[loc.node].flags.has(Flags::STARTED) && self.holds_resource(loc) {
            self.resources.arriving.push((self.member_at(loc), why));
            self.resources.will_change();
        }
    }

    /// The slot's native value has been overwritten, or is about to be deleted.
    #[inline(never)]
    pub(super) fn lose_resource(&mut self, loc: Loc) {
        if !self.resources.table.is_empty() {
            self.resources.send_away(self.member_at(loc), Why::Write);
        }
    }

    /// The slot has been written, and holds a native value or did.
    pub(super) fn renew_resource(&mut self, loc: Loc) {
        self.lose_resource(loc);
        self.gain_resource(loc, Why::Write);
    }

    /// Has the resources of a list's items follow them to their new indices.
    #[inline]
    pub(super) fn shift_resources(&mut self, list: NodeId, change: Change<'_>) {
        if !self.resources.table.is_empty() || self.resources.is_due {
            self.resources.shift(list, change);
        }
    }
}
