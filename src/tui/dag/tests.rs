//! Reads edges back off the drawn characters, as a person's eye would.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::cells;
use super::layout::{Layout, lay_out};

type Place = (usize, usize);

fn arms(glyph: char) -> [bool; 4] {
    ["│╯╰┤├┴┼▼", "│╮╭┤├┬┼", "─╯╮┤┴┬┼", "─╰╭├┴┬┼"].map(|glyphs| glyphs.contains(glyph))
}

/// The nodes that lines lead to from `start`, going down and sideways but never up.
fn follow(layout: &Layout, glyphs: &HashMap<Place, char>, start: Place) -> BTreeSet<usize> {
    let (mut reached, mut seen, mut ahead) = (BTreeSet::new(), BTreeSet::new(), vec![start]);
    while let Some((x, y)) = ahead.pop() {
        if !seen.insert((x, y)) {
            continue;
        }
        let glyph = glyphs[&(x, y)];
        let [_, down, left, right] = arms(glyph);
        if glyph == '▼' {
            let top = y + usize::from(layout.node_height == 1);
            let node = layout
                .frames
                .iter()
                .position(|frame| frame.y == top && (frame.x..frame.x + frame.width).contains(&x));
            reached.insert(node.expect("an arrowhead points at a node"));
        }
        if down {
            assert!(arms(glyphs[&(x, y + 1)])[0], "a line breaks off at {x}, {y}");
            ahead.push((x, y + 1));
        }
        for (step, facing) in
            [(-1, 3), (1, 2)].into_iter().filter(|&(step, _)| if step < 0 { left } else { right })
        {
            let mut beyond = (1..).map(|cells| (x.wrapping_add_signed(step * cells), y));
            let next =
                beyond.find(|place| glyphs[place] != '│').expect("a level line goes on past a crossing");
            assert!(arms(glyphs[&next])[facing], "a line breaks off at {x}, {y}");
            ahead.push(next);
        }
    }
    reached
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_lines_lead_along_every_edge_and_nowhere_else(
        labels in prop::collection::vec(1..9_usize, 14),
        pairs in prop::collection::btree_set((0..14_usize, 0..14_usize), 1..40),
        node_height in prop::sample::select(vec![1, 3]),
    ) {
        let edges: Vec<_> = pairs.into_iter().filter(|(from, to)| from < to).collect();
        let layout = lay_out(&labels, &edges, node_height, (300, 300)).expect("there is room");
        let glyphs: HashMap<_, _> = cells(&layout, &|_, _| false).into_iter().map(|(place, glyph, _)| (place, glyph)).collect();
        for (node, frame) in layout.frames.iter().enumerate() {
            let under = (frame.x..frame.x + frame.width).map(|x| (x, frame.y + node_height));
            let stems = under.filter(|place| glyphs.get(place).is_some_and(|&glyph| arms(glyph)[0]));
            let drawn: BTreeSet<_> = stems.flat_map(|stem| follow(&layout, &glyphs, stem)).collect();
            let expected: BTreeSet<_> = edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1).collect();
            prop_assert_eq!(drawn, expected, "from node {}", node);
            let label_row = frame.y + node_height / 2;
            prop_assert!((frame.x..frame.x + frame.width).all(|x| !glyphs.contains_key(&(x, label_row))));
        }
    }
}
