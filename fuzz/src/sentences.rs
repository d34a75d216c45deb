//! Lines of script that leave the stack as they found it, so that they get past the compiler.

use std::sync::LazyLock;

use fastrand::Rng;

/// The words that take no block, each with the names of its inputs and the count of its outputs.
static WORDS: LazyLock<Vec<(String, Vec<String>, usize)>> = LazyLock::new(|| {
    let plain = jc_runtime::built_in_words().filter(|word| !word.effect.contains(['[', '(']));
    let parts = plain.filter_map(|word| {
        let (inputs, outputs) = word.effect.split_once("--")?;
        let inputs = inputs.split_whitespace().map(str::to_owned).collect();
        Some((word.name.to_owned(), inputs, outputs.split_whitespace().count().min(1)))
    });
    parts.collect()
});

/// In these, `V` is a value, `O` an object, `P` a path, `N` a name, `T` a time and `S` a line.
const LINES: &str = "V !P|V ->a|O ->b|V +!P|V print|.P|( V V ) .P|^P|( O ) ^P|?P drop|.super|T wait|yield|[ V ] until|\
    V [ S ] if|V [ S ] [ S ] ifelse|[ V ] [ S ] while|3 [ ->a S ] times|70 [ drop S ] times|O [ ->b S ] each|S S|\
    O [ drop S V [ break ] if ] each|V [ return ] if|[ S ] defer|T [ S ] after ->a|T [ S ] every ->a|$a cancel|\
    [ [ S ] [ S ] ] all|[ [ S ] [ S ] ] race|O [ drop S V ] sort|O N await drop|O O spawn ->b|O destroy|O N V put|\
    O N O put|O N O strong put|O N O take put|O N O copy put|O O push|O N delete|O N O N subscribe|'P' goto|\
    'P' force_goto|O N play ->a|$a O enqueue|O start|O disable|O enable|ask ->a|again";
const VALUES: &str = "@P|@P|@P|O|N|T|$a|$a|0|1|-1|2|64|9223372036854775807|-9223372036854775808|1e308|true|false|null|\
    1 2 v2|1 2 3 v3|V V +|V V <|V V ==|V V concat|V [ V ] &&|?P|roll|'{} {}' ( V V ) format";
const OBJECTS: &str = "@P|@P|@P|@P|self|self|$b|$b|@&/&|@GAME|@CLOCK|O copy|( V V ) list|O keys|O id by_id";
const PATHS: &str = "K|K|K|K|K|K/K|K/K|K/0|&/&/K|GAME/K|$b/K|K/$a|FILE/K|CLOCK/scale";

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    /// The names of the members that the game has.
    pub names: &'a [String],
}

impl Writer<'_> {
    pub fn line(&mut self) -> String {
        self.expand("S", 0)
    }

    pub fn path(&mut self) -> String {
        self.expand("P", 0)
    }

    fn one_of(&mut self, patterns: &str, depth: u32) -> String {
        let pattern = self.rng.choice(patterns.split('|').collect::<Vec<_>>()).unwrap_or_default();
        self.expand(pattern, depth + 1)
    }

    /// Any built-in word, after inputs that suit it. It leaves `outputs` values.
    fn word(&mut self, outputs: usize, depth: u32) -> String {
        let (name, inputs, made) = &WORDS[self.rng.usize(..WORDS.len())];
        let inputs = inputs.iter().map(|input| match input.as_str() {
            "obj" | "list" | "source" | "parent" | "listener" | "owner" => "O ",
            name if name == "key" || name.starts_with('\'') => "N ",
            _ => "V ",
        });
        let after = [["", " V"], [" ->a", ""]][*made][outputs];
        format!("{}{name}{}", self.expand(&inputs.collect::<String>(), depth + 1), self.expand(after, depth + 1))
    }

    fn expand(&mut self, pattern: &str, depth: u32) -> String {
        let (mut text, letters) = (String::new(), pattern.chars().collect::<Vec<_>>());
        for (at, letter) in letters.iter().enumerate() {
            let is_alone =
                letters[at.saturating_sub(1)..].iter().take(2 + at.min(1)).filter(|c| c.is_uppercase()).count() == 1;
            text += &match letter {
                _ if !is_alone => letter.to_string(),
                'S' if depth > 3 => self.one_of("|.P|yield", depth),
                'V' | 'O' if depth > 3 => self.one_of("@P|self", depth),
                'S' | 'V' if self.rng.u8(..4) == 0 => self.word(usize::from(*letter == 'V'), depth),
                'S' => self.one_of(LINES, depth),
                'V' => self.one_of(VALUES, depth),
                'O' => self.one_of(OBJECTS, depth),
                'P' => self.one_of(PATHS, depth),
                'N' => self.one_of("'K'", depth),
                'T' => self.one_of("0|0.01|0.3|0.7|1", depth),
                'K' => self.rng.choice(self.names).map_or("x", String::as_str).to_owned(),
                _ => letter.to_string(),
            };
        }
        text
    }
}
