//! Names for the screen: the end of each id, as short as it can be while no other id has the same.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::model::names::{SEPARATOR, split_file};
use crate::util::text::printable;

pub(crate) fn of<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<String> {
    let ids: Vec<&str> = ids.collect();
    let plain: Vec<String> = ids.iter().map(|id| without_locals(id)).collect();
    let mut starts: Vec<Vec<usize>> = plain.iter().map(|id| starts(id)).collect();
    let name =
        |index: usize, starts: &[usize]| starts.last().map_or(ids[index], |&start| &plain[index][start..]);
    let mut owners: FxHashMap<&str, usize> = FxHashMap::default();
    let mut unsettled: Vec<usize> = (0..ids.len()).collect();
    while !unsettled.is_empty() {
        for &index in &unsettled {
            *owners.entry(name(index, &starts[index])).or_default() += 1;
        }
        unsettled.retain(|&index| owners[name(index, &starts[index])] > 1 && starts[index].pop().is_some());
    }
    (0..ids.len()).map(|index| printable(name(index, &starts[index])).into_owned()).collect()
}

/// Python's `outer.<locals>.inner` as `outer.inner`.
pub(super) fn without_locals(id: &str) -> String {
    id.replace(".<locals>.", ".")
}

/// `.add()` of `Cart.add()`, if the file is named after that class.
pub(crate) fn past_class_of<'a>(file: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(Path::new(file).file_stem()?.to_str()?).filter(|rest| rest.starts_with(['.', ':']))
}

/// For lists: the id, less a file that only repeats its class. It is never shorter than the `short` name.
pub(crate) fn for_lists<'a>(id: &'a str, short: &'a str) -> &'a str {
    let repeats = |(file, name): &(&str, &str)| file.contains('.') && past_class_of(file, name).is_some();
    let name = split_file(id).filter(repeats).map_or(id, |parts| parts.1);
    if name.len() < short.len() && name != id { short } else { name }
}

/// Where a name may start, from the whole id to the shortest that still says enough.
fn starts(id: &str) -> Vec<usize> {
    // Parameters and signatures may hold anything, separators too.
    let path = &id[..id.find(['[', '(', ' ']).unwrap_or(id.len())];
    let after =
        |separator: &'static str| path.match_indices(separator).map(move |(at, _)| at + separator.len());
    let mut starts: Vec<usize> = after("/").chain(after(SEPARATOR)).collect();
    if starts.is_empty() {
        // A dotted name keeps its class.
        starts.extend(after("."));
        starts.pop();
    }
    starts.retain(|&start| id[start..].starts_with(|c: char| c.is_alphabetic() || "_<$~".contains(c)));
    starts.push(0);
    starts.sort_unstable();
    starts
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_leave_out_a_file_that_says_nothing() {
        for (id, short, expected) in [
            ("src/a/CartTest.java::CartTest::adds", "adds", "CartTest::adds"),
            ("src/a/Cart.java::Cart.add(int)", "a/Cart.java::Cart.add(int)", "a/Cart.java::Cart.add(int)"),
            ("src/a/Cart.java::Carts.add()", "Carts.add()", "src/a/Cart.java::Carts.add()"),
            ("tests/test_cart.py::test_cart", "test_cart", "tests/test_cart.py::test_cart"),
        ] {
            assert_eq!(super::for_lists(id, short), expected);
        }
    }

    #[test]
    fn names_grow_only_until_they_differ() {
        let cases = [
            ("pkg/a.py::Cart.total", "Cart.total"),
            ("pkg/a.py::parse", "a.py::parse"),
            ("pkg/b.py::parse", "b.py::parse"),
            ("pkg/b.py::outer.<locals>.inner", "outer.inner"),
            ("t.py::test_x[a/b::c]", "test_x[a/b::c]"),
            ("org.demo.Stats.max(java.lang.String)", "Stats.max(java.lang.String)"),
            ("m::f.g", "m::f.g"),
            ("m::f.<locals>.g", "m::f.<locals>.g"),
            ("src/stats.c::19", "stats.c::19"),
            ("bell\x07", "bell\\u{7}"),
        ];
        assert_eq!(super::of(cases.iter().map(|case| case.0)), cases.map(|case| case.1));
    }
}
