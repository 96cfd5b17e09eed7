//! Cuts, pads and wraps phrases by display width.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::phrase::{Phrase, Piece, phrase_of};

/// A space at which a line does not break. Wrapping turns it into an ordinary space.
pub(crate) const NO_BREAK: &str = "\u{a0}";

impl Phrase {
    /// Each grapheme, with the cells that it takes.
    fn glyphs(&self) -> impl Iterator<Item = (Range<usize>, &str, &Piece)> {
        let glyphs =
            self.0.iter().flat_map(|piece| piece.text.graphemes(true).map(move |text| (text, piece)));
        glyphs.scan(0, |end, (text, piece)| {
            let start = std::mem::replace(end, *end + text.width());
            Some((start..*end, text, piece))
        })
    }

    /// The graphemes that lie wholly within `cells`.
    pub fn slice(&self, cells: Range<usize>) -> Self {
        let mut part = Self::default();
        for (at, text, piece) in self.glyphs().take_while(|(at, ..)| at.end <= cells.end) {
            if at.start >= cells.start {
                part.append(text, piece.look, piece.link);
            }
        }
        part
    }

    fn ellipsis(mut self) -> Self {
        let (look, link) = self.0.last().map(|piece| (piece.look, piece.link)).unwrap_or_default();
        self.append("…", look, link);
        self
    }

    /// Cuts the end off, to fit `width` cells.
    pub fn cut(self, width: usize) -> Self {
        match width {
            _ if self.width() <= width => self,
            0 => Self::default(),
            _ => self.slice(0..width - 1).ellipsis(),
        }
    }

    /// Fits a name into `width` cells. A signature's parameters go first, and then the middle, since names
    /// differ most at their ends.
    pub fn shortened(self, width: usize) -> Self {
        if self.width() <= width || width < 4 {
            return self.cut(width);
        }
        let folded = self.folded(width);
        let (whole, head) = (folded.width(), (width - 1) * 2 / 5);
        if whole <= width {
            return folded;
        }
        // A method's own name says more than its class's, so it stays whole if it can.
        let member = folded
            .plain()
            .rsplit_once('.')
            .filter(|(class, _)| !class.contains('['))
            .map(|(_, own)| own.width());
        let head =
            member.and_then(|member| (width - 1).checked_sub(member)).map_or(head, |rest| rest.min(head));
        phrase_of![folded.slice(0..head).ellipsis(), folded.slice(whole - (width - 1 - head)..whole)]
    }

    /// `add(Item, int)[2]` as the first that fits of `add(…, int)[2]`, `add(…)[2]` and `add[2]`.
    fn folded(&self, width: usize) -> Self {
        let text = self.plain();
        let open =
            text.find(['(', '[']).filter(|&at| text[at..].starts_with('(') && !text[..at].ends_with(' '));
        let Some((open, length)) = open.filter(|&at| at > 0).and_then(|at| Some((at, text[at..].find(')')?)))
        else {
            return self.clone();
        };
        let cell = |at: usize| text[..open + at].width();
        // Overloads differ most in their last parameters.
        let starts = text[open..open + length].match_indices(", ").map(|found| found.0).chain([length]);
        let (head, whole) = (cell(1), text.width());
        match starts.map(cell).find(|from| head + 1 + whole <= width + from) {
            Some(from) => phrase_of![self.slice(0..head).ellipsis(), self.slice(from..usize::MAX)],
            None => phrase_of![self.slice(0..cell(0)), self.slice(cell(length + 1)..usize::MAX)],
        }
    }

    pub fn padded(self, width: usize) -> Self {
        let gap = width.saturating_sub(self.width());
        phrase_of![self, " ".repeat(gap)]
    }

    pub fn right_aligned(self, width: usize) -> Self {
        phrase_of![" ".repeat(width.saturating_sub(self.width())), self]
    }

    /// Shortens each linked name to `width` cells.
    pub fn with_names_within(self, width: usize) -> Self {
        let fitted = |piece: Piece| match piece.link {
            Some(_) => Self(vec![piece]).shortened(width),
            None => Self(vec![piece]),
        };
        Self::join(self.0.into_iter().map(fitted), "")
    }

