//! Finds the Python functions that look memoized: by a decorator's name, or because they check a variable
//! that outlives the call and fill it if it is empty, as in `if key not in _cache: _cache[key] = load(key)`.

use ruff_python_ast::{
    AnyNodeRef as Node, ExceptHandler, Expr, ExprCall, StmtFunctionDef, StmtGlobal, StmtNonlocal, StmtTry,
};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{File, parse};
use super::tree::{descend, functions, is_generator};
use crate::language::syntax::{Memoization, MemoizedFunction};

const CACHING_WORDS: [&str; 6] = ["cach", "memo", "lazy", "once", "reify", "singleton"];
/// The recorder sees each hit of these caches, so they need no guess.
const WATCHED: [&str; 4] = ["lru_cache", "functools.lru_cache", "cache", "functools.cache"];
/// Python calls these only for a missing attribute or key, which they may then store.
const FALLBACKS: [&str; 2] = ["__getattr__", "__missing__"];
const ABSENCES: [&str; 5] = ["KeyError", "AttributeError", "NameError", "IndexError", "LookupError"];
const STORING_METHODS: [&str; 8] = ["set", "setdefault", "put", "add", "update", "append", "extend", "store"];

pub(crate) fn memoized(source: &str) -> Vec<MemoizedFunction> {
    parse(source, find).unwrap_or_default()
}

fn find(file: &File<'_>) -> Vec<MemoizedFunction> {
    let source = file.source;
    let functions = functions(file.module()).into_iter();
    let functions: Vec<_> =
        functions.map(|(_, function)| (function, VariableUse::of(function, file))).collect();
    let mut conditional_callers: FxHashMap<&str, Vec<&VariableUse<'_>>> = FxHashMap::default();
    for (_, usage) in &functions {
        for callee in &usage.conditional_calls {
            conditional_callers.entry(callee).or_default().push(usage);
        }
    }
    let has_factories = source.contains("defaultdict(");
    let found = functions.iter().filter_map(|(function, usage)| {
        let (name, decorators) = (function.name.as_str(), file.decorator_names(&function.decorator_list));
        let is_caching = |name: &String| {
            let is_watched = WATCHED.contains(&name.as_str()) && source.contains("functools");
            !is_watched && CACHING_WORDS.iter().any(|word| name.to_lowercase().contains(word))
        };
        let is_unseen = decorators.iter().any(is_caching)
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
        } else if is_generator(function) {
            // Its variables track its progress, and are no cache.
            return None;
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
                decorators.iter().any(|name| name.ends_with("cached_property"))
            }
        };
        let is_fallback = FALLBACKS.contains(&name) && memoization.lines().is_none();
        let memoization = if is_fallback { Memoization::Fallback } else { memoization };
        Some(MemoizedFunction {
            line: file.line_at(function.name.start()),
            memoization,
            is_per_instance: is_per_instance && name != "__init__",
        })
    });
    found.collect()
}

