//! The messages of one process. `docs/architecture.md` lists them.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::activity::{Activities, import_of};
use super::catalogue::{Catalogue, Probe, SourceFile};
use super::replay::Replay;
use crate::grammar::Grammar;
use crate::ids::ChainId;
use crate::limits::MAX_SECONDS;
use crate::suite::Outcome;

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Finished,
    Interrupted,
    Broken,
}

/// What a runner says as it ends.
#[derive(Deserialize)]
pub(super) struct Facts {
    pub ending: Ending,
    pub runtime: String,
    pub packages: BTreeMap<String, String>,
    /// The modules that come with the language.
    pub standard: Vec<String>,
    /// Modules that the project has, but that were imported from elsewhere.
    pub installed: Vec<String>,
}

pub(super) struct TestRun {
    pub activity: usize,
    pub outcome: Outcome,
    pub covers: Vec<ChainId>,
}

#[derive(Default)]
pub(super) struct Process {
    pub id: u32,
    /// Started by a test, and not to run tests.
    pub is_child: bool,
    /// Each with its module's name, if it was imported.
    pub files: Vec<(Option<String>, Arc<SourceFile>)>,
    pub activities: Activities,
    /// In the order in which they ran, which is that of `grammar`.
    pub tests: Vec<TestRun>,
    pub grammar: Option<Grammar>,
    pub collected: Vec<String>,
    pub uncollected: Vec<String>,
    /// Each child, with the activity in which it was first seen.
    pub parents: BTreeMap<u32, usize>,
    pub facts: Option<Facts>,
}

struct Reader<'a> {
    catalogue: &'a Mutex<Catalogue>,
    process: Process,
    probes: Vec<Arc<Probe>>,
    replay: Replay,
}

/// Reads to the end. A message that is cut short was the last of a process that died.
pub(super) fn read(input: impl Read, catalogue: &Mutex<Catalogue>) -> Result<Process> {
    let mut input = BufReader::with_capacity(1 << 18, input);
    let mut reader =
        Reader { catalogue, process: Process::default(), probes: Vec::new(), replay: Replay::new() };
    let (mut header, mut payload) = ([0; 5], Vec::new());
    while input.read_exact(&mut header).is_ok() {
        let [length @ .., tag] = header;
        let length = u32::from_le_bytes(length).into();
        payload.clear();
        if !input.by_ref().take(length).read_to_end(&mut payload).is_ok_and(|read| read as u64 == length) {
            break;
        }
        reader.message(tag, &payload).context("the recorder sent something that whytest cannot follow")?;
    }
    while !reader.process.is_child && reader.replay.has_open_activity() {
        reader.replay.current().incomplete = Some("its process died".into());
        reader.end(Outcome::Failed, Duration::ZERO)?;
    }
    let Reader { process, replay, .. } = reader;
    let grammar = (!process.tests.is_empty()).then(|| replay.traces.finish()).transpose()?;
    Ok(Process { activities: replay.activities, grammar, ..process })
}

impl Reader<'_> {
    fn message(&mut self, tag: u8, payload: &[u8]) -> Result<()> {
        let mut numbers = payload.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        match tag {
            b'E' => self.replay.events(&self.probes, numbers.next().unwrap_or(0), numbers),
            b'T' => numbers.try_for_each(|number| {
                self.replay.touch(self.probes.get(number as usize).context("a probe is out of range")?)
            }),
            _ => self.text_message(tag, &String::from_utf8_lossy(payload)),
        }
    }

    fn text_message(&mut self, tag: u8, text: &str) -> Result<()> {
        let (first, rest) = text.split_once('\0').unwrap_or((text, ""));
        match tag {
            b'H' => (self.process.is_child, self.process.id) = (first == "child", rest.parse()?),
            b'F' => self.file(first, rest)?,
            // A test that forks leaves its child inside the runner's hooks.
            b'B' | b'D' | b'C' | b'X' | b'Z' if self.process.is_child => {}
            b'B' => self.replay.begin(text),
            b'D' => {
                let time = Duration::try_from_secs_f64(rest.parse::<f64>()?.min(MAX_SECONDS))?;
                self.end(Outcome::from_key(first).unwrap_or(Outcome::Passed), time)?;
            }
            b'N' => self.note(first, rest.to_owned())?,
            b'C' => self.process.collected.extend(text.split('\0').map(str::to_owned)),
            b'X' => self.process.uncollected.push(text.to_owned()),
            b'Z' => self.process.facts = Some(serde_json::from_str(text)?),
            _ => bail!("there is no message {tag}"),
        }
        Ok(())
    }

    fn file(&mut self, module: &str, rest: &str) -> Result<()> {
        let (state, description) = rest.split_once('\0').context("a file has no description")?;
        let file = self.catalogue.lock().expect("a reader does not panic").add(description)?;
        if !self.process.is_child {
            self.probes.extend(file.probes.iter().cloned());
        }
        if state == "opaque" {
            let import = self.replay.activities.setup(&import_of(&file.path));
            self.replay.activities.all[import].runs.extend(&file.methods);
        }
        self.process.files.push(((state != "listed").then(|| module.to_owned()), file));
        Ok(())
    }

    fn note(&mut self, key: &str, value: String) -> Result<()> {
        if key == "child" {
            self.process.parents.entry(value.parse()?).or_insert(self.replay.current_index());
        }
        let activity = self.replay.current();
        match key {
            "run" => activity.named_runs.push(value),
            "inherit" => _ = activity.inherits.insert(value),
            "read" => _ = activity.reads.insert(value),
            "spawn" => _ = activity.spawns.insert(value),
            "child" => _ = activity.children.insert(value.parse()?),
            "incomplete" => activity.incomplete = Some(value),
            _ => bail!("there is no note {key}"),
        }
        Ok(())
    }

    fn end(&mut self, outcome: Outcome, time: Duration) -> Result<()> {
        if let Some((activity, covers)) = self.replay.end()? {
            self.replay.activities.all[activity].time += time;
            self.process.tests.extend(covers.map(|covers| TestRun { activity, outcome, covers }));
        }
        Ok(())
    }
}
