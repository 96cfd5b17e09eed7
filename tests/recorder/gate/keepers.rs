//! A library does something once and keeps it, or reads code without running it. No rule knows this library's name.

use super::Gate;

const LIBRARY: &str = r#"
import functools, importlib, inspect, os, sys
_texts = {}
def _read(path):
    with open(path) as file: return file.read()
def in_global(path):
    if path not in _texts: _texts[path] = _read(path)
    return _texts[path]
@functools.lru_cache
def in_lru(path): return _read(path)
class Router:
    def __init__(self, name): self.name, self._routes = name, None
    def resolve(self, key):
        if self._routes is None: self._routes = importlib.import_module(self.name).ROUTES
        return self._routes[key]
    def reverse(self, key): return self._routes[key] if self._routes else self.resolve(key)
def by_name(module, name):
    loaded = sys.modules.get(module)
    if loaded is None or getattr(loaded.__spec__, "_initializing", False): loaded = importlib.import_module(module)
    return getattr(loaded, name)
class Lazy:
    def __init__(self, make): self.make, self.value = make, None
    def get(self):
        if self.value is None: self.value = self.make()
        return self.value
def once(make):
    value = None
    def get():
        nonlocal value
        if value is None: value = make()
        return value
    return get
class Model:
    def validate(self):
        if not self.limit: __import__('builder').build(type(self))
        return self.limit
    limit = None
class Pages:
    def __init__(self): self.cache = {}
    def get(self, name):
        key = name.lower()
        if key not in self.cache:
            text = _read(key)
            for other in text.split()[1:]: text += self.cache.get(other) or self.get(other)
            self.cache[key] = text
        return self.cache[key]
    def joined(self): return ''.join(self.cache.values())
class Widget:
    def __init__(self, pages): self.pages, self.page = pages, None
    def show(self):
        if self.page is None: self.page = self.pages.get('page.txt')
        return self.page
class Client:
    def __init__(self): self.seen = []
    def request(self, view): self.seen.append(view())
def dispatch(view): return view()
def describe(function): return inspect.getdoc(function), str(inspect.signature(function))
MODE = os.environ.get("KIT_MODE", "plain")
"#;

