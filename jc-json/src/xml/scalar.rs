//! What a text stands for. XML has no quotes that set strings apart, so a text that could mean two things draws a warning.

use jc_core::Val;

/// The value, or `None` for a string or a form, and what is doubtful about that.
pub(super) struct Reading {
    pub val: Option<Val>,
    pub doubt: Option<&'static str>,
}

fn text(doubt: &'static str) -> Reading {
    Reading { val: None, doubt: Some(doubt) }
}

const TEXT: Reading = Reading { val: None, doubt: None };

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn read(written: &str) -> Reading {
    match written.trim_matches(super::is_space) {
        word @ ("true" | "false") => Reading { val: Some(Val::bool(word == "true")), doubt: None },
        word if word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false") => {
            text("is read as text, since a bool is `true` or `false`")
        }
        "null" => text("is read as text, since null is an element with `jc:type=\"null\"`"),
        word => number(word),
    }
}

fn number(word: &str) -> Reading {
    let bare = word.strip_suffix(['f', 'F']).unwrap_or(word);
    let unsigned = bare.strip_prefix(['-', '+']).unwrap_or(bare);
    if unsigned.split_once(',').is_some_and(|(a, b)| [a, b].iter().all(|part| !part.is_empty() && are_digits(part))) {
        return text("is read as text, since a number has no comma");
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unzip();
    let mantissa = mantissa.unwrap_or(unsigned);
    let (whole, fraction) = mantissa.split_once('.').unzip();
    let whole = whole.unwrap_or(mantissa);
    // Parsing checks the exponent, and that there is a digit. By itself it would also take `inf` and `nan`.
    let is_decimal = are_digits(whole) && fraction.is_none_or(are_digits);
    let Some(float) = bare.parse::<f64>().ok().filter(|_| is_decimal) else { return TEXT };

    let has_suffix = bare.len() < word.len();
    // Without a point or a signed exponent, `12e3` and `12345f` are as likely to be colours or ids.
    let may_be_hex = fraction.is_none() && exponent.is_none_or(are_digits);
    if whole.len() > 1 && whole.starts_with('0') {
        return text("is read as text, since a number has no zero in front");
    } else if word.starts_with('+') {
        return text("is read as text, since a number has no `+` in front");
    } else if has_suffix && may_be_hex {
        return text("is read as text, since a float with an `f` has a point, as in `5.0f`");
    } else if !float.is_finite() {
        return text("is read as text, since it is too large for a 64-bit float");
    } else if let Ok(int) = bare.parse() {
        return Reading { val: Some(Val::int(int)), doubt: None };
    }
    let doubt = match (fraction.map(str::as_bytes), exponent) {
        (None, None) => Some("does not fit in 64 bits, and becomes a float"),
        (None, Some(_)) if may_be_hex && whole.len() > 1 => Some("is read as a number with an exponent"),
        // A version, such as 1.10. Programs that write a fixed number of places write more than two.
        (Some([b'1'..=b'9', b'0']), None) if !has_suffix && unsigned == bare && !whole.is_empty() => {
            Some("is read as a number, and so loses its last zero")
        }
        _ => None,
    };
    Reading { val: Some(Val::float(float)), doubt }
}
