//! The Compare tab: every strategy's figures, the chosen one's curve against a baseline, and APFD against φ1.

mod own_order;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use self::own_order::OwnOrderPane;
use crate::analysis::compare::{Comparison, Contender};
use crate::analysis::rank::Strategy;
use crate::page::{Phrase, Styled, phrase_of};
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Detail, Model};
use crate::tui::start::ViewName;
use crate::tui::view::{Content, View};
use crate::tui::widgets::{Arrangement, Canvas, List, Node, Pane, Panes, Tree, below, key_of};
use crate::util::choice::Choice;

const STRATEGIES: Pane = Pane("Strategies");
const CURVES: Pane = Pane("Curves");
const OWN_ORDER: Pane = Pane("Your order");
const PHI: Pane = Pane("φ1");
/// With `yours`, `optimal`, the header and the borders.
const TABLE_ROWS: u16 = Strategy::ALL.len() as u16 + 5;
const LEAST_CHART: u16 = 9;
const NOTE_ROWS: u16 = 8;

#[rustfmt::skip]
const KEYS: Group<Compare> = Group("In Compare", &[
    on("v", "v baseline", "make the strategy under the cursor the baseline", |compare, model| compare.set_baseline(model)),
    on("t", "t time/tests", "chart by time, or by tests", |compare, _| compare.by_time = !compare.by_time),
    on("<", "", "in your own order, move the test up", |compare, model| compare.shift(model, -1)),
    on(">", "", "move it down", |compare, model| compare.shift(model, 1)),
]);

pub(in crate::tui) struct Compare {
    panes: Panes,
    comparison: Detail<(), Comparison>,
    /// Counts the comparisons so far.
    received: usize,
    baseline: Option<Contender>,
    own_order: OwnOrderPane,
    by_time: bool,
    /// The question's strategy, or the user's own order, when the cursor last followed it.
    followed: Option<Contender>,
}

/// A row's `number` is its place among the comparison's contenders.
fn tree(comparison: Option<&Comparison>, arrangement: &Arrangement) -> Tree {
    let (mut tree, Some(comparison)) = (Tree::default(), comparison) else { return Tree::default() };
    let area = |(_, strategy): (usize, Contender)| {
        comparison
            .metrics(strategy)
            .and_then(|metrics| [None, Some(metrics.apfd), metrics.apfdc][arrangement.sort])
    };
    let mut strategies = Vec::from_iter(
        comparison.contenders().enumerate().filter(|(_, strategy)| arrangement.admits(strategy.key())),
    );
    strategies.sort_by(|&one, &other| area(other).unwrap_or(0.0).total_cmp(&area(one).unwrap_or(0.0)));
    for (number, strategy) in strategies {
        tree.leaf(Node { number, ..Node::named(strategy.key()) });
    }
    tree
}

impl Compare {
    pub fn new() -> Self {
        let panes = Panes::new([
            List::sorted_by(STRATEGIES, &["kind", "APFD", "APFDc"]),
            List::new(CURVES),
            List::new(OWN_ORDER),
            List::new(PHI),
        ])
        .with_sections(&[CURVES, OWN_ORDER]);
        Self {
            panes,
            comparison: Detail::default(),
            received: 0,
            baseline: None,
            own_order: OwnOrderPane::default(),
            by_time: false,
            followed: None,
        }
    }

    fn comparison(&self, model: &Model) -> Option<&Comparison> {
        self.comparison
            .get()
            .filter(|comparison| comparison.spread.is_some() && model.explainer().curve().is_some())
    }

    fn chosen(&self) -> Option<Contender> {
        self.comparison.get()?.contenders().nth(self.panes[STRATEGIES].chosen()?.number)
    }

    fn shift(&mut self, model: &mut Model, by: isize) {
        if self.panes.focus == OWN_ORDER {
            self.own_order.shift(&mut self.panes[OWN_ORDER], model, by);
        }
        self.panes.set_focus(OWN_ORDER);
    }

    /// The chosen strategy and its baseline.
    fn pair(&self, model: &Model, comparison: &Comparison) -> [Contender; 2] {
        let chosen = self.chosen().unwrap_or(model.explainer().strategy().into());
        let baseline =
            self.baseline.filter(|&baseline| baseline != chosen && comparison.metrics(baseline).is_some());
        [chosen, baseline.unwrap_or(model.explainer().usual_baseline(chosen))]
    }

    fn set_baseline(&mut self, model: &mut Model) {
        self.baseline = self.chosen();
        if let Some(baseline) = self.baseline {
            model.notify(format!("The others are now drawn against {}.", baseline.key()));
        }
    }

