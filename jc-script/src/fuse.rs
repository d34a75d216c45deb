//! One instruction for a run of them that games write all the time.
//!
//! It takes the place of the first, and passes over the rest. Those stay, so positions, jumps and steps are as they were.

use crate::op::{Op, Reg};

/// The instruction for the run that `ops` begin with. The registers from `first_stack` on are dead once they are popped.
pub(crate) fn fused(ops: &[Op], first_stack: Reg) -> Option<Op> {
    match *ops {
        [Op::Mul { to, a, b }, Op::Add { to: sum, a: other, b: product }, ..] if product == to && other != to => {
            Some(Op::MulAdd { to, a, b, sum, other })
        }
        [one, two, Op::SkipOr { a, b, goal } | Op::SkipAnd { a, b, goal }, ..] if a >= first_stack && b > a => {
            let is_inside = matches!(ops[2], Op::SkipAnd { .. });
            let (one, two) = (bound(one, a, is_inside)?, bound(two, b, is_inside)?);
            let (low, high) = if one.is_low { (one, two) } else { (two, one) };
            let is_range = low.is_low && !high.is_low && low.of == high.of && low.of < a;
            is_range.then_some(Op::SkipRange { a: low.of, is_inside, low: low.at, high: high.at, goal })
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Bound {
    of: Reg,
    at: f32,
    is_low: bool,
}

/// The end of a range that `op` tests into `result`, if that is exact in 32 bits.
fn bound(op: Op, result: Reg, is_inside: bool) -> Option<Bound> {
    let (to, of, k, is_low) = match (op, is_inside) {
        (Op::LessK { to, a, k }, false) | (Op::AtLeastK { to, a, k }, true) => (to, a, k, true),
        (Op::MoreK { to, a, k }, false) | (Op::AtMostK { to, a, k }, true) => (to, a, k, false),
        _ => return None,
    };
    (to == result && f64::from(k as f32) == k).then_some(Bound { of, at: k as f32, is_low })
}
