//! Generates small programs and near twins of them. whytest must tell a pair apart just when Python does.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::edit_kinds;

const PROGRAMS: usize = 300;
const TWINS_OF_EACH: usize = 40;

// A form's words have spaces between them. A word that `expand` knows stands for another form, `⏎` ends a
// line, and `→` and `←` begin and end a block.
const STATEMENTS: &[&str] = &[
    "E ⏎",
    "N = E ⏎",
    "N , N = E , E ⏎",
    "N [ E ] += E ⏎",
    "N : E = E ⏎",
    "del N , N ⏎",
    "assert E , E ⏎",
    "raise E from E ⏎",
    "import N . N as N ⏎",
    "from . N import N , N ⏎",
    "type N [ T ] = E ⏎",
    "if E : B elif E : B else : B",
    "for N in E : B else : B",
    "while E : B",
    "with E as N , E : B",
    "try : B except E as N : B else : B finally : B",
    "match E : ⏎ → case P if E : B case P : B ← ",
    "@ E ⏎ def g ( a , / , b = E , * c , d : E = E , ** e ) -> E : B",
    "def h [ T : E = E , * U ] ( a ) : ⏎ → S ⏎ return E ⏎ ←",
    "class C ( E , N = E ) : ⏎ → S ⏎ N = E ⏎ def m ( a ) : B ←",
];
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "E O E", "E O E O E", "- E", "( E )", "( E , E )", "( not E )", "( N := E )", "( E if E else E )",
    "( lambda a , * b : E )", "N ( E , * E , N = E )", "N . N", "N [ E ]", "N [ E : E ]", "[ E , * N ]",
    "{ E : E , ** N }", "{ E , E }", "[ E for a in N if E ]", "N ( E for a in N )", "S S",
];
const WAITS: &[&str] = &["await N ( ) O E", "( await N )", "( yield E )", "( yield )"];
#[rustfmt::skip]
const PATTERNS: &[&str] =
    &["1", "- 1", "None", "a . b", "[ P , * _ ]", "( P , P )", "{ 1 : P , ** c }", "C ( P , a = P )", "P | P"];

const NAMES: &[&str] = &["a", "b", "c", "ª"];
#[rustfmt::skip]
const OPERATORS: &[&str] =
    &["+", "-", "*", "**", "//", "@", "^", "&", "|", "<<", "<", "==", "is", "is not", "in", "not in", "and", "or"];
const CONSTANTS: &[&str] = &["1", "0x1", "1.0", "1.", "1j", "10", "1_0", "True", "None", "..."];
#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "'a'", "\"a\"", "'''a'''", "u'a'", "r'a'", "b'a'", "f'a'", "t'a'", "''", r"'\x61'", r"'a\tb'", r"r'a\tb'",
    r"'\d'", r"r'\d'", r"'\\d'", r"b'\u'", r"rb'\u'", r"'\777'", r"'\u01ff'", r"'\ud800'", r"'\ud801'", "'{a}'",
    "f'{a}'", "f\"{ a }\"", "f'{(a)}'", "f'{a,}'", "f'{a!r}'", "f'{a!s}'", "f'{a=}'", "f'{a = }'", "f'{a:>3}'",
    "f'{a:>{b}}'", "f'{a:>{c}}'", "f'{{a}}'", r"f'\d{a}'", r"rf'\d{a}'", r"f'\{a}'", r"rf'\{a}'", "t'{a}'",
    "t\"{a}\"", "t'{ a}'", "t'{(a)}'", "t'{a+b}'", "t'{a + b}'",
];
/// Words that may be put in anywhere.
#[rustfmt::skip]
const EXTRAS: &[&str] =
    &[",", ",", "*", "**", "-", "not", "await", "yield", "async", "lambda :", "a :=", ":", ".", "/", "( )", "# a\n"];

