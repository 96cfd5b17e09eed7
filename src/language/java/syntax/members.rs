//! The declarations of a file, under the names that recordings give them.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::tree::{children, descend, field, line, named_children, text};

pub(super) const CONSTRUCTOR: &str = "<init>";
pub(super) const INITIALISER: &str = "<clinit>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemberKind {
    Class,
    /// A field, or a constant of an enum.
    Field,
    /// A block that runs as a class is loaded, or as an object is made.
    Initialiser,
    /// A method with a body, or a constructor.
    Method,
    /// A method without a body.
    Abstract,
    /// A constructor or a class's initialiser that the compiler puts together.
    Implicit,
}

pub(super) struct Declaration<'t> {
    pub kind: MemberKind,
    /// `Outer.Inner.max(int[])`, or `Outer.sort.<locals>.Comparator.compare(T, T)` in an anonymous class.
    pub name: String,
    pub node: Node<'t>,
    /// Whether it lies inside a method, a field's value or an initialiser.
    pub is_local: bool,
}

impl Declaration<'_> {
    /// The line of its name.
    pub fn line(&self) -> u32 {
        line(self.node.child_by_field_name("name").unwrap_or(self.node))
    }
}

#[derive(Clone, Default)]
struct NameScope<'t> {
    prefix: String,
    is_local: bool,
    /// The type variables in scope, each with its erasure.
    type_variables: Vec<(&'t str, String)>,
    /// The components of the enclosing record, which are the parameters of its compact constructor.
    components: Option<Node<'t>>,
}

pub(super) fn is_class(node: Node<'_>) -> bool {
    ["class", "interface", "enum", "record", "annotation_type"]
        .contains(&node.kind().strip_suffix("_declaration").unwrap_or_default())
}

/// In the order of the source. Of what is local, only methods with a body are listed.
pub(super) fn declarations<'t>(root: Node<'t>, source: &'t str) -> Vec<Declaration<'t>> {
    let mut found: Vec<Declaration<'t>> = Vec::new();
    descend(root, std::rc::Rc::new(NameScope::default()), |node, parent, outer| {
        let is_in_class = parent.kind().ends_with("_body") && parent.kind() != "constructor_body"
            || parent.kind() == "enum_body_declarations";
        let own = field(node, "name", source);
        let (kind, own) = match node.kind() {
            _ if is_class(node) => (MemberKind::Class, own),
            "field_declaration" | "constant_declaration" => (
                MemberKind::Field,
                node.child_by_field_name("declarator").map_or("", |first| field(first, "name", source)),
            ),
            "enum_constant" => (MemberKind::Field, own),
            "static_initializer" => (MemberKind::Initialiser, "static"),
            "block" if is_in_class => (MemberKind::Initialiser, "{}"),
            "constructor_declaration" | "compact_constructor_declaration" => {
                (MemberKind::Method, CONSTRUCTOR)
            }
            "method_declaration" if node.child_by_field_name("body").is_some() => (MemberKind::Method, own),
            "method_declaration" | "annotation_type_element_declaration" => (MemberKind::Abstract, own),
            "class_body" if parent.kind() == "object_creation_expression" => {
                let base = parent.child_by_field_name("type").map(|base| erasure(base, source, &[]));
                let prefix = format!("{}{}.", outer.prefix, base.unwrap_or_default());
                return Some(NameScope { prefix, ..NameScope::clone(&outer) }.into());
            }
            _ => return Some(outer),
        };
        let mut scope = NameScope::clone(&outer);
        scope.add_type_variables(node, source);
        let mut name = format!("{}{own}", outer.prefix);
        if kind == MemberKind::Class {
            (scope.prefix, scope.components) = (format!("{name}."), node.child_by_field_name("parameters"));
        } else {
            (scope.prefix, scope.is_local) = (format!("{name}.<locals>."), true);
        }
        if matches!(kind, MemberKind::Method | MemberKind::Abstract) {
            let list = node.child_by_field_name("parameters").or(outer.components);
            name += &format!("({})", scope.parameters(list, source).join(", "));
        }
        if !outer.is_local || kind == MemberKind::Method {
            found.push(Declaration { kind, name, node, is_local: outer.is_local });
        }
        if kind == MemberKind::Class && !outer.is_local {
            found.extend(implicit(node, &scope, source));
        }
        Some(scope.into())
    });
    number_namesakes(found)
}

