//! Asking why the tree is as it is. Nothing here changes what the game does next, or its hash.

use jc_core::explain::{Explanation, Heir, Provenance, Reference};
use jc_core::{Handle, Result, Route, Tree, Val};

use crate::path::follow;
use crate::{ToPath, World};

impl World {
    fn inquire<T>(
        &mut self,
        from: Handle,
        path: impl ToPath,
        ask: fn(&mut Tree, Val, Route<'_>) -> Result<T>,
    ) -> Result<T> {
        let answer = follow(&mut self.0, from, path, |world, from, route| ask(&mut world.tree, from, route));
        self.0.tidy();
        answer
    }

    /// Why the value at `path` is what it is: each layer, patch and write that made it, with its place. For an object,
    /// its layers. A member that is faulty, or has been unset or deleted, is explained too; one that never was is an
    /// error.
    ///
    /// Finding the places parses each file concerned once more, so ask when someone wants to know, and not in each
    /// frame.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": ["=then", 14, "=mul 3"] }"#)?;
    /// let table = r#"DOCS/main__json/hp is 42
    ///
    ///   main.json:1:19  sets 14              → 14
    ///   main.json:1:23  multiplies "=mul 3"  → 42"#;
    /// assert_eq!(world.explain(game, "hp")?.to_string(), table);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn explain(&mut self, from: Handle, path: impl ToPath) -> Result<Explanation> {
        self.inquire(from, path, Tree::explain)
    }

    /// Whether the member at `path` is its object's own, inherited, or written by the game. Of a reference, this tells
    /// of the reference and not of its target, and of a field, of the whole value. It needs no positions, and so is
    /// cheap.
    ///
    /// ```
    /// # use jc_runtime::{Provenance, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "gold": 5, "purse": "=p -r gold" }"#)?;
    /// world.set(game, "purse", 6)?;
    /// assert_eq!(world.provenance(game, "purse")?, Provenance::Own);
    /// assert_eq!(world.provenance(game, "gold")?, Provenance::Written);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn provenance(&mut self, from: Handle, path: impl ToPath) -> Result<Provenance> {
        self.inquire(from, path, Tree::provenance)
    }

    /// Whether the member at `path` is itself a reference, and where it leads. A walk that does not go into those meets
    /// each object once.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "gate": {}, "exit": "=p -w gate" }"#)?;
    /// assert_eq!(world.reference(game, "exit")?.unwrap().target.as_deref(), Some("ROOT/DOCS/main__json/gate"));
    /// assert_eq!(world.reference(game, "gate")?, None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn reference(&mut self, from: Handle, path: impl ToPath) -> Result<Option<Reference>> {
        self.inquire(from, path, Tree::reference)
    }

    /// The inheritance that the files write at and under `path`: each object that includes or copies another, or is a
    /// prefab or a mixin, in the order written, and then their bases at all removes. For an object that the game made,
    /// it is that of its source. A faulty member goes to the log, and is left out.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "mob": {}, "orc": "=p -l mob", "grub": "=p -l orc", "gold": 5 }"#)?;
    /// let paths: Vec<String> = world.inheritance(game, "grub")?.into_iter().map(|heir| heir.path).collect();
    /// assert_eq!(paths, ["DOCS/main__json/grub", "DOCS/main__json/orc", "DOCS/main__json/mob"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn inheritance(&mut self, from: Handle, path: impl ToPath) -> Result<Vec<Heir>> {
        self.look(from, path, |world, val| {
            let (heirs, faults) = world.tree.inheritance(world.tree.node(val)?);
            faults.into_iter().for_each(|fault| _ = world.report(fault));
            Ok(heirs)
        })
    }
}