struct Generator {
    draws: u64,
    is_async: bool,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.draws += 1;
        xxh3_64(&self.draws.to_le_bytes()) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn program(&mut self) -> Vec<&'static str> {
        let form = self.pick(&["L", "def f ( ) : ⏎ → L L ←", "async def f ( ) : ⏎ → L ←", "L N = E ⏎"]);
        self.is_async = form.starts_with("async");
        self.expand(form, 0)
    }

    fn expand(&mut self, form: &'static str, depth: usize) -> Vec<&'static str> {
        let mut words = Vec::new();
        for word in form.split_whitespace() {
            let is_leaf = self.below(3) + 2 <= depth;
            let inner = match word {
                "B" => "⏎ → L ←",
                "L" if depth > 1 => self.pick(&["N ( ) ⏎", "N = N ⏎ N ( ) ⏎"]),
                "L" => self.pick(STATEMENTS),
                "E" if is_leaf => self.pick(&["N", "N", "K", "S"]),
                "E" if self.is_async && self.below(3) == 0 => self.pick(WAITS),
                "E" => self.pick(EXPRESSIONS),
                "P" if is_leaf => self.pick(&["1", "'a'", "None"]),
                "P" => self.pick(PATTERNS),
                _ => {
                    words.push(match word {
                        "N" => self.pick(NAMES),
                        "O" => self.pick(OPERATORS),
                        "K" => self.pick(CONSTANTS),
                        "S" => self.pick(STRINGS),
                        _ => word,
                    });
                    continue;
                }
            };
            words.extend(self.expand(inner, depth + 1));
        }
        words
    }

    fn twin(&mut self, program: &[&'static str]) -> Vec<&'static str> {
        let mut words = program.to_vec();
        let at = self.below(words.len());
        let later = (at + 1 + self.below(5)).min(words.len() - 1);
        let alike = [NAMES, OPERATORS, CONSTANTS, STRINGS].into_iter().find(|all| all.contains(&words[at]));
        match self.below(8) {
            0 | 1 if let Some(alike) = alike => words[at] = self.pick(alike),
            0..=3 => {
                words.insert(later, ")");
                words.insert(at, "(");
            }
            4 | 5 => words.insert(at, self.pick(EXTRAS)),
            6 => _ = words.drain(at..later.min(at + 1 + self.below(2))),
            // Moves a bracket or the end of a block.
            _ => {
                if let Some(next) = words[at..].iter().position(|word| ["(", ")", "←"].contains(word)) {
                    let moved = words.remove(at + next);
                    words.insert(self.below(words.len()).clamp(at.saturating_sub(2), later), moved);
                }
            }
        }
        words
    }
}

fn written(words: &[&str], indent: &str, gap: &str, line_end: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0_usize);
    for &word in words {
        match word {
            "→" => depth += 1,
            "←" => depth = depth.saturating_sub(1),
            "⏎" => text += line_end,
            _ if text.is_empty() || text.ends_with('\n') => text += &(indent.repeat(depth) + word),
            _ => text.extend([gap, word]),
        }
    }
    text
}

fn meanings(sources: &[&String]) -> Vec<Option<String>> {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(&serde_json::to_vec(sources).unwrap()).unwrap();
    input.rewind().unwrap();
    let mut python = Command::new(std::env::var("WHYTEST_PYTHON").unwrap_or("python3".into()));
    python.args(["-c", include_str!("meaning.py")]).stdin(input).stderr(Stdio::inherit());
    serde_json::from_slice(&python.output().unwrap().stdout).unwrap()
}

/// Each is a program, followed by its twins.
fn families() -> Vec<Vec<String>> {
    let (mut generator, mut families) = (Generator { draws: 0, is_async: false }, Vec::new());
    for _ in 0..PROGRAMS {
        let program = generator.program();
        let mut family = vec![
            written(&program, "    ", " ", "\n"),
            written(&program, "\t", " \\\n  ", "  # a comment\n\n"),
        ];
        family.extend((0..TWINS_OF_EACH).map(|_| written(&generator.twin(&program), "  ", " ", "\n")));
        families.push(family);
    }
    // Chance would miss most pairs of strings.
    for first in 0..STRINGS.len() {
        for place in ["x = ", "def f(): "] {
            families.push(STRINGS[first..].iter().map(|string| format!("{place}{string}")).collect());
        }
    }
    families
}

#[test]
#[ignore = "needs Python"]
fn twins_differ_just_when_python_tells_them_apart() {
    let families = families();
    let sources: Vec<_> = families.iter().flatten().collect();
    let meanings: FxHashMap<_, _> = sources.iter().copied().zip(meanings(&sources)).collect();
    let (mut same, mut different, mut wrong) = (0, 0, Vec::new());
    for family in &families {
        let mut valid = family.iter().filter(|&program| meanings[program].is_some());
        let Some(program) = valid.next() else { continue };
        for twin in valid {
            let is_same = meanings[twin] == meanings[program];
            if is_same {
                same += 1;
            } else {
                different += 1;
            }
            let edits = edit_kinds(program, twin);
            if edits.as_ref().map(Vec::is_empty) != Some(is_same) {
                wrong.push(format!("{edits:?} between\n{program}\nand\n{twin}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{} wrong, such as:\n{}", wrong.len(), wrong[..wrong.len().min(8)].join("\n"));
    assert!(same > PROGRAMS && different > PROGRAMS, "only {same} same and {different} different");
}
