//! The way down through a subtree, which references can make endless.

use std::borrow::Cow;

use jc_core::{Error, ErrorKind, Kind, Result, Tree, Val};

use super::fault::Fault;

/// One pass over a subtree.
pub struct Walk<'w> {
    pub world: &'w mut jc_core::World,
    /// How many more values it may meet. References that share a target can double their number at each level.
    left: u32,
}

/// How a value was reached from its holder.
#[derive(Clone, Copy)]
pub enum Part {
    At(u32),
    /// By a name that the holder has from a base, or for a file.
    Named(&'static str),
}

/// A glance at a value, and those that led to it.
pub struct Trail<'a> {
    pub val: Val,
    from: Option<(&'a Trail<'a>, Part)>,
    depth: u32,
}

impl Trail<'_> {
    pub fn top(val: Val) -> Self {
        Self { val, from: None, depth: 0 }
    }

    /// The trail to a part, whose glance is `val`.
    #[inline(always)]
    pub fn to(&self, part: Part, val: Val) -> Trail<'_> {
        Trail { val, from: Some((self, part)), depth: self.depth + 1 }
    }

    /// Each step that led here and where it was taken from, the last first.
    pub fn parts_outwards(&self) -> impl Iterator<Item = (&Trail<'_>, Part)> {
        self.outwards().map_while(|trail| trail.from)
    }

    fn outwards(&self) -> impl Iterator<Item = &Trail<'_>> {
        std::iter::successors(Some(self), |trail| Some(trail.from?.0))
    }
}

impl<'w> Walk<'w> {
    pub fn new(world: &'w mut jc_core::World) -> Self {
        Self { left: world.tree.defs.limits.expansion, world }
    }

    #[inline(always)]
    pub fn kind(&self, trail: &Trail<'_>) -> Kind {
        self.world.tree.glanced_kind(trail.val)
    }

    #[inline]
    pub fn name(&self, holder: &Trail<'_>, part: Part) -> Cow<'_, str> {
        match part {
            Part::At(pos) => {
                self.world.tree.part_name(holder.val, pos).map_or_else(|| index_name(pos).into(), Cow::from)
            }
            Part::Named(name) => name.into(),
        }
    }

    /// Counts one more value.
    #[inline(always)]
    pub fn count(&mut self) -> Result<()> {
        self.left = self.left.checked_sub(1).ok_or_else(|| self.world.tree.defs.limits.expansion_error())?;
        Ok(())
    }

    /// Goes down to a part.
    #[inline]
    pub fn descend<'a>(&mut self, holder: &'a Trail<'a>, part: Part) -> Result<Trail<'a>> {
        self.count()?;
        let tree = &mut self.world.tree;
        let val = match part {
            Part::At(pos) => tree.glance(holder.val, pos)?,
            Part::Named(name) => {
                let steps = [jc_core::Step::named(name)];
                tree.read(holder.val, jc_core::Route::here(&steps), jc_core::Intent::Look)?
            }
        };
        Ok(holder.to(part, val))
    }

    /// Fails if an object or list is too deep to be looked into. A type may go round a cycle and then stop, so only here
    /// is one an error.
    #[inline(always)]
    pub fn open(&self, trail: &Trail<'_>) -> Result<()> {
        if trail.depth < self.world.tree.defs.limits.nesting { Ok(()) } else { self.open_too_deep(trail) }
    }

    #[cold]
    fn open_too_deep(&self, trail: &Trail<'_>) -> Result<()> {
        let tree = &self.world.tree;
        if !matches!(self.kind(trail), Kind::Object | Kind::List) {
            return Ok(());
        }
        let nodes: Vec<_> = trail.outwards().filter_map(|trail| trail.val.to_node()).collect();
        match (0..nodes.len()).rfind(|index| nodes[..*index].contains(&nodes[*index])) {
            None => Err(tree.defs.limits.nesting_error()),
            Some(index) => {
                let message = format!("references lead in a cycle through {}", tree.describe(nodes[index]));
                Err(Error::new(ErrorKind::Invalid, message))
            }
        }
    }

    /// The value, with a node if it is an object or a list.
    pub fn with_node(&mut self, trail: &Trail<'_>) -> Result<Val> {
        match trail.from {
            Some((holder, Part::At(pos))) if Tree::lacks_node(trail.val) => {
                self.with_node(holder).and_then(|holder| self.world.tree.part_with_node(holder, pos))
            }
            _ => Ok(trail.val),
        }
    }

    /// Gives a fault that has no place yet that of `trail`. A field has the place of its vector or native value.
    #[cold]
    pub fn place(&mut self, trail: &Trail<'_>, mut fault: Fault) -> Fault {
        if !std::mem::replace(&mut fault.is_placed, true) {
            fault.error = self.world.tree.at_glance(trail.val, fault.error);
            let is_field = |holder| !matches!(self.kind(holder), Kind::Object | Kind::List);
            let member = trail.parts_outwards().find(|(holder, _)| !is_field(holder));
            if let Some((holder, Part::At(pos))) = member {
                fault.error = self.world.tree.at_part(holder.val, pos, fault.error);
            }
        }
        fault
    }
}

#[cold]
fn index_name(index: u32) -> String {
    index.to_string()
}
