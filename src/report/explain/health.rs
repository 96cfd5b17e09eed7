//! What is weak or wasted in a suite, in words.

use super::Explainer;
use crate::analysis::health::{Health, risk_key, slowest};
use crate::model::suite::Unit;
use crate::page::{CardSubject, Column, Page, Phrase, Styled, phrase_of};
use crate::report::lines::LineCoverage;
use crate::util::ids::{FaultId, MethodId, TestId};
use crate::util::text::{agree, counted, duration, thousands};

/// A row names no more lines, chains or tests than this.
const FEW: usize = 4;
const SLOWEST: usize = 20;

impl Explainer<'_> {
    pub fn health_page(self) -> Page {
        // The lines of def-use chains alone would pass for all the lines that there are.
        let knows_lines = self.suite.unit == Unit::Line || !self.suite.recording.routes.is_empty();
        let lines = if knows_lines { LineCoverage::new(self.suite) } else { LineCoverage::default() };
        let (health, mut page) = (Health::new(self.suite), Page::default());
        page.text(self.reach_summary(&health, &lines));
        page.text(self.minimal_sentence(&health));
        self.add_unreached(&mut page, &health, &lines);
        self.add_redundant(&mut page, &health);
        self.add_faults(&mut page, "The minimal suite would miss", &health.lost_faults);
        self.add_faults(&mut page, "No test detects", &health.survivors);
        let slowest = Vec::from_iter(slowest(self.suite).into_iter().take(SLOWEST));
        self.add_tests(&mut page, "The slowest tests".into(), &slowest);
        let count = health.order_dependent.len();
        let depend = agree(count, "depends on order, or is flaky", "depend on order, or are flaky");
        self.add_tests(&mut page, format!("{} {depend}", counted(count, "test")), &health.order_dependent);
        let flaky = format!("{} failed, and then passed with no edit", counted(health.flaky.len(), "test"));
        self.add_tests(&mut page, flaky, &health.flaky);
        page
    }

    fn reach_summary(self, health: &Health, lines: &LineCoverage) -> Phrase {
        let [all_lines, unreached] = lines.counts();
        let has_own_unit = match self.suite.unit {
            Unit::Method => false,
            Unit::Line => all_lines == 0,
            Unit::DuChain | Unit::Branch => true,
        };
        let counts = [
            (health.untested.len(), self.suite.own_method_count(), "method"),
            (unreached, all_lines, "line"),
            (health.uncovered.len(), if has_own_unit { self.suite.chains.len() } else { 0 }, self.unit()),
        ];
        let parts = counts.into_iter().filter(|count| count.1 > 0).map(|(missed, all, noun)| {
            phrase_of![thousands(all - missed).bold(), format!(" of {}", counted(all, noun))]
        });
        match Vec::from_iter(parts) {
            parts if parts.is_empty() => "The dataset does not say what its tests run or cover.".into(),
            parts => phrase_of!["The tests reach ", Phrase::list(parts.into_iter(), 3), "."],
        }
    }

    fn minimal_sentence(self, health: &Health) -> Phrase {
        let (kept, all) = (health.minimal.len(), self.suite.tests.len());
        if kept == 0 {
            return Phrase::default();
        }
        if kept == all {
            return format!("Each test covers some {} that no other does.", self.unit()).into();
        }
        let time = health
            .times(self.suite)
            .map(|[part, all]| format!(", in {} of their {}", duration(part), duration(all)));
        let detected = self.suite.faults.len() - health.survivors.len();
        let lost = match health.lost_faults.len() {
            _ if detected == 0 => " The others may still check what these do not.".into(),
            0 => format!(" That minimal suite also detects the same {}.", counted(detected, "known fault")),
            lost => format!(
                " But that minimal suite would miss {} of the {} that they detect.",
                thousands(lost),
                counted(detected, "known fault")
            ),
        };
        let suffice = agree(kept, "is", "are");
        let cover =
            format!(" of the {} {suffice} enough to cover those {}", counted(all, "test"), self.units());
        phrase_of![thousands(kept).bold(), cover, time, ".", lost]
    }

    /// A table of methods, the riskiest first. `detail` says what each lacks.
    fn add_by_risk(
        self,
        page: &mut Page,
        title: String,
        mut methods: Vec<MethodId>,
        detail: (&str, &dyn Fn(MethodId) -> Phrase),
    ) {
        if methods.is_empty() {
            return;
        }
        let weights = &self.answer.ranking.candidates.weights;
        methods.sort_by_cached_key(|&method| risk_key(self.suite, weights, method));
        let figure = |count: u32| (count > 0).then(|| thousands(count)).dim();
        let row = |method| {
            vec![
                self.method(method),
                figure(weights.past_faults[method]),
                figure(weights.fan_in[method]),
                detail.1(method),
            ]
        };
        let numbers = ["past faults", "fan-in"].map(|title| Column::number(title).optional());
        page.heading(phrase_of![title, (methods.len() > 1).then_some(", the riskiest first")]);
        page.table(
            [&[Column::name("method")][..], &numbers, &[Column::remark(detail.0)]].concat(),
            methods.into_iter().map(row),
        );
    }

    fn add_unreached(self, page: &mut Page, health: &Health, lines: &LineCoverage) {
        let suite = self.suite;
        let title = format!("{} that no test runs", counted(health.untested.len(), "method"));
        self.add_by_risk(
            page,
            title,
            health.untested.clone(),
            ("file", &|method| suite.methods[method].file.as_deref().dim()),
        );

        let tested = || suite.all_methods().filter(|&method| suite.is_tested(method));
        let methods = Vec::from_iter(tested().filter(|&method| lines.unreached(method).next().is_some()));
        let count: usize = methods.iter().map(|&method| lines.unreached(method).count()).sum();
        let numbers = |method| {
            let link = |line: u32| line.to_string().link(CardSubject::Line(method, line));
            Phrase::list(Vec::from_iter(lines.unreached(method).map(link)).into_iter(), FEW)
        };
        self.add_by_risk(
            page,
            format!("{} that no test reaches, in tested methods", counted(count, "line")),
            methods,
            ("lines", &numbers),
        );

        if suite.unit == Unit::Line && count > 0 {
            return;
        }
        let uncovered = |method: MethodId| {
            Vec::from_iter(
                suite.chains_of[method].iter().copied().filter(|&chain| suite.covered_by[chain].is_empty()),
            )
        };
        let methods = Vec::from_iter(tested().filter(|&method| !uncovered(method).is_empty()));
        let count: usize = methods.iter().map(|&method| uncovered(method).len()).sum();
        let names = |method| {
            let name = |chain| {
                self.flow(chain)
                    .map_or_else(|| self.chain(chain), |flow| flow.link(CardSubject::Chain(chain)))
            };
            Phrase::list(uncovered(method).into_iter().map(name), FEW)
        };
        self.add_by_risk(
            page,
            format!("{} that no test covers, in tested methods", self.chains(count)),
            methods,
            (&self.units(), &names),
        );

        let loose =
            Vec::from_iter(health.uncovered.iter().filter(|&&chain| suite.chains[chain].method.is_none()));
        if !loose.is_empty() {
            page.heading(format!("{} that no test covers, in no known method", self.chains(loose.len())));
            page.table([Column::name("")], loose.into_iter().map(|&chain| vec![self.chain(chain)]));
        }
    }

    fn add_redundant(self, page: &mut Page, health: &Health) {
        let covers = |test: TestId| thousands(self.suite.covers[test].len()).dim();
        if !health.duplicates.is_empty() {
            let (tests, groups) =
                (health.duplicates.iter().map(Vec::len).sum::<usize>(), health.duplicates.len());
            page.heading(format!(
                "{} cover the same as another, in {}",
                counted(tests, "test"),
                counted(groups, "group")
            ));
            let mut groups = Vec::from_iter(&health.duplicates);
            groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
            let row =
                |group: &Vec<TestId>| vec![self.test(group[0]), covers(group[0]), self.tests(&group[1..], 2)];
            page.table(
                [Column::name("test"), Column::number(self.units()), Column::remark("the same as")],
                groups.into_iter().map(row),
            );
        }
        if !health.parts.is_empty() {
            let count = health.parts.len();
            page.heading(format!(
                "{} {} only a part of what another does",
                counted(count, "test"),
                agree(count, "covers", "cover")
            ));
            let row = |&(test, wider): &(TestId, TestId)| {
                vec![self.test(test), covers(test), self.test(wider), covers(wider)]
            };
            let columns =
                ["test", "is a part of"].map(|title| [Column::name(title), Column::number(self.units())]);
            page.table(columns.concat(), health.parts.iter().map(row));
        }
        if health.minimal.len() < self.suite.tests.len() {
            self.add_tests(
                page,
                format!("The minimal suite has {}", counted(health.minimal.len(), "test")),
                &health.minimal,
            );
        }
    }

    fn add_tests(self, page: &mut Page, title: String, tests: &[TestId]) {
        if !tests.is_empty() {
            page.heading(title);
            let row = |&test: &TestId| vec![self.test(test), self.suite.tests[test].time.map(duration).dim()];
            page.table([Column::name(""), Column::number("")], tests.iter().map(row));
        }
    }

    fn add_faults(self, page: &mut Page, title: &str, faults: &[FaultId]) {
        self.faults_section(page, title, |fault| faults.binary_search(&fault).is_ok());
    }
}