    /// Lines of at most `width` cells, broken at spaces. A longer word is broken after some punctuation in it.
    pub fn wrapped(&self, width: usize) -> Vec<Self> {
        let glyphs: Vec<_> = self.glyphs().collect();
        let (mut lines, mut rest) = (Vec::new(), glyphs.as_slice());
        while let Some((first, ..)) = rest.first() {
            let fitting = rest.partition_point(|(at, ..)| at.end - first.start <= width).max(1);
            let space = rest.get(..=fitting).and_then(|line| line.iter().rposition(|glyph| glyph.1 == " "));
            let mark =
                || rest[..fitting].iter().rposition(|glyph| !glyph.1.starts_with(char::is_alphanumeric));
            let (taken, skipped) = match space {
                Some(space @ 1..) => (space, 1),
                _ if fitting == rest.len() => (fitting, 0),
                _ => (mark().filter(|&mark| mark > 0).map_or(fitting, |mark| mark + 1), 0),
            };
            let mut line = Self::default();
            for (_, text, piece) in &rest[..taken] {
                line.append(if *text == NO_BREAK { " " } else { text }, piece.look, piece.link);
            }
            lines.push(line);
            rest = &rest[taken + skipped..];
        }
        lines
    }
}

/// Shortens names that are shown together. Where two would look alike, each keeps the place where it differs.
pub(crate) fn shortened_apart(names: &[Phrase], width: usize) -> Vec<Phrase> {
    let mut short: Vec<_> = names.iter().map(|name| name.clone().shortened(width)).collect();
    if width < 6 || names.iter().all(|name| name.width() <= width) {
        return short;
    }
    let texts: Vec<_> = short.iter().map(Phrase::plain).collect();
    // An overload is better known by its name than by its parameters.
    let names: Vec<_> = names.iter().map(|name| name.folded(0)).collect();
    for (index, name) in names.iter().enumerate() {
        let twins = (0..names.len()).filter(|&other| texts[other] == texts[index]);
        let Some(differs_at) = twins.filter_map(|twin| first_difference(name, &names[twin])).max() else {
            continue;
        };
        let head = width / 4;
        let from = differs_at.saturating_sub((width - head) / 3).max(head);
        short[index] = phrase_of![name.slice(0..head).ellipsis(), name.slice(from..usize::MAX)].cut(width);
    }
    short
}

fn first_difference(name: &Phrase, other: &Phrase) -> Option<usize> {
    let differing = name.glyphs().zip(other.glyphs()).find(|(mine, theirs)| mine.1 != theirs.1);
    let lengths = (name.width(), other.width());
    differing.map(|(mine, _)| mine.0.start).or((lengths.0 != lengths.1).then(|| lengths.0.min(lengths.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_combining_characters_are_cut_by_cells() {
        let name = Phrase::from("购物车::cafe\u{301}_合计");
        assert_eq!(name.width(), 17);
        assert_eq!(name.clone().cut(6).plain(), "购物…");
        assert_eq!(name.clone().shortened(11).plain(), "购物…e\u{301}_合计");
        assert!((0..20).all(|width| name.clone().shortened(width).width() <= width));
    }

    #[test]
    fn a_signature_loses_its_parameters_before_its_name() {
        for (name, width, expected) in [
            ("Cart.add(Item, int[])", 21, "Cart.add(Item, int[])"),
            ("Cart.add(Item, int[])", 20, "Cart.add(…, int[])"),
            ("Cart.add(Item, int[])[2]", 14, "Cart.add(…)[2]"),
            ("Cart.add(Item, int[])[2]", 13, "Cart.add[2]"),
            ("Cart.subtotal()", 11, "Ca…subtotal"),
            ("Cart.subtotal()", 8, "Ca…total"),
            ("test_add[Item(a, b)]", 11, "test…a, b)]"),
            ("three tests (two fail)", 11, "thre… fail)"),
        ] {
            assert_eq!(Phrase::from(name).shortened(width).plain(), expected);
        }
        let overloads = ["Cart.add(Item, int)", "Cart.add(Item, long)"].map(Phrase::from);
        assert!(shortened_apart(&overloads, 12).iter().all(|name| name.plain() == "Cart.add(…)"));
    }

    #[test]
    fn lines_break_at_spaces_and_inside_words_that_are_too_long() {
        let lines = Phrase::from("one two three abcdefghij test_total").wrapped(7);
        assert_eq!(
            lines.iter().map(Phrase::plain).collect::<Vec<_>>(),
            ["one two", "three", "abcdefg", "hij", "test_", "total"]
        );
    }

    #[test]
    fn names_that_differ_only_in_the_middle_stay_apart() {
        let names = ["left", "right", "rigid"]
            .map(|word| phrase_of!["test_a_long_start_", word, "_and_a_long_shared_end"]);
        let mut short: Vec<_> = shortened_apart(&names, 20).iter().map(Phrase::plain).collect();
        assert!(short.iter().all(|name| name.width() <= 20));
        short.dedup();
        assert_eq!(short.len(), 3, "{short:?}");
    }
}
