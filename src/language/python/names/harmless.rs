//! What Python itself has that does nothing but give a value. All else may have an effect that no name shows.

/// All in these modules.
const MODULES: &str = "abc array ast base64 binascii bisect builtins calendar cmath collections colorsys contextlib copy \
    dataclasses datetime decimal difflib email.utils enum errno fnmatch fractions functools hashlib heapq hmac html \
    http.HTTPStatus inspect ipaddress itertools json keyword marshal math numbers operator os.path pathlib platform \
    posixpath pprint re reprlib shlex statistics string struct textwrap types typing typing_extensions unicodedata \
    urllib.parse uuid weakref zlib zoneinfo";
const FUNCTIONS: &str = "contextvars.ContextVar importlib.metadata.version io.BytesIO io.StringIO io.TextIOBase \
    logging.getLogger os.environ.get os.fspath os.getcwd os.getenv pickle.dumps random.getrandbits random.randint \
    sys.intern threading.Event threading.Lock threading.RLock threading.local time.monotonic time.time \
    unittest.IsolatedAsyncioTestCase unittest.TestCase warnings.warn";
/// Of the modules above, these reach beyond their arguments.
const EXCEPTIONS: &str = "__import__ breakpoint chdir eval exec exit finalize getcontext globals input locals open quit \
    register setcontext setfirstweekday vars";
/// Of strings, numbers, containers, patterns, paths and descriptors.
const METHODS: &str = "[] __contains__ __getitem__ __init__ __init_subclass__ __new__ __set_name__ _asdict _replace absolute \
    as_posix capitalize casefold center copy count decode deleter difference encode end endswith expandtabs find findall \
    finditer format fromkeys fullmatch get getter group groupdict groups index intersection isalnum isalpha isdigit \
    isdisjoint islower isspace issubset issuperset isupper items join joinpath keys ljust lower lstrip maketrans match mro \
    partition removeprefix removesuffix replace resolve rfind rindex rjust rpartition rsplit rstrip search setter span \
    split splitlines start startswith strip sub title translate union upper values with_name with_suffix zfill";
/// These change the container that they are called on.
const MUTATORS: &str = "add append appendleft clear discard extend insert pop popitem popleft remove reverse setdefault sort update";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

pub(super) fn is_below(name: &str, top: &str) -> bool {
    name.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether calling this, or deriving a class from it, only makes a value.
pub(super) fn is_harmless(name: &str) -> bool {
    let name = name.trim_end_matches(".[]");
    let is_listed = is_in(FUNCTIONS, name) || MODULES.split(' ').any(|module| is_below(name, module));
    is_listed && !is_in(EXCEPTIONS, name.rsplit('.').next().unwrap_or(name))
}

/// Whether what this gives belongs to nobody else, as a logger does to `logging`.
pub(super) fn makes_its_own(name: &str) -> bool {
    is_harmless(name) && name != "logging.getLogger"
}

pub(super) fn is_harmless_method(name: &str) -> bool {
    is_in(METHODS, name)
}

pub(crate) fn is_mutator(name: &str) -> bool {
    is_in(MUTATORS, name)
}
