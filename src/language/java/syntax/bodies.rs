//! Each method's body as a tree of statements.
//!
//! Bytecode knows only lines, and some statements may have no code on theirs: `int x;`, `break`, or `if (DEBUG)`.
//! So a statement's lines start at its *anchor*: the nearest statement, be it itself, an earlier one or one around
//! it, that surely has code which runs whenever it is reached.
//!
//! A lambda, an anonymous class and a `switch` that gives a value are parts of their statement.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::digest::Digester;
use super::members::{MemberKind, has_modifier};
use super::outline::read;
use super::tree::{descend, field, line, lines, named_children, parse, text, tokens};
use crate::language::syntax::{Body, Lines, Statement, hash};

/// Deeper statements are parts of the one around them.
const MAX_DEPTH: usize = 100;
/// A class file has no larger line number.
const MAX_LINE: u32 = 0xffff;
/// An expression with one of these in it is no constant.
const COMPUTED: &str = "method_invocation object_creation_expression array_access instanceof_expression \
    assignment_expression update_expression null_literal";

#[derive(Default)]
pub(crate) struct Bodies {
    pub all: Vec<Body>,
    /// For each method and each line with a name on it, the lines of the statements that have those names as their own.
    naming: FxHashMap<String, FxHashMap<u32, Lines>>,
}

impl Bodies {
    pub fn new(source: &str) -> Self {
        let (tree, mut bodies) = (parse(source), Self::default());
        let root = tree.root_node();
        if root.has_error() || lines(root).1 > MAX_LINE {
            return bodies;
        }
        let (declarations, digester) = read(root, source);
        let mut reader =
            Reader { source, digester, are_variable: variables(root, source), naming: FxHashMap::default() };
        for method in declarations.into_iter().filter(|one| one.kind == MemberKind::Method) {
            let Some(body) = method.node.child_by_field_name("body") else { continue };
            let (statements, first) = (named_children(body), method.line());
            // Where there is no call of `super` or `this`, one comes before all statements.
            let call = statements.iter().position(|one| one.kind() == "explicit_constructor_invocation");
            // The agent marks the line of the method's name as it is entered, so that is the first anchor.
            let mut whole =
                Statement { lines: (first, lines(body).1), digest: hash(call), blocks: Vec::new() };
            if statements.first().is_none_or(|one| line(*one) > first) {
                whole.blocks.push(reader.block(&statements, first, 0));
            } else {
                whole.digest = reader.digester.digest(&[body]);
            }
            bodies.naming.insert(method.name.clone(), std::mem::take(&mut reader.naming));
            bodies.all.push(Body { name: method.name, scopes: Default::default(), statements: vec![whole] });
        }
        bodies
    }

    pub fn get(&self, method: &str) -> Option<&Body> {
        self.all.iter().find(|body| body.name == method)
    }

    /// The lines of which a test must reach one to use a name on this line. A `case` belongs to its whole `switch`.
    pub fn statement_naming(&self, method: &str, line: u32) -> Option<Lines> {
        self.naming.get(method)?.get(&line).copied()
    }
}

/// Each name that a file declares, with whether none of its declarations can be a constant.
fn variables<'t>(root: Node<'t>, source: &'t str) -> FxHashMap<&'t str, bool> {
    let mut found = FxHashMap::default();
    descend(root, (), |node, parent, ()| {
        if matches!(node.kind(), "variable_declarator" | "formal_parameter" | "enhanced_for_statement") {
            let may_be_constant = node.kind() == "variable_declarator"
                && has_modifier(parent, "final", source)
                && node.child_by_field_name("value").is_some();
            *found.entry(field(node, "name", source)).or_insert(true) &= !may_be_constant;
        }
        Some(())
    });
    found
}

struct Reader<'t> {
    source: &'t str,
    digester: Digester<'t>,
    are_variable: FxHashMap<&'t str, bool>,
    /// That of `Bodies`, for the method that is being read.
    naming: FxHashMap<u32, Lines>,
}

