//! Finds the Python functions that look memoized: by a decorator's name, or because they check a variable
//! that outlives the call and fill it if it is empty, as in `if key not in _cache: _cache[key] = load(key)`.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::decorators;
use crate::language::syntax::tree::{descend, field, is_field, line, lines, named_children, text};
use crate::language::syntax::{Memoization, MemoizedFunction};

const CACHING_WORDS: [&str; 6] = ["cach", "memo", "lazy", "once", "reify", "singleton"];
/// The recorder sees each hit of these caches, so they need no guess.
const WATCHED: [&str; 4] = ["lru_cache", "functools.lru_cache", "cache", "functools.cache"];
/// Python calls these only for a missing attribute or key, which they may then store.
const FALLBACKS: [&str; 2] = ["__getattr__", "__missing__"];
const ABSENCES: [&str; 5] = ["KeyError", "AttributeError", "NameError", "IndexError", "LookupError"];
const STORING_METHODS: [&str; 8] = ["set", "setdefault", "put", "add", "update", "append", "extend", "store"];

pub(crate) fn memoized(source: &str) -> Vec<MemoizedFunction> {
    let (tree, mut functions) = (super::parse(source), Vec::new());
    descend(tree.root_node(), (), |node, parent, ()| {
        if node.kind() == "function_definition" {
            functions.push((node, parent, VariableUse::of(node, source)));
        }
        (node.kind() != "expression_statement").then_some(())
    });
    let mut conditional_callers: FxHashMap<&str, Vec<&VariableUse<'_>>> = FxHashMap::default();
    for (_, _, usage) in &functions {
        for callee in &usage.conditional_calls {
            conditional_callers.entry(callee).or_default().push(usage);
        }
    }
    let has_factories = source.contains("defaultdict(");
    let found = functions.iter().filter_map(|(node, parent, usage)| {
        let name = field(*node, "name", source);
        let is_caching = |name: &String| {
            let is_watched = WATCHED.contains(&name.as_str()) && source.contains("functools");
            !is_watched && CACHING_WORDS.iter().any(|word| name.to_lowercase().contains(word))
        };
        let is_unseen = (parent.kind() == "decorated_definition"
            && decorators(*parent, source).iter().any(is_caching))
            || (FALLBACKS.contains(&name) && !usage.stored.is_empty())
            || usage.declared.contains(name)
            || (has_factories && source.contains(&format!("defaultdict({name})")));
        let asks_for_it = |caller: &&VariableUse<'_>| {
            !std::ptr::eq(*caller, usage)
                && usage.stored.iter().any(|name| usage.is_lasting(name) && caller.checked.contains_key(name))
        };
        let is_on_request =
            || conditional_callers.get(name).is_some_and(|callers| callers.iter().any(asks_for_it));
        let memoization = if is_unseen {
            Memoization::Unseen
        } else if is_on_request() {
            Memoization::OnRequest
        } else {
            usage.filling()?
        };
        // A constructor sets up its object under conditions too. Only an early return suggests a cache.
        if name == "__init__" && !usage.has_returned {
            return None;
        }
        let is_own = |name: &&str| name.split('.').next() == Some("self") && !name.contains("__class__");
        let is_per_instance = match &memoization {
            Memoization::ByItself(..) => usage
                .filled
                .iter()
                .map(|&(name, _)| name)
                .filter(|name| usage.is_lasting(name))
                .all(|name| is_own(&name)),
            Memoization::OnRequest => usage.stored.iter().filter(|name| usage.is_lasting(name)).all(is_own),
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

/// What one function does with variables. Each is a dotted name, such as `self._cache`.
#[derive(Default)]
struct VariableUse<'a> {
    /// The variables that a condition checks, each with the line of the first statement that does.
    checked: FxHashMap<&'a str, u32>,
    /// The variables that are stored under a condition or after an early return, each with the last line of
    /// that block.
    filled: Vec<(&'a str, u32)>,
    /// All the variables that are stored into.
    stored: Vec<&'a str>,
    /// The functions that are called under a condition, by the last parts of their names.
    conditional_calls: FxHashSet<&'a str>,
    /// The local variables.
    assigned: FxHashSet<&'a str>,
    /// The names in `global` and `nonlocal` statements.
    declared: FxHashSet<&'a str>,
    /// Local names, each with the name that it was copied from.
    copies: Vec<(&'a str, &'a str)>,
    has_returned: bool,
    /// Whether it is a generator, whose variables track its progress and are no cache.
    yields: bool,
}

/// Where a node lies in its function.
#[derive(Clone, Copy, Default)]
struct NodeContext {
    is_in_condition: bool,
    is_conditional: bool,
    statement_start: u32,
    block_end: u32,
}

impl<'a> VariableUse<'a> {
    fn of(function: Node<'_>, source: &'a str) -> Self {
        let mut usage = Self::default();
        // A parameter is local, unless it is `self` or has a mutable default, as in `def f(key, cache={})`.
        for parameter in function.child_by_field_name("parameters").map(named_children).unwrap_or_default() {
            let name =
                text(parameter, source).trim_start_matches('*').split([':', '=']).next().unwrap_or("").trim();
            let default = parameter.child_by_field_name("value").map(|value| value.kind());
            let is_lasting = ["self", "cls", "mcs"].contains(&name)
                || matches!(default, Some("dictionary" | "list" | "call"));
            if !is_lasting {
                usage.assigned.insert(name);
            }
        }
        descend(function, NodeContext::default(), |node, parent, mut context| {
            let outer = parent.kind();
            match outer {
                "block" => context.statement_start = line(node),
                "if_statement" | "try_statement" => {
                    (context.is_conditional, context.block_end) = (true, lines(parent).1)
                }
                "function_definition" => context.block_end = lines(parent).1,
                _ => {}
            }
            context.is_in_condition |= match outer {
                "if_statement" | "elif_clause" | "while_statement" => is_field(node, parent, "condition"),
                "try_statement" => is_field(node, parent, "body") && catches_absence(parent, source),
                _ => matches!(outer, "boolean_operator" | "conditional_expression"),
            };
            let is_nested = node != function && node.kind().ends_with("_definition");
            if is_nested {
                return None;
            }
            usage.visit(node, context, source);
            Some(context)
        });
        usage
    }

    /// Whether a variable's value lasts beyond the call.
    fn is_lasting(&self, name: &str) -> bool {
        let root = name.split('.').next().unwrap_or(name);
        let is_of_lasting =
            |original: &str| !self.assigned.contains(original.split('.').next().unwrap_or(original));
        let is_copy = self.copies.iter().any(|&(copy, original)| copy == root && is_of_lasting(original));
        !self.assigned.contains(root) || self.declared.contains(root) || (is_copy && root == name)
    }

    fn filling(&self) -> Option<Memoization> {
        if self.yields {
            return None;
        }
        let spans =
            self.filled.iter().filter(|(name, _)| self.is_lasting(name)).filter_map(|&(name, last)| {
                let copies =
                    self.copies.iter().filter(|&&(_, original)| original == name).map(|&(copy, _)| copy);
                Some((*copies.chain([name]).filter_map(|name| self.checked.get(name)).min()?, last, name))
            });
        let (first, last, name) =
            spans.reduce(|(first, last, name), (start, end, _)| (first.min(start), last.max(end), name))?;
        Some(Memoization::ByItself((first, last), name.to_owned()))
    }

    fn check(&mut self, name: &'a str, context: NodeContext) {
        self.checked.entry(name).or_insert(context.statement_start);
    }

    fn visit(&mut self, node: Node<'_>, mut context: NodeContext, source: &'a str) {
        context.is_conditional |= self.has_returned;
        match node.kind() {
            "global_statement" | "nonlocal_statement" => {
                self.declared.extend(named_children(node).into_iter().map(|name| text(name, source)));
            }
            "for_statement" => self.assigned.extend(field(node, "left", source).split([',', ' ', '(', ')'])),
            "as_pattern_target" => _ = self.assigned.insert(text(node, source)),
            "return_statement" => self.has_returned = true,
            "yield" => self.yields = true,
            "identifier" | "attribute" if context.is_in_condition => self.check(text(node, source), context),
            "assignment" => self.assignment(node, context, source),
            "call" => {
                let callee = field(node, "function", source);
                let arguments = node.child_by_field_name("arguments").map(named_children).unwrap_or_default();
                let first = arguments.first().map_or("", |&first| text(first, source));
                match callee.rsplit_once('.').unwrap_or((first, callee)) {
                    (owner, "get" | "getattr" | "hasattr") => self.check(owner, context),
                    (owner, verb) if verb == "setattr" || STORING_METHODS.contains(&verb) => {
                        self.stored.push(owner);
                        if context.is_conditional {
                            self.filled.push((owner, context.block_end));
                        }
                    }
                    (_, name) if context.is_conditional => {
                        self.conditional_calls.insert(name);
                    }
                    _ => {}
                }
                if let Some(&name) = arguments.get(1)
                    && callee.ends_with("attr")
                    && name.kind() == "string"
                {
                    self.check(text(name, source), context);
                }
            }
            _ => {}
        }
    }

    fn assignment(&mut self, node: Node<'_>, context: NodeContext, source: &'a str) {
        let Some((left, right)) = node.child_by_field_name("left").zip(node.child_by_field_name("right"))
        else {
            return;
        };
        let mut target = text(left, source);
        match left.kind() {
            "subscript" => target = field(left, "value", source),
            // `hasattr(owner, "name")` checks an attribute under a quoted name.
            "attribute" => {
                let is_its_name = |name: &&&str| {
                    name.len() > 2
                        && name.get(1..name.len() - 1) == Some(field(left, "attribute", source))
                        && name.starts_with(['"', '\''])
                };
                target = self.checked.keys().find(is_its_name).unwrap_or(&target);
            }
            "pattern_list" | "tuple_pattern" => {
                return self.assigned.extend(target.split([',', ' ', '(', ')', '*']));
            }
            "identifier" => {
                self.assigned.insert(target);
                let is_copy = matches!(right.kind(), "attribute" | "identifier" | "subscript");
                let original = text(right, source).split('[').next().unwrap_or("");
                if is_copy && !context.is_conditional {
                    self.copies.push((target, original));
                }
                if !self.declared.contains(target) {
                    return;
                }
            }
            _ => {}
        }
        self.stored.push(target);
        let is_choice = matches!(right.kind(), "boolean_operator" | "conditional_expression");
        // A value that is made from the old one, as in `self.n = self.n + 1`, is an update and fills no
        // cache.
        let is_update = left.kind() == "attribute"
            && text(right, source)
                .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                .any(|word| word == target);
        if (context.is_conditional && !is_update) || is_choice {
            self.filled.push((target, context.block_end));
        }
    }
}
