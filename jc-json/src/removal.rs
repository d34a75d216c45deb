//! Telling a mod's file that removes another from one that is laid over it, without parsing either.

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token::{
    self, CloseBrace, CloseBracket, Colon, Comma, CommentBlock, CommentLine, OpenBrace, OpenBracket,
};

/// The tokens of the longest spelling, with a comma at its end.
const LONGEST: usize = 6;

/// Whether `text` is the form `unset`, in any of its three spellings, and nothing else.
pub(crate) fn is_removal(text: &str) -> bool {
    let (mut scanner, mut tokens) = (Scanner::new(text, &crate::exact::OPTIONS), Vec::new());
    while tokens.len() <= LONGEST {
        match scanner.scan() {
            Ok(Some(CommentLine(_) | CommentBlock(_))) => {}
            Ok(Some(token)) => tokens.push(token),
            Ok(None) => break,
            Err(_) => return false,
        }
    }
    if let [.., Comma, CloseBrace | CloseBracket] = tokens[..] {
        tokens.remove(tokens.len() - 2);
    }
    match &tokens[..] {
        [Token::String(form)] | [OpenBracket, Token::String(form), CloseBracket] => form.trim_end() == "=unset",
        [OpenBrace, Token::String(key), Colon, Token::String(name), CloseBrace] => {
            key == "=" && name.trim_end() == "unset"
        }
        _ => false,
    }
}
