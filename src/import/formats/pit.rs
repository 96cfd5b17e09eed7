//! PIT's `mutations.xml` and `linecoverage.xml`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mutants::{Mutant, MutantStatus, Mutants};
use super::xml::{self, Node};
use super::{Format, ReadResult, jvm, line_number, malformed};
use crate::import::input::{Head, Text};
use crate::import::reports::{NameForm, Reports, TestRef};
use crate::store::Problem;
use crate::util::text::{counted, quoted};

pub(super) const MUTATIONS: Format = Format {
    name: "PIT",
    recognises: |head| xml::root(head).as_deref() == Some("mutations"),
    read: read_mutations,
};

pub(super) const COVERAGE: Format = Format {
    name: "PIT",
    recognises: |head| xml::first_elements(head).take(2).eq(["coverage", "block"]),
    read: read_coverage,
};

/// The text of each element within a mutation.
type Fields = FxHashMap<String, String>;

fn read_mutations(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (mut mutants, mut fields, mut tests) = (Mutants::default(), Fields::default(), FxHashSet::default());
    xml::walk(text, |node| {
        match node {
            Node::Open(element) if element.name == "mutation" => {
                fields = Fields::from_iter([("status".into(), element.require("status")?.into())]);
            }
            Node::Close("mutation", _) => {
                let mutant = mutant(&fields, reports)?;
                tests.extend(mutant.killers.iter().chain(&mutant.covered_by).copied());
                mutants.add(mutant, reports)?;
            }
            Node::Close("index", index) => *fields.entry("index".into()).or_default() += &format!("{index} "),
            Node::Close(name, text) => {
                fields.insert(name.into(), text.into());
            }
            Node::Open(_) => {}
        }
        Ok(())
    })?;
    Ok(mutants.contents(tests.len()))
}

fn mutant(fields: &Fields, reports: &mut Reports) -> Result<Mutant, Problem> {
    let get = |key: &str| fields.get(key).map(String::as_str).filter(|text| !text.is_empty());
    let require = |key: &str| get(key).ok_or_else(|| malformed(format!("<mutation> has no <{key}>")));
    let status = match require("status")? {
        "KILLED" => MutantStatus::Killed,
        "SURVIVED" => MutantStatus::Survived,
        "NO_COVERAGE" => MutantStatus::NotCovered,
        "TIMED_OUT" | "MEMORY_ERROR" | "RUN_ERROR" => MutantStatus::Aborted,
        "NON_VIABLE" | "NOT_STARTED" | "STARTED" | "EQUIVALENT" => MutantStatus::Invalid,
        other => return Err(malformed(format!("{} is no status of PIT's", quoted(other)))),
    };
    let (class, line) = (require("mutatedClass")?, line_number(require("lineNumber")?)?);
    let file = jvm::source_file(reports, class, get("sourceFile"))?;
    let method = jvm::method(reports, file, class, require("mutatedMethod")?, require("methodDescription")?)?;
    let point = reports.mutated_line(file, line)?;
    reports.points[point as usize].method = Some(method);
    let mut tests = |keys: &[&str]| -> Result<Vec<TestRef>, Problem> {
        let names = keys.iter().filter_map(|key| get(key)).flat_map(split_tests);
        names.map(|name| reports.test(NameForm::FullyQualified, &test_name(name))).collect()
    };
    let killers = tests(&["killingTest", "killingTests"])?;
    let covered_by = tests(&["killingTests", "succeedingTests", "coveringTests"])?;
    let (mutator, place) = (require("mutator")?, get("sourceFile").unwrap_or(class));
    Ok(Mutant {
        key: format!("{} {mutator} {}", reports.methods[method].name, get("index").unwrap_or_default()),
        id: format!("{place}:{line} {}", get("description").unwrap_or(mutator)),
        method: Some(method),
        lists_all_killers: fields.contains_key("killingTests"),
        status,
        point,
        killers,
        covered_by,
    })
}

/// PIT does not escape a bar within a parameter, and a parameter's brackets need not balance. So a bar parts
/// two names only where one can end.
fn split_tests(list: &str) -> impl Iterator<Item = &str> {
    let (mut names, mut start) = (Vec::new(), 0);
    for (bar, _) in list.match_indices('|') {
        if is_between_names(&list[start..bar], &list[bar + 1..]) {
            names.push(&list[start..bar]);
            start = bar + 1;
        }
    }
    names.push(&list[start..]);
    names.into_iter().filter(|name| !name.is_empty())
}

fn is_between_names(before: &str, after: &str) -> bool {
    let is_of_a_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let (path, parameters) = before.split_at(before.find(['[', '(']).unwrap_or(before.len()));
    // JUnit 4 ends a name with its class, and JUnit 5 escapes the brackets within its own.
    let class = path.rsplit_once('.').map_or(path, |parts| parts.0);
    let ends_in_its_class = parameters
        .strip_suffix(')')
        .and_then(|rest| rest.strip_suffix(class))
        .is_some_and(|rest| rest.ends_with('('));
    if parameters.is_empty()
        || ends_in_its_class
        || (parameters.starts_with("[engine:") && parameters.ends_with(']'))
    {
        return true;
    }
    let (next, rest) = after.split_at(after.find(|c| !is_of_a_name(c)).unwrap_or(after.len()));
    let starts_a_name = next.contains('.')
        && next.starts_with(char::is_alphabetic)
        && (rest.is_empty() || rest.starts_with(['[', '(', '|']));
    parameters.ends_with([']', ')']) && starts_a_name
}

