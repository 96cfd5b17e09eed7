//! A file's functions, for following them from one version to the next.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;

use super::digest::digest;
use super::file::{File, parse};
use super::tree::{functions, split_docstring};
use crate::language::syntax::{Definition, hash};

pub(crate) fn definitions(source: &str) -> Vec<Definition> {
    let read = |file: &File<'_>| {
        let define = |(name, function): (String, &StmtFunctionDef)| {
            let (_, body) = split_docstring(&function.body);
            let code = [bare_header(function)].into_iter().chain(body.iter().cloned());
            Definition::new(name, digest(code, file), &tokens(body, file))
        };
        functions(file.module()).into_iter().map(define).collect()
    };
    parse(source, read).unwrap_or_default()
}

/// A function without its name, annotations and body.
pub(super) fn bare_header(function: &StmtFunctionDef) -> Stmt {
    let mut header = function.clone();
    header.body.clear();
    (header.name.id, header.type_params, header.returns) = Default::default();
    let all = &mut *header.parameters;
    for named in all.posonlyargs.iter_mut().chain(&mut all.args).chain(&mut all.kwonlyargs) {
        named.parameter.annotation = None;
    }
    for starred in all.vararg.iter_mut().chain(&mut all.kwarg) {
        starred.annotation = None;
    }
    header.into()
}

/// Without layout and quotes.
fn tokens<'a>(body: &[Stmt], file: &File<'a>) -> Vec<&'a str> {
    let Some((first, last)) = body.first().zip(body.last()) else { return Vec::new() };
    let texts = file.tokens(first.start(), last.end()).map(|token| match token.kind() {
        TokenKind::FStringStart | TokenKind::TStringStart => "",
        _ => file.text(token).trim_matches(['"', '\'']).trim(),
    });
    texts.filter(|text| !text.is_empty()).collect()
}

pub(crate) fn defined_names_hash(source: &str) -> u64 {
    let is_head =
        |line: &&str| ["def ", "class ", "async def "].iter().any(|word| line.trim_start().starts_with(word));
    hash(Vec::from_iter(source.lines().filter(is_head).map(|line| line.split('(').next())))
}
