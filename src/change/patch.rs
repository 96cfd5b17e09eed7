//! A change in the unified format of `diff -u` and `git diff`.

use std::io::Read;

use anyhow::{Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytes;

use super::{DiffLine, FileChange, Sign};
use crate::text::printable;

const MOST_BYTES: u64 = 1 << 26;
const REMEDY: &str = "Make it with `git diff` or `diff -u`, and do not edit it.";

#[derive(Default)]
struct Section {
    /// Before and after. `None` stands for no file.
    paths: [Option<String>; 2],
    has_header: bool,
    lines: Vec<DiffLine>,
}

/// `versions` gives a path as the dataset spells it, and the texts at hand that may be either side.
pub(crate) fn read(
    name: &str,
    input: impl Read,
    versions: impl Fn(&str) -> (String, Vec<String>),
) -> Result<Vec<FileChange>> {
    let (name, mut bytes) = (printable(name), Vec::new());
    DecodeReaderBytes::new(input.take(MOST_BYTES + 1))
        .read_to_end(&mut bytes)
        .map_err(|error| anyhow!("{name} cannot be read: {error}"))?;
    if bytes.len() as u64 > MOST_BYTES {
        bail!("{name} is larger than 64 MiB.\n  Leave generated files out of it, or use --since.");
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    let sections = sections(text.trim_start_matches('\u{feff}'))
        .map_err(|(line, what)| anyhow!("{name}, line {line}: {what}.\n  {REMEDY}"))?;
    if sections.is_empty() && !text.trim().is_empty() {
        bail!("{name} is no patch: no line `--- FILE` has a line `+++ FILE` after it.\n  {REMEDY}");
    }
    let changes = sections.into_iter().flat_map(|Section { paths: [old, new], lines, .. }| {
        // A renamed file is one that goes and one that comes.
        let is_renamed = old.is_some()
            && new.is_some()
            && old != new
            && !old.as_ref().is_some_and(|old| old.ends_with(".orig"));
        let moved = old.as_ref().filter(|_| is_renamed).map(|old| versions(old));
        let (path, known) = versions(new.as_ref().or(old.as_ref()).map_or("", String::as_str));
        let is_renamed = is_renamed && moved.as_ref().is_some_and(|(old, _)| *old != path);
        let side = |sign| {
            lines
                .iter()
                .filter(|line| line.sign != sign)
                .map(|line| format!("{}\n", line.text))
                .collect::<String>()
        };
        let texts = match (&old, &new) {
            (None, _) => Some([None, Some(side(Sign::Removed))]),
            (_, None) => Some([Some(side(Sign::Added)), None]),
            _ if is_renamed => Some([None, Some(known.first().cloned().unwrap_or_default())]),
            _ => known.iter().find_map(|text| both_sides(text, &lines)).map(|texts| texts.map(Some)),
        };
        let gone = moved.filter(|_| is_renamed).map(|(path, _)| FileChange {
            path,
            texts: Some([Some(String::new()), None]),
            diff: Vec::new(),
        });
        gone.into_iter().chain([FileChange { path, texts, diff: lines }])
    });
    Ok(changes.collect())
}

/// If a text is one side of the patch. It may fit both by chance, and is then the one with more lines to fit.
fn both_sides(text: &str, lines: &[DiffLine]) -> Option<[String; 2]> {
    let count = |sign| lines.iter().filter(|line| line.sign == sign).count();
    let forward = || Some([text.to_owned(), applied(text, lines, Sign::Added)?]);
    let backward = || Some([applied(text, lines, Sign::Removed)?, text.to_owned()]);
    let sides = if count(Sign::Added) > count(Sign::Removed) {
        backward().or_else(forward)
    } else {
        forward().or_else(backward)
    };
    sides.filter(|_| !lines.is_empty())
}

fn applied(text: &str, lines: &[DiffLine], inserted: Sign) -> Option<String> {
    let (source, mut result, mut done) = (Vec::from_iter(text.lines()), Vec::new(), 0);
    for line in lines {
        let number = if inserted == Sign::Added { line.old } else { line.new } as usize;
        let before = if line.sign == inserted { number } else { number.checked_sub(1)? };
        result.extend(source.get(done..before)?);
        if line.sign != inserted && source.get(before)?.trim_end() != line.text.trim_end() {
            return None;
        }
        result.extend((line.sign == inserted || line.sign == Sign::Kept).then_some(line.text.as_str()));
        done = number;
    }
    Some(
        result
            .into_iter()
            .chain(source.get(done..)?.iter().copied())
            .map(|line| format!("{line}\n"))
            .collect(),
    )
}

fn sections(text: &str) -> Result<Vec<Section>, (usize, &'static str)> {
    let (mut found, mut lines) = (Vec::<Section>::new(), (1..).zip(text.lines()).peekable());
    while let Some((number, line)) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            // Without a rename, the two halves name one file.
            let path = names.get(names.len() / 2 + 1..).and_then(path_of);
            found.push(Section { paths: [path.clone(), path], ..Section::default() });
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|next| next.1.starts_with("+++ "))
        {
            found.pop_if(|section| {
                !section.has_header && section.paths.contains(&path_of(&new[4..]).or(path_of(old)))
            });
            found.push(Section {
                paths: [path_of(old), path_of(&new[4..])],
                has_header: true,
                lines: Vec::new(),
            });
        } else if line.starts_with("@@") {
            let section = found
                .last_mut()
                .filter(|section| section.has_header)
                .ok_or((number, "a hunk comes before any file"))?;
            hunk(line, &mut lines, &mut section.lines).map_err(|what| (number, what))?;
        } else if line.starts_with("\x1b[") && line.contains("diff --git") {
            return Err((number, "the patch is coloured; git leaves that out with --no-color"));
        } else if let Some(section) = found.last_mut().filter(|section| !section.has_header) {
            match line.split_at_checked(line.find(" from ").or(line.find(" to ")).unwrap_or(0)) {
                Some(("rename", rest)) if rest.starts_with(" from ") => {
                    section.paths[0] = Some(unquoted(&rest[6..]))
                }
                Some(("rename" | "copy", rest)) if rest.starts_with(" to ") => {
                    section.paths[1] = Some(unquoted(&rest[4..]))
                }
                _ if line.starts_with("new file") || line.starts_with("copy from") => section.paths[0] = None,
                _ if line.starts_with("deleted file") => section.paths[1] = None,
                _ => {}
            }
        }
    }
    Ok(found)
}

