//! The curves of a tween. They use `libm`, so that every platform agrees.

use std::f64::consts::{FRAC_PI_2, TAU};

use jc_core::{Error, ErrorKind, Result, nearest};

type Curve = fn(f64) -> f64;

/// Each as it eases in. The other two ways are mirror images of that.
const CURVES: [(&str, Curve); 10] = [
    ("sine", |t| 1.0 - libm::cos(t * FRAC_PI_2)),
    ("quad", |t| t * t),
    ("cubic", |t| t * t * t),
    ("quart", |t| t * t * t * t),
    ("quint", |t| t * t * t * t * t),
    ("expo", swell),
    ("circ", |t| 1.0 - libm::sqrt(1.0 - t * t)),
    // This much overshoots by a tenth.
    ("back", |t| t * t * (t + 1.70158 * (t - 1.0))),
    ("elastic", |t| swell(t) * libm::cos((1.0 - t) * TAU / 0.3)),
    ("bounce", bounce),
];

fn swell(t: f64) -> f64 {
    if t == 0.0 { 0.0 } else { libm::exp2(10.0 * (t - 1.0)) }
}

/// Three arcs and half of a fourth, each twice as wide as the last.
fn bounce(t: f64) -> f64 {
    let arcs = [(0.125, 0.125), (0.5, 0.25), (1.25, 0.5), (2.75, 1.0)];
    let height = |(middle, radius): (f64, f64)| radius * radius - (2.75 * t - middle) * (2.75 * t - middle);
    arcs.into_iter().map(height).fold(0.0, f64::max)
}

/// How far along a tween with the easing `name` is, when the part `t` of its time has passed.
pub(super) fn ease(name: &str, t: f64) -> Result<f64> {
    let (way, curve) = name.rsplit_once('_').unwrap_or((name, ""));
    match (way, CURVES.iter().find(|(known, _)| *known == curve)) {
        _ if name == "linear" => Ok(t),
        ("in", Some((_, curve))) => Ok(curve(t)),
        ("out", Some((_, curve))) => Ok(1.0 - curve(1.0 - t)),
        ("in_out", Some((_, curve))) if t < 0.5 => Ok(curve(2.0 * t) / 2.0),
        ("in_out", Some((_, curve))) => Ok(1.0 - curve(2.0 - 2.0 * t) / 2.0),
        _ => {
            let error = Error::new(ErrorKind::Content, format!("`{name}` is not an easing"));
            Err(nearest(
                error.with_help("an easing is `linear`, or such as `out_quad`"),
                name,
                names().iter().map(String::as_str),
            ))
        }
    }
}

fn names() -> Vec<String> {
    let eased = CURVES.iter().flat_map(|(curve, _)| ["in", "out", "in_out"].map(|way| format!("{way}_{curve}")));
    eased.chain(["linear".to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_goes_from_zero_to_one_without_a_jump() {
        for name in names() {
            let points: Vec<f64> = (0..=4000).map(|step| ease(&name, f64::from(step) / 4000.0).unwrap()).collect();
            assert!(points[0].abs() < 1e-12 && (points[4000] - 1.0).abs() < 1e-12, "{name}");
            assert!(points.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.03), "{name}");
        }
    }

    #[test]
    fn the_curves_have_their_usual_values() {
        let known = [
            ("in_quad", 0.5, 0.25),
            ("out_cubic", 0.5, 0.875),
            ("in_out_quad", 0.25, 0.125),
            ("in_back", 0.5, -0.0876975),
            ("out_bounce", 0.5, 0.765625),
            ("out_elastic", 0.5, 1.015625),
            ("in_expo", 0.5, 0.03125),
        ];
        known.into_iter().for_each(|(name, t, value)| assert!((ease(name, t).unwrap() - value).abs() < 1e-9, "{name}"));
    }
}
