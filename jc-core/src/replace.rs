//! Putting another game in the place of the running one: a load, a reload, or a new game.

use crate::{Defs, Error, ErrorKind, Loaded, Result, Why, World};

impl World {
    /// Has `build` fill a world in which nothing has happened, and then puts the running game back, whatever came of it.
    pub fn try_game<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut built = None;
        let given_up = self.replace_game(None, |world| -> Result<(Loaded, ())> {
            built = Some(build(world)?);
            Err(Error::new(ErrorKind::Invalid, "the game was only tried"))
        });
        built.ok_or_else(|| given_up.err().expect("the trial always fails"))
    }

    /// Has `build` fill a world in which nothing has happened, over `defs` or else the same definitions.
    /// If that fails, the game is as it was. No script runs, and none may in `build`.
    pub fn replace_game<T>(
        &mut self,
        defs: Option<Defs>,
        build: impl FnOnce(&mut Self) -> Result<(Loaded, T)>,
    ) -> Result<(Loaded, T)> {
        self.tidy();
        let is_reload = defs.is_some();
        let (former, mut undo) = (self.tree.begin_anew(defs), Vec::new());
        self.layers.each().for_each(|(_, layer)| layer.begin_anew(is_reload, &mut undo));
        let (mut loaded, rest) = match self.without_pruning(build) {
            Ok(built) => built,
            Err(error) => {
                self.tree.go_back(former);
                undo.into_iter().for_each(|undo| undo(self));
                return Err(error);
            }
        };
        if is_reload {
            self.forget_snapshots();
            self.rename_handles(std::mem::take(&mut loaded.handles));
        }
        self.restore_handles();
        let afterwards: Vec<fn(&mut Self)> = self.layers.each().map(|(_, layer)| layer.restored()).collect();
        afterwards.into_iter().for_each(|restored| restored(self));
        // Any save has at least its root.
        let why = if loaded.nodes.is_empty() { Why::Clear } else { Why::Load };
        self.rebuild_resources(&loaded.fresh, if is_reload { Why::Reload } else { why });
        Ok((loaded, rest))
    }
}
