//! A list of JSON objects as CSV, so that both formats have the same names and values.

use std::io::{self, Write};

use serde_json::Value;

use super::explain::Explainer;
use super::{json, json_compare};
use crate::analysis::compare::Comparison;
use crate::util::text::printable;

pub(crate) fn rank(out: &mut dyn Write, explainer: Explainer<'_>) -> io::Result<()> {
    let keys = [
        "position",
        "test",
        "priority",
        "coverage",
        "risk",
        "score",
        "removed",
        "live_apfd",
        "cause",
        "seconds",
        "shared_seconds",
    ];
    write(out, &keys, &json::rank(explainer)["steps"])
}

pub(crate) fn compare(
    out: &mut dyn Write,
    explainer: Explainer<'_>,
    comparison: &Comparison,
) -> io::Result<()> {
    let keys = [
        "name",
        "apfd",
        "apfdc",
        "tests_to_first_failure",
        "seconds_to_first_failure",
        "mean_tests_to_fault",
        "mean_seconds_to_fault",
        "apfd_deviation",
        "coverage_area",
    ];
    write(out, &keys, &json_compare::compare(explainer, comparison, "")["strategies"])
}

fn write(out: &mut dyn Write, keys: &[&str], objects: &Value) -> io::Result<()> {
    let mut table = ::csv::Writer::from_writer(Vec::new());
    table.write_record(keys)?;
    for object in objects.as_array().into_iter().flatten() {
        table.write_record(keys.iter().map(|&key| cell(&object[key])))?;
    }
    // Written in one go, since the crate's own errors hide a closed pipe.
    out.write_all(&table.into_inner().map_err(|error| error.into_error())?)
}

/// A list becomes its length. An apostrophe keeps a spreadsheet from running a name as a formula.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", printable(text))
        }
        Value::String(text) => printable(text).into_owned(),
        Value::Array(items) => items.len().to_string(),
        number => number.to_string(),
    }
}
