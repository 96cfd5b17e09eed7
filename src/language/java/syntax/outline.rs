//! The outline of a Java file: its classes, fields and methods, each with digests that show whether it has
//! changed.

use tree_sitter::Node;

use super::digest::Digester;
use super::effects::{Effects, effects};
use super::members::{self, Declaration, MemberKind, declarations, erasure, has_modifier, modifiers};
use super::tree::{children, descend, field, is_field, line, lines, named_children, parse, tokens};
use crate::language::syntax::{Definition, Lines, own_name};

/// An annotation whose name ends so marks a test.
const TEST_MARKS: [&str; 5] = ["Test", "TestFactory", "TestTemplate", "Theory", "Property"];
/// These annotations are gone once the code is compiled.
const SOURCE_ANNOTATIONS: [&str; 3] = ["Override", "SuppressWarnings", "SafeVarargs"];

#[derive(Debug)]
pub(crate) struct Member {
    pub kind: MemberKind,
    pub name: String,
    /// Its lines, including those of its annotations.
    pub lines: Lines,
    /// The line of its name.
    pub line: u32,
    /// A digest of all but the body of a class or a method.
    pub head: u64,
    pub body: u64,
    /// The names of its annotations, and a digest of those.
    pub annotations: Vec<String>,
    pub annotations_digest: u64,
    /// The own names of a class's supertypes, or those that a field declares.
    pub names: Vec<String>,
    pub is_local: bool,
    pub is_static: bool,
    pub is_private: bool,
    pub is_native: bool,
    /// Of a class: it has no objects of its own.
    pub is_abstract: bool,
    /// Of a field: its value may be copied into the code that uses it.
    pub is_constant: bool,
    pub is_test: bool,
    /// Of a field or an initialiser, if they are known.
    pub effects: Option<Effects>,
}

impl Member {
    pub fn is_function(&self) -> bool {
        matches!(self.kind, MemberKind::Method | MemberKind::Implicit)
    }

    pub fn own_name(&self) -> &str {
        own_name(&self.name)
    }

    /// The name of the class that it is in, or "" at the top level.
    pub fn enclosing_class(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(class, _)| class)
    }
}

#[derive(Debug)]
pub(crate) struct Outline {
    /// The package declaration and the wildcard imports.
    pub package_and_wildcards: Vec<String>,
    /// In the order of the source.
    pub members: Vec<Member>,
    /// The line of the first syntax error. The rest is read as far as it goes.
    pub error: Option<u32>,
}

impl Outline {
    pub fn new(source: &str) -> Self {
        let tree = parse(source);
        let (root, mut error) = (tree.root_node(), None);
        descend(root, (), |node, _, ()| {
            error = error.or((node.is_error() || node.is_missing()).then(|| line(node)));
            (error.is_none() && node.has_error()).then_some(())
        });
        let (declarations, digester) = read(root, source);
        let members = declarations.into_iter().map(|one| member(one, &digester, source)).collect();
        Self {
            members,
            package_and_wildcards: digester.package_and_wildcards,
            error: error.or(root.has_error().then_some(1)),
        }
    }

    pub fn class(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.kind == MemberKind::Class && member.name == name)
    }
}

pub(super) fn read<'t>(root: Node<'t>, source: &'t str) -> (Vec<Declaration<'t>>, Digester<'t>) {
    let (declarations, mut digester) = (declarations(root, source), Digester::new(root, source));
    let methods = declarations.iter().filter(|one| one.kind == MemberKind::Method);
    digester.left_out.extend(methods.filter_map(|one| Some(one.node.child_by_field_name("body")?.id())));
    (declarations, digester)
}

fn annotation_name<'t>(node: Node<'_>, source: &'t str) -> Option<&'t str> {
    if node.kind().ends_with("annotation") { field(node, "name", source).rsplit('.').next() } else { None }
}