fn hunk<'a>(
    header: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    into: &mut Vec<DiffLine>,
) -> Result<(), &'static str> {
    let range = |word: &str, sign| {
        let (start, count) =
            word.strip_prefix(sign).map(|range: &str| range.split_once(',').unwrap_or((range, "1")))?;
        let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
        // An empty side names the line before it.
        Some((
            start.checked_sub(u32::from(count > 0)).filter(|before| before.checked_add(count).is_some())?,
            count,
        ))
    };
    let mut words = header.split(' ').skip(1);
    let sides =
        words.next().and_then(|word| range(word, '-')).zip(words.next().and_then(|word| range(word, '+')));
    let ((mut old, mut olds), (mut new, mut news)) =
        sides.ok_or("a hunk does not start as `@@ -1,2 +1,3 @@` does")?;
    while olds > 0 || news > 0 {
        let (_, line) = lines.next().ok_or("the file ends inside this hunk")?;
        let sign = match line.chars().next() {
            Some('\\') => continue,
            // Editors strip the space from an empty line.
            None | Some(' ') if olds > 0 && news > 0 => Sign::Kept,
            Some('-') if olds > 0 => Sign::Removed,
            Some('+') if news > 0 => Sign::Added,
            _ => return Err("this hunk has other lines than its header counts"),
        };
        let (is_old, is_new) = (u32::from(sign != Sign::Added), u32::from(sign != Sign::Removed));
        (old, olds, new, news) = (old + is_old, olds - is_old, new + is_new, news - is_new);
        into.push(DiffLine {
            sign,
            old,
            new,
            text: line.get(1..).unwrap_or("").trim_end_matches('\r').to_owned(),
        });
    }
    Ok(())
}

/// Without the time after it, or the folder that git puts before it.
fn path_of(word: &str) -> Option<String> {
    let path = unquoted(word.split('\t').next().unwrap_or(word).trim_end());
    let plain = path
        .split_once('/')
        .filter(|parts| ["a", "b", "c", "i", "w", "."].contains(&parts.0))
        .map_or(&*path, |parts| parts.1);
    (path != "/dev/null").then(|| plain.to_owned())
}

/// git quotes a name with odd characters, and spells those as C does.
fn unquoted(word: &str) -> String {
    let Some(inside) = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return word.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), inside.as_bytes());
    while let [first, after @ ..] = rest {
        let (byte, after) = match (first, after) {
            (b'\\', [a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..]) => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after)
            }
            (b'\\', [b't', after @ ..]) => (b'\t', after),
            (b'\\', [b'n', after @ ..]) => (b'\n', after),
            (b'\\', [same, after @ ..]) => (*same, after),
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
