//! Source code as coloured lines.

use tree_sitter::Node;

use crate::page::{Phrase, Styled, Tone};
use crate::syntax;

/// One phrase for each line of `code`, which is part of the file at `path`.
pub(crate) fn highlight(path: &str, code: &str) -> Vec<Phrase> {
    let mut tones = vec![Tone::Plain; code.len()];
    let tree = syntax::is_python(path).then(|| syntax::parse(code));
    let mut ahead = Vec::from_iter(tree.as_ref().map(|tree| (tree.root_node(), None)));
    while let Some((node, parent)) = ahead.pop() {
        tone(node, parent).into_iter().for_each(|tone| tones[node.byte_range()].fill(tone));
        ahead.extend(node.children(&mut node.walk()).map(|child| (child, Some(node))));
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

fn tone(node: Node<'_>, parent: Option<Node<'_>>) -> Option<Tone> {
    let is_defined = || {
        parent.is_some_and(|parent| {
            parent.kind().ends_with("definition") && parent.child_by_field_name("name") == Some(node)
        })
    };
    match node.kind() {
        "comment" => Some(Tone::Dim),
        "string" | "integer" | "float" | "true" | "false" | "none" => Some(Tone::Literal),
        "interpolation" => Some(Tone::Plain),
        "decorator" => Some(Tone::Accent),
        "identifier" if is_defined() => Some(Tone::Accent),
        word if !node.is_named() && word.starts_with(char::is_alphabetic) => Some(Tone::Keyword),
        _ => None,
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
