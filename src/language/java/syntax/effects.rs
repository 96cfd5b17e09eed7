//! What a field's value or an initialiser does, if it only computes values and stores them under names.

use tree_sitter::Node;

use super::members::has_modifier;
use super::tree::{descend, field, named_children, text};

/// Classes of the JDK whose constructors, and whose static methods below, do nothing but make a value.
const PLAIN_CLASSES: &str = "Object String StringBuilder Integer Long Double Character Boolean Math BigDecimal \
    BigInteger List Set Map Arrays Collections Optional ArrayList LinkedList ArrayDeque HashSet LinkedHashSet TreeSet \
    HashMap LinkedHashMap TreeMap IdentityHashMap WeakHashMap ConcurrentHashMap CopyOnWriteArrayList AtomicInteger \
    AtomicLong AtomicBoolean AtomicReference Pattern Charset Duration LocalDate DateTimeFormatter";
const FACTORIES: &str = "of unmodifiable synchronized empty singleton parse valueOf copyOf asList entry compile quote \
    forName join max min abs pow sqrt";
const MUTATORS: [&str; 4] = ["add", "addAll", "put", "putAll"];
const RISKY: &str = "method_invocation array_access array_creation_expression cast_expression null_literal / % /= %= \
    throw_statement assert_statement for_statement enhanced_for_statement while_statement do_statement switch_expression";

#[derive(Debug, Default)]
pub(crate) struct Effects {
    /// The variables that it assigns to or mutates.
    pub changed: Vec<String>,
    pub locals: Vec<String>,
    /// Those that it mutates, and has not just made. Another name may share their objects.
    pub mutated: Vec<String>,
    /// Of a field: it is final, and its object is made here.
    pub owns_object: bool,
    /// The names that were taken for classes of the JDK.
    pub classes: Vec<String>,
    /// Whether it may throw, or give a `null` that makes other code throw.
    pub may_throw: bool,
}

/// `None` if the member may do anything else, such as call the project's code or a library's.
pub(super) fn effects(member: Node<'_>, source: &str) -> Option<Effects> {
    let mut walk = Walk { source, ..Walk::default() };
    let mut is_known = true;
    descend(member, (), |node, parent, ()| {
        is_known &= walk.visit(node, parent).is_some();
        let runs_later = matches!(node.kind(), "lambda_expression" | "method_reference" | "modifiers");
        (!runs_later).then_some(())
    });
    let Walk { mut effects, locals, made, aliases, .. } = walk;
    effects.mutated.retain(|name| !made.contains(&name.as_str()) || aliases.contains(&name.as_str()));
    is_known &= !effects.mutated.iter().any(|name| locals.contains(&name.as_str()));
    effects.locals = locals.into_iter().map(String::from).collect();
    effects.owns_object = has_modifier(member, "final", source) && aliases.is_empty() && !made.is_empty();
    is_known.then_some(effects)
}

#[derive(Default)]
struct Walk<'a> {
    source: &'a str,
    effects: Effects,
    locals: Vec<&'a str>,
    /// The variables that are given a new object, and those that are given anything else.
    made: Vec<&'a str>,
    aliases: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Node<'_>, parent: Node<'_>) -> Option<()> {
        let part = |name| node.child_by_field_name(name);
        self.effects.may_throw |= RISKY.split_whitespace().any(|kind| kind == node.kind());
        match node.kind() {
            "variable_declarator" | "enhanced_for_statement" => {
                let name = field(node, "name", self.source);
                if parent.kind() == "local_variable_declaration" || node.kind() != "variable_declarator" {
                    self.locals.push(name);
                }
                self.bind(name, if node.kind() == "variable_declarator" { part("value") } else { None });
            }
            "assignment_expression" => self.assign(part("left")?, part("right"))?,
            "update_expression" => self.assign(*named_children(node).first()?, None)?,
            "object_creation_expression" => {
                self.effects.may_throw |= !named_children(part("arguments")?).is_empty();
                self.use_class(field(node, "type", self.source).split('<').next()?)?;
            }
            "method_invocation" => {
                let (object, method) = (part("object")?, field(node, "name", self.source));
                if MUTATORS.contains(&method) {
                    self.mutate(object)?;
                } else if FACTORIES.split_whitespace().any(|start| method.starts_with(start)) {
                    self.use_class(text(object, self.source))?;
                } else {
                    return None;
                }
            }
            "this" | "class_body" | "class_declaration" | "try_with_resources_statement" => return None,
            "field_access" => self.effects.may_throw = true,
            _ => {}
        }
        Some(())
    }

    fn use_class(&mut self, name: &str) -> Option<()> {
        let known = PLAIN_CLASSES.split_whitespace().find(|&known| known == name)?;
        self.effects.classes.push(known.into());
        Some(())
    }

    fn bind(&mut self, name: &'a str, value: Option<Node<'_>>) {
        let is_new = |value: Node<'_>| {
            value.kind().ends_with("creation_expression") || value.kind() == "array_initializer"
        };
        if value.is_some_and(is_new) { self.made.push(name) } else { self.aliases.push(name) }
    }

    fn assign(&mut self, target: Node<'_>, value: Option<Node<'_>>) -> Option<()> {
        if target.kind() == "array_access" {
            return self.mutate(target.child_by_field_name("array")?);
        }
        let name = self.variable(target)?;
        self.bind(name, value);
        Some(())
    }

    fn mutate(&mut self, object: Node<'_>) -> Option<()> {
        let name = self.variable(object)?;
        self.effects.mutated.push(name.into());
        Some(())
    }

    fn variable(&mut self, node: Node<'_>) -> Option<&'a str> {
        let name = (node.kind() == "identifier").then(|| text(node, self.source))?;
        self.effects.changed.push(name.into());
        Some(name)
    }
}
