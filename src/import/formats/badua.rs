//! ba-dua's XML report of def-use pairs. A file is one test.

use rustc_hash::FxHashMap;

use super::xml::{self, Node};
use super::{Format, ReadResult, jvm, part_of};
use crate::import::input::{Head, Text};
use crate::import::reports::{CoveragePoint, PointKey, Reports};
use crate::model::suite::Unit;
use crate::util::text::counted;

pub(super) const FORMAT: Format = Format { name: "ba-dua", recognises, read };

fn recognises(head: &Head) -> bool {
    xml::first_elements(head).take(2).eq(["report", "class"])
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let test = reports.test_of_this_file()?;
    let (mut class, mut method, mut methods, mut chains) = (String::new(), None, 0, 0);
    // Two pairs can agree in all that the report says, as when a loop defines a variable twice on a line.
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    xml::walk(text, |node| {
        let Node::Open(element) = node else { return Ok(()) };
        match (element.parent, element.name) {
            (_, "class") => class = element.require("name")?.into(),
            ("class", "method") => {
                let file = jvm::source_file(reports, &class, None)?;
                method = Some(jvm::method(
                    reports,
                    file,
                    &class,
                    &element.require("name")?,
                    &element.require("desc")?,
                )?);
                repeats.clear();
                methods += 1;
            }
            ("method", "du") => {
                let (var, def_line, line) =
                    (element.require("var")?, element.line("def")?, element.line("use")?);
                let pair = format!("{method:?} {var} {def_line:?} {line:?} {:?}", element.line("target")?);
                let repeat = *repeats.entry(pair.clone()).and_modify(|count| *count += 1).or_default();
                let chain =
                    reports.point(PointKey::Named(Unit::DuChain, format!("{pair} {repeat}")), || {
                        CoveragePoint {
                            var: Some(var.into()),
                            is_placed: true,
                            method,
                            def_line,
                            line,
                            ..CoveragePoint::default()
                        }
                    })?;
                if element.counts("covered")? {
                    reports.tests[test].covers.push(chain);
                }
                chains += 1;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(vec![
        counted(1, "test"),
        counted(methods, "method"),
        part_of(reports.tests[test].covers.len(), chains, "chain"),
    ])
}
