//! The tree to an [`Image`](crate::image::Image), and back under the same files or others.
//!
//! Saving only looks. Loading builds a whole new state beside the old one, and runs no script, so it can be given up at
//! any point. It trusts nothing in the image: what makes no sense there is an error.

mod homeless;
mod loader;
mod members;
mod moved;
mod natives;
mod places;
mod report;
mod resolve;
mod saver;
mod texts;
mod values;

pub use self::loader::{Loaded, Loader};
pub use self::report::{Change, ChangeKind};
pub use self::saver::Saver;
use std::mem::{replace, take};

use super::{Flags, Node, NodeId, State, Tree};
use crate::explain::Notes;
use crate::image::flag;
use crate::{Defs, NativeValue};

/// The flags that a save keeps as they are.
const FLAGS: [(Flags, u16); 10] = [
    (Flags::STARTED, flag::STARTED),
    (Flags::DISABLED, flag::DISABLED),
    (Flags::PREFAB, flag::PREFAB),
    (Flags::REMOVED, flag::REMOVED),
    (Flags::DIRTY, flag::DIRTY),
    (Flags::RESHAPED, flag::RESHAPED),
    (Flags::SHIFTED, flag::SHIFTED),
    (Flags::UNBOUND, flag::UNBOUND),
    (Flags::AIMED_AT, flag::AIMED_AT),
    (Flags::HOST_OWNED, flag::HOST_OWNED),
];

/// The node that each object of an image has or had in one world, or the default id if it has none.
pub type Numbering = Vec<NodeId>;

/// What passes through a reload beside the image.
#[derive(Default)]
pub struct Memory {
    natives: Vec<NativeValue>,
    /// For entries of the table of handles, what each names.
    handles: Vec<(u32, Named)>,
    lent: Vec<u32>,
}

enum Named {
    /// An object, the place of the first step if that is in the files, and the steps.
    Part(u32, Option<u32>, Box<[crate::Step]>),
    Method(u32),
}

/// What a load sets aside, to put back if it fails.
pub(crate) struct Former {
    state: State,
    definitions: Option<(Defs, super::Tails, Notes)>,
}

impl Tree {
    /// Begins a game in which nothing has happened, over `defs` or else the same definitions.
    pub(crate) fn begin_anew(&mut self, defs: Option<Defs>) -> Former {
        let definitions =
            defs.map(|defs| (replace(&mut self.defs, defs), take(&mut self.tails), take(&mut self.notes)));
        let (def, flags) = (self.defs.root, Flags::STATIC.or(Flags::MADE));
        let root = Node { generation: NodeId::ROOT.generation, ..self.new_node(def, flags) };
        let state = replace(&mut self.state, State { nodes: vec![root], ..State::default() });
        self.place_nodes.clear();
        self.allowance = 0;
        Former { state, definitions }
    }

    pub(crate) fn go_back(&mut self, Former { state, definitions }: Former) {
        self.state = state;
        if let Some(definitions) = definitions {
            (self.defs, self.tails, self.notes) = definitions;
        }
        self.place_nodes.clear();
        self.allowance = 0;
    }
}
