//! What Python heeds when it compiles a file, but leaves out of the syntax tree.

use std::sync::LazyLock;

use regex::Regex;
use ruff_python_ast::token::TokenKind;
use ruff_text_size::{Ranged, TextRange};

use super::file::File;

/// The encoding that a comment on the first or second line names, unless it is the default.
pub(super) fn encoding(source: &str) -> Option<String> {
    static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-_.a-zA-Z0-9]+)";
        Regex::new(pattern).expect("the pattern is well formed")
    });
    let name = CODING_LINE.captures(source)?[1].to_lowercase().replace('_', "-");
    if name == "utf-8" || name == "utf8" { None } else { Some(name) }
}

/// The first letter of each invalid escape in a part of a file, such as the `d` of `"\d"`, sorted. Python
/// warns of these, and under `-W error` cannot import the file.
pub(super) fn invalid_escapes(part: TextRange, file: &File<'_>) -> Vec<char> {
    let mut found = Vec::new();
    for token in file.tokens(part.start(), part.end()) {
        if matches!(token.kind(), TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle)
            && let Some(flags) = token.string_flags()
            && !flags.is_raw_string()
        {
            let mut rest = file.text(token.range());
            while let Some((_, escape)) = rest.split_once('\\') {
                // Only a field can follow a backslash that ends the token.
                let letter = escape.chars().next().unwrap_or('{');
                if !is_valid(letter, escape, flags.is_byte_string()) {
                    found.push(letter);
                }
                rest = escape.get(letter.len_utf8()..).unwrap_or_default();
            }
        }
    }
    found.sort_unstable();
    found
}

/// `escape` is the text after a backslash, and starts with `letter`.
fn is_valid(letter: char, escape: &str, is_in_bytes: bool) -> bool {
    match letter {
        // An octal escape goes up to `\377`.
        '4'..='7' => !matches!(escape.as_bytes(), [_, b'0'..=b'7', b'0'..=b'7', ..]),
        'N' | 'u' | 'U' => !is_in_bytes,
        _ => "\n\\'\"abfnrtvx0123".contains(letter),
    }
}
