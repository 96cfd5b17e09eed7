//! Methods of the JVM, named as in Java: `demo.Stats$Range.clamp(int, int)`.

use super::malformed;
use crate::import::reports::{FileRef, MethodRef, NameForm, Reports};
use crate::store::Problem;
use crate::util::text::quoted;

/// A class's source, from its package down. Without the file's name, that of the outermost class stands in.
pub(super) fn source_file(
    reports: &mut Reports,
    class: &str,
    file: Option<&str>,
) -> Result<FileRef, Problem> {
    let class = class.replace('.', "/");
    let (package, name) = class.split_at(class.rfind('/').map_or(0, |at| at + 1));
    let outermost = format!("{}.java", name.split('$').next().unwrap_or(name));
    reports.file(&format!("{package}{}", file.unwrap_or(&outermost)))
}

pub(super) fn method(
    reports: &mut Reports,
    file: FileRef,
    class: &str,
    name: &str,
    descriptor: &str,
) -> Result<MethodRef, Problem> {
    let parameters = parameters(descriptor)
        .ok_or_else(|| malformed(format!("{} is no method descriptor", quoted(descriptor))))?;
    method_with(reports, file, class, name, &parameters)
}

/// `parameters` are as Java writes them.
pub(super) fn method_with(
    reports: &mut Reports,
    file: FileRef,
    class: &str,
    name: &str,
    parameters: &str,
) -> Result<MethodRef, Problem> {
    let method = reports.method(
        NameForm::FullyQualified,
        None,
        &format!("{}.{name}({parameters})", class.replace('/', ".")),
    )?;
    let entry = &mut reports.methods[method];
    (entry.file, entry.is_unique_without_file) = (Some(file), true);
    Ok(method)
}

/// `([ILjava/lang/String;)V` as `int[], java.lang.String`.
pub(super) fn parameters(descriptor: &str) -> Option<String> {
    let (mut rest, mut types) = (descriptor.strip_prefix('(')?.split_once(')')?.0, Vec::new());
    while !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let (name, after) = match element.split_at_checked(1)? {
            ("L", class) => class.split_once(';')?,
            ("Z", after) => ("boolean", after),
            ("B", after) => ("byte", after),
            ("C", after) => ("char", after),
            ("S", after) => ("short", after),
            ("I", after) => ("int", after),
            ("J", after) => ("long", after),
            ("F", after) => ("float", after),
            ("D", after) => ("double", after),
            _ => return None,
        };
        types.push(name.replace('/', ".") + &"[]".repeat(rest.len() - element.len()));
        rest = after;
    }
    Some(types.join(", "))
}
