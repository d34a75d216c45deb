//! Whether one name is a slip of the fingers for another. Many names that differ by a letter are both meant, so this is
//! far stricter than [`nearest`](crate::nearest), which only adds a hint to what is known to be wrong.

/// How many names are compared with one, so that the time stays in line with the size of the game.
const MOST: usize = 4096;

/// Last letters that tell the members of a set apart.
const SERIES: [&[u8]; 6] = [b"xyzw", b"rgba", b"abcd", b"uv", b"lr", b"drs"];

/// Words that games use, and that are a letter away from one another. Two of these are both meant.
const WORDS: &str = "\
    angle ankle back band bank bid bird black blade blame blank blaze block bolt bonds bones bonus bot brand chain \
    change charge cheat chest chin click cloak clock coast cold cost could count court crate create dead draft dread \
    drift fame field fiend fight flame flat float flood floor flour food form frame fright from grace grade grave \
    hard head heard heart heat lance lane level lever loot lot meal medal metal mode model pain paint pant patch \
    path pitch place plan plane plant plate point price print prize rage range reset rest scale scare scope score \
    shade shape share shock shoot shore short shot shout skill skull slide slime slope space spare spark speak spear \
    speed spend spike spine stack stage stake star start stat state stick stock stomp stone stop store storm story \
    tail tile title trace track trade trail train trait trick wave weave word world";

/// The first in byte order of the `names` for which `written` is a slip.
pub(super) fn meant<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_word = |name: &str| WORDS.split(' ').any(|word| word == name);
    let near = names.into_iter().take(MOST).filter(|name| is_slip(written.as_bytes(), name.as_bytes()));
    near.filter(|name| !(is_word(written) && is_word(name))).min()
}

fn is_slip(written: &[u8], meant: &[u8]) -> bool {
    if written.len().abs_diff(meant.len()) > 1 || written == meant {
        return false;
    }
    if written.eq_ignore_ascii_case(meant) {
        return written.len() > 1;
    }
    let at = written.iter().zip(meant).take_while(|(a, b)| a == b).count();
    match (&written[at..], &meant[at..]) {
        ([extra, rest @ ..], others) if rest == others => {
            // `posx`, `hits` and `closed` are words of their own.
            let is_ending = matches!(extra, b'x' | b'y' | b'z' | b's') || written[..=at].ends_with(b"ed");
            is_doubled(written, at) || is_stray(written, at) && !(is_ending && ends_word(written, at))
        }
        (others, [_, rest @ ..]) if rest == others => is_doubled(meant, at) || is_stray(meant, at),
        ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b, rest) == (d, c, others) => {
            written.len() >= 3 && a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !in_series(*a, *b, &SERIES[..1])
        }
        ([a, rest @ ..], [b, others @ ..]) if rest == others => {
            let are_siblings = ends_word(written, at) && in_series(*a, *b, &SERIES);
            written.len() >= 5 && is_inner(written, at) && is_inner(meant, at) && !are_siblings
        }
        _ => false,
    }
}

fn in_series(a: u8, b: u8, series: &[&[u8]]) -> bool {
    series.iter().any(|letters| letters.contains(&a) && letters.contains(&b))
}

fn is_doubled(name: &[u8], at: usize) -> bool {
    name.len() >= 3 && is_inner(name, at) && name[at - 1] == name[at]
}

/// Whether the byte at `at` is one that could be added or left out unnoticed.
fn is_stray(name: &[u8], at: usize) -> bool {
    name.len() >= 4 && (is_inner(name, at) || name[at] == b'_' && at > 0 && at + 1 < name.len())
}

/// A small letter that does not begin a word. A slip is seldom there: `weight` is not `height`.
fn is_inner(name: &[u8], at: usize) -> bool {
    name[at].is_ascii_lowercase() && at > 0 && name[at - 1].is_ascii_alphabetic()
}

fn ends_word(name: &[u8], at: usize) -> bool {
    !name.get(at + 1).is_some_and(u8::is_ascii_lowercase)
}

#[cfg(test)]
mod tests {
    use super::meant;

    fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
        text.split_whitespace().filter_map(|pair| pair.split_once('/'))
    }

    #[test]
    fn a_letter_that_is_added_dropped_swapped_or_changed_is_a_slip() {
        let slips = "speeed/speed sped/speed helth/health haelth/health heelth/health armour/armor hpp/hp HP/hp \
            maxhp/max_hp maxHP/maxHp dgm/dmg drop/drops spee/speed speedd/speed";
        for (written, name) in pairs(slips) {
            assert_eq!(meant(written, [name]), Some(name), "{written}");
        }
    }

    #[test]
    fn siblings_and_other_words_are_not() {
        let others = "x/y X/x hp/mp hp1/hp2 hp/hp2 level10/level1 pos_x/pos_y posX/posY scalex/scaley posx/pos \
            slot_a/slot_b colorr/colorg weight/height max_hp/max_mp block/lock wood/wool closed/close hits/hit \
            player/played _speed/speed min/max same/same größe/grüße \
            rage/range stage/state store/score frame/flame heart/heat patch/path stomp/stop";
        for (written, name) in pairs(others) {
            assert_eq!(meant(written, [name]), None, "{written}");
        }
    }
}
