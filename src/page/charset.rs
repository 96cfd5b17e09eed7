//! `--charset`: the characters that may be drawn, and what replaces each glyph in ASCII.

/// The characters that charts and lines may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Charset {
    #[default]
    Blocks,
    Braille,
    Ascii,
}

impl crate::util::choice::Choice for Charset {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Blocks, "blocks", "box and block characters, which every terminal font has"),
        (Self::Braille, "braille", "finer curves, if the font has braille"),
        (Self::Ascii, "ascii", "nothing but ASCII"),
    ];
}

/// The nearest that ASCII has to one of our own glyphs.
pub(crate) fn ascii(glyph: char) -> char {
    match glyph {
        '─' | '┄' | '−' => '-',
        '━' => '=',
        '±' | '┛' | '┓' | '┏' | '┗' => '+',
        '│' | '┃' | '┤' | '▏' => '|',
        '╭' | '╮' | '╰' | '╯' | '├' | '┬' | '┴' | '┼' => '+',
        '▁' | '▂' | '·' | '░' => '.',
        '▃' | '▄' | '▅' | '▒' => ':',
        '▆' | '▇' | '█' | '■' | '▓' => '#',
        '□' => '=',
        '●' | '◆' => '*',
        '○' | '◇' => 'o',
        '◐' | '…' => '~',
        '▶' | '▸' | '›' | '→' | '≥' => '>',
        '◀' | '‹' | '←' => '<',
        '▼' | '▾' | '↓' => 'v',
        '▲' | '↑' => '^',
        '×' => 'x',
        '✓' => 'y',
        'φ' => 'p',
        'µ' => 'u',
        other => other,
    }
}
