//! A cache counts for later tests if it outlives the test that filled it, and only then.

use std::collections::BTreeSet;

use crate::Project;

/// The test `warms` comes first, so that no fill is a function's first call. The test `hits` only gets what
/// `fills` has stored.
const TESTS: &str = "
import pytest, MODULE as m
@pytest.fixture(scope='module')
def held(): return m.make() if hasattr(m, 'make') else None
def test_MODULE_warms(held): m.get(0, held)
def test_MODULE_fills(held): m.get(1, held)
def test_MODULE_hits(held): assert m.get(1, held) == 1
";

/// A library, whose caches lie in objects of its own.
const KIT: &str = "
class Table:
    def __init__(self): self.rows = {}
    def __getitem__(self, key): return self.rows[key]
    def __setitem__(self, key, value): self.rows[key] = value
def kept(function):
    table = Table()
    def wrapper(key):
        try: return table[key]
        except KeyError: pass
        table[key] = value = function(key)
        return value
    return wrapper
def ask(key): return __import__('os').environ.get(f'KIT_{key}')
def tell(key, value): __import__('os').environ[f'KIT_{key}'] = str(value)
def memoize(function):
    def wrapper(key):
        if not ask(key): tell(key, function(key))
        return int(ask(key))
    return wrapper
";

const STORE: &str = "
class Store:
    def __init__(self, known=None): self.known = {} if known is None else known
    def get(self, k):
        if k not in self.known: self.known[k] = load()
        return self.known[k]
class Lazy:
    @functools.cached_property
    def value(self): return load()
class Slim:
    __slots__ = ('v',)
    def get(self):
        if not hasattr(self, 'v'): self.v = load()
        return self.v
";

/// Each is a module whose `get(k, held)` keeps what `load()` returns, or the `0 + 1` that it has itself.
const LASTING: &[(&str, &str)] = &[
    ("statement", "X = None\ndef get(k, _):\n global X\n if X is None:\n  X = 0 + 1\n return X"),
    (
        "flagged",
        "class S:\n done = False\n def get(s):\n  if s.done:\n   return s.v\n  s.v = 0 + 1\n  s.done = True\n  return s.v
make = S\ndef get(k, held): return held.get()",
    ),
    (
        "dirty",
        "class S:\n dirty = True\n def get(s):\n  if s.dirty:\n   s.v = 0 + 1\n   s.dirty = False\n  return s.v
 def spoil(s):\n  if not s.dirty: s.dirty = True\ns = S()\ns.get()\ndef get(k, _):\n if not k: s.spoil()\n return s.get()",
    ),
    ("keyed", "C = {}\ndef get(k, _):\n if k not in C: C[k] = load()\n return C[k]"),
    ("tried", "C = {}\ndef get(k, _):\n try: return C[k]\n except KeyError: v = load()\n C[k] = v\n return v"),
    ("nested", "C = {0: {}}\ndef get(k, _):\n row = C[0]\n if row.get(k) is None: row[k] = load()\n return row[k]"),
    ("replaced", "C = [None, None]\ndef get(k, _):\n C[k] = C[k] or load()\n return C[k]"),
    ("latest", "K = V = None\ndef get(k, _):\n global K, V\n if K != k: K, V = k, load()\n return V"),
    (
        "helpers",
        "C = {}\ndef has(k): return k in C\ndef fill(k): C[k] = load()\ndef get(k, _):\n if not has(k): fill(k)\n return C[k]",
    ),
    (
        "twins",
        "C, N = {}, []\ndef a(k):\n if k not in C: C[k] = load()\ndef b(k):\n if k not in C: C[k] = load()
def get(k, _):\n N.append(k); (a, a, b)[min(len(N) - 1, 2)](k); return C[k]",
    ),
    (
        "closure",
        "def memo(f):\n c = {}\n def get(k, _):\n  if k not in c: c[k] = f()\n  return c[k]\n return get\nget = memo(load)",
    ),
    (
        "cell",
        "def once():\n v = None\n def get():\n  nonlocal v\n  if v is None: v = load()\n  return v\n return get
G = [once(), once()]\ndef get(k, _): return G[k]()",
    ),
    ("default", "def get(k, _, c={}):\n if k not in c: c[k] = load()\n return c[k]"),
    ("of_class", "class S(Store):\n known = {}\n def __init__(s): pass\ndef get(k, _): return S().get(k)"),
    ("lent", "C = {}\ndef get(k, _): return Store(C).get(k)"),
    (
        "behind",
        "C = {}\nclass S:\n @property\n def c(s): return C\n def get(s, k):\n  if k not in s.c: s.c[k] = load()\n  return s.c[k]
def get(k, _): return S().get(k)",
    ),
    (
        "private",
        "class S:\n def __init__(s): s.__c = {}\n def get(s, k):\n  if k not in s.__c: s.__c[k] = load()\n  return s.__c[k]
s = S()\ndef get(k, _): return s.get(k)",
    ),
    ("fixture", "make = Store\ndef get(k, held): return held.get(k)"),
    ("fixture_property", "def make(): return [Lazy(), Lazy()]\ndef get(k, held): return held[k].value"),
    ("slots", "def make(): return [Slim(), Slim()]\ndef get(k, held): return held[k].get()"),
    (
        "singleton",
        "S = None\ndef get(k, _):\n global S\n if S is None: S = [Lazy(), Lazy()]\n return S[k].value",
    ),
    ("in_lru", "@functools.cache\ndef all(): return [Slim(), Slim()]\ndef get(k, _): return all()[k].get()"),
    ("elsewhere", "import sys\nsys.lazy = [Lazy(), Lazy()]\ndef get(k, _): return sys.lazy[k].value"),
    (
        "local",
        "import threading\nL = threading.local()\ndef get(k, _):\n if not hasattr(L, f'v{k}'): setattr(L, f'v{k}', load())
 return getattr(L, f'v{k}')",
    ),
    (
        "attribute",
        "class S:\n def __getattr__(s, n):\n  if n[0] != 'v': raise AttributeError\n  setattr(s, n, load()); return getattr(s, n)
s = S()\ndef get(k, _): return getattr(s, f'v{k}')",
    ),
    ("missing", "class D(dict):\n def __missing__(s, k):\n  s[k] = load(); return s[k]\nd = D()\ndef get(k, _): return d[k]"),
    ("factory", "from collections import defaultdict\nd = defaultdict(load)\ndef get(k, _): return d[k]"),
    ("rebound", "def get(k, _):\n global get\n v = load()\n if k: get = lambda *_: v"),
    ("lru_class", "@functools.cache\nclass S:\n def __init__(s, k): s.v = load()\ndef get(k, _): return S(k).v"),
    ("lru_lambda", "f = functools.cache(lambda k: load())\ndef get(k, _): return f(k)"),
    (
        "lru_twice",
        "inner = functools.cache(load)\ninner()\n@functools.cache\ndef get(k, _): return inner()",
    ),
    ("library", "import kit\n@kit.kept\ndef f(k): return load()\ndef get(k, _): return f(k)"),
    ("outside", "import kit\n@kit.memoize\ndef f(k): return load()\ndef get(k, _): return f(k)"),
];

