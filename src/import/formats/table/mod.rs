//! Tables from a spreadsheet: a matrix of tests against chains or faults, or a list with named columns.

mod cells;
mod layout;
mod list;
mod matrix;
mod sheet;

pub(super) use cells::unit_named_in;

use self::layout::Layout;
use self::sheet::Sheet;
use super::{Format, Reading, Refusal};
use crate::dataset::Problem;
use crate::import::facts::Facts;
use crate::import::input::{Head, Text};

pub(super) const FORMAT: Format = Format { name: "table", recognises, read };

fn recognises(head: &Head) -> bool {
    let has_a_layout = || {
        let sheet = Sheet::open(head, Box::new(std::io::Cursor::new(head.text.clone())));
        sheet.is_ok_and(|sheet| layout::find(&sheet.sample).is_some())
    };
    let is_text = head.lines().next().is_some()
        && !head.bytes.contains(&0)
        && !head.text.trim_start().starts_with(['{', '[', '<']);
    is_text && (matches!(&*head.extension, "csv" | "tsv") || has_a_layout())
}

fn read(head: &Head, text: Text, facts: &mut Facts) -> Reading {
    let mut sheet = Sheet::open(head, text)?;
    layout::restore_corner(&mut sheet.sample);
    let Some((place, layout)) = layout::find(&sheet.sample) else {
        let problem = Problem::new(
            "no header row says what this table holds, or no row follows it",
            "Head its columns `fault,test`, `test,chain` or `method,past faults`. For a matrix, name the tests in the first column and the chains or faults in the first row, and mark cells with 1 or x.",
        );
        return Err(Refusal::Unknown(problem.at("row 1")));
    };
    let mut above: Vec<_> = sheet.sample.drain(..=place).collect();
    let header = above.remove(place);
    facts.speak_for_this_file();
    Ok(match layout {
        Layout::List(columns) => list::read(&header, &columns, sheet, facts)?,
        Layout::Matrix(grid) => matrix::read(&above, &header, &grid, sheet, facts)?,
    })
}
