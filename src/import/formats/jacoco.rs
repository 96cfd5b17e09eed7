//! JaCoCo's XML report, as `report.dtd` describes it. A file is one test.

use super::xml::{self, Node};
use super::{Format, ReadResult, jvm, line_number, part_of};
use crate::import::input::{Head, Text};
use crate::import::reports::Reports;
use crate::util::text::counted;

pub(super) const FORMAT: Format = Format { name: "JaCoCo", recognises, read };

fn recognises(head: &Head) -> bool {
    let mut elements = xml::first_elements(head);
    elements.next().is_some_and(|root| root == "report")
        && (elements.next()).map_or(head.text.contains("JACOCO"), |child| {
            matches!(&*child, "sessioninfo" | "group" | "package")
        })
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let test = reports.test_of_this_file()?;
    reports.tests[test].lists_calls = true;
    let (mut package, mut class, mut file, mut method) = (String::new(), String::new(), None, None);
    let (mut classes, mut methods, mut lines) = (0, 0, 0);
    xml::walk(text, |node| {
        let Node::Open(element) = node else { return Ok(()) };
        match (element.parent, element.name, file) {
            (_, "package", _) => package = element.require("name")?.into(),
            ("package", "class", _) => {
                class = element.require("name")?.into();
                file = Some(jvm::source_file(reports, &class, element.get("sourcefilename")?.as_deref())?);
                classes += 1;
            }
            ("class", "method", Some(file)) => {
                let found =
                    jvm::method(reports, file, &class, &element.require("name")?, &element.require("desc")?)?;
                if let Some(line) = element.line("line")? {
                    reports.methods[found].starts_by(line);
                }
                method = Some(found);
                methods += 1;
            }
            ("method", "counter", _)
                if element.require("type")? == "METHOD" && element.counts("covered")? =>
            {
                reports.tests[test].calls.extend(method);
            }
            ("package", "sourcefile", _) => {
                let path = format!("{package}/{}", element.require("name")?);
                file = Some(reports.file(path.trim_start_matches('/'))?);
            }
            ("sourcefile", "line", Some(file)) => {
                let line = reports.line(file, line_number(&element.require("nr")?)?)?;
                if element.counts("ci")? {
                    reports.tests[test].covers.push(line);
                }
                lines += 1;
            }
            _ => {}
        }
        Ok(())
    })?;
    let test = &reports.tests[test];
    Ok(vec![
        counted(1, "test"),
        counted(classes, "class"),
        part_of(test.calls.len(), methods, "method"),
        part_of(test.covers.len(), lines, "line"),
    ])
}
