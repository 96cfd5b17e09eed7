//! Finds the Java methods that look memoized: they check a field, and fill it if it is empty.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::members::{CONSTRUCTOR, MemberKind, declarations, has_modifier, modifiers};
use super::tree::{descend, field, is_field, lines, named_children, parse, text};
use crate::language::syntax::{Memoization, MemoizedFunction, own_name};

const CACHING_WORDS: [&str; 3] = ["cach", "memo", "lazy"];
/// Methods that look for a value, and store one if it is missing.
const FILLING: [&str; 4] = ["computeIfAbsent", "putIfAbsent", "compareAndSet", "updateAndGet"];
const LOOKING: [&str; 6] = ["get", "getIfPresent", "containsKey", "contains", "isEmpty", "isPresent"];
const STORING: [&str; 6] = ["put", "putAll", "set", "add", "addAll", "load"];

pub(super) fn memoized(source: &str) -> Vec<MemoizedFunction> {
    let tree = parse(source);
    let all = declarations(tree.root_node(), source);
    let mut are_static = FxHashMap::default();
    for declaration in all.iter().filter(|one| one.kind == MemberKind::Field) {
        for part in named_children(declaration.node) {
            *are_static.entry(field(part, "name", source)).or_insert(false) |=
                has_modifier(declaration.node, "static", source);
        }
    }
    let methods =
        all.iter().filter(|one| one.kind == MemberKind::Method && own_name(&one.name) != CONSTRUCTOR);
    let methods: Vec<_> = methods.map(|one| (one, VariableUse::of(one.node, source))).collect();
    let found = methods.iter().filter_map(|(method, usage)| {
        let is_caching = |word: Node<'_>| {
            CACHING_WORDS.iter().any(|part| field(word, "name", source).to_lowercase().contains(part))
        };
        if modifiers(method.node).into_iter().any(is_caching) {
            return Some(MemoizedFunction {
                line: method.line(),
                memoization: Memoization::Unseen,
                is_per_instance: false,
            });
        }
        // A method may leave the filling to another.
        let helpers = methods.iter().filter(|(other, _)| usage.calls.contains(own_name(&other.name)));
        let stored: FxHashSet<_> =
            helpers.flat_map(|(_, helper)| &helper.stored).chain(&usage.stored).collect();
        let kept = usage.checked.iter().filter(|name| stored.contains(name));
        let (is_static, name) = kept.filter_map(|&name| Some((*are_static.get(name)?, name))).max()?;
        let memoization = Memoization::ByItself(lines(method.node), name.to_owned());
        Some(MemoizedFunction { line: method.line(), memoization, is_per_instance: !is_static })
    });
    found.collect()
}

/// What one method does with variables. Each is named by its last part: `cache`, for `this.cache`.
#[derive(Default)]
struct VariableUse<'a> {
    /// The variables that it checks for a value.
    checked: FxHashSet<&'a str>,
    stored: FxHashSet<&'a str>,
    /// The methods of its own object that it calls.
    calls: FxHashSet<&'a str>,
}

impl<'a> VariableUse<'a> {
    fn of(method: Node<'_>, source: &'a str) -> Self {
        let (mut usage, mut copies) = (Self::default(), Vec::new());
        let name = |node: Node<'_>, part| {
            let whole = field(node, part, source).split('[').next().unwrap_or_default();
            whole.rsplit('.').next().unwrap_or(whole).trim_matches(['(', ')', ' '])
        };
        descend(method, (), |node, parent, ()| {
            match node.kind() {
                "null_literal" if parent.kind() == "binary_expression" => {
                    usage.checked.extend([name(parent, "left"), name(parent, "right")]);
                }
                "unary_expression" if text(node, source).starts_with('!') => {
                    _ = usage.checked.insert(name(node, "operand"))
                }
                // `if (isLoaded) return;`
                "parenthesized_expression"
                    if is_field(node, parent, "condition")
                        && field(parent, "consequence", source).contains("return") =>
                {
                    usage.checked.insert(name(parent, "condition"));
                }
                "variable_declarator" => copies.push((name(node, "name"), name(node, "value"))),
                "assignment_expression" if field(node, "operator", source) == "=" => {
                    usage.stored.insert(name(node, "left"));
                    copies.push((name(node, "left"), name(node, "right")));
                }
                "method_invocation" => usage.call(name(node, "object"), name(node, "name")),
                _ => {}
            }
            Some(())
        });
        let originals =
            copies.iter().filter(|(copy, _)| usage.checked.contains(copy)).map(|&(_, original)| original);
        usage.checked.extend(Vec::from_iter(originals));
        usage
    }

    fn call(&mut self, object: &'a str, method: &'a str) {
        let fills = FILLING.contains(&method);
        if fills || LOOKING.contains(&method) {
            self.checked.insert(object);
        }
        if fills || STORING.contains(&method) {
            self.stored.insert(object);
        }
        if matches!(object, "" | "this") {
            self.calls.insert(method);
        }
    }
}
