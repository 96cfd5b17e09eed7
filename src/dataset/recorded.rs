//! The keys that recordings add, read and written side by side.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::fields::Fields;
use super::problem::Problem;
use crate::choice::Choice;
use crate::suite::{Due, Fault, File, Incident, Mutation, Needs, Outcome, Provenance, Setup, Suite, Test};

/// `Needs`, with the names of what it inherits.
pub(super) type UnlinkedNeeds = (Needs, Vec<String>);

pub(super) struct UnlinkedSetup {
    pub setup: Setup,
    pub runs: Vec<String>,
    pub inherits: Vec<String>,
}

pub(super) fn needs(fields: &mut Fields) -> Result<UnlinkedNeeds, Problem> {
    let needs = Needs {
        inherits: Vec::new(),
        reads: fields.ids("reads")?,
        libraries: fields.ids("libraries")?,
        spawns: fields.ids("spawns")?,
        incomplete: fields.text("incomplete")?,
        is_abridged: fields.switch("abridged")?,
    };
    Ok((needs, fields.ids("inherits")?))
}

pub(super) fn outcome(fields: &mut Fields) -> Result<Option<Outcome>, Problem> {
    let wanted = format!("one of {}", Outcome::all().map(Outcome::key).collect::<Vec<_>>().join(", "));
    fields.take("outcome", &wanted, |value| Outcome::from_key(value.as_str()?))
}

pub(super) fn due(fields: &mut Fields) -> Result<Option<Due>, Problem> {
    fields.take("due", "not-reached or left-out", |value| Due::from_key(value.as_str()?))
}

pub(super) fn setup(id: String, fields: &mut Fields) -> Result<UnlinkedSetup, Problem> {
    let (needs, inherits) = needs(fields)?;
    let setup = Setup { id, runs: Vec::new(), time: fields.seconds("seconds")?, needs };
    Ok(UnlinkedSetup { setup, runs: fields.ids("runs")?, inherits })
}

pub(super) fn file(id: String, fields: &mut Fields) -> Result<File, Problem> {
    let private = fields.text("private")?;
    Ok(File {
        id,
        source: if private.is_some() { Some(String::new()) } else { fields.text("source")? },
        digest: fields.text("digest")?,
        private,
        is_unsettled: fields.switch("unsettled")?,
    })
}

pub(super) fn ran_at(fields: &mut Fields) -> Result<Option<SystemTime>, Problem> {
    let wanted = r#"a time such as "2026-01-31T09:30:00Z""#;
    fields.take("ran_at", wanted, |value| humantime::parse_rfc3339(value.as_str()?).ok())
}

pub(super) fn provenance(fields: &mut Fields) -> Result<Option<Provenance>, Problem> {
    let wanted = r#"an object with the lists "command" and "sources", a "runtime", and "packages""#;
    fields.take("recording", wanted, |value| serde_json::from_value(value.clone()).ok())
}

pub(super) fn history(fields: &mut Fields) -> Result<Vec<Incident>, Problem> {
    let wanted =
        r#"a list of objects with a "kind" (commit, run or example), an "id", a "date" and a "text""#;
    Ok(fields
        .take("history", wanted, |value| serde_json::from_value(value.clone()).ok())?
        .unwrap_or_default())
}

/// Without its method and its tests.
pub(super) fn fault(id: String, fields: &mut Fields) -> Result<Fault, Problem> {
    let wanted = r#"an object with a "kind" (operator, condition, constant or return), a "line" from 1, "before" and "after""#;
    let read = |value: &Value| {
        serde_json::from_value(value.clone()).ok().filter(|mutation: &Mutation| mutation.line > 0)
    };
    Ok(Fault {
        id,
        mutation: fields.take("mutation", wanted, read)?,
        hangs: fields.count("hangs")?.unwrap_or(0),
        is_dated: fields.switch("dated")?,
        ..Fault::default()
    })
}

pub(super) fn test_entry(suite: &Suite, test: &Test) -> Value {
    let also_runs: Vec<_> = test.also_runs.iter().map(|&method| suite.method_id(method)).collect();
    let also_runs = Some(also_runs).filter(|methods| !methods.is_empty());
    let ran_at = test.ran_at.map(|time| humantime::format_rfc3339_millis(time).to_string());
    let entry = json!({"outcome": test.outcome.map(Outcome::key), "ran_at": ran_at, "due": test.due.map(Due::key), "process": test.process, "turn": test.turn, "also_runs": also_runs});
    with_needs(suite, entry, &test.needs)
}

pub(super) fn setup_entry(suite: &Suite, setup: &Setup) -> Value {
    let runs: Vec<_> = setup.runs.iter().map(|&method| suite.method_id(method)).collect();
    with_needs(
        suite,
        json!({"id": setup.id, "seconds": setup.time.map(super::write::seconds), "runs": runs}),
        &setup.needs,
    )
}

pub(super) fn file_entry(file: &File) -> Value {
    let source = if file.private.is_some() { None } else { file.source.as_ref() };
    let unsettled = file.is_unsettled.then_some(true);
    json!({"id": file.id, "digest": file.digest, "source": source, "private": file.private, "unsettled": unsettled})
}

fn with_needs(suite: &Suite, mut entry: Value, needs: &Needs) -> Value {
    let inherits: Vec<_> =
        needs.inherits.iter().map(|&setup| suite.recording.setups[setup].id.clone()).collect();
    entry["incomplete"] = json!(needs.incomplete);
    entry["abridged"] = json!(needs.is_abridged.then_some(true));
    let lists = [
        ("inherits", &inherits),
        ("reads", &needs.reads),
        ("libraries", &needs.libraries),
        ("spawns", &needs.spawns),
    ];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).for_each(|(key, list)| entry[key] = json!(list));
    entry
}