/// As Surefire names it: `demo.Outer$Inner.sorts(int)[2]`.
fn test_name(name: &str) -> String {
    let Some((class, unique_id)) = name.split_once(".[engine:") else { return junit4_name(name).to_owned() };
    let mut joined = class.to_owned();
    for (kind, value) in unique_id.trim_end_matches(']').split("]/[").filter_map(|part| part.split_once(':'))
    {
        match kind {
            "class" | "runner" => joined = value.to_owned(),
            "nested-class" => joined += &format!("${value}"),
            "method" | "test-template" | "test-factory" => joined += &format!(".{}", simple_types(value)),
            "test" if value.ends_with(')') => joined += &format!(".{}", junit4_name(&unescaped(value))),
            _ if value.starts_with('#') => joined += &format!("[{}]", &value[1..]),
            "test" => {}
            _ => joined += &format!(".{value}"),
        }
    }
    joined
}

fn junit4_name(name: &str) -> &str {
    name.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map_or(name, |parts| parts.0)
}

/// `f(java.lang.String, int)` as `f(String, int)`, and `f()` as `f`.
fn simple_types(method: &str) -> String {
    let method = unescaped(method);
    match method.trim_end_matches(')').split_once('(') {
        Some((name, "")) => name.to_owned(),
        Some((name, types)) => {
            let simple: Vec<_> = types.split(", ").map(simple_type).collect();
            format!("{name}({})", simple.join(", "))
        }
        None => method,
    }
}

fn simple_type(class: &str) -> String {
    // An array is named by its descriptor: `[Ljava.lang.String;`.
    let array = if class.starts_with('[') { jvm::parameters(&format!("({class})")) } else { None };
    array.as_deref().unwrap_or(class).rsplit(['.', '$']).next().unwrap_or(class).to_owned()
}

/// The characters that JUnit's unique ids reserve.
fn unescaped(text: &str) -> String {
    let escapes = [("%5B", "["), ("%5D", "]"), ("%3A", ":"), ("%2F", "/"), ("%2B", "+"), ("%25", "%")];
    escapes.iter().fold(text.to_owned(), |text, (escape, plain)| text.replace(escape, plain))
}

fn read_coverage(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (mut method, mut blocks, mut tests, mut methods) =
        (None, 0, FxHashSet::default(), FxHashSet::default());
    let mut calls = FxHashSet::default();
    xml::walk(text, |node| {
        match node {
            Node::Open(block) if block.name == "block" => {
                let (class, signature) = (block.require("classname")?, block.require("method")?);
                let (name, descriptor) = signature.split_at(signature.find('(').unwrap_or(0));
                let file = jvm::source_file(reports, &class, None)?;
                method = Some(jvm::method(reports, file, &class, name, descriptor)?);
                methods.insert(method);
                blocks += 1;
            }
            Node::Open(element) if element.name == "test" => {
                let test = reports.test(NameForm::FullyQualified, &test_name(&element.require("name")?))?;
                if let Some(method) = method
                    && calls.insert((test, method))
                {
                    reports.tests[test].calls.push(method);
                }
                tests.insert(test);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(vec![counted(tests.len(), "test"), counted(methods.len(), "method"), counted(blocks, "block")])
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_named_as_surefire_names_them() {
        let jupiter = "a.T.[engine:junit-jupiter]/[class:a.T]";
        let cases = [
            ("a.T.sums[1|2](a.T)".into(), "a.T.sums[1|2]"),
            ("a.T.x[range [0,1)](a.T)".into(), "a.T.x[range [0,1)]"),
            ("a.T.x[(0,1]|(2,3]](a.T)".into(), "a.T.x[(0,1]|(2,3]]"),
            ("a.T.x[[](a.Base)".into(), "a.T.x[[]"),
            ("a.T".into(), "a.T"),
            (format!("{jupiter}/[method:sums()]"), "a.T.sums"),
            (format!("{jupiter}/[nested-class:In]/[method:sums()]"), "a.T$In.sums"),
            (
                format!(
                    "{jupiter}/[test-template:f(%5BLjava.lang.String;, int)]/[test-template-invocation:#2]"
                ),
                "a.T.f(String[], int)[2]",
            ),
            (
                "a.T.[engine:junit-vintage]/[runner:a.T]/[test:%5B0%5D]/[test:sums%5B0%5D(a.T)]".into(),
                "a.T.sums[0]",
            ),
        ];
        let list = cases.each_ref().map(|case: &(String, _)| case.0.as_str()).join("|");
        assert!(super::split_tests(&list).map(super::test_name).eq(cases.iter().map(|case| case.1)));
    }
}
