//! Typed slots for the state of the crates above this one.
//!
//! Every call looks a layer up, so the downcast compares a stored `TypeId` and makes no virtual call.
//! Invariant: a slot's `id` is the `TypeId` of what its box holds. Only `install` fills a slot.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};

use crate::{Hasher, World};

/// State that a crate above this one keeps in the world.
pub trait Layer: Any + Send {
    /// The layer's own slot. Layers are restored and hashed in this order.
    const SLOT: usize;

    /// The part of the layer that is game state, and so is in snapshots.
    type State: Clone + Default + Send + 'static;

    /// The game state.
    fn state(&mut self) -> &mut Self::State;

    /// Adds the game state to the world's hash.
    fn hash(&self, hasher: &mut Hasher<'_>);

    /// Runs after the whole world has been restored, to put back what lives outside snapshots.
    fn restored(_world: &mut World) {}

    /// Forgets what it has made of the definitions, such as compiled code, which a reload is about to replace.
    fn forget_definitions(&mut self) -> Option<Undo> {
        None
    }
}

/// Puts back what a layer gave up for a load that has failed.
pub type Undo = Box<dyn FnOnce(&mut World)>;

pub(crate) type Saved = Box<dyn Any + Send>;

/// A [`Layer`] with its types erased.
pub(crate) trait AnyLayer: Any + Send {
    fn save(&mut self, into: &mut Option<Saved>);
    fn restore(&mut self, from: &Option<Saved>);
    fn restored(&self) -> fn(&mut World);
    fn begin_anew(&mut self, is_reload: bool, undo: &mut Vec<Undo>);
    fn hash(&self, hasher: &mut Hasher<'_>);
}

impl<L: Layer> AnyLayer for L {
    fn save(&mut self, into: &mut Option<Saved>) {
        match into.as_mut().and_then(|saved| saved.downcast_mut::<L::State>()) {
            Some(saved) => saved.clone_from(self.state()),
            None => *into = Some(Box::new(self.state().clone())),
        }
    }

    fn restore(&mut self, from: &Option<Saved>) {
        if let Some(saved) = from.as_ref().and_then(|saved| saved.downcast_ref()) {
            self.state().clone_from(saved);
        }
    }

    fn restored(&self) -> fn(&mut World) {
        L::restored
    }

    fn begin_anew(&mut self, is_reload: bool, undo: &mut Vec<Undo>) {
        let state = std::mem::take(self.state());
        undo.push(Box::new(|world| *world.layers.get_mut::<L>().state() = state));
        undo.extend(is_reload.then(|| self.forget_definitions()).flatten());
    }

    fn hash(&self, hasher: &mut Hasher<'_>) {
        Layer::hash(self, hasher);
    }
}

pub(crate) const SLOTS: usize = 8;

struct Slot {
    id: TypeId,
    layer: Option<Box<dyn AnyLayer>>,
}

/// The layers of one world.
pub struct Layers([Slot; SLOTS]);

impl Default for Layers {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Slot { id: TypeId::of::<()>(), layer: None }))
    }
}

impl Layers {
    /// Puts `layer` in its slot.
    pub fn install<L: Layer>(&mut self, layer: L) {
        assert!(self.0[L::SLOT].layer.is_none(), "two layers want slot {}", L::SLOT);
        self.0[L::SLOT] = Slot { id: TypeId::of::<L>(), layer: Some(Box::new(layer)) };
    }

    /// The layer of type `L`, which has to be installed.
    #[inline(always)]
    pub fn get<L: Layer>(&self) -> &L {
        match &self.0[L::SLOT] {
            // SAFETY: by the invariant, the box holds an `L`.
            Slot { id, layer: Some(layer) } if *id == TypeId::of::<L>() => unsafe { &*(&raw const **layer).cast() },
            _ => missing(),
        }
    }

    /// The layer of type `L`, which has to be installed.
    #[inline(always)]
    pub fn get_mut<L: Layer>(&mut self) -> &mut L {
        match &mut self.0[L::SLOT] {
            // SAFETY: by the invariant, the box holds an `L`.
            Slot { id, layer: Some(layer) } if *id == TypeId::of::<L>() => unsafe { &mut *(&raw mut **layer).cast() },
            _ => missing(),
        }
    }

    pub(crate) fn hash(&self, hasher: &mut Hasher<'_>) {
        self.0.iter().filter_map(|slot| slot.layer.as_deref()).for_each(|layer| layer.hash(hasher));
    }

    pub(crate) fn each(&mut self) -> impl Iterator<Item = (usize, &mut dyn AnyLayer)> {
        self.0.iter_mut().enumerate().filter_map(|(index, slot)| Some((index, slot.layer.as_deref_mut()?)))
    }
}

#[cold]
fn missing() -> ! {
    panic!("a layer is used that was not installed")
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Counter<const N: usize>(u32);

    impl<const N: usize> Layer for Counter<N> {
        const SLOT: usize = 3;
        type State = u32;

        fn state(&mut self) -> &mut u32 {
            &mut self.0
        }

        fn hash(&self, _: &mut Hasher<'_>) {}
    }

    #[test]
    fn the_cast_agrees_with_any() {
        let mut layers = Layers::default();
        layers.install(Counter::<1>(7));
        layers.get_mut::<Counter<1>>().0 += 1;
        let safe: &dyn Any = layers.0[3].layer.as_deref().unwrap();
        assert!(std::ptr::eq(safe.downcast_ref::<Counter<1>>().unwrap(), layers.get()));
        assert_eq!(layers.get::<Counter<1>>().0, 8);
    }

    #[test]
    #[should_panic(expected = "not installed")]
    fn another_type_in_the_slot_is_not_cast() {
        let mut layers = Layers::default();
        layers.install(Counter::<1>(7));
        layers.get::<Counter<2>>();
    }
}
