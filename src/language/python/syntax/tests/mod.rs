mod twins;

use std::sync::LazyLock;

use super::depth::MOST_LEVELS;
use super::*;
use crate::language::index::SourceIndex;
use crate::language::python::edits::FileComparison;
use crate::model::edit::EditKind::{self, Body, Module, Signature};
use crate::model::suite::Suite;

/// `None` if either text has a syntax error.
fn edit_kinds(old: &str, new: &str) -> Option<Vec<EditKind>> {
    static SUITE: LazyLock<Suite> = LazyLock::new(|| {
        let dataset = br#"{"version": 1, "methods": [], "tests": [{"id": "a"}]}"#;
        crate::read("a.json", &dataset[..]).unwrap().suite
    });
    let index = SourceIndex::new(&SUITE, &Python);
    let comparison = FileComparison::new(&index, "a.py", [old, new]).ok()?;
    Some(comparison.differences().iter().map(|difference| difference.kind).collect())
}

fn digests(source: &str) -> (Vec<u64>, Vec<u64>) {
    let outline = Outline::new(source).unwrap_or_else(|line| panic!("line {line} of {source}"));
    let items = outline.items.iter().flat_map(Item::all).map(|item| item.digest);
    (items.collect(), outline.functions.iter().map(|function| function.digest).collect())
}

/// Each pair has the same `ast.dump` in Python.
#[test]
fn layout_changes_no_digest() {
    for (one, other) in [
        ("x = f(1,2)", "x = f(\n    1,  # one\n    2,\n)\n"),
        ("x = 'it\\'s'", "x = u\"it's\""),
        ("x = 'a' 'b\\n'", "x = '''ab\n'''"),
        ("x = r'\\d'", "x = '\\\\d'"),
        ("x = f'{a+b:>3}'", "x = f\"{a + b:>3}\""),
        ("a, b = 1, 2", "(a, b) = (1, 2)"),
        ("x = 1 + \\\n  2", "x = (1 +\n 2)"),
        ("x = 0XFF + 1_000 + 1.", "x = 0xff + 1000 + 1.0"),
        ("from a import b, c", "from a import (\n b,\n c,\n)"),
        ("class A():\n\tdef f(s): return 1", "class A:\n\n  def f(s):\n    # so\n    return (1)\n"),
        ("\u{fb01}le = a.\u{b5}", "file = a.\u{3bc}"),
        ("x = t'{a}'", "x = t\"{a}\""),
        ("def f[T=int](): pass", "def f[T = (int)](): pass"),
        ("def f():\n a = 1; b = 2", "def f():\n    a = 1\n    b = 2"),
    ] {
        assert_eq!(digests(one), digests(other), "{other}");
    }
}

#[test]
fn small_changes_of_meaning_do() {
    for (one, other) in [
        ("x = (1)", "x = (1,)"),
        ("x = a[1]", "x = a[1,]"),
        ("x = a[1:]", "x = a[:1]"),
        ("(a) = x", "(a,) = x"),
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = 'a'", "x = b'a'"),
        ("x = '{a}'", "x = f'{a}'"),
        ("x = '\\n'", "x = r'\\n'"),
        ("x = r'a\\\\'", "x = r'a'"),
        ("x = f'{a=}'", "x = f'{a = }'"),
        ("x = ['a', 'b']", "x = ['a' 'b']"),
        ("x = 1", "x = 1.0"),
        ("x = f'{a:>3}'", "x = f'{a:>4}'"),
        ("x = f'{a}'", "x = f'{a!r}'"),
        ("x = (a ^ b) & c", "x = a ^ b & c"),
        ("async def f():\n await g() ** 2", "async def f():\n await (g() ** 2)"),
        ("match x:\n case 1: pass", "match x,:\n case 1: pass"),
        ("((x := a) if b else c)", "(x := a if b else c)"),
        ("x = t'{a + 1}'", "x = t'{a+1}'"),
        ("x = f'{a + 1=}'", "x = f'{a+1=}'"),
        ("x = '\\ud800'", "x = '\\ud801'"),
        ("x = f'{a}\\ud800'", "x = f'{a}\\ud801'"),
        ("def f[T = int](): pass", "def f[T: int](): pass"),
        ("assert a, b", "assert (a, b)"),
        ("x = a is not b", "x = a is (not b)"),
        ("def f():\n if a:\n  b()\n  c()", "def f():\n if a:\n  b()\n c()"),
        ("def f():\n def g(a=1): pass", "def f():\n def g(a=2): pass"),
    ] {
        assert_ne!(digests(one), digests(other), "{other}");
    }
}

