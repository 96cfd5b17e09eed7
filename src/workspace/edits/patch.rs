//! Reads a patch in the unified format of `diff -u` and `git diff`.

use std::io::Read;

use anyhow::{Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytes;

use super::FileChange;
use crate::model::diff::{DiffLine, Sign};
use crate::model::names::is_under;
use crate::util::text::printable;
use crate::workspace::files;

const MOST_BYTES: u64 = 1 << 26;
const REMEDY: &str = "Make it with `git diff` or `diff -u`, and do not edit it.";

/// Starts the one line that stands for a submodule's content.
const SUBMODULE_LINE: &str = "Subproject commit ";

/// How a file's two names relate, if they differ.
#[derive(Clone, Copy, Default, PartialEq)]
enum NameChange {
    /// As in `diff -u old/a.py new/a.py`.
    #[default]
    SameFile,
    Renamed,
    Copied,
}

#[derive(Default)]
struct FileSection {
    /// Before and after. `None` stands for no file.
    paths: [Option<String>; 2],
    name_change: NameChange,
    has_header: bool,
    lines: Vec<DiffLine>,
    /// For a submodule, its commits before and after. With one, the working tree comes after.
    commits: Vec<String>,
}

/// The project that a patch is applied to.
pub(crate) trait PatchedProject {
    /// The dataset's form of a path, and the available texts that may be either side of the patch.
    fn versions(&self, path: &str) -> (String, Vec<String>);
    /// The patch between a submodule's commits, if git has them.
    fn submodule_patch(&self, path: &str, commits: &[&str]) -> Option<Vec<u8>>;
}

pub(crate) fn read(name: &str, input: impl Read, project: &dyn PatchedProject) -> Result<Vec<FileChange>> {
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
    let mut changes = Vec::new();
    for section in sections {
        if section.commits.is_empty() {
            changes.extend(file_changes(section, project));
        } else {
            changes.extend(submodule_changes(&section, project));
        }
    }
    Ok(changes)
}

fn submodule_changes(section: &FileSection, project: &dyn PatchedProject) -> Vec<FileChange> {
    let (path, _) = project.versions(section.paths.iter().flatten().next().map_or("", String::as_str));
    let commits = Vec::from_iter(section.commits.iter().map(String::as_str));
    let is_on_both_sides = section.paths.iter().all(Option::is_some);
    let patch = if is_on_both_sides { project.submodule_patch(&path, &commits) } else { None };
    patch
        .and_then(|patch| read(&path, &patch[..], project).ok())
        .unwrap_or_else(|| vec![FileChange::whole_folder(&path)])
}

fn file_changes(
    FileSection { paths, name_change, lines, .. }: FileSection,
    project: &dyn PatchedProject,
) -> Vec<FileChange> {
    let text_without = |sign| {
        let kept = lines.iter().filter(|line| line.sign != sign);
        kept.map(|line| format!("{}\n", line.text)).collect::<String>()
    };
    let mut changes = Vec::new();
    let (path, texts) = match &paths {
        [None, None] => return changes,
        [None, Some(new)] => (project.versions(new).0, Some([None, Some(text_without(Sign::Removed))])),
        [Some(old), None] => (project.versions(old).0, Some([Some(text_without(Sign::Added)), None])),
        [Some(old), Some(new)] if name_change == NameChange::SameFile => {
            // `diff -r` puts each side's top folder first.
            let below_top =
                new.split_once('/').map(|parts| parts.1).filter(|rest| old != new && old.ends_with(rest));
            let mut names =
                [new.as_str(), old].into_iter().chain(below_top).map(|name| project.versions(name));
            let (path, known) = names
                .find(|found| !found.1.is_empty())
                .unwrap_or_else(|| project.versions(below_top.unwrap_or(new)));
            (path, known.iter().find_map(|text| both_sides(text, &lines)).map(|texts| texts.map(Some)))
        }
        [Some(old), Some(new)] => {
            let ((old_path, originals), (path, known)) = (project.versions(old), project.versions(new));
            if name_change == NameChange::Renamed {
                changes.push(FileChange {
                    path: old_path,
                    texts: Some([Some(String::new()), None]),
                    ..FileChange::default()
                });
            }
            let patched = originals.iter().find_map(|text| applied(text, &lines, Sign::Added));
            (path, Some([None, Some(known.into_iter().next().or(patched).unwrap_or_default())]))
        }
    };
    changes.push(FileChange { path, texts, diff: lines, is_whole: false });
    changes
}

/// The texts before and after a patch, given either of them. If `text` fits both sides by chance, it is taken
/// as the side with more lines in the patch.
fn both_sides(text: &str, lines: &[DiffLine]) -> Option<[String; 2]> {
    if lines.is_empty() {
        return None;
    }
    let count = |sign| lines.iter().filter(|line| line.sign == sign).count();
    let forward = || Some([text.to_owned(), applied(text, lines, Sign::Added)?]);
    let backward = || Some([applied(text, lines, Sign::Removed)?, text.to_owned()]);
    if count(Sign::Added) > count(Sign::Removed) {
        backward().or_else(forward)
    } else {
        forward().or_else(backward)
    }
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
        if line.sign == inserted || line.sign == Sign::Kept {
            result.push(line.text.as_str());
        }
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

fn sections(text: &str) -> Result<Vec<FileSection>, (usize, &'static str)> {
    let (mut found, mut lines) = (Vec::<FileSection>::new(), (1..).zip(text.lines()).peekable());
    while let Some((number, line)) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            // Without a rename, the two halves name one file.
            let path = names.get(names.len() / 2 + 1..).and_then(path_of);
            // `--submodule=diff` gives a submodule's files after its commits.
            found.pop_if(|last| {
                let holds = |folder: &String| path.as_ref().is_some_and(|path| is_under(path, folder));
                !last.commits.is_empty() && last.paths.iter().flatten().any(holds)
            });
            found.push(FileSection { paths: [path.clone(), path], ..FileSection::default() });
        } else if let Some(section) = submodule_summary(line) {
            found.push(section);
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|next| next.1.starts_with("+++ "))
        {
            let paths = [path_of(old), path_of(&new[4..])];
            let named = paths[1].clone().or(paths[0].clone());
            let announced = found.pop_if(|section| !section.has_header && section.paths.contains(&named));
            let name_change = announced.map(|section| section.name_change).unwrap_or_default();
            found.push(FileSection { paths, name_change, has_header: true, ..FileSection::default() });
        } else if line.starts_with("@@") {
            let section = found
                .last_mut()
                .filter(|section| section.has_header)
                .ok_or((number, "a hunk comes before any file"))?;
            hunk(line, &mut lines, &mut section.lines).map_err(|what| (number, what))?;
            if section.lines.iter().all(|line| line.text.starts_with(SUBMODULE_LINE)) {
                let commits = section.lines.iter().map(|line| &line.text[SUBMODULE_LINE.len()..]);
                section.commits =
                    commits.filter(|commit| !commit.ends_with("-dirty")).map(Into::into).collect();
            }
        } else if line.starts_with("\x1b[") && line.contains("diff --git") {
            return Err((number, "the patch is coloured; git leaves that out with --no-color"));
        } else if let Some(section) = found.last_mut().filter(|section| !section.has_header) {
            let after = |start| line.strip_prefix(start).map(unquoted);
            if let Some(path) = after("rename from ") {
                (section.paths[0], section.name_change) = (Some(path), NameChange::Renamed);
            } else if let Some(path) = after("copy from ") {
                (section.paths[0], section.name_change) = (Some(path), NameChange::Copied);
            } else if let Some(path) = after("rename to ").or_else(|| after("copy to ")) {
                section.paths[1] = Some(path);
            } else if line.starts_with("new file") {
                section.paths[0] = None;
            } else if line.starts_with("deleted file") {
                section.paths[1] = None;
            }
        }
    }
    Ok(found)
}

