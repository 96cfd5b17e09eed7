//! Functions that look as if they keep a result for later calls.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::decorators;
use crate::language::syntax::tree::{descend, field, is_field, line, lines, named_children, text};
use crate::language::syntax::{Memoization, MemoizedFunction};

const CACHING_WORDS: [&str; 6] = ["cach", "memo", "lazy", "once", "reify", "singleton"];
/// The recorder sees each hit of these.
const WATCHED: [&str; 4] = ["lru_cache", "functools.lru_cache", "cache", "functools.cache"];
/// These are called only for what is missing, and may store it.
const FALLBACKS: [&str; 2] = ["__getattr__", "__missing__"];
const ABSENCES: [&str; 5] = ["KeyError", "AttributeError", "NameError", "IndexError", "LookupError"];
const STORING_METHODS: [&str; 8] = ["set", "setdefault", "put", "add", "update", "append", "extend", "store"];

pub(crate) fn memoized(source: &str) -> Vec<MemoizedFunction> {
    let (tree, mut functions) = (super::parse(source), Vec::new());
    descend(tree.root_node(), (), |node, parent, ()| {
        functions
            .extend((node.kind() == "function_definition").then(|| (node, parent, State::of(node, source))));
        (node.kind() != "expression_statement").then_some(())
    });
    let mut requests: FxHashMap<&str, Vec<&State<'_>>> = FxHashMap::default();
    for (_, _, state) in &functions {
        state.conditional_calls.iter().for_each(|callee| requests.entry(callee).or_default().push(state));
    }
    let has_factories = source.contains("defaultdict(");
    let found = functions.iter().filter_map(|(node, parent, state)| {
        let name = field(*node, "name", source);
        let is_caching = |name: &String| {
            let is_watched = WATCHED.contains(&name.as_str()) && source.contains("functools");
            !is_watched && CACHING_WORDS.iter().any(|word| name.to_lowercase().contains(word))
        };
        let is_unseen = (parent.kind() == "decorated_definition"
            && decorators(*parent, source).iter().any(is_caching))
            || (FALLBACKS.contains(&name) && !state.stored.is_empty())
            || state.declared.contains(name)
            || (has_factories && source.contains(&format!("defaultdict({name})")));
        let asks_for_it = |caller: &&State<'_>| {
            !std::ptr::eq(*caller, state)
                && state
                    .stored
                    .iter()
                    .any(|name| state.is_lasting(name) && caller.consulted.contains_key(name))
        };
        let is_on_request = || requests.get(name).is_some_and(|callers| callers.iter().any(asks_for_it));
        let memoization = is_unseen
            .then_some(Memoization::Unseen)
            .or_else(|| is_on_request().then_some(Memoization::OnRequest));
        let memoization =
            memoization.or_else(|| state.filling()).filter(|_| name != "__init__" || state.has_returned)?;
        let is_own = |name: &&str| name.split('.').next() == Some("self") && !name.contains("__class__");
        let is_per_instance = match &memoization {
            Memoization::ByItself(..) => state
                .filled
                .iter()
                .map(|filled| filled.0)
                .filter(|name| state.is_lasting(name))
                .all(|name| is_own(&name)),
            Memoization::OnRequest => state.stored.iter().filter(|name| state.is_lasting(name)).all(is_own),
            Memoization::Unseen | Memoization::Fallback => {
                decorators(*parent, source).iter().any(|name| name.ends_with("cached_property"))
            }
        };
        let is_fallback = FALLBACKS.contains(&name) && memoization.lines().is_none();
        let memoization = if is_fallback { Memoization::Fallback } else { memoization };
        Some(MemoizedFunction {
            line: line(*node),
            memoization,
            is_per_instance: is_per_instance && name != "__init__",
        })
    });
    found.collect()
}

fn catches_absence(attempt: Node<'_>, source: &str) -> bool {
    let handlers = named_children(attempt).into_iter().filter(|part| part.kind() == "except_clause");
    let mut headers = handlers.filter_map(|handler| text(handler, source).split(':').next());
    headers.any(|header| header.trim() == "except" || ABSENCES.iter().any(|error| header.contains(error)))
}

/// Each is a dotted name.
#[derive(Default)]
struct State<'a> {
    /// Each with the first line of the first statement that does so.
    consulted: FxHashMap<&'a str, u32>,
    /// Under a condition or after an early return, each with the last line of that block.
    filled: Vec<(&'a str, u32)>,
    /// Under a condition or not.
    stored: Vec<&'a str>,
    /// By their last names.
    conditional_calls: FxHashSet<&'a str>,
    assigned: FxHashSet<&'a str>,
    declared: FxHashSet<&'a str>,
    /// Local names, each with the name that it was copied from.
    copies: Vec<(&'a str, &'a str)>,
    has_returned: bool,
    /// A generator's state is that of a machine, and its lines run all that it draws from.
    yields: bool,
}

#[derive(Clone, Copy, Default)]
struct Place {
    is_test: bool,
    is_conditional: bool,
    statement_start: u32,
    block_end: u32,
}

