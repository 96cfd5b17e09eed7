//! Functions that look as if they keep a result for later calls.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::{decorators, descend, field, is_field, line, named_children, text};

const CACHING_WORDS: [&str; 6] = ["cach", "memo", "lazy", "once", "reify", "singleton"];
/// The recorder sees each hit of these.
const WATCHED: [&str; 4] = ["lru_cache", "functools.lru_cache", "cache", "functools.cache"];
const STORING_METHODS: [&str; 8] = ["set", "setdefault", "put", "add", "update", "append", "extend", "store"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keeping {
    /// It looks at state that outlives it, and fills that state only if needed.
    ByItself,
    /// A decorator may answer for it, so that its callers leave no trace of it.
    ByDecorator,
}

/// Each by the line of its `def`.
pub(crate) fn keepers(source: &str) -> Vec<(u32, Keeping)> {
    let (tree, mut found) = (super::parse(source), Vec::new());
    descend(tree.root_node(), (), |node, parent, ()| {
        if node.kind() == "function_definition" {
            let is_caching = |name: &String| {
                let is_watched = WATCHED.contains(&name.as_str()) && source.contains("functools");
                !is_watched && CACHING_WORDS.iter().any(|word| name.to_lowercase().contains(word))
            };
            if parent.kind() == "decorated_definition" && decorators(parent, source).iter().any(is_caching) {
                found.push((line(node), Keeping::ByDecorator));
            } else if fills_on_demand(node, source) {
                found.push((line(node), Keeping::ByItself));
            }
        }
        (node.kind() != "expression_statement").then_some(())
    });
    found
}

/// Each is a dotted name.
#[derive(Default)]
struct State<'a> {
    consulted: FxHashSet<&'a str>,
    /// Under a condition, or after an early return.
    filled: FxHashSet<&'a str>,
    assigned: FxHashSet<&'a str>,
    declared: FxHashSet<&'a str>,
    /// Local names, each with the name that it was copied from.
    copies: Vec<(&'a str, &'a str)>,
    has_returned: bool,
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_test: bool,
    is_conditional: bool,
}

fn fills_on_demand(function: Node<'_>, source: &str) -> bool {
    let mut state = State::default();
    descend(function, Place::default(), |node, parent, mut place| {
        let outer = parent.kind();
        place.is_test |= is_field(node, parent, "condition")
            || matches!(outer, "boolean_operator" | "conditional_expression")
            || (outer == "try_statement" && is_field(node, parent, "body"));
        place.is_conditional |= node.kind() == "except_clause" || outer == "if_statement";
        let is_nested = node != function && node.kind().ends_with("_definition");
        (!is_nested).then(|| state.visit(node, place, source)).map(|()| place)
    });
    let is_lasting = |name: &str| {
        let root = name.split('.').next().unwrap_or(name);
        let is_copy = state.copies.iter().any(|(copy, _)| *copy == root);
        !state.assigned.contains(root) || state.declared.contains(root) || (is_copy && root == name)
    };
    let is_consulted = |name: &str| {
        state.consulted.contains(name)
            || state.copies.iter().any(|&(copy, original)| original == name && state.consulted.contains(copy))
    };
    state.filled.iter().any(|name| is_lasting(name) && is_consulted(name))
}

impl<'a> State<'a> {
    fn visit(&mut self, node: Node<'_>, place: Place, source: &'a str) {
        let is_conditional = place.is_conditional || self.has_returned;
        match node.kind() {
            "global_statement" | "nonlocal_statement" => {
                self.declared.extend(named_children(node).into_iter().map(|name| text(name, source)));
            }
            "return_statement" => self.has_returned = true,
            "identifier" | "attribute" if place.is_test => _ = self.consulted.insert(text(node, source)),
            "assignment" => self.assignment(node, is_conditional, source),
            "call" => {
                let callee = field(node, "function", source);
                let arguments = node.child_by_field_name("arguments").map(named_children).unwrap_or_default();
                let first = arguments.first().map_or("", |&first| text(first, source));
                match callee.rsplit_once('.').unwrap_or((first, callee)) {
                    (owner, "get" | "getattr" | "hasattr") => _ = self.consulted.insert(owner),
                    (owner, verb)
                        if is_conditional && (verb == "setattr" || STORING_METHODS.contains(&verb)) =>
                    {
                        self.filled.insert(owner);
                    }
                    _ => {}
                }
                let attribute =
                    arguments.get(1).filter(|name| callee.ends_with("attr") && name.kind() == "string");
                self.consulted.extend(attribute.map(|&name| text(name, source).trim_matches(['"', '\''])));
            }
            _ => {}
        }
    }

    fn assignment(&mut self, node: Node<'_>, is_conditional: bool, source: &'a str) {
        let Some((left, right)) = node.child_by_field_name("left").zip(node.child_by_field_name("right"))
        else {
            return;
        };
        let is_choice = matches!(right.kind(), "boolean_operator" | "conditional_expression");
        let name = text(left, source);
        let target = match left.kind() {
            "subscript" => field(left, "value", source),
            "attribute"
                if self.consulted.contains(field(left, "attribute", source)) && !name.starts_with('(') =>
            {
                // `hasattr(owner, "name")` has consulted it.
                let is_by_name = self.consulted.contains(field(left, "object", source));
                self.consulted.extend(is_by_name.then_some(name));
                name
            }
            "identifier" => {
                self.assigned.insert(name);
                let is_copy = matches!(right.kind(), "attribute" | "identifier" | "subscript");
                let original = text(right, source).split('[').next().unwrap_or("");
                self.copies.extend((is_copy && !is_conditional).then_some((name, original)));
                if !self.declared.contains(name) {
                    return;
                }
                name
            }
            _ => name,
        };
        self.filled.extend((is_conditional || is_choice).then_some(target));
    }
}