#[test]
fn a_coding_line_is_module_code() {
    let code = "def f(): return 'é'";
    for (old, new, expected) in [
        ("# coding: utf-8", "# coding: latin-1", &[Module][..]),
        ("#!/bin/python", "#!/bin/python\n# -*- coding=cp1252 -*-", &[Module]),
        ("", "# coding: UTF_8", &[]),
        ("# coding: latin-1", "# vim: fileencoding=latin-1", &[]),
        ("", "\n\n# coding: latin-1", &[]),
        ("import a", "import a\n# coding: latin-1", &[]),
    ] {
        assert_eq!(
            edit_kinds(&format!("{old}\n{code}"), &format!("{new}\n{code}")).unwrap(),
            expected,
            "{new}"
        );
    }
}

#[test]
fn a_new_invalid_escape_is_module_code_wherever_it_is() {
    for (old, new, expected) in [
        (r"r'\d'", r"'\d'", &[Module, Body][..]),
        (r"rf'{a}\d'", r"f'{a}\d'", &[Module, Body]),
        (r"rb'\N'", r"b'\N'", &[Module, Body]),
        (r"'\377'", r"'\400'", &[Module, Body]),
        (r"'\d'", r"'\d' + '\d'", &[Module, Body]),
        (r"'\d'", r"'\d+'", &[Body]),
        (r"'\d'", r#""\d""#, &[]),
        (r"r'\d'", r"'\\d'", &[]),
    ] {
        let [old, new] = [old, new].map(|string| format!("def f():\n return {string}"));
        assert_eq!(edit_kinds(&old, &new).unwrap(), expected, "{new}");
    }
}

#[test]
fn becoming_a_coroutine_or_a_generator_changes_the_signature() {
    for (old, new, expected) in [
        ("def f(): g()", "async def f(): g()", &[Signature][..]),
        ("def f(): g()", "def f(): yield g()", &[Body, Signature]),
        ("class A:\n def f(s): yield from g()", "class A:\n def f(s): g()", &[Body, Signature]),
        ("def f(): yield 1", "def f(): yield 2", &[Body]),
        ("def f(): g()", "def f(): lambda: (yield)", &[Body]),
        ("def f():\n def g(): 1", "def f():\n def g(): yield", &[Body, Body]),
    ] {
        assert_eq!(edit_kinds(old, new).unwrap(), expected, "{new}");
    }
}

#[test]
fn broken_code_is_read_as_far_as_it_goes() {
    let source = "def f():\n    return g(1 +)\n\ndef h():\n    return last";
    let names: Vec<_> = Python.definitions(source).into_iter().map(|function| function.name).collect();
    assert_eq!(names, ["f", "h"]);
    assert!(Python.mentions(source).iter().any(|mention| mention.word == "last"));
}

#[test]
fn no_nesting_overflows_the_stack() {
    for (start, open, close, end) in [
        ("x = ", "a+", "", ""),
        ("x = ", "", ".b", ""),
        ("x = ", "", "()", ""),
        ("x = ", "~", "", ""),
        ("x = ", "(", ")", ""),
        ("x = ", "(", "", ""),
        ("x = ", "(", &format!("{})", "+a".repeat(60)), ""),
        ("x = ", "lambda a, b: ", "", ""),
        ("x = ", "yield a, ", "", ""),
        ("x = ", "f'{", "}'", ""),
        ("", "[", "]", " = x"),
        ("match (", "a+", "", ")"),
        ("match x:\n  case ", "[", "]", "(): pass"),
    ] {
        let nested =
            |levels| format!("def f():\n {start}{}a{}{end}", open.repeat(levels), close.repeat(levels));
        let sizes = [MOST_LEVELS - 20, MOST_LEVELS / 2 - 20, 290, 90];
        let deepest = sizes.into_iter().map(nested).find(|code| depth::estimate(code).is_some()).unwrap();
        assert_eq!(Python.definitions(&deepest).len(), 1, "{open}{close}");
        assert!(Python.mentions(&deepest).iter().any(|mention| mention.word == "a"), "{open}{close}");
        assert_ne!(Outline::new(&deepest).err(), Some(1), "{open}{close}");
        assert_eq!(Outline::new(&nested(2 * MOST_LEVELS)).err(), Some(1), "{open}{close}");
    }
}

#[test]
fn a_long_file_is_not_a_deep_one() {
    let table = format!("x = [{}]\n", "(-1, a.b),".repeat(MOST_LEVELS));
    let branches = "if a:\n f(lambda: -1)\nelse:\n b = 1; c = 2\n".repeat(MOST_LEVELS);
    assert!(depth::estimate(&(table + &branches)).unwrap() < 20);
}

/// The lines are those of Python's own errors.
#[test]
fn what_python_refuses_is_refused() {
    for (source, line) in [
        ("x = 1\ndef f(:\n pass", 2),
        ("def f():\n  a = 1\n    b = 2", 3),
        ("def f():\n    a = 1\n  b = 2", 3),
        ("def f():\nreturn 1", 2),
        ("x = 1\n x = 2", 2),
        ("def f():\n", 1),
        ("def f():\n print 'a'", 2),
        ("def f():\n break", 2),
        ("def f():\n await g()", 2),
        ("def f(a, a): pass", 1),
        ("def f(a=1, b): pass", 1),
        ("f(a=1, b)", 1),
        ("f(a=1, a=2)", 1),
        ("for a in b: pass\nelse: break", 2),
        ("def f():\n class A:\n  return", 3),
        ("async def f():\n lambda: await g()", 2),
        ("import a\nfrom __future__ import annotations", 2),
        ("x = 1\n# \0", 2),
    ] {
        assert_eq!(Outline::new(source).err(), Some(line), "{source}");
    }
    assert!(Outline::new("x = a +\n b").is_err());
}

#[test]
fn functions_are_named_as_the_recorder_names_them() {
    let source =
        "class A:\n @p\n def f(s):\n  def g(): pass\n @f.setter\n def f(s): pass\nif x:\n def h(): pass";
    let found: Vec<_> =
        Outline::new(source).unwrap().functions.into_iter().map(|f| (f.name, f.lines)).collect();
    let expected = [("A.f", (2, 4)), ("A.f.<locals>.g", (4, 4)), ("A.f#2", (5, 6)), ("h", (8, 8))];
    assert_eq!(found, expected.map(|(name, lines)| (name.to_owned(), lines)));
}

#[test]
fn mutations_change_one_thing_and_leave_messages_and_types_alone() {
    let mutants = |body: &str| {
        let source = format!("def f(a: int = 1) -> 'T':\n    'doc'\n    {body}\n");
        let own = mutations(&source).swap_remove(0).1;
        for mutation in &own {
            assert!(Outline::new(&mutation.applied_to(&source).unwrap()).is_ok());
        }
        own.into_iter().map(|mutation| mutation.after.trim().to_owned()).collect::<Vec<_>>()
    };
    let cases: [(&str, &[&str]); 11] = [
        ("a += b * c", &["a -= b * c", "a += b / c"]),
        ("if a < b: pass", &["if a <= b: pass", "if a >= b: pass"]),
        ("if(a): pass", &["if not (a): pass"]),
        ("x = not a and b", &["x = not a or b", "x = a and b"]),
        ("x = a is not None", &["x = a is None"]),
        (
            "x = 0xff, 1.5, r'é', f'{1}'",
            &["x = 256, 1.5, r'é', f'{1}'", "x = 0xff, 2.5, r'é', f'{1}'", "x = 0xff, 1.5, r'XXé', f'{1}'"],
        ),
        ("return a", &["return None"]),
        ("return True", &["return False"]),
        ("raise E('no' + a)", &[]),
        ("while True: log.info('x', 1)", &[]),
        ("def g(): return 1", &[]),
    ];
    for (body, expected) in cases {
        assert_eq!(mutants(body), expected, "{body}");
    }
}