/// Two test files, of which the first has the library do the work, and the second needs it to give `expected`.
fn shop(app: &str, first: &str, second: &str, expected: &str) -> Gate {
    Gate::recorded(&[
        ("lib/site-packages/kit.py", LIBRARY),
        (
            "lib/site-packages/builder.py",
            "def build(model):\n    fill(model)\ndef fill(model):\n    model.limit = model.make()\n",
        ),
        ("app.py", &format!("import kit\n{app}\n")),
        ("routes.py", "ROUTES = {'home': 'old'}\n"),
        ("page.txt", "old"),
        ("test_a.py", &format!("import app, kit\ndef test_first():\n    assert {first}\n")),
        ("test_b.py", &format!("import app, kit\ndef test_second():\n    assert {second} == {expected}\n")),
    ])
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_file_or_a_module_that_a_library_keeps() {
    for read in ["kit.in_global('page.txt')", "kit.in_lru('page.txt')"] {
        shop("", read, read, "'old'").write("page.txt", "new").catches("page.txt");
    }
    shop(
        "ROUTER = kit.Router('routes')",
        "app.ROUTER.resolve('home')",
        "app.ROUTER.reverse('home')",
        "'old'",
    )
    .edit("routes.py", "old", "new")
    .catches("which loaded routes.py for an earlier test");
    shop("", "__import__('routes')", "kit.by_name('routes', 'ROUTES')['home']", "'old'")
        .edit("routes.py", "old", "new")
        .catches("routes.py");
    shop("", "kit", "kit.MODE", "'plain'").set("KIT_MODE=fancy").catches("the variable KIT_MODE");
}

/// As [`shop`], where the first test has a loader read two pages, and a test in between does `middle`.
fn pages(middle: &str, last: &str) -> Gate {
    let app = "PAGES = kit.Pages()\nWIDGET = kit.Widget(PAGES)\nHELD = []\n\
               def held():\n    if not HELD: HELD.append(PAGES.get('page.txt'))\n    return HELD[0]";
    let test = |name: &str, body: &str| format!("import app\ndef test_{name}():\n    assert {body}\n");
    let gate = shop(app, "app", "1", "1");
    gate.write("other.txt", "other").write("outer.txt", "outer page.txt");
    gate.write("test_a.py", &test("first", "app.PAGES.get('page.txt') and app.PAGES.get('other.txt')"));
    gate.write("test_aa.py", &test("middle", middle));
    gate.write("test_b.py", &test("second", &format!("'new' not in {last}")));
    gate.shell("$W record -- $T");
    gate.write("page.txt", "new");
    gate
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_file_that_a_loader_keeps_selects_all_that_may_get_it() {
    for get in ["PAGES.get('page.txt')", "PAGES.get('PAGE.txt')", "PAGES.joined()"] {
        pages("app", &format!("app.{get}")).catches("page.txt");
    }
    // The test in between has the loader's page stored again, by the library or by the project.
    for get in ["app.PAGES.get('outer.txt')", "app.WIDGET.show()", "app.held()"] {
        pages(get, get).catches("page.txt");
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn the_recorder_opens_a_loaded_file_at_most_once_itself() {
    let gate = pages("app", "app.PAGES.get('other.txt')");
    let test = "import sys, app
def test_opens():
    opened = []
    sys.addaudithook(lambda event, given: event == 'open' and opened.append(str(given[0])))
    app.PAGES.get('outer.txt')
    open('count', 'w').write(str(sum(path.endswith('outer.txt') for path in opened)))
";
    gate.write("test_c.py", test).shell("$W record -- $T; true");
    assert!(["1", "2"].contains(&gate.shell("cat count").as_str()), "{}", gate.shell("cat count"));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_test_that_asks_a_loader_for_another_file_is_skipped() {
    let gate = pages("app.PAGES.get('page.txt')", "app.PAGES.get('other.txt')");
    let has_monitoring =
        gate.shell("$PY -c 'import sys; print(hasattr(sys, \"monitoring\"))'").contains("True");
    let ran = gate.run("").ran;
    assert!(ran.contains("test_first") && ran.contains("test_middle"), "{ran:?}");
    assert_eq!(ran.contains("test_second"), !has_monitoring);
}

#[test]
#[ignore = "needs Python and pytest"]
fn what_a_class_holds_is_shared_only_if_a_later_test_may_use_it() {
    let class = |name: &str, setup: &str, tests: &str| {
        format!(
            "import app, kit, unittest\nclass Test{name}(unittest.TestCase):\n    @classmethod\n    \
             def setUpClass(cls): cls.held = {setup}\n{tests}"
        )
    };
    let views = "def one():\n    return 1\ndef two():\n    return 2";
    let gate = shop(views, "app", "kit.Client().request(app.two)", "None");
    gate.write(
        "test_a.py",
        &class("A", "kit.Client()", "    def test_first(self): self.held.request(app.one)\n"),
    );
    gate.shell("$W record -- $T");
    assert_eq!(gate.edit("app.py", "return 1", "return 1 * 1").run("").ran, ["test_first".to_owned()].into());

    let tests = "    def test_1(self): self.held.get()\n    def test_2(self): assert self.held.get() == 1\n";
    gate.write("test_a.py", &class("A", "kit.Lazy(app.one)", tests));
    gate.shell("$W record -- $T");
    gate.edit("app.py", "1 * 1", "3").catches("app.py::one");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_result_that_a_library_keeps() {
    let price = "def cost():\n    return 10\ndef price():\n    return cost()\n";
    for (make, get) in [
        ("type('Pen', (kit.Model,), {'make': price})", "app.PRICE().validate()"),
        ("kit.Lazy(price)", "app.PRICE.get()"),
        ("kit.once(lambda: price())", "app.PRICE()"),
    ] {
        shop(&format!("{price}PRICE = {make}"), get, get, "10")
            .edit("app.py", "10", "11")
            .catches("which reached the edit in app.py::cost");
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_function_that_a_library_only_calls_is_not_shared() {
    let views = "def one():\n    return 1\ndef two():\n    return 2";
    let gate = shop(views, "kit.dispatch(app.one)", "kit.dispatch(app.two)", "2");
    assert_eq!(gate.edit("app.py", "return 1", "return 3").run("").ran, ["test_first".to_owned()].into());
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_library_reads_a_definition() {
    let app = "def view(limit=1):\n    'Old.'\nHELP = kit.describe(view)";
    shop(app, "app", "app.HELP[0]", "'Old.'").edit("app.py", "Old", "New").catches("the docstring of");
    shop(app, "app", "app.HELP[1]", "'(limit=1)'").edit("app.py", "=1", "=2").catches("the signature of");
    let source = "__import__('inspect').getsource(app.view)";
    shop("def view():\n    return 1", source, &format!("{source}.count('1')"), "1")
        .edit("app.py", "1", "2")
        .catches("reads app.py");
    let rows = "def rows(n):\n    yield from range(n)\ndef report():\n    return [rows(None)]";
    shop(rows, "app", "len(app.report())", "1")
        .edit("app.py", "yield from range(n)", "return list(range(n))")
        .catches("rows");
}

#[test]
#[ignore = "needs Python and pytest"]
fn check_names_what_a_test_touches_only_when_it_is_alone() {
    let gate = shop("", "kit.in_global('page.txt')", "kit.in_global('page.txt')", "'old'");
    assert!(gate.shell("$W check").contains("All that one touches alone selects it"));

    // No rule can see a cache that a built-in function puts into the interpreter itself.
    let hidden = "import operator, sys\ndef test_{}():\n    vars(sys).get('page') or operator.setitem(vars(sys), 'page', open('page.txt').read())\n";
    gate.write("test_c.py", &hidden.replace("{}", "fills")).write("test_d.py", &hidden.replace("{}", "hits"));
    gate.write(
        "test_e.py",
        "import os, pytest\n@pytest.mark.parametrize('n', [os.getpid()])\ndef test_pid(n): pass\n",
    );
    gate.top.fails(&gate.script("$W check"), 2, "has changed since its recording");
    gate.shell("$W run");
    let output = gate.top.shell(&gate.script("$W check --format json"));
    let found: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(found["checked"].as_array().unwrap().iter().all(|test| test["needs_others"] == false), "{found}");
    let leaking =
        found["checked"].as_array().unwrap().iter().filter(|test| test["leaks"] != serde_json::json!([]));
    let leaking = Vec::from_iter(leaking.map(|test| format!("{} {}", test["id"], test["leaks"])));
    assert_eq!(
        (output.status.code(), leaking),
        (Some(1), vec![r#""test_d.py::test_hits" ["reads page.txt"]"#.into()])
    );
}
