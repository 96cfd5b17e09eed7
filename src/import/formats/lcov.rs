//! LCOV tracefiles, 1.x and 2.x, as `geninfo(1)` describes them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scanner::Scanner;
use super::{Format, ReadResult, Refusal, line_number, malformed, part_of};
use crate::import::input::{Head, Text};
use crate::import::names::{demangled, own_name};
use crate::import::reports::{FileRef, MethodRef, NameForm, PointRef, Reports, TestRef};
use crate::store::Problem;
use crate::util::text::{counted, quoted};

pub(super) const FORMAT: Format = Format { name: "LCOV", recognises, read };

fn recognises(head: &Head) -> bool {
    let first = head.lines().find(|line| !line.starts_with('#'));
    first.is_some_and(|line| ["TN:", "SF:", "KF:"].iter().any(|tag| line.starts_with(tag)))
}

/// The records of one source file, from `SF:` to `end_of_record`.
struct Section {
    file: FileRef,
    test: TestRef,
    /// The functions that have a symbol, and how many of them have had their count.
    symbols: FxHashMap<String, (Vec<MethodRef>, usize)>,
    /// `FNL` records by their index.
    spans: FxHashMap<String, (u32, Option<u32>)>,
    /// Instances of a generic function share a line and a name.
    instances: FxHashMap<(u32, String), MethodRef>,
    /// Where each name first starts.
    starts: FxHashMap<String, u32>,
}

struct Reader<'a> {
    reports: &'a mut Reports,
    test_name: String,
    section: Option<Section>,
    tests: FxHashSet<TestRef>,
    /// Whether each method, and each line, was hit.
    methods: FxHashMap<MethodRef, bool>,
    lines: FxHashMap<PointRef, bool>,
}

fn read(_: &Head, text: Text, reports: &mut Reports) -> ReadResult {
    let (tests, methods, lines) = Default::default();
    let mut reader = Reader { reports, test_name: String::new(), section: None, tests, methods, lines };
    let mut scanner = Scanner::new(text);
    while let Some(line) = scanner.next_line()? {
        reader.record(line).map_err(|problem| scanner.place(problem))?;
    }
    if reader.section.is_some() {
        return Err(scanner.place(malformed("the file ends before end_of_record")).into());
    }
    if reader.tests.is_empty() {
        let remedy =
            "Build with `--coverage`, run the test, and capture from the folder with the .gcda files.";
        return Err(Refusal::Unusable(Problem::new("this LCOV file lists no source file", remedy)));
    }
    Ok(vec![
        counted(reader.tests.len(), "test"),
        part_of(reader.methods.values().filter(|&&is_hit| is_hit).count(), reader.methods.len(), "method"),
        part_of(reader.lines.values().filter(|&&is_hit| is_hit).count(), reader.lines.len(), "line"),
    ])
}

