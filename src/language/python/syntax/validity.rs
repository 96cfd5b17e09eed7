//! Finds the syntax errors that Python refuses and tree-sitter accepts, above all those of indentation.

use tree_sitter::Node;

use crate::language::syntax::tree::{descend, is_field, line, named_children, text};

const CLAUSES: [&str; 5] =
    ["elif_clause", "else_clause", "except_clause", "except_group_clause", "finally_clause"];
/// Python's own limit.
const MOST_INDENTS: usize = 100;

#[derive(Clone, Copy, Default)]
struct Context {
    is_in_loop: bool,
    is_in_function: bool,
    is_async: bool,
}

/// The line of the first error.
pub(super) fn first_error(root: Node<'_>, source: &str) -> Option<u32> {
    let (mut line_rules, mut error) = (LineRules { indents: vec![""], ..LineRules::default() }, None);
    descend(root, Context::default(), |node, parent, mut context| {
        let (kind, is_body) = (node.kind(), || is_field(node, parent, "body"));
        line_rules.starts_statement |= node != parent
            && node.is_named()
            && (matches!(parent.kind(), "module" | "block" | "decorated_definition")
                || CLAUSES.contains(&kind));
        let is_token = kind == "string" || (node.child_count() == 0 && !node.byte_range().is_empty());
        let is_misplaced = is_token && node != parent && !line_rules.accepts(node, source);
        if error.is_none() && (is_misplaced || is_refused(node, parent, context, source)) {
            error = Some(line(node));
        }
        match parent.kind() {
            "for_statement" | "while_statement" if is_body() => context.is_in_loop = true,
            "class_definition" if is_body() => context = Context::default(),
            "function_definition" | "lambda" if is_body() => {
                let is_async = text(parent, source).starts_with("async");
                context = Context { is_in_loop: false, is_in_function: true, is_async };
            }
            "generator_expression" => context.is_async = true,
            _ => {}
        }
        (error.is_none() && !is_token).then_some(context)
    });
    let is_unfinished = root.has_error() || line_rules.last == ":" || source.contains('\0');
    error.or(is_unfinished.then_some(source.lines().count() as u32))
}

fn is_refused(node: Node<'_>, parent: Node<'_>, context: Context, source: &str) -> bool {
    match node.kind() {
        _ if node.is_error() || node.is_missing() => true,
        "exec_statement" | "<>" => true,
        "print_statement" => !text(node, source).contains(">>"),
        "break_statement" | "continue_statement" => !context.is_in_loop,
        "return_statement" | "yield" => !context.is_in_function,
        "await" => !context.is_async,
        "async" => {
            parent.kind() != "function_definition" && parent.kind() != "for_in_clause" && !context.is_async
        }
        "wildcard_import" => context.is_in_function,
        "parameters" => has_bad_parameters(node, source),
        "argument_list" => {
            let kinds = named_children(node).into_iter().map(|argument| argument.kind());
            let mut late = kinds.skip_while(|&kind| kind != "keyword_argument");
            late.any(|kind| !matches!(kind, "keyword_argument" | "list_splat" | "dictionary_splat"))
        }
        kind => CLAUSES.contains(&kind) && node.start_position().column != parent.start_position().column,
    }
}

fn has_bad_parameters(list: Node<'_>, source: &str) -> bool {
    let (mut names, mut has_default, mut is_keyword_only) = (Vec::new(), false, false);
    named_children(list).into_iter().any(|parameter| {
        let written = text(parameter, source);
        let name = written.split([':', '=']).next().unwrap_or("").trim_matches(['*', '/', ' ']);
        let is_repeated = !name.is_empty() && names.contains(&name);
        names.push(name);
        is_keyword_only |= written.starts_with('*');
        let is_default = parameter.kind().ends_with("default_parameter");
        has_default |= is_default;
        is_repeated || (has_default && !is_default && !is_keyword_only && !name.is_empty())
    })
}

/// Python's rules for lines and indentation, token by token.
#[derive(Default)]
struct LineRules<'a> {
    indents: Vec<&'a str>,
    brackets: usize,
    last: &'a str,
    end: usize,
    starts_statement: bool,
}

impl<'a> LineRules<'a> {
    fn accepts(&mut self, token: Node<'_>, source: &'a str) -> bool {
        let gap = source.get(self.end..token.start_byte()).unwrap_or_default();
        let ends_line = |(rest, _): (&str, &str)| rest.contains('#') || !rest.ends_with('\\');
        let starts_line =
            self.brackets == 0 && (self.end == 0 || gap.split_once('\n').is_some_and(ends_line));
        let starts_statement = std::mem::take(&mut self.starts_statement);
        let last = std::mem::replace(&mut self.last, text(token, source));
        self.end = token.end_byte();
        match token.kind() {
            "(" | "[" | "{" => self.brackets += 1,
            ")" | "]" | "}" => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        if !starts_line {
            return !starts_statement || matches!(last, ":" | ";");
        }
        let indent = gap.rsplit(['\n', '\x0c']).next().unwrap_or("");
        if last == ":" {
            let is_deeper = self.indents.last().is_some_and(|outer| indent.len() > outer.len());
            self.indents.push(indent);
            return starts_statement && is_deeper && self.indents.len() <= MOST_INDENTS;
        }
        while self.indents.pop_if(|inner| inner.len() > indent.len()).is_some() {}
        starts_statement && self.indents.last() == Some(&indent)
    }
}