impl<'a> State<'a> {
    fn of(function: Node<'_>, source: &'a str) -> Self {
        let mut state = Self::default();
        // What a caller passes in is the caller's to keep. A default that can be filled is the function's.
        for parameter in function.child_by_field_name("parameters").map(named_children).unwrap_or_default() {
            let name =
                text(parameter, source).trim_start_matches('*').split([':', '=']).next().unwrap_or("").trim();
            let default = parameter.child_by_field_name("value").map(|value| value.kind());
            let is_lasting = ["self", "cls", "mcs"].contains(&name)
                || matches!(default, Some("dictionary" | "list" | "call"));
            state.assigned.extend((!is_lasting).then_some(name));
        }
        descend(function, Place::default(), |node, parent, mut place| {
            let outer = parent.kind();
            match outer {
                "block" => place.statement_start = line(node),
                "if_statement" | "try_statement" => {
                    (place.is_conditional, place.block_end) = (true, lines(parent).1)
                }
                "function_definition" => place.block_end = lines(parent).1,
                _ => {}
            }
            place.is_test |= match outer {
                "if_statement" | "elif_clause" | "while_statement" => is_field(node, parent, "condition"),
                "try_statement" => is_field(node, parent, "body") && catches_absence(parent, source),
                _ => matches!(outer, "boolean_operator" | "conditional_expression"),
            };
            let is_nested = node != function && node.kind().ends_with("_definition");
            (!is_nested).then(|| state.visit(node, place, source)).map(|()| place)
        });
        state
    }

    fn is_lasting(&self, name: &str) -> bool {
        let root = name.split('.').next().unwrap_or(name);
        let is_of_lasting =
            |original: &str| !self.assigned.contains(original.split('.').next().unwrap_or(original));
        let is_copy = self.copies.iter().any(|&(copy, original)| copy == root && is_of_lasting(original));
        !self.assigned.contains(root) || self.declared.contains(root) || (is_copy && root == name)
    }

    fn filling(&self) -> Option<Memoization> {
        let spans = self.filled.iter().filter(|(name, _)| self.is_lasting(name) && !self.yields).filter_map(
            |&(name, last)| {
                let copies = self.copies.iter().filter(|copy| copy.1 == name).map(|copy| copy.0);
                Some((*copies.chain([name]).filter_map(|name| self.consulted.get(name)).min()?, last, name))
            },
        );
        let (first, last, name) =
            spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1), one.2))?;
        Some(Memoization::ByItself((first, last), name.to_owned()))
    }

    fn consult(&mut self, name: &'a str, place: Place) {
        self.consulted.entry(name).or_insert(place.statement_start);
    }

    fn visit(&mut self, node: Node<'_>, mut place: Place, source: &'a str) {
        place.is_conditional |= self.has_returned;
        match node.kind() {
            "global_statement" | "nonlocal_statement" => {
                self.declared.extend(named_children(node).into_iter().map(|name| text(name, source)));
            }
            "for_statement" => self.assigned.extend(field(node, "left", source).split([',', ' ', '(', ')'])),
            "as_pattern_target" => _ = self.assigned.insert(text(node, source)),
            "return_statement" => self.has_returned = true,
            "yield" => self.yields = true,
            "identifier" | "attribute" if place.is_test => self.consult(text(node, source), place),
            "assignment" => self.assignment(node, place, source),
            "call" => {
                let callee = field(node, "function", source);
                let arguments = node.child_by_field_name("arguments").map(named_children).unwrap_or_default();
                let first = arguments.first().map_or("", |&first| text(first, source));
                match callee.rsplit_once('.').unwrap_or((first, callee)) {
                    (owner, "get" | "getattr" | "hasattr") => self.consult(owner, place),
                    (owner, verb) if verb == "setattr" || STORING_METHODS.contains(&verb) => {
                        self.stored.push(owner);
                        self.filled.extend(place.is_conditional.then_some((owner, place.block_end)));
                    }
                    (_, name) => self.conditional_calls.extend(place.is_conditional.then_some(name)),
                }
                let attribute =
                    arguments.get(1).filter(|name| callee.ends_with("attr") && name.kind() == "string");
                attribute.into_iter().for_each(|&name| self.consult(text(name, source), place));
            }
            _ => {}
        }
    }

    fn assignment(&mut self, node: Node<'_>, place: Place, source: &'a str) {
        let Some((left, right)) = node.child_by_field_name("left").zip(node.child_by_field_name("right"))
        else {
            return;
        };
        let mut target = text(left, source);
        match left.kind() {
            "subscript" => target = field(left, "value", source),
            // `hasattr(owner, "name")` consults it by a string.
            "attribute" => {
                let is_its_name = |name: &&&str| {
                    name.len() > 2
                        && name.get(1..name.len() - 1) == Some(field(left, "attribute", source))
                        && name.starts_with(['"', '\''])
                };
                target = self.consulted.keys().find(is_its_name).unwrap_or(&target);
            }
            "pattern_list" | "tuple_pattern" => {
                return self.assigned.extend(target.split([',', ' ', '(', ')', '*']));
            }
            "identifier" => {
                self.assigned.insert(target);
                let is_copy = matches!(right.kind(), "attribute" | "identifier" | "subscript");
                let original = text(right, source).split('[').next().unwrap_or("");
                self.copies.extend((is_copy && !place.is_conditional).then_some((target, original)));
                if !self.declared.contains(target) {
                    return;
                }
            }
            _ => {}
        }
        self.stored.push(target);
        let is_choice = matches!(right.kind(), "boolean_operator" | "conditional_expression");
        // What is made from its own old value is updated, and not filled.
        let is_update = left.kind() == "attribute"
            && text(right, source)
                .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                .any(|word| word == target);
        self.filled
            .extend(((place.is_conditional && !is_update) || is_choice).then_some((target, place.block_end)));
    }
}