/// `Submodule lib 1a2b3c4..5d6e7f8:`, as `git diff --submodule` writes it.
fn submodule_summary(line: &str) -> Option<FileSection> {
    let rest = line.strip_prefix("Submodule ")?;
    let rest = rest.rsplit_once(" (").map_or(rest, |parts| parts.0).trim_end_matches(':');
    let (path, range) = rest.rsplit_once(' ')?;
    let (old, new) = range.split_once("..")?;
    let commits = vec![old.to_owned(), new.trim_start_matches('.').to_owned()];
    let is_range =
        commits.iter().all(|commit| commit.len() >= 7 && commit.chars().all(|c| c.is_ascii_hexdigit()));
    is_range.then(|| FileSection {
        paths: [Some(path.into()), Some(path.into())],
        commits,
        ..FileSection::default()
    })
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
    let ((mut old, mut old_left), (mut new, mut new_left)) =
        sides.ok_or("a hunk does not start as `@@ -1,2 +1,3 @@` does")?;
    while old_left > 0 || new_left > 0 {
        let (_, line) = lines.next().ok_or("the file ends inside this hunk")?;
        let sign = match line.chars().next() {
            Some('\\') => continue,
            // Editors strip the space from an empty line.
            None | Some(' ') if old_left > 0 && new_left > 0 => Sign::Kept,
            Some('-') if old_left > 0 => Sign::Removed,
            Some('+') if new_left > 0 => Sign::Added,
            _ => return Err("this hunk has other lines than its header counts"),
        };
        let (is_old, is_new) = (u32::from(sign != Sign::Added), u32::from(sign != Sign::Removed));
        (old, old_left, new, new_left) = (old + is_old, old_left - is_old, new + is_new, new_left - is_new);
        into.push(DiffLine {
            sign,
            old,
            new,
            text: line.get(1..).unwrap_or("").trim_end_matches('\r').to_owned(),
        });
    }
    Ok(())
}

/// The path in a header, without the time after it or the `a/` or `b/` that git puts before it.
fn path_of(word: &str) -> Option<String> {
    let path = unquoted(word.split('\t').next().unwrap_or(word).trim_end());
    let plain = path
        .split_once('/')
        .filter(|parts| ["a", "b", "c", "i", "w", "."].contains(&parts.0))
        .map_or(&*path, |parts| parts.1);
    (path != "/dev/null").then(|| plain.to_owned())
}

/// git quotes a name with odd characters, and escapes those as C does.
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
    files::escape_bytes(&bytes)
}
