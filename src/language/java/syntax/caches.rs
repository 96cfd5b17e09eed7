//! Methods that look as if they keep a result for later calls.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::Java;
use super::members::{CONSTRUCTOR, MemberKind, declarations, has_modifier, modifiers};
use crate::language::syntax::tree::{descend, field, is_field, lines, named_children, text};
use crate::language::syntax::{Memoization, MemoizedFunction, Syntax, own_name};

const CACHING_WORDS: [&str; 3] = ["cach", "memo", "lazy"];
/// These look, and fill what is missing.
const FILLING: [&str; 4] = ["computeIfAbsent", "putIfAbsent", "compareAndSet", "updateAndGet"];
const LOOKING: [&str; 6] = ["get", "getIfPresent", "containsKey", "contains", "isEmpty", "isPresent"];
const STORING: [&str; 6] = ["put", "putAll", "set", "add", "addAll", "load"];

pub(super) fn memoized(source: &str) -> Vec<MemoizedFunction> {
    let tree = Java.parse(source);
    let all = declarations(tree.root_node(), source);
    let mut are_static = FxHashMap::default();
    for field in all.iter().filter(|one| one.kind == MemberKind::Field) {
        let names = named_children(field.node).into_iter().map(|one| self::field(one, "name", source));
        names.for_each(|name| {
            *are_static.entry(name).or_insert(false) |= has_modifier(field.node, "static", source)
        });
    }
    let methods =
        all.iter().filter(|one| one.kind == MemberKind::Method && own_name(&one.name) != CONSTRUCTOR);
    let methods: Vec<_> = methods.map(|one| (one, State::of(one.node, source))).collect();
    let found = methods.iter().filter_map(|(method, state)| {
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
        let helpers = methods.iter().filter(|(other, _)| state.calls.contains(own_name(&other.name)));
        let stored: FxHashSet<_> = helpers.flat_map(|helper| &helper.1.stored).chain(&state.stored).collect();
        let kept = state.consulted.iter().filter(|name| stored.contains(name));
        let (is_static, name) = kept.filter_map(|&name| Some((*are_static.get(name)?, name))).max()?;
        let memoization = Memoization::ByItself(lines(method.node), name.to_owned());
        Some(MemoizedFunction { line: method.line(), memoization, is_per_instance: !is_static })
    });
    found.collect()
}

/// Each is the last part of a name.
#[derive(Default)]
struct State<'a> {
    /// Asked whether it is there yet.
    consulted: FxHashSet<&'a str>,
    stored: FxHashSet<&'a str>,
    calls: FxHashSet<&'a str>,
}

impl<'a> State<'a> {
    fn of(method: Node<'_>, source: &'a str) -> Self {
        let (mut state, mut copies) = (Self::default(), Vec::new());
        let name = |node: Node<'_>, part| {
            let whole = field(node, part, source).split('[').next().unwrap_or_default();
            whole.rsplit('.').next().unwrap_or(whole).trim_matches(['(', ')', ' '])
        };
        descend(method, (), |node, parent, ()| {
            match node.kind() {
                "null_literal" if parent.kind() == "binary_expression" => {
                    state.consulted.extend([name(parent, "left"), name(parent, "right")]);
                }
                "unary_expression" if text(node, source).starts_with('!') => {
                    _ = state.consulted.insert(name(node, "operand"))
                }
                // `if (isLoaded) return;`
                "parenthesized_expression"
                    if is_field(node, parent, "condition")
                        && field(parent, "consequence", source).contains("return") =>
                {
                    state.consulted.insert(name(parent, "condition"));
                }
                "variable_declarator" => copies.push((name(node, "name"), name(node, "value"))),
                "assignment_expression" if field(node, "operator", source) == "=" => {
                    state.stored.insert(name(node, "left"));
                    copies.push((name(node, "left"), name(node, "right")));
                }
                "method_invocation" => state.call(name(node, "object"), name(node, "name")),
                _ => {}
            }
            Some(())
        });
        let originals = copies.iter().filter(|copy| state.consulted.contains(copy.0)).map(|copy| copy.1);
        state.consulted.extend(Vec::from_iter(originals));
        state
    }

    fn call(&mut self, object: &'a str, method: &'a str) {
        let fills = FILLING.contains(&method);
        self.consulted.extend((fills || LOOKING.contains(&method)).then_some(object));
        self.stored.extend((fills || STORING.contains(&method)).then_some(object));
        self.calls.extend(matches!(object, "" | "this").then_some(method));
    }
}
