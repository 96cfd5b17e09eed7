//! The chains of the test under the cursor, grouped by method.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::player::{ChainState, Player};
use crate::analysis::rank::as_fault_score;
use crate::model::suite::Unit;
use crate::page::{CardSubject, Column, Phrase, Styled, Tone, phrase_of};
use crate::report::explain::{Explainer, four_decimals};
use crate::tui::model::Model;
use crate::tui::widgets::{Arrangement, Canvas, List, Node, Pane, Tree};
use crate::util::ids::{ChainId, TestId};
use crate::util::lists::gathered;
use crate::util::text::{ordinal, thousands};

/// In a dataset of so many chains, the table of steps shows their ids.
const FEW_CHAINS: usize = 40;
const ROOM_FOR_WORDS: usize = 28;
const ROOM_FOR_NUMBERS: u16 = 44;

pub(super) fn new(pane: Pane) -> List {
    List::sorted_by(pane, &["state", "line"])
}

pub(super) fn refresh(list: &mut List, model: &mut Model, chosen: Option<(Arc<Player>, TestId)>) {
    let key = chosen.as_ref().map(|(player, test)| (Arc::as_ptr(&player.answer), player.done, *test));
    list.fill(model, key, move |explainer, arrangement| {
        chosen.map(|(player, test)| tree(explainer, arrangement, &player, test)).unwrap_or_default()
    });
}

fn in_scope(explainer: Explainer<'_>, test: TestId) -> impl Iterator<Item = ChainId> {
    explainer.suite.covers[test]
        .iter()
        .copied()
        .filter(move |&chain| explainer.answer.ranking.candidates.is_in_scope(chain))
}

fn tree(explainer: Explainer<'_>, arrangement: &Arrangement, player: &Player, test: TestId) -> Tree {
    let (suite, mut tree) = (explainer.suite, Tree::default());
    let is_admitted = |chain: &ChainId| {
        arrangement.filter.is_empty() || arrangement.admits(&explainer.chain(*chain).plain())
    };
    let mut chains =
        Vec::from_iter(in_scope(Explainer::new(suite, &player.answer), test).filter(is_admitted));
    if arrangement.sort == 0 {
        chains.sort_by_key(|&chain| player.chain_state(chain));
    }
    let group_of =
        |&chain: &ChainId| if suite.unit == Unit::Method { None } else { suite.chains[chain].method };
    for chains in gathered(chains, group_of) {
        // The keys hold the test, so that another test's list starts at its top.
        let fill = |tree: &mut Tree| {
            for &chain in chains.iter() {
                tree.leaf(Node::of(CardSubject::Chain(chain), (test, chain)));
            }
        };
        match group_of(&chains[0]) {
            Some(method) => tree.group(
                Node { starts_open: true, ..Node::of(CardSubject::Method(method), suite.method_id(method)) },
                fill,
            ),
            None => fill(&mut tree),
        }
    }
    tree
}

/// Below its method, a chain needs only its variable and its lines: `off, line 22 → 24`.
fn name(explainer: Explainer<'_>, id: ChainId, room: usize) -> Phrase {
    let chain = &explainer.suite.chains[id];
    let own = (explainer.suite.chains.len() <= FEW_CHAINS).then(|| format!("{} ", chain.id));
    match (&chain.var, chain.def_line, chain.use_line) {
        (Some(variable), Some(from), Some(to)) if room < ROOM_FOR_WORDS => {
            phrase_of![own, format!("{variable} {from}→{to}")]
        }
        (Some(variable), Some(from), Some(to)) => phrase_of![own, format!("{variable}, line {from} → {to}")],
        (None, _, Some(line)) if explainer.suite.unit == Unit::Line && chain.method.is_some() => {
            format!("line {line}").into()
        }
        _ => explainer.chain(id),
    }
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List, player: &Player, test: Option<TestId>) {
    let (explainer, ranking) = (player.explainer(canvas.model), &player.answer.ranking);
    let states = Vec::from_iter(
        test.into_iter().flat_map(|test| in_scope(explainer, test)).map(|chain| player.chain_state(chain)),
    );
    let count = |wanted| thousands(states.iter().filter(|&&state| state == wanted).count());
    let inside = canvas.pane(area, list, format!("Its {}", explainer.chains(states.len())));
    let (left, covered) = (count(ChainState::Left), count(ChainState::JustRemoved));
    let legends =
        [format!("● {left} left  × {covered} just covered"), format!("● {left} left  × {covered} taken")];
    canvas.footnote(area, legends.map(Styled::dim));
    let fault_scores = ranking.candidates.fault_scores.as_ref();
    let (round, has_room) =
        (ranking.round_start(player.done.saturating_sub(1)), inside.width >= ROOM_FOR_NUMBERS);
    let weight = Column::number(if fault_scores.is_some() { "score" } else { "weight" });
    let numbers = has_room.then(|| [Column::text("taken by"), weight]).into_iter().flatten();
    let meaning = if explainer.suite.unit == Unit::DuChain { "variable, set→used" } else { "" };
    let columns = [Column::name(meaning)].into_iter().chain(numbers).collect();
    let room = usize::from(inside.width).saturating_sub(if has_room { 25 } else { 5 });
    let if_empty = format!("It covers no {} in scope. O widens the scope.", explainer.unit());
    canvas.tree(inside, list, columns, &if_empty, |node| match node.subject {
        Some(CardSubject::Chain(chain)) => {
            let weight = match (fault_scores, explainer.suite.chains[chain].method) {
                _ if !ranking.candidates.is_in_scope(chain) => 0.0,
                (Some(all), _) => as_fault_score(all.left(chain, player.playback.times_covered(chain))),
                (None, method) => method.map_or(0.0, |method| ranking.candidates.weights.weight(method)),
            };
            let (state, taker) =
                (player.chain_state(chain), ranking.first_covering_step(chain, round..player.done));
            let name = phrase_of![
                " ".repeat(node.depth),
                state.mark(),
                " ",
                state.styled(name(explainer, chain, room))
            ];
            let weight = four_decimals(weight).tone(if weight > 0.0 { Tone::Risk } else { Tone::Dim });
            let numbers = has_room.then(|| [taker.map(|place| ordinal(place + 1)).dim(), weight]);
            [name].into_iter().chain(numbers.into_iter().flatten()).collect()
        }
        method => {
            let name = Phrase::from(method.map(|method| explainer.name(method)));
            vec![phrase_of![
                list.fold_mark(node).dim(),
                name.shortened(usize::from(inside.width).saturating_sub(4)).bold()
            ]]
        }
    });
}