const HEAD: &str = "import functools\ndef load(): return 1\n";

#[test]
#[ignore = "needs Python and pytest"]
fn a_cache_of_any_form_selects_the_test_that_only_hits_it() {
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\npythonpath = . site-packages\nnorecursedirs = .* site-packages"),
        ("site-packages/kit.py", KIT),
    ]);
    for (name, code) in LASTING {
        project.write(&format!("m_{name}.py"), &format!("{HEAD}{STORE}{code}\n"));
        project.write(&format!("test_{name}.py"), &TESTS.replace("MODULE", &format!("m_{name}")));
    }
    project.record("");
    for (name, code) in LASTING {
        let (old, new) = if code.contains("0 + 1") { ("0 + 1", "0 + 2") } else { ("return 1", "return 2") };
        project.edit(&format!("m_{name}.py"), old, new);
    }
    let selected = project.text("$W select --format ids");
    let full = String::from_utf8(project.shell("$T -q --tb=no -rf").stdout).unwrap();
    let failed =
        BTreeSet::from_iter(full.lines().filter_map(|line| line.strip_prefix("FAILED ")?.split(' ').next()));
    assert_eq!(failed.len(), LASTING.len(), "{full}");
    let missed = Vec::from_iter(failed.iter().filter(|&&test| !selected.lines().any(|id| id == test)));
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
#[ignore = "needs Python and pytest"]
fn state_that_does_not_outlive_its_test_is_no_cache() {
    let code = "
import functools
def for_fixture(): return 1
def for_own(): return 1
def for_cycle(): return 1
def for_flag(): return 1
def for_closure(): return 1
def other(): return 1
class Store:
    def __init__(self): self.known = {}
    def get(self, key, make):
        if key not in self.known: self.known[key] = make()
        return self.known[key]
class Form:
    def __init__(self): self.me = self
    @functools.cached_property
    def fields(self): return self.get_fields()
class Model(Form):
    def get_fields(self): return for_cycle()
class Plain(Form):
    def get_fields(self): return 0
BUSY = False
def guarded(work):
    global BUSY
    if not BUSY:
        BUSY = True
        try: work()
        finally: BUSY = False
def once(make):
    value = None
    def get():
        nonlocal value
        if value is None: value = make()
    return get";
    let tests = "
import copy, gc, pytest, weakref, m
@pytest.fixture(scope='module')
def store(): return m.Store()
def test_own(): m.Store().get(1, m.for_own)
def test_fill(store): store.get(1, m.for_fixture)
def test_both(store): m.Store().get(2, m.other), store.get(1, m.for_fixture)
def test_copy(store): copy.deepcopy(store).get(1, m.for_fixture)
def test_freed():
    store = m.Store()
    store.get(1, m.other)
    alive = weakref.ref(store)
    del store
    assert not alive()
def test_model(): m.Model().fields
def test_plain(): m.Plain().fields
def test_flag(): m.guarded(m.for_flag)
def test_other_flag(): m.guarded(m.other)
def test_closure(): m.once(m.for_closure)()
def test_other_closure(): m.once(m.other)()";
    let project = Project::new(&[("m.py", code), ("test_a.py", tests)]);
    project.record("");
    assert_eq!(project.selects("for_fixture"), "test_both test_copy test_fill");
    for name in ["own", "flag", "closure"] {
        assert_eq!(project.selects(&format!("for_{name}")), format!("test_{name}"));
    }
    assert_eq!(project.selects("for_cycle"), "test_model");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_function_that_a_test_patches_is_no_cache() {
    let code = "
import os
def complain(): pass
def check(path):
    if not os.access(path, os.R_OK):
        complain()";
    let tests = "
import m
def test_first(): m.check('.')
def test_denied(monkeypatch):
    monkeypatch.setattr(m.os, 'access', lambda *_: False)
    m.check('.')
def test_last(): m.check('.')";
    let project = Project::new(&[("m.py", code), ("test_a.py", tests)]);
    project.record("");
    assert_eq!(project.selects("complain"), "test_denied");
}