    fn draw_strategies(&self, canvas: &mut Canvas<'_>, area: Rect, comparison: &Comparison) {
        let (model, explainer, list) = (canvas.model, canvas.explainer(), &self.panes[STRATEGIES]);
        let inside = canvas.pane(area, list, "Strategies");
        let table = explainer.comparison_table(comparison);
        let rows = table.rows.len() as u16 + 1;
        canvas.tree(
            Rect { height: inside.height.min(rows), ..inside },
            list,
            table.columns.clone(),
            "",
            |node| table.rows[node.number].clone(),
        );
        let meaning = self.chosen().map(|chosen| explainer.contender_sentence(comparison, chosen) + " ");
        let faults = explainer.faults_sentence(model.origin.about_faults(&model.suite));
        canvas.placeholder(below(inside, usize::from(rows) + 1), phrase_of![meaning, faults.dim()]);
        canvas.footnote(area, ["the best is underlined · enter uses it", "enter uses it"].map(Styled::dim));
    }
}

impl View for Compare {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn keys(&self) -> Keys {
        KEYS.keys()
    }

    fn press(&mut self, key: &str, model: &mut Model) -> bool {
        KEYS.press(key, self, model)
    }

    fn refresh(&mut self, model: &mut Model) {
        let has_come = self.comparison.update(model, (), |explainer, keep_going| {
            Comparison::new(explainer.suite, explainer.answer, keep_going)
        });
        self.received += usize::from(has_come);
        let (list, comparison) = (&mut self.panes[STRATEGIES], self.comparison.get());
        list.fill_now(model, self.received, |arrangement| tree(comparison, arrangement));
        let has_own_order =
            comparison.is_some_and(|comparison| comparison.metrics(Contender::Yours).is_some());
        let asked = if has_own_order { Contender::Yours } else { model.explainer().strategy().into() };
        let row = (0..list.len()).find(|&index| list.node(index).key == key_of(asked.key()));
        if self.followed != Some(asked)
            && let Some(index) = row
        {
            list.go_to(index);
            self.followed = Some(asked);
        }
        if self.panes.section == OWN_ORDER {
            self.own_order.refresh(&mut self.panes[OWN_ORDER], model);
        }
    }

    fn lead(&self, model: &Model, _: usize) -> Phrase {
        if self.panes.section == OWN_ORDER {
            return self.own_order.formula(model);
        }
        self.comparison(model).map(|comparison| model.explainer().comparison_sentence(comparison)).into()
    }

    fn layout(&self, model: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        if self.comparison(model).is_none() {
            return vec![(STRATEGIES, area)];
        }
        let [left, curves] = Layout::horizontal([Length((area.width * 9 / 20).max(32)), Fill(1)]).areas(area);
        let spare = area.height.saturating_sub(TABLE_ROWS + NOTE_ROWS);
        let [strategies, phi] =
            Layout::vertical([Fill(1), Length(if spare >= LEAST_CHART { spare } else { 0 })]).areas(left);
        vec![(STRATEGIES, strategies), (self.panes.section, curves), (PHI, phi)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        let (model, explainer, list) = (canvas.model, canvas.explainer(), &self.panes[pane]);
        let Some(comparison) = self.comparison(model) else {
            let inside = canvas.pane(area, list, pane.0);
            let why = phrase_of!["There is nothing to compare the strategies by. ", explainer.why_no_apfd()];
            return canvas.placeholder(
                inside,
                if explainer.curve().is_none() { why } else { "Trying every strategy…".into() },
            );
        };
        let (inside, plot) = match pane {
            STRATEGIES => return self.draw_strategies(canvas, area, comparison),
            OWN_ORDER => {
                let inside = canvas.section(area, &self.panes);
                return self.own_order.draw(canvas, [area, inside], list);
            }
            CURVES => {
                let inside = canvas.section(area, &self.panes);
                canvas.footnote(area, [explainer.curves_title(self.by_time).into()]);
                (inside, explainer.curves_plot(comparison, self.pair(model, comparison), self.by_time))
            }
            _ => (canvas.pane(area, list, explainer.phi_title(comparison)), explainer.phi_plot(comparison)),
        };
        let Some(plot) = plot else {
            return canvas.placeholder(inside, "Not every test has a time. Press t to count tests instead.");
        };
        let legend = plot.legend.wrapped(usize::from(inside.width).saturating_sub(2));
        canvas.plot(below(inside, legend.len()), &plot);
        canvas.placeholder(Rect { height: inside.height.min(legend.len() as u16), ..inside }, plot.legend);
    }

    fn enter(&mut self, model: &mut Model) -> bool {
        let chosen = if self.panes.focus == OWN_ORDER { None } else { self.chosen() };
        match chosen {
            Some(Contender::Strategy(strategy)) => model.use_strategy(strategy),
            Some(Contender::Yours) => self.panes.set_focus(OWN_ORDER),
            Some(Contender::Optimal) => {
                model.notify("optimal knows the faults, so it is no way to run tests.")
            }
            None => return false,
        }
        true
    }

    fn content(&self, _: &Model) -> Content {
        if self.panes.section == OWN_ORDER { Content::OwnOrder } else { Content::Comparison }
    }

    fn name(&self) -> Option<ViewName> {
        Some(ViewName::Compare)
    }
}