impl Reader<'_> {
    fn block(&mut self, nodes: &[Node<'_>], mut anchor: u32, depth: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (place, &node) in nodes.iter().enumerate() {
            if self.starts_with_code(&nodes[place..], depth) {
                anchor = line(node);
            }
            let inner = without_labels(node);
            let is_split = depth < MAX_DEPTH && !self.binds_for(inner, &nodes[place + 1..]);
            let (head_end, mut parts) = if is_split { blocks_of(inner) } else { (0, Vec::new()) };
            parts.retain(|part| part.first().is_none_or(|first| line(*first) > head_end));
            let blocks = parts.iter().map(|part| self.block(part, anchor, depth + 1)).collect();
            self.digester.left_out.extend(parts.iter().flatten().map(Node::id));
            let span = (anchor, lines(node).1);
            self.note_names(node, span);
            statements.push(Statement { lines: span, digest: self.digester.digest(&[node]), blocks });
        }
        statements
    }

    fn note_names(&mut self, statement: Node<'_>, span: Lines) {
        descend(statement, (), |node, _, ()| {
            if node.kind() == "identifier" {
                let known = self.naming.entry(line(node)).or_insert(span);
                *known = (known.0.min(span.0), known.1.max(span.1));
            }
            (!self.digester.left_out.contains(&node.id())).then_some(())
        });
    }

    /// Whether a test that comes to these statements surely runs some code on their lines.
    fn starts_with_code(&self, nodes: &[Node<'_>], depth: usize) -> bool {
        let Some(node) = nodes.iter().find(|node| !is_bare(**node)).map(|&node| without_labels(node)) else {
            return false;
        };
        let part = |name| node.child_by_field_name(name);
        let by_body = || {
            depth < MAX_DEPTH
                && blocks_of(node).1.first().is_some_and(|body| self.starts_with_code(body, depth + 1))
        };
        match node.kind() {
            "local_variable_declaration" => {
                !has_modifier(node, "final", self.source) || self.is_computed(node)
            }
            // A `finally` block runs before a bare `return` has any code.
            "return_statement" => !named_children(node).is_empty(),
            "if_statement" => part("condition").is_some_and(|test| self.is_evaluated(test)),
            "while_statement" | "for_statement" => match part("condition") {
                Some(test) if text(test, self.source) != "(true)" => self.is_evaluated(test),
                _ => by_body(),
            },
            "block" | "try_statement" | "do_statement" => by_body(),
            kind => matches!(
                kind,
                "expression_statement"
                    | "throw_statement"
                    | "explicit_constructor_invocation"
                    | "enhanced_for_statement"
                    | "switch_expression"
                    | "synchronized_statement"
                    | "try_with_resources_statement"
            ),
        }
    }

    /// The compiler drops all of `DEBUG && check()`, so only a condition's first operand counts.
    fn is_evaluated(&self, mut condition: Node<'_>) -> bool {
        while matches!(
            condition.kind(),
            "parenthesized_expression" | "unary_expression" | "ternary_expression" | "cast_expression"
        ) || matches!(field(condition, "operator", self.source), "&&" | "||")
        {
            let Some(&first) = named_children(condition).first() else { return false };
            condition = first;
        }
        self.is_computed(condition)
    }

    fn is_computed(&self, expression: Node<'_>) -> bool {
        let mut is_computed = false;
        descend(expression, (), |node, parent, ()| {
            let name = text(node, self.source);
            // A name in capitals may be an inherited constant, whatever else is called so here.
            let is_variable = node.kind() == "identifier"
                && parent.child_by_field_name("field") != Some(node)
                && name.starts_with(char::is_lowercase)
                && self.are_variable.get(name) == Some(&true);
            is_computed |= is_variable || COMPUTED.split_whitespace().any(|kind| kind == node.kind());
            (!is_computed && node.kind() != "modifiers").then_some(())
        });
        is_computed
    }

    /// Whether later statements name a variable of a pattern in this one's condition. How its blocks end decides
    /// whether they mean that variable.
    fn binds_for(&self, statement: Node<'_>, later: &[Node<'_>]) -> bool {
        let Some(condition) = statement.child_by_field_name("condition") else { return false };
        let mut bound = Vec::new();
        descend(condition, (), |node, _, ()| {
            if node.kind() == "instanceof_expression" {
                let patterns =
                    ["name", "pattern"].into_iter().filter_map(|part| node.child_by_field_name(part));
                bound.extend(tokens(&Vec::from_iter(patterns), self.source));
            }
            Some(())
        });
        bound.retain(|word| word.starts_with(char::is_alphabetic));
        !bound.is_empty() && tokens(later, self.source).iter().any(|word| bound.contains(word))
    }
}

/// A declaration with no value.
fn is_bare(node: Node<'_>) -> bool {
    node.kind() == "local_variable_declaration"
        && named_children(node).iter().all(|part| part.child_by_field_name("value").is_none())
}

fn without_labels(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "labeled_statement"
        && let Some(&inner) = named_children(node).last()
    {
        node = inner;
    }
    node
}

/// The last line of a statement's head, and the statements of each of its blocks.
fn blocks_of(node: Node<'_>) -> (u32, Vec<Vec<Node<'_>>>) {
    let part = |name| node.child_by_field_name(name);
    let flat = |body| if Node::kind(&body) == "block" { named_children(body) } else { vec![body] };
    if node.kind() == "block" {
        return (line(node), vec![named_children(node)]);
    }
    if node.kind().ends_with("declaration") {
        return (line(node), Vec::new());
    }
    let Some(first) = part("consequence").or(part("body")) else {
        return (line(node), Vec::new());
    };
    let head_end = first.prev_sibling().map_or(line(node), |head| lines(head).1);
    if node.kind() == "switch_expression" {
        let statements = |case| {
            let own = named_children(case).into_iter().filter(|part| part.kind() != "switch_label");
            Vec::from_iter(own)
        };
        let cases = Vec::from_iter(named_children(first).into_iter().map(statements));
        // A case may jump past a declaration in an earlier one, and still use its name.
        let shares_names = cases.iter().flatten().any(|one| one.kind().ends_with("declaration"));
        return (head_end, if shares_names { Vec::new() } else { cases });
    }
    let clauses = named_children(node).into_iter().filter(|clause| clause.kind().ends_with("_clause"));
    let handlers = clauses.filter_map(|clause| named_children(clause).pop());
    (head_end, [first].into_iter().chain(part("alternative")).chain(handlers).map(flat).collect())
}
