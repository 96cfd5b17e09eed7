//! A page in GitHub's Markdown. Names are code, and no other text can act as markup.

use std::fmt::Write;

use super::phrase::Piece;
use super::{Block, Charset, NO_BREAK, Page, Phrase, Table};

const PLOT_WIDTH: usize = 72;

impl Page {
    pub fn markdown(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(title) => format!("### {}\n", inline(title)),
            Block::Text(text) | Block::Note(text) => format!("{}\n", inline(text)),
            Block::Warning(text) => format!("> [!WARNING]\n> {}\n", inline(text)),
            Block::Terms(terms) => terms
                .iter()
                .map(|(term, meaning)| format!("- {}: {}\n", inline(term), inline(meaning)))
                .collect(),
            Block::Table(rows) => table(rows),
            Block::Code(lines) => lines.iter().map(|line| format!("    {}\n", line.plain())).collect(),
            // A chart holds no name, so nothing in it can close the fence.
            Block::Plot(plot, height) => {
                let lines =
                    [plot.lines(PLOT_WIDTH, *height, Charset::Blocks), vec![plot.legend.clone()]].concat();
                format!(
                    "```text\n{}```\n",
                    lines.iter().map(|line| line.plain().trim_end().to_owned() + "\n").collect::<String>()
                )
            }
        });
        blocks.collect::<Vec<_>>().join("\n")
    }
}

fn table(table: &Table) -> String {
    // In a table, a bar needs its backslash even inside code.
    let row = |cells: Vec<&Phrase>| {
        cells.into_iter().map(|cell| format!("| {} ", inline(cell).replace('|', "\\|"))).collect::<String>()
            + "|\n"
    };
    let mut text = row(table.columns.iter().map(|column| &column.title).collect());
    text.extend(table.columns.iter().map(|column| if column.is_number { "|--:" } else { "|---" }));
    text.push_str("|\n");
    text.extend(table.rows.iter().map(|cells| row(cells.iter().collect())));
    text
}

fn inline(phrase: &Phrase) -> String {
    let piece = |piece: &Piece| match piece.link {
        Some(_) => code(&piece.text),
        None if piece.look.bold
            && piece.text.starts_with(char::is_alphanumeric)
            && piece.text.ends_with(char::is_alphanumeric) =>
        {
            format!("**{}**", escaped(&piece.text))
        }
        None => escaped(&piece.text),
    };
    phrase.0.iter().map(piece).collect()
}

fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 || text.starts_with(' ') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        _ = match c {
            // A word joiner keeps GitHub from making a mention, a reference or a link.
            '@' => write!(safe, "@&#8288;"),
            '#' if text[at + 1..].starts_with(|c: char| c.is_ascii_digit()) => write!(safe, "\\#&#8288;"),
            ':' if text[at..].starts_with("://") => write!(safe, ":&#8288;"),
            '.' if text[..at].ends_with("www") => write!(safe, "&#8288;."),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '#' | '$' => write!(safe, "\\{c}"),
            _ if NO_BREAK.starts_with(c) => write!(safe, " "),
            _ => write!(safe, "{c}"),
        };
    }
    safe
}
