//! Source code as coloured lines.

use crate::language;
use crate::language::syntax::Token;
use crate::page::{Phrase, Styled, Tone};

/// One phrase for each line of `code`, which is part of the file at `path`.
pub(crate) fn highlight(path: &str, code: &str) -> Vec<Phrase> {
    let mut tones = vec![Tone::Plain; code.len()];
    if let Some(syntax) = language::of_path(path) {
        for (bytes, token) in syntax.highlights(code) {
            tones[bytes].fill(tone(token));
        }
    }
    let mut start = 0;
    let lines = code.split('\n').map(|line| {
        let mut phrase = Phrase::default();
        for run in tones[start..start + line.len()].chunk_by(PartialEq::eq) {
            phrase.push(code.get(start..start + run.len()).tone(run[0]));
            start += run.len();
        }
        start += 1;
        phrase
    });
    lines.collect()
}

fn tone(token: Token) -> Tone {
    match token {
        Token::Comment => Tone::Dim,
        Token::Literal => Tone::Literal,
        Token::Keyword => Tone::Keyword,
        Token::Heading => Tone::Accent,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_follow_the_syntax_across_lines() {
        let lines = highlight("a.py", "def é(x):\n    return '''if\n# 2''' # if");
        let pieces = lines.iter().flat_map(|line| &line.0).filter(|piece| piece.look.tone != Tone::Plain);
        let coloured: Vec<_> = pieces.map(|piece| (piece.text.as_str(), piece.look.tone)).collect();
        use Tone::*;
        let expected = [
            ("def", Keyword),
            ("é", Accent),
            ("return", Keyword),
            ("'''if", Literal),
            ("# 2'''", Literal),
            ("# if", Dim),
        ];
        assert_eq!(coloured, expected);
        assert_eq!(highlight("a.txt", "def f"), ["def f".into()]);
    }
}
