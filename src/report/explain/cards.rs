//! Cards: a page for each method, test, chain, rule, fault, line and edit. The names on a card link to other cards.

use super::{Explainer, MethodSource, four_decimals};
use crate::analysis::impact::Reach;
use crate::analysis::why::Why;
use crate::grammar::Symbol;
use crate::page::{CardSubject, Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::ids::{ChainId, Id, MethodId, RuleId, TestId};
use crate::util::text::{counted, ordinal, thousands};

/// A rule's page lists no more nodes than this. The start rule may have millions.
const MOST_NODES: usize = 1000;

impl Explainer<'_> {
    /// `source` gives a method's source.
    pub fn card(self, subject: CardSubject, source: &dyn Fn(MethodId) -> MethodSource) -> Page {
        match subject {
            CardSubject::Method(method) => self.method_card(&source(method)),
            CardSubject::Test(test) => {
                self.why_page(&Why::new(self.suite, self.answer, test, None), None, None)
            }
            CardSubject::Chain(chain) => self.chain_card(chain, self.suite.chains[chain].method.map(source)),
            CardSubject::Line(method, number) => self.line_page(&source(method), number),
            CardSubject::Edit(index) => self.edit_card(index),
            CardSubject::Rule(rule) => self.rule_card(rule),
            CardSubject::Fault(fault) => self.fault_card(fault),
        }
    }

    pub fn name(self, subject: CardSubject) -> Phrase {
        match subject {
            CardSubject::Method(method) => self.method(method),
            CardSubject::Test(test) => self.test(test),
            CardSubject::Chain(chain) => self.chain(chain),
            CardSubject::Rule(rule) => self.symbol(Symbol::Rule(rule)),
            CardSubject::Fault(fault) => self.fault(fault),
            CardSubject::Line(method, number) => phrase_of![self.method(method), format!(":{number}")],
            CardSubject::Edit(index) => self.edit(index).map(|edit| self.edited(edit)).link(subject),
        }
    }

    /// Whether and how the change reaches a method.
    pub fn method_sentence(self, method: MethodId) -> Phrase {
        let status = match self.answer.witness(method) {
            _ if !self.suite.is_tested(method) => " is run by no test.".tone(Tone::Bad),
            None if self.has_change() => {
                " is not impacted: no test runs it during or after a changed method.".into()
            }
            None => " is not changed.".into(),
            Some(witness) => {
                let (test, cause) = (self.test(witness.test), self.method(witness.cause));
                match witness.reach {
                    Reach::Changed => phrase_of![" is changed, and ", test, " runs it."],
                    Reach::ReturnedInto => {
                        phrase_of![" is impacted: in ", test, ", ", cause, " returns into it."]
                    }
                    Reach::CalledAfter => {
                        phrase_of![" is impacted: in ", test, ", it is called after ", cause, "."]
                    }
                    Reach::Unordered => {
                        phrase_of![
                            " may be impacted: ",
                            test,
                            " runs it and ",
                            cause,
                            ", in an unknown order."
                        ]
                    }
                }
            }
        };
        phrase_of![self.method(method), status]
    }

    /// A method's weight, from its parts.
    pub fn weight_sentence(self, method: MethodId) -> Phrase {
        let weights = &self.answer.ranking.candidates.weights;
        let (faults, fan_in) = (weights.past_faults[method], weights.fan_in[method]);
        let weighs = phrase_of![
            format!("Each of its {} weighs ", self.units()),
            four_decimals(weights.weight(method)).tone(Tone::Risk)
        ];
        match faults {
            0 => phrase_of![weighs, format!(", as it has no past fault. Its fan-in is {fan_in}.")],
            _ => {
                let (most_faults, most_fan_in) = (weights.most_past_faults, weights.most_fan_in);
                phrase_of![
                    weighs,
                    format!(": past faults {faults}/{most_faults} × fan-in {fan_in}/{most_fan_in}.")
                ]
            }
        }
    }

    fn method_card(self, source: &MethodSource) -> Page {
        let (mut page, suite, method) = (Page::default(), self.suite, source.method);
        let data = &suite.methods[method];
        page.text(self.method_sentence(method));
        page.text(self.weight_sentence(method));
        let lines = data.lines.map(|(first, last)| format!(", lines {first}-{last}"));
        if data.id != suite.method_name(method) || lines.is_some() {
            page.text(phrase_of![data.id.as_str(), lines].dim());
        }
        if !source.lines.is_empty() {
            page.heading("Its source, with the tests that reach each line");
            source.add_to(&mut page);
        }
        self.past_faults_section(&mut page, "Its past faults", &[method], false);
        self.faults_section(&mut page, "Has", |fault| suite.faults[fault].method == Some(method));
        self.tests_section(&mut page, "Run by", suite.tests_running(&[method]));
        self.shared_runs_section(&mut page, method);
        let chains = &suite.chains_of[method];
        page.heading(format!("Has {}", self.chains(chains.len())));
        let rows = chains.iter().map(|&chain| {
            let tests = suite.covered_by[chain].len();
            let tone = if tests == 0 { Tone::Bad } else { Tone::Plain };
            vec![
                self.with_whole_ids().chain(chain),
                self.flow(chain).into(),
                counted(tests, "test").tone(tone),
            ]
        });
        page.table([Column::name(""), Column::text("").optional(), Column::number("")], rows);
        let callers = suite.call_graph().callers(method).map(|caller| ("called by", caller));
        let callees = suite.call_graph().callees(method).map(|callee| ("calls", Some(callee)));
        let calls: Vec<_> = (callers.chain(callees))
            .map(|(how, other)| vec![how.dim(), other.map_or("the tests".into(), |other| self.method(other))])
            .collect();
        if !calls.is_empty() {
            page.heading("In the traces");
            page.table([Column::text(""), Column::name("")], calls);
        }
        page
    }

    fn edit_card(self, index: usize) -> Page {
        let mut page = Page::default();
        self.add_edit(&mut page, index);
        let tests = self.edits().and_then(|edits| edits.tests.get(index));
        let tests =
            self.in_ranked_order(tests.iter().flat_map(|tests| tests.ones()).map(TestId::new).collect());
        let rows =
            tests.into_iter().map(|test| [self.test_row(test), vec![self.verdict(test).dim()]].concat());
        page.table(
            [Column::number(""), Column::name(""), Column::number(""), Column::name("").optional()],
            rows,
        );
        page
    }

    fn chain_card(self, id: ChainId, source: Option<MethodSource>) -> Page {
        let (mut page, chain, ranking) = (Page::default(), &self.suite.chains[id], &self.answer.ranking);
        let flow = chain.var.as_ref().map(|var| {
            let from = chain.def_line.map(|line| format!(" from its definition on line {line}"));
            phrase_of![
                ", which carries ",
                var.as_str().bold(),
                from,
                chain.use_line.map(|line| format!(" to its use on line {line}"))
            ]
        });
        let owner = chain.method.map(|method| phrase_of![" of ", self.method(method)]);
        page.text(phrase_of![chain.id.as_str().bold(), format!(" is a {}", self.unit()), owner, flow, "."]);
        page.text(match ranking.first_covering_step(id, 0..usize::MAX) {
            _ if !ranking.candidates.is_in_scope(id) => {
                "It is out of scope, so it plays no part in the ranking.".into()
            }
            Some(place) => phrase_of![
                self.test(ranking.steps[place].test()),
                format!(" is the first to cover it, at step {}.", thousands(place + 1))
            ],
            None => "It is in scope, and no selected test covers it.".tone(Tone::Bad),
        });
        page.code(source.map(|source| self.chain_lines(&source, id)).unwrap_or_default());
        if let Some(method) = chain.method {
            page.heading("Its method");
            page.table([Column::name("")], [vec![self.method(method)]]);
            page.text(self.weight_sentence(method));
        }
        self.tests_section(&mut page, "Covered by", self.suite.covered_by[id].to_vec());
        page
    }

    fn rule_card(self, rule: RuleId) -> Page {
        const EXPANSION_CELLS: usize = 2000;
        let (mut page, grammar, symbol) = (Page::default(), &self.suite.grammar, Symbol::Rule(rule));
        page.text(self.node_sentence(symbol));
        let children = grammar.children(symbol).map(|child| (child, grammar.times_in(child, rule)));
        let sections: [(_, Vec<_>); 2] = [
            ("Made of", children.take(MOST_NODES + 1).collect()),
            ("Used by", grammar.parents(symbol).take(MOST_NODES + 1).collect()),
        ];
        for (title, nodes) in sections.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
            page.heading(title);
            let rows = nodes.iter().take(MOST_NODES).map(|&(node, uses)| {
                let length =
                    matches!(node, Symbol::Rule(_)).then(|| counted(grammar.shape(node).len, "event"));
                vec![self.symbol(node), (uses > 1).then(|| format!("×{uses}")).into(), length.dim()]
            });
            page.table([Column::name(""), Column::number(""), Column::number("")], rows);
            if nodes.len() > MOST_NODES {
                page.text("The Grammar view walks through the rest.".dim());
            }
        }
        page.heading("Expands to");
        page.text(self.expansion(rule, EXPANSION_CELLS));
        page
    }

    pub fn method_and_chain(self, subject: Option<CardSubject>) -> (Option<MethodId>, Option<ChainId>) {
        match subject {
            Some(CardSubject::Method(method) | CardSubject::Line(method, _)) => (Some(method), None),
            Some(CardSubject::Edit(index)) => (self.edit(index).and_then(|edit| edit.method), None),
            Some(CardSubject::Chain(chain)) => (self.suite.chains[chain].method, Some(chain)),
            Some(CardSubject::Fault(fault)) => (self.suite.faults[fault].method, None),
            _ => (None, None),
        }
    }

    /// Ranked tests first, in their order.
    pub fn in_ranked_order(self, mut tests: Vec<TestId>) -> Vec<TestId> {
        tests.sort_by_key(|&test| self.answer.ranking.place(test).unwrap_or(usize::MAX));
        tests
    }

    /// A table row with the test's place, name and time.
    pub fn test_row(self, test: TestId) -> Vec<Phrase> {
        let place = self.answer.ranking.place(test).map_or("skipped".into(), |place| ordinal(place + 1));
        vec![place.dim(), self.test(test), self.time(test).dim()]
    }

    pub(super) fn tests_section(self, page: &mut Page, title: &str, tests: Vec<TestId>) {
        page.heading(format!("{title} {}", counted(tests.len(), "test")));
        let rows = self.in_ranked_order(tests).into_iter().map(|test| self.test_row(test));
        page.table([Column::number(""), Column::name(""), Column::number("")], rows);
    }
}
