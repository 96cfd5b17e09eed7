//! Paths and symbols as tools write them, turned into names that people know.

use cpp_demangle::DemangleOptions;

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// With forward slashes, and with no `.` or needless `..`.
pub(super) fn tidy_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in path.split(['/', '\\']).enumerate() {
        match part {
            "" if index > 0 => {}
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    let tidy = parts.join("/");
    if tidy.is_empty() { path.to_owned() } else { tidy }
}

/// A function's name from its symbol.
pub(super) struct Demangled {
    /// Without generic arguments, so that all instances have one name.
    pub name: String,
    /// The symbol is a closure within the function of that name.
    pub is_closure: bool,
}

pub(super) fn demangled(symbol: &str) -> Demangled {
    // llvm-cov puts its file before a function that is local to it.
    let bare = symbol.rsplit_once([':', ';']).map_or(symbol, |parts| parts.1);
    let rust = || rustc_demangle::try_demangle(bare).ok().map(|name| format!("{name:#}"));
    let cpp = || {
        if !bare.starts_with("_Z") {
            return None;
        }
        let parsed = cpp_demangle::Symbol::new(bare).ok()?;
        parsed.demangle_with_options(&DemangleOptions::new().no_return_type()).ok()
    };
    // Rust's older scheme is C++'s with a hash at the end.
    let is_rust = !bare.starts_with("_ZN") || bare.contains("17h");
    let name = if is_rust { rust().or_else(cpp) } else { cpp() };
    let Some(name) = name else {
        // uftrace demangles in its own way.
        let name = symbol.replace("_GLOBAL__N_1::", "").replace("::cxx11", "");
        return cut_at_closure(&name);
    };
    let name = without_generics(&name.replace("(anonymous namespace)::", "").replace("[abi:cxx11]", ""));
    // Of `f(int)::Local::g(int)`, only the last parameters are its own.
    let local = name
        .split_once('(')
        .and_then(|(outer, rest)| Some(format!("{outer}::{}", rest.split_once(")::")?.1)));
    let found = cut_at_closure(&name);
    if found.is_closure { found } else { Demangled { name: local.unwrap_or(name), ..found } }
}

fn cut_at_closure(name: &str) -> Demangled {
    let closure =
        ["::{closure", "::{{closure", "::{lambda", "::$_"].iter().filter_map(|mark| name.find(mark)).min();
    let closure = closure.filter(|&at| at > 0);
    Demangled { name: name[..closure.unwrap_or(name.len())].to_owned(), is_closure: closure.is_some() }
}

/// `<a::B<u8> as C>::f::<i32>` as `<a::B as C>::f`. A list of parameters stays as it is.
fn without_generics(name: &str) -> String {
    let (mut plain, mut depth) = (String::new(), 0_usize);
    for (at, c) in name.char_indices() {
        match c {
            '(' if depth == 0 && !plain.starts_with('<') => return plain + &name[at..],
            '<' if depth == 0 && plain.trim_end_matches('<').ends_with("operator") => plain.push(c),
            '<' if at > 0 => {
                depth += 1;
                plain.truncate(plain.strip_suffix("::").map_or(plain.len(), str::len));
            }
            '>' if depth > 0 && !name[..at].ends_with('-') => depth -= 1,
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
    }
    match plain.strip_prefix('<').and_then(|rest| rest.split_once(">::")) {
        Some((owner, method)) if !owner.contains(" as ") => format!("{owner}::{method}"),
        _ => plain,
    }
}

/// The last part of a name, without parameters: `f` of `a::B.f(int)`.
pub(super) fn own_name(name: &str) -> &str {
    let path = name.split(['(', '[']).next().unwrap_or(name);
    path.rsplit([':', '.']).next().unwrap_or(path)
}

/// By the conventions of pytest, JUnit 3, Go, Unity and GoogleTest.
pub(super) fn is_named_like_a_test(name: &str) -> bool {
    let own = own_name(name);
    let rest = own.strip_prefix("test");
    own == "TestBody"
        || rest.is_some_and(|rest| {
            rest.starts_with(|c: char| c == '_' || c.is_uppercase() || c.is_ascii_digit())
        })
}

pub(super) fn is_test_file(path: &str) -> bool {
    // What lies above a project says nothing of it.
    let folders = path.rsplit('/').skip(1).take(if is_absolute(path) { 1 } else { usize::MAX });
    let file = path.rsplit('/').next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |parts| parts.0);
    folders.into_iter().any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
        || matches!(stem, "conftest" | "test" | "tests")
        || stem.starts_with("test_")
        || ["_test", ".test", ".spec", "Test", "Tests"].iter().any(|ending| stem.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_read_as_in_the_source() {
        // As `c++filt` and `rustfilt` give them, less the generic arguments.
        let cases = [
            ("_RINvCs7zRqp3NVN0z_4tiny6largerdEB2_", "tiny::larger", false),
            ("_RNCNvCs7zRqp3NVN0z_4tiny5total0B3_", "tiny::total", true),
            ("_ZN4tiny5total17h0123456789abcdefE", "tiny::total", false),
            ("_ZN4shop4Cart3addEid", "shop::Cart::add(int, double)", false),
            ("_Z6largerIiET_S0_S0_", "larger(int, int)", false),
            ("cart.cpp:_ZN12_GLOBAL__N_15checkEi", "check(int)", false),
            ("_ZNK4CartltERKS_", "Cart::operator<(Cart const&) const", false),
            ("_ZZ4mainENKUlvE_clEv", "main", true),
            ("_ZZ5lateriEN1L2goEi", "later::L::go(int)", false),
            ("geo::_GLOBAL__N_1::name::cxx11::$_0::operator()", "geo::name", true),
            ("i", "i", false),
        ];
        for (symbol, name, is_closure) in cases {
            let found = demangled(symbol);
            assert_eq!((found.name.as_str(), found.is_closure), (name, is_closure));
        }
        assert_eq!(without_generics("<a::B<fn() -> u8> as C<u8>>::f::<i32>"), "<a::B as C>::f");
        assert_eq!(without_generics("<a::B<u8>>::new"), "a::B::new");
    }

    #[test]
    fn paths_lose_their_detours() {
        let tidy = ["./a//b.c", "/p/build/../src/a.c", r"C:\p\a.c", "../a.c"].map(tidy_path);
        assert_eq!(tidy, ["a/b.c", "/p/src/a.c", "C:/p/a.c", "../a.c"]);
    }
}
