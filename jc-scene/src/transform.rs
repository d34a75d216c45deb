//! An object's place in the world, through its own transform and those of the objects around it.

use jc_core::{Flags, Intent, Key, NodeId, Result, Step, Tree, V3};

use crate::component::{TRANSFORM, is_of};

/// Three rows of four: a point `p` goes to `row · (p, 1)` for each.
pub type Matrix = [[f64; 4]; 3];

const IDENTITY: Matrix = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

pub(crate) const MEMBER: Key = Key::new(TRANSFORM);

/// Reads the members that a place depends on, and watches each object that has one.
pub(crate) struct Reading<'a> {
    pub tree: &'a mut Tree,
    watches: bool,
    /// One of them is a reference or is included by one, so it can change with no write to a watched object.
    pub is_restless: bool,
}

impl<'a> Reading<'a> {
    pub fn new(tree: &'a mut Tree, watches: bool) -> Self {
        Self { tree, watches, is_restless: false }
    }

    /// The member `name`, which is a vector, or a number that `spread` makes one of. A `v2` has `flat` for its `z`.
    pub fn vector(&mut self, node: NodeId, name: &str, flat: f32, spread: Option<fn(f32) -> [f32; 3]>) -> Result<V3> {
        let step = Step::member(Key::new(name));
        if self.watches {
            self.tree.watch(node);
        }
        let val = match self.tree.peek(node, &[step]) {
            Some(val) => val,
            None => {
                let val = self.tree.member(node, step, Intent::Look);
                self.is_restless |= self.tree.peek(node, &[step]).is_none();
                val?.ok_or_else(|| self.tree.missing(node, name))?
            }
        };
        let lanes = val.lane(0).zip(val.lane(1)).map(|(x, y)| [x, y, val.lane(2).unwrap_or(flat)]);
        let lanes = lanes.or_else(|| Some(spread?(val.to_number()? as f32)));
        let wanted = if spread.is_some() { "a number or a vector" } else { "a vector" };
        let wrong = || self.tree.wrong_kind(&format!("{wanted} as `{name}` of {}", self.tree.describe(node)), val);
        lanes.map(|[x, y, z]| V3 { x, y, z }).ok_or_else(wrong)
    }

    /// The transform that `object` itself holds. For what is started, only one that is started counts.
    fn transform_of(&mut self, object: NodeId, started: bool) -> Option<NodeId> {
        if self.tree.flags(object).has(Flags::LIST) || !self.tree.has_own(object, MEMBER) {
            return None;
        }
        let node = self.tree.member(object, Step::member(MEMBER), Intent::Look).ok()??.to_node()?;
        let counts = self.tree.parent(node) == Some(object) && (!started || self.tree.flags(node).has(Flags::STARTED));
        (counts && is_of(self.tree, node, TRANSFORM)).then_some(node)
    }

    fn local(&mut self, transform: NodeId) -> Result<Matrix> {
        let pos = self.vector(transform, "pos", 0.0, None)?;
        let rotation = self.vector(transform, "rotation", 0.0, Some(|angle| [0.0, 0.0, angle]))?;
        let scale = self.vector(transform, "scale", 1.0, Some(|scale| [scale; 3]))?;
        let turn = |angle: f32| if angle == 0.0 { (0.0, 1.0) } else { libm::sincos(angle.into()) };
        let [(sx, cx), (sy, cy), (sz, cz)] = [rotation.x, rotation.y, rotation.z].map(turn);
        let rows = [
            ([cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx], pos.x),
            ([cx * sz, cx * cz, -sx], pos.y),
            ([cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx], pos.z),
        ];
        let [x, y, z] = crate::shape::lanes(scale);
        Ok(rows.map(|(row, pos)| [row[0] * x, row[1] * y, row[2] * z, pos.into()]))
    }

    pub fn matrix(&mut self, object: NodeId) -> Result<Matrix> {
        let (mut matrix, mut next, started) = (None, Some(object), self.tree.flags(object).has(Flags::STARTED));
        while let Some(object) = next {
            if let Some(outer) =
                self.transform_of(object, started).map(|transform| self.local(transform)).transpose()?
            {
                matrix = Some(matrix.map_or(outer, |inner| product(outer, inner)));
            }
            next = self.tree.parent(object);
        }
        Ok(matrix.unwrap_or(IDENTITY))
    }
}

fn product(outer: Matrix, inner: Matrix) -> Matrix {
    let cell = |row: [f64; 4], column: usize| {
        row[0] * inner[0][column]
            + row[1] * inner[1][column]
            + row[2] * inner[2][column]
            + if column == 3 { row[3] } else { 0.0 }
    };
    outer.map(|row| [0, 1, 2, 3].map(|column| cell(row, column)))
}

/// From the space of `object`, or of the object that holds it, to the world's.
pub fn matrix(tree: &mut Tree, object: NodeId) -> Result<Matrix> {
    Reading::new(tree, false).matrix(object)
}

pub(crate) fn apply(matrix: Matrix, point: V3) -> V3 {
    let [x, y, z] = crate::shape::lanes(point);
    let [x, y, z] = matrix.map(|row| (row[0] * x + row[1] * y + row[2] * z + row[3]) as f32);
    V3 { x, y, z }
}