/// Adds `#2`, `#3` and so on to repeated names. Local methods with one name on one line cannot be told apart
/// once compiled, so they are dropped, and stay part of the code around them.
fn number_namesakes(mut all: Vec<Declaration<'_>>) -> Vec<Declaration<'_>> {
    let key = |one: &Declaration<'_>| (crate::language::syntax::own_name(&one.name).to_owned(), one.line());
    let mut counts = FxHashMap::default();
    for one in &all {
        *counts.entry(key(one)).or_insert(0) += 1;
    }
    all.retain(|one| !one.is_local || counts[&key(one)] == 1);
    let mut namesakes = FxHashMap::default();
    for one in &mut all {
        let count = namesakes.entry((one.name.clone(), one.kind == MemberKind::Class)).or_insert(0);
        *count += 1;
        if *count > 1 {
            one.name += &format!("#{count}");
        }
    }
    all
}

pub(super) fn members(class: Node<'_>) -> Vec<Node<'_>> {
    let body = class.child_by_field_name("body").map(named_children).unwrap_or_default();
    let flat =
        |part| if Node::kind(&part) == "enum_body_declarations" { named_children(part) } else { vec![part] };
    body.into_iter().flat_map(flat).collect()
}

pub(super) fn modifiers(node: Node<'_>) -> Vec<Node<'_>> {
    node.child(0).filter(|first| first.kind() == "modifiers").map(children).unwrap_or_default()
}

pub(super) fn has_modifier(node: Node<'_>, word: &str, source: &str) -> bool {
    let is_implied =
        matches!(node.kind(), "constant_declaration" | "enum_constant") && matches!(word, "static" | "final");
    is_implied || modifiers(node).iter().any(|&modifier| text(modifier, source) == word)
}

/// Whether the compiler may copy a field's value into the code that uses it.
pub(super) fn is_constant(node: Node<'_>, source: &str) -> bool {
    let mut is_plain = node
        .children_by_field_name("declarator", &mut node.walk())
        .all(|one| one.child_by_field_name("value").is_some());
    descend(node, (), |part, _, ()| {
        is_plain &= ![
            "invocation",
            "creation_expression",
            "array_access",
            "assignment_expression",
            "update_expression",
            "initializer",
        ]
        .iter()
        .any(|ending| part.kind().ends_with(ending));
        (part.kind() != "modifiers").then_some(())
    });
    let kind = field(node, "type", source);
    let is_primitive = !kind.is_empty() && kind.chars().all(|letter| letter.is_ascii_lowercase());
    is_plain
        && has_modifier(node, "final", source)
        && (is_primitive || matches!(kind, "String" | "java.lang.String"))
}

pub(super) fn runs_at_loading(member: Node<'_>, source: &str) -> bool {
    let is_set =
        |field: Node<'_>| named_children(field).iter().any(|one| one.child_by_field_name("value").is_some());
    match member.kind() {
        "static_initializer" | "enum_constant" => true,
        "field_declaration" | "constant_declaration" => {
            has_modifier(member, "static", source) && is_set(member) && !is_constant(member, source)
        }
        _ => false,
    }
}

fn implicit<'t>(class: Node<'t>, scope: &NameScope<'t>, source: &'t str) -> Vec<Declaration<'t>> {
    let (members, canonical) = (members(class), scope.parameters(scope.components, source));
    let is_written = |member: &Node<'t>| match member.kind() {
        "constructor_declaration" if scope.components.is_some() => {
            scope.parameters(member.child_by_field_name("parameters"), source) == canonical
        }
        kind => kind.ends_with("constructor_declaration"),
    };
    let has_objects = matches!(class.kind(), "class_declaration" | "enum_declaration" | "record_declaration");
    let constructor = format!("{CONSTRUCTOR}({})", canonical.join(", "));
    let names = [
        (has_objects && !members.iter().any(is_written)).then_some(constructor),
        members.iter().any(|&member| runs_at_loading(member, source)).then(|| format!("{INITIALISER}()")),
    ];
    let declare = |own| Declaration {
        kind: MemberKind::Implicit,
        name: format!("{}{own}", scope.prefix),
        node: class,
        is_local: false,
    };
    names.into_iter().flatten().map(declare).collect()
}

impl<'t> NameScope<'t> {
    fn add_type_variables(&mut self, node: Node<'t>, source: &'t str) {
        for parameter in node.child_by_field_name("type_parameters").map(named_children).unwrap_or_default() {
            let parts = named_children(parameter);
            let part = |kind| parts.iter().copied().find(|part| part.kind() == kind);
            let bound = part("type_bound").and_then(|bounds| named_children(bounds).first().copied());
            let bound = bound.map_or("Object".into(), |bound| erasure(bound, source, &self.type_variables));
            self.type_variables.extend(part("type_identifier").map(|name| (text(name, source), bound)));
        }
    }

    fn parameters(&self, list: Option<Node<'_>>, source: &str) -> Vec<String> {
        let erased = |parameter: Node<'_>| {
            let brackets = match parameter.kind() {
                "formal_parameter" => field(parameter, "dimensions", source),
                "spread_parameter" => "[",
                _ => return None,
            };
            let kind = parameter.child_by_field_name("type")?;
            Some(erasure(kind, source, &self.type_variables) + &"[]".repeat(brackets.matches('[').count()))
        };
        list.map(named_children).unwrap_or_default().into_iter().filter_map(erased).collect()
    }
}

/// A type's own name, as the JVM knows it: `Entry[]`, for `Map.Entry<K, V>[]`.
pub(super) fn erasure(mut node: Node<'_>, source: &str, variables: &[(&str, String)]) -> String {
    let mut brackets = 0;
    loop {
        brackets += field(node, "dimensions", source).matches('[').count();
        let parts = named_children(node);
        let inner = match node.kind() {
            "array_type" | "generic_type" => parts.first(),
            "scoped_type_identifier" | "annotated_type" => parts.last(),
            _ => None,
        };
        let Some(&inner) = inner else { break };
        node = inner;
    }
    let name = text(node, source);
    let bound = variables.iter().rfind(|&&(variable, _)| variable == name).map(|(_, bound)| bound.as_str());
    bound.unwrap_or(name).to_owned() + &"[]".repeat(brackets)
}
