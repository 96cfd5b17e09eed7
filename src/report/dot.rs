//! The whole-path DAG in Graphviz's language.

use std::io::{self, Write};

use petgraph::visit::{EdgeRef, IntoNodeReferences};

use super::explain::Explainer;
use crate::grammar::Symbol;
use crate::page::Phrase;

/// Graphviz refuses a quoted string of more than 16 KB.
const WIDEST_LABEL: usize = 200;

pub(crate) fn write(out: &mut dyn Write, explainer: Explainer<'_>) -> io::Result<()> {
    let dag = explainer.suite.grammar.merged_dag();
    writeln!(out, "digraph wpdag {{\n  ordering=out;\n  node [fontname=\"Helvetica\"];")?;
    for (node, &symbol) in dag.node_references() {
        let shape = if matches!(symbol, Symbol::Rule(_)) { "box" } else { "ellipse" };
        let mark = if explainer.holds_change(symbol) { ", style=filled, fillcolor=\"#ffd7af\"" } else { "" };
        writeln!(
            out,
            "  n{} [label=\"{}\", shape={shape}{mark}];",
            node.index(),
            label(explainer.symbol(symbol))
        )?;
    }
    for edge in dag.edge_references() {
        let uses =
            if *edge.weight() > 1 { format!(" [label=\"×{}\"]", edge.weight()) } else { String::new() };
        writeln!(out, "  n{} -> n{}{uses};", edge.source().index(), edge.target().index())?;
    }
    writeln!(out, "}}")
}

/// In a label, Graphviz expands backslash sequences and also HTML entities.
fn label(name: Phrase) -> String {
    let name: String = name.shortened(WIDEST_LABEL).plain().chars().take(WIDEST_LABEL * 4).collect();
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