impl Reader<'_> {
    fn record(&mut self, line: &str) -> Result<(), Problem> {
        match line.split_once(':') {
            _ if line.is_empty() || line.starts_with('#') => {}
            _ if line == "end_of_record" => self.section = None,
            Some(("TN", name)) => self.test_name = name.trim_end_matches(",diff").trim().into(),
            Some(("SF" | "KF", _)) if self.section.is_some() => {
                return Err(malformed("a source file starts before the last one's end_of_record"));
            }
            Some(("SF" | "KF", path)) => self.open(path)?,
            Some((tag @ ("DA" | "FN" | "FNDA" | "FNL" | "FNA"), fields)) => {
                let mut section =
                    self.section.take().ok_or_else(|| malformed(format!("{tag} has no SF before it")))?;
                let (first, rest) = split(fields)?;
                self.count(&mut section, tag, first, rest)?;
                self.section = Some(section);
            }
            // Branches and totals.
            Some((tag, _)) if tag.bytes().all(|byte| byte.is_ascii_uppercase()) => {}
            _ => return Err(malformed(format!("{} is no LCOV record", quoted(line)))),
        }
        Ok(())
    }

    fn open(&mut self, path: &str) -> Result<(), Problem> {
        let test = match self.test_name.as_str() {
            "" => self.reports.test_of_this_file()?,
            name => self.reports.test(NameForm::Label, name)?,
        };
        self.tests.insert(test);
        let (symbols, spans, instances, starts) = Default::default();
        self.section =
            Some(Section { file: self.reports.file(path)?, test, symbols, spans, instances, starts });
        Ok(())
    }

    fn count(&mut self, section: &mut Section, tag: &str, first: &str, rest: &str) -> Result<(), Problem> {
        let (second, third) =
            rest.split_once(',').map_or((rest, None), |(second, third)| (second, Some(third)));
        match tag {
            "DA" => {
                let (line, is_hit) = (self.reports.line(section.file, line_number(first)?)?, is_hit(second)?);
                *self.lines.entry(line).or_default() |= is_hit;
                if is_hit {
                    self.reports.tests[section.test].covers.push(line);
                }
            }
            "FN" => {
                let (end, symbol) =
                    third.and_then(|name| Some((Some(second.parse().ok()?), name))).unwrap_or((None, rest));
                let method = self.function(section, (line_number(first)?, end), symbol)?;
                section.symbols.entry(symbol.into()).or_default().0.push(method);
            }
            "FNDA" => {
                let method = match section.symbols.get_mut(rest) {
                    // c8 repeats a name, and gives the counts in the same order.
                    Some((methods, counted)) => {
                        methods[std::mem::replace(counted, *counted + 1) % methods.len()]
                    }
                    None => self.reports.method(
                        NameForm::FullyQualified,
                        Some(section.file),
                        &demangled(rest).name,
                    )?,
                };
                self.call(section.test, method, is_hit(first)?);
            }
            "FNL" => {
                section
                    .spans
                    .insert(first.into(), (line_number(second)?, third.map(line_number).transpose()?));
            }
            _ => {
                let span = *section.spans.get(first).ok_or_else(|| malformed("FNA has no FNL before it"))?;
                let method = self.function(section, span, split(rest)?.1)?;
                self.call(section.test, method, is_hit(second)?);
            }
        }
        Ok(())
    }

    fn function(
        &mut self,
        section: &mut Section,
        (start, end): (u32, Option<u32>),
        symbol: &str,
    ) -> Result<MethodRef, Problem> {
        let found = demangled(symbol);
        if found.is_closure {
            return self.reports.method(NameForm::FullyQualified, Some(section.file), &found.name);
        }
        let instance = (start, own_name(&found.name).to_owned());
        if let Some(&method) = section.instances.get(&instance) {
            return Ok(method);
        }
        let is_first = *section.starts.entry(found.name.clone()).or_insert(start) == start;
        let name = match found.name {
            // Istanbul only numbers class methods and arrow functions.
            name if name.starts_with("(anonymous_") => format!("anonymous@{start}"),
            name if is_first => name,
            name => format!("{name}@{start}"),
        };
        let method = self.reports.method(NameForm::FullyQualified, Some(section.file), &name)?;
        let entry = &mut self.reports.methods[method];
        entry.starts_by(start);
        entry.end = entry.end.max(end);
        section.instances.insert(instance, method);
        self.methods.entry(method).or_default();
        Ok(method)
    }

    fn call(&mut self, test: TestRef, method: MethodRef, is_hit: bool) {
        *self.methods.entry(method).or_default() |= is_hit;
        self.reports.tests[test].lists_calls = true;
        if is_hit {
            self.reports.tests[test].calls.push(method);
        }
    }
}

fn split(fields: &str) -> Result<(&str, &str), Problem> {
    fields.split_once(',').ok_or_else(|| malformed(format!("a field is missing after {}", quoted(fields))))
}

/// gcov's counters can go below 0 when threads race, and some tools write `1e+06`.
fn is_hit(count: &str) -> Result<bool, Problem> {
    let number = count.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.map(|number| number != 0.0).ok_or_else(|| malformed(format!("{} is no count", quoted(count))))
}
