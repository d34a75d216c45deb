//! Timing two sides in turn, so that a noisy machine slows both alike.

use std::time::Instant;

use crate::Result;

const ROUNDS: usize = 15;

/// One side of a row.
pub trait Side {
    /// The work that is timed.
    fn work(&mut self) -> Result<()>;

    /// A number that depends on all the work so far.
    fn checksum(&mut self) -> Result<f64>;
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a row, in nanoseconds for each of the `items` in one round of work.
pub fn compare(row: &str, items: usize, ours: &mut dyn Side, peer: &mut dyn Side, peer_name: &str) -> Result<()> {
    let time = |side: &mut dyn Side| {
        let start = Instant::now();
        side.work().map(|()| start.elapsed().as_secs_f64() * 1e9 / items as f64)
    };
    let mut rounds = Vec::new();
    // The first round warms both up, and does not count.
    for _ in 0..=ROUNDS {
        rounds.push((time(ours)?, time(peer)?));
        let (our_sum, peer_sum) = (ours.checksum()?, peer.checksum()?);
        if our_sum != peer_sum {
            return Err(format!("{row}: the checksums differ: ours is {our_sum}, and the peer's {peer_sum}").into());
        }
    }
    let of = |pick: fn(&(f64, f64)) -> f64| median(rounds[1..].iter().map(pick).collect());
    let (ours, peer, ratio) = (of(|round| round.0), of(|round| round.1), of(|round| round.1 / round.0));
    println!(
        r#"{{"row": "{row}", "unit": "ns", "ours": {ours:.1}, "peer": {peer:.1}, "peer_name": "{peer_name}", "ratio": {ratio:.2}}}"#
    );
    Ok(())
}
