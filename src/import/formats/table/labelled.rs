//! A line for each test, such as `t1: du1 du2`, or for each chain or fault, such as `F1: t1, t2`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{self, is_a_total};
use super::items::{Item, tally};
use super::kinds::{ItemKinds, LabelContext, role_of_axis};
use super::roles::{ColumnRole, role_of_label};
use crate::import::formats::scanner::Scanner;
use crate::import::formats::{Format, ReadResult, Refusal};
use crate::import::input::{Head, Text};
use crate::import::name_lists::LeftOut;
use crate::import::reports::{NameForm, Reports};
use crate::store::Problem;
use crate::util::text::{counted, quoted};

pub(in crate::import::formats) const FORMAT: Format = Format { name: "lists", recognises, read };

fn split(line: &str) -> Option<(&str, Vec<&str>)> {
    // A name may hold colons, as in `cart::add`, but none before a space.
    let (label, rest) = (line.split_once(": "))
        .or_else(|| ["：", ":\t", " = ", " -> "].iter().find_map(|sign| line.split_once(sign)))
        .or_else(|| line.split_once(':').filter(|parts| !parts.1.contains(':')))?;
    let mut depth = 0_usize;
    let is_between = move |c: char| {
        depth = if c == '(' { depth + 1 } else { depth.saturating_sub(usize::from(c == ')')) };
        depth == 0 && (c.is_whitespace() || ",;，、{}".contains(c))
    };
    let rest = rest.trim();
    let rest = rest.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(rest);
    let names = rest.split(is_between).filter(|name| !matches!(*name, "" | "-" | "none" | "∅"));
    Some((label.trim_start_matches(['-', '*']).trim(), names.collect()))
}

/// The first labels and the first names that they list.
fn sample(head: &Head) -> (Vec<&str>, Vec<&str>) {
    let lists = head.lines().filter(|line| !line.starts_with('#')).take(40).filter_map(split);
    let (labels, lists): (Vec<_>, Vec<_>) = lists.filter(|list| !is_a_total(list.0)).unzip();
    let mut seen = FxHashSet::default();
    (labels, lists.into_iter().flatten().filter(|name| seen.insert(*name)).collect())
}

fn recognises(head: &Head) -> bool {
    let (labels, names) = sample(head);
    let lines = head.lines().filter(|line| !line.starts_with('#')).take(40).count();
    let has_known_labels = role_of_axis(&labels) == Some(ColumnRole::Test) || role_of_axis(&names).is_some();
    head.is_plain_text() && labels.len() * 2 > lines && !names.is_empty() && has_known_labels
}

fn read(head: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (labels, names) = sample(head);
    let are_labels_tests =
        role_of_axis(&names) != Some(ColumnRole::Test) || role_of_axis(&labels) == Some(ColumnRole::Test);
    let items = if are_labels_tests { &names } else { &labels };
    let context = LabelContext {
        labels: items,
        corner: None,
        title: head
            .lines()
            .next()
            .filter(|line| line.starts_with('#') || split(line).is_none())
            .unwrap_or(""),
        // `t1: passed` and `t1: 2.5 s` are no coverage.
        may_be_chains: head.is_named
            && items.iter().all(|item| {
                !item.starts_with(char::is_numeric) && item.contains(|c: char| !c.is_alphabetic())
            }),
        remedy: "Say so in the file's name, as in chains.txt, lines.txt, methods.txt or faults.txt.",
    };
    let kinds = ItemKinds::new(&context, reports).map_err(Refusal::Unknown)?;
    reports.use_own_namespace();
    let (mut scanner, mut left_out) = (Scanner::new(text), LeftOut::default());
    let (mut tests, mut items, mut pairs) = (FxHashSet::default(), FxHashMap::default(), 0);
    let is_numbered = role_of_axis(&labels).is_some()
        && labels.iter().filter_map(|label| cells::label_stem(label)).count() * 2 > labels.len();
    while let Some(line) = scanner.next_line()? {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let is_a_list =
            |(label, _): &(&str, _)| !is_a_total(label) && (!is_numbered || role_of_label(label).is_some());
        let Some((label, names)) = split(line).filter(is_a_list) else {
            left_out.add(|| quoted(line));
            continue;
        };
        let (own, listed) = (&[label][..], &names[..]);
        let (test_names, item_names) = if are_labels_tests { (own, listed) } else { (listed, own) };
        let mut take = || -> Result<(), Problem> {
            let mut named = Vec::new();
            for name in item_names {
                let (kind, item) = (kinds.of(name), Item::named(kinds.of(name), name, reports)?);
                items.insert(item, kind);
                named.push(item);
            }
            for name in test_names {
                let test = reports.test(NameForm::Label, &cells::name(name)?)?;
                tests.insert(test);
                for item in &named {
                    item.pair_with(test, reports);
                }
                pairs += named.len();
            }
            Ok(())
        };
        take().map_err(|problem| scanner.place(problem))?;
    }
    if let Some(lines) = left_out.sentence() {
        reports.warn(
            format!("not understood, and left out: {lines}."),
            "Write each line like `t1: du1 du2`, or start it with #.",
        );
    }
    Ok(vec![
        counted(tests.len(), "test"),
        tally(items.values().copied(), kinds.usual()),
        counted(pairs, "pair"),
    ])
}
