//! JaCoCo's XML report, as `report.dtd` describes it. A file is one test.

use super::xml::{self, Node};
use super::{Format, Reading, jvm, line_number, share};
use crate::import::facts::Facts;
use crate::import::input::{Head, Text};
use crate::util::text::counted;

pub(super) const FORMAT: Format = Format { name: "JaCoCo", recognises, read };

fn recognises(head: &Head) -> bool {
    let mut elements = xml::first_elements(head);
    elements.next().is_some_and(|root| root == "report")
        && (elements.next()).map_or(head.text.contains("JACOCO"), |child| {
            matches!(&*child, "sessioninfo" | "group" | "package")
        })
}

fn read(_: &Head, text: Text, facts: &mut Facts) -> Reading {
    let test = facts.test_of_this_file()?;
    facts.tests[test].lists_calls = true;
    let (mut package, mut class, mut file, mut method) = (String::new(), String::new(), None, None);
    let (mut classes, mut methods, mut lines) = (0, 0, 0);
    xml::walk(text, |node| {
        let Node::Open(element) = node else { return Ok(()) };
        match (element.parent, element.name, file) {
            (_, "package", _) => package = element.require("name")?.into(),
            ("package", "class", _) => {
                class = element.require("name")?.into();
                file = Some(jvm::source_file(facts, &class, element.get("sourcefilename")?.as_deref())?);
                classes += 1;
            }
            ("class", "method", Some(file)) => {
                let found =
                    jvm::method(facts, file, &class, &element.require("name")?, &element.require("desc")?)?;
                if let Some(line) = element.line("line")? {
                    facts.methods[found].starts_by(line);
                }
                method = Some(found);
                methods += 1;
            }
            ("method", "counter", _)
                if element.require("type")? == "METHOD" && element.counts("covered")? =>
            {
                facts.tests[test].calls.extend(method);
            }
            ("package", "sourcefile", _) => {
                let path = format!("{package}/{}", element.require("name")?);
                file = Some(facts.file(path.trim_start_matches('/'))?);
            }
            ("sourcefile", "line", Some(file)) => {
                let line = facts.line(file, line_number(&element.require("nr")?)?)?;
                if element.counts("ci")? {
                    facts.tests[test].covers.push(line);
                }
                lines += 1;
            }
            _ => {}
        }
        Ok(())
    })?;
    let test = &facts.tests[test];
    Ok(vec![
        counted(1, "test"),
        counted(classes, "class"),
        share(test.calls.len(), methods, "method"),
        share(test.covers.len(), lines, "line"),
    ])
}