fn catches_absence(attempt: &StmtTry, file: &File<'_>) -> bool {
    attempt.handlers.iter().any(|ExceptHandler::ExceptHandler(handler)| {
        let caught = handler.type_.as_deref().map(|caught| file.text(caught));
        caught.is_none_or(|caught| ABSENCES.iter().any(|error| caught.contains(error)))
    })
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
    fn of(function: &'a StmtFunctionDef, file: &File<'a>) -> Self {
        let mut usage = Self::default();
        // A parameter is local, unless it is `self` or has a mutable default, as in `def f(key, cache={})`.
        for parameter in &function.parameters {
            let name = parameter.name().as_str();
            let is_lasting = ["self", "cls", "mcs"].contains(&name)
                || matches!(parameter.default(), Some(Expr::Dict(_) | Expr::List(_) | Expr::Call(_)));
            if !is_lasting {
                usage.assigned.insert(name);
            }
        }
        let whole = NodeContext { block_end: file.line_at(function.end()), ..NodeContext::default() };
        for statement in &function.body {
            descend(statement, whole, |node, parent, mut context| {
                if matches!(node, Node::StmtFunctionDef(_) | Node::StmtClassDef(_)) {
                    return None;
                }
                if node.is_statement() {
                    context.statement_start = file.line_at(node.start());
                }
                if matches!(node, Node::StmtIf(_) | Node::StmtTry(_)) {
                    (context.is_conditional, context.block_end) = (true, file.line_at(node.end()));
                }
                context.is_in_condition |= match parent {
                    Node::StmtIf(_) | Node::ElifElseClause(_) | Node::StmtWhile(_) => node.is_expression(),
                    Node::StmtTry(attempt) => {
                        let is_tried = attempt.body.last().is_some_and(|last| node.end() <= last.end());
                        is_tried && catches_absence(attempt, file)
                    }
                    _ => matches!(parent, Node::ExprBoolOp(_) | Node::ExprIf(_)),
                };
                usage.visit(node, context, file);
                Some(context)
            });
        }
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

    fn visit(&mut self, node: Node<'a>, mut context: NodeContext, file: &File<'a>) {
        context.is_conditional |= self.has_returned;
        match node {
            Node::StmtGlobal(StmtGlobal { names, .. }) | Node::StmtNonlocal(StmtNonlocal { names, .. }) => {
                self.declared.extend(names.iter().map(|name| name.as_str()));
            }
            Node::StmtFor(each) => self.assign_names(&each.target),
            Node::WithItem(item) if let Some(target) = &item.optional_vars => self.assign_names(target),
            Node::ExceptHandlerExceptHandler(handler) => self.assigned.extend(handler.name.as_deref()),
            Node::StmtReturn(_) => self.has_returned = true,
            Node::ExprName(_) | Node::ExprAttribute(_) if context.is_in_condition => {
                self.check(file.text(node), context);
            }
            Node::StmtAssign(assignment) => {
                for target in &assignment.targets {
                    self.assignment(target, &assignment.value, context, file);
                }
            }
            Node::StmtAnnAssign(assignment) if let Some(value) = &assignment.value => {
                self.assignment(&assignment.target, value, context, file);
            }
            Node::ExprCall(call) => self.call(call, context, file),
            _ => {}
        }
    }

    fn assign_names(&mut self, target: &'a Expr) {
        descend(target, (), |node, _, ()| {
            if let Node::ExprName(name) = node
                && name.ctx.is_store()
            {
                self.assigned.insert(&name.id);
            }
            Some(())
        });
    }

    fn call(&mut self, call: &ExprCall, context: NodeContext, file: &File<'a>) {
        let (callee, arguments) = (file.text(&*call.func), &call.arguments.args);
        let first = arguments.first().map_or("", |first| file.text(first));
        match callee.rsplit_once('.').unwrap_or((first, callee)) {
            // The builtin makes a set, and stores nothing.
            _ if callee == "set" => {}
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
        if let Some(Expr::StringLiteral(name)) = arguments.get(1)
            && callee.ends_with("attr")
        {
            self.check(file.text(name), context);
        }
    }

    fn assignment(&mut self, left: &'a Expr, right: &Expr, context: NodeContext, file: &File<'a>) {
        let mut target = file.text(left);
        match left {
            Expr::Subscript(subscript) => target = file.text(&*subscript.value),
            // `hasattr(owner, "name")` checks an attribute under a quoted name.
            Expr::Attribute(attribute) => {
                let is_its_name = |name: &&&str| {
                    name.starts_with(['"', '\'']) && name.trim_matches(['"', '\'']) == attribute.attr.as_str()
                };
                target = self.checked.keys().find(is_its_name).unwrap_or(&target);
            }
            Expr::Name(_) => {
                self.assigned.insert(target);
                let is_copy = matches!(right, Expr::Attribute(_) | Expr::Name(_) | Expr::Subscript(_));
                let original = file.text(right).split('[').next().unwrap_or("");
                if is_copy && !context.is_conditional {
                    self.copies.push((target, original));
                }
                if !self.declared.contains(target) {
                    return;
                }
            }
            _ => return self.assign_names(left),
        }
        self.stored.push(target);
        let is_choice = matches!(right, Expr::BoolOp(_) | Expr::If(_));
        // A value that is made from the old one, as in `self.n = self.n + 1`, is an update and fills no
        // cache.
        let mut words = file.text(right).split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
        let is_update = left.is_attribute_expr() && words.any(|word| word == target);
        if (context.is_conditional && !is_update) || is_choice {
            self.filled.push((target, context.block_end));
        }
    }
}