fn member(declaration: Declaration<'_>, digester: &Digester<'_>, source: &str) -> Member {
    let (name_line, Declaration { kind, name, node, is_local }) = (declaration.line(), declaration);
    let is_written = kind != MemberKind::Implicit;
    let mut words = if is_written { modifiers(node) } else { Vec::new() };
    words
        .retain(|&word| annotation_name(word, source).is_none_or(|name| !SOURCE_ANNOTATIONS.contains(&name)));
    let marks: Vec<_> = words.iter().copied().filter(|word| word.kind().ends_with("annotation")).collect();
    let annotations: Vec<_> =
        marks.iter().filter_map(|&mark| annotation_name(mark, source)).map(String::from).collect();
    let has_body = matches!(kind, MemberKind::Class | MemberKind::Method);
    let is_head =
        |part: &Node<'_>| part.kind() != "modifiers" && !(has_body && is_field(*part, node, "body"));
    words.extend(children(node).into_iter().filter(|part| is_written && is_head(part)));
    let is_junit3_test =
        own_name(&name).starts_with("test") && name.ends_with("()") && has_modifier(node, "public", source);
    let is_marked = annotations.iter().any(|name| TEST_MARKS.iter().any(|mark| name.ends_with(mark)));
    let mut span = lines(node);
    if !is_written {
        let is_loading =
            |part: &Node<'_>| name.contains(members::INITIALISER) && members::runs_at_loading(*part, source);
        let parts = members::members(node).into_iter().filter(is_loading).map(lines);
        span = parts.reduce(|(first, _), (_, last)| (first, last)).unwrap_or((name_line, name_line));
    }
    let body = if kind == MemberKind::Method { node.child_by_field_name("body") } else { None };
    // An enum's constants are read by `values()`, and reflection on an enum is not recorded.
    let is_in_enum = || node.parent().is_some_and(|body| body.kind().starts_with("enum_body"));
    let has_effects = matches!(kind, MemberKind::Field | MemberKind::Initialiser) && !is_in_enum();
    Member {
        effects: if has_effects { effects(node, source) } else { None },
        lines: span,
        line: if is_written { name_line } else { span.0 },
        head: digester.digest(&words),
        body: digester.digest(body.as_slice()),
        annotations_digest: digester.digest(&marks),
        names: names(node, kind, source),
        is_static: has_modifier(node, "static", source) || node.kind() == "static_initializer",
        is_native: has_modifier(node, "native", source),
        is_private: has_modifier(node, "private", source),
        is_abstract: has_modifier(node, "abstract", source) || node.kind() == "interface_declaration",
        is_constant: kind == MemberKind::Field && members::is_constant(node, source),
        is_test: kind == MemberKind::Method && !is_local && (is_marked || is_junit3_test),
        annotations,
        kind,
        name,
        is_local,
    }
}

fn names(node: Node<'_>, kind: MemberKind, source: &str) -> Vec<String> {
    let parts = named_children(node).into_iter();
    match kind {
        MemberKind::Class => {
            let clauses =
                parts.filter(|part| part.kind() == "superclass" || part.kind().ends_with("_interfaces"));
            let listed = clauses.flat_map(named_children);
            let bases = listed
                .flat_map(|part| if part.kind() == "type_list" { named_children(part) } else { vec![part] });
            bases.map(|base| erasure(base, source, &[])).collect()
        }
        MemberKind::Field if node.kind() == "enum_constant" => vec![field(node, "name", source).into()],
        MemberKind::Field => {
            let declarators = parts.filter(|part| part.kind() == "variable_declarator");
            declarators.map(|one| field(one, "name", source).into()).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn definitions(source: &str) -> Vec<Definition> {
    let tree = parse(source);
    let (declarations, digester) = read(tree.root_node(), source);
    let define = |Declaration { kind, name, node, .. }| {
        let is_loading = name.contains(members::INITIALISER);
        let is_run = |part: &Node<'_>| {
            if members::runs_at_loading(*part, source) {
                return is_loading;
            }
            !is_loading
                && matches!(part.kind(), "block" | "field_declaration")
                && !has_modifier(*part, "static", source)
        };
        let body = match kind {
            MemberKind::Method => Vec::from_iter(node.child_by_field_name("body")),
            MemberKind::Implicit => members::members(node).into_iter().filter(is_run).collect(),
            _ => return None,
        };
        Some(Definition::new(name, digester.digest(&body), &tokens(&body, source)))
    };
    declarations.into_iter().filter_map(define).collect()
}
