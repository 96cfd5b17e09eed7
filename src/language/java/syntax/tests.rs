use super::*;
use crate::language::syntax::Role;

fn outline(source: &str) -> Outline {
    let outline = Outline::new(source);
    assert_eq!(outline.error, None, "{source}");
    outline
}

fn digests(members: &str) -> Vec<(u64, u64)> {
    let outline = outline(&format!("class A {{ {members} }}"));
    outline.members.iter().map(|member| (member.head, member.body)).collect()
}

fn functions(source: &str) -> Vec<String> {
    outline(source).members.into_iter().filter(Member::is_function).map(|member| member.name).collect()
}

#[test]
fn layout_changes_no_digest() {
    for (one, other) in [
        ("int f() { return g(1,2); }", "/** So. */ int f()\r\n{\n return g(1, // one\n 2);\n}"),
        ("int x = a + b;", "int x = ((a) + b);"),
        ("int[] x = {1, 2};", "int[] x = {1, 2,};"),
        ("public int f() { return 1; }", "@Override public int f() { return 1; }"),
    ] {
        assert_eq!(digests(one), digests(other), "{other}");
    }
}

#[test]
fn small_changes_of_meaning_do() {
    for (one, other) in [
        ("int x = (a + b) * c;", "int x = a + b * c;"),
        ("int x = a - (b - c);", "int x = a - b - c;"),
        ("String x = \"a b\";", "String x = \"a  b\";"),
        ("String x = \"a // b\";", "String x = \"a // c\";"),
        ("char x = ',';", "char x = '(';"),
        ("String x = \",\";", "String x = \"(\";"),
        ("long x = 1;", "long x = 1L;"),
        ("int x = a++ + b;", "int x = a + ++b;"),
        ("int x = f(g(a), b);", "int x = f(g(a, b));"),
        ("void f() { if (a) { b(); c(); } }", "void f() { if (a) { b(); } c(); }"),
        ("void f() { for (a(); ; b()) {} }", "void f() { for (a(), b(); ; ) {} }"),
        ("void f() {}", "synchronized void f() {}"),
        ("void f(@Null int a) {}", "void f(int a) {}"),
    ] {
        assert_ne!(digests(one), digests(other), "{other}");
    }
}

#[test]
fn an_import_is_part_of_the_code_that_uses_it() {
    let bodies = |origin: &str| {
        let source = format!("import {origin}.Date; class A {{ void f() {{ new Date(); }} void g() {{}} }}");
        Vec::from_iter(Java.definitions(&source).into_iter().map(|one| one.digest))
    };
    let (old, new) = (bodies("java.util"), bodies("java.sql"));
    assert_eq!(Vec::from_iter(old.iter().zip(&new).map(|(old, new)| old == new)), [true, false, true]);
}

/// The parameters are those that `javap` prints, without their packages.
#[test]
fn methods_are_named_by_their_erased_parameters() {
    let source = "class A<T extends Number & Cloneable> {
        static final int INLINED = 1;
        void f(T one, java.util.Map.Entry<T, T>[] two, int three[], final @Null String... rest) {}
        <T, U extends T> void f(A<T> this, T one, U two) {}
        interface I { void bare(); default void full() {} }
        enum E { ONE { void f() {} };
            void f() {} }
        record R(int x, long... y) { R(String x) { this(1); } }
        void g() { new Thread() { public void run() {} };
            new Thread() { public void run() {} }; } }";
    let expected = "A.<init>(), A.f(Number, Entry[], int[], String[]), A.f(Object, Object), A.I.full(), \
        A.E.<init>(), A.E.<clinit>(), A.E.ONE.<locals>.f(), A.E.f(), A.R.<init>(int, long[]), A.R.<init>(String), \
        A.g(), A.g.<locals>.Thread.run(), A.g.<locals>.Thread.run()#2";
    assert_eq!(functions(source).join(", "), expected);
}

/// `javac --release 25` accepts each, given the names that it uses.
#[test]
fn recent_syntax_is_read() {
    for source in [
        "sealed interface S permits A, B {} non-sealed class A implements S {}",
        "class A { String s = \"\"\"\n  a \"b\" \\\n  c\\s\"\"\"; }",
        "class A { int f(Object o) { return switch (o) { case P(int x, var y) when x > y -> 1; \
            case null, default -> { yield 2; } }; } }",
        "class A { boolean f(Object o) { return o instanceof Outer.P(int x, _); } }",
        "class A { void f(Object o) { switch (o) { case final String s -> {} case B _, C _ -> {} } } }",
        "class A { void f() { try (var _ = g()) {} catch (E _) {} h((_, _) -> 1); } }",
        "class A extends B { A(int x) { if (x < 0) throw new E(); super(x); } }",
        "import module java.base; class A {}",
        "class A { void f(Object @Null ... rest) {} }",
        "class A { Object o = new @Null Outer.@Null Inner<>(); }",
        "int count; void main() { IO.println(count); }",
    ] {
        assert_eq!(Outline::new(source).error, None, "{source}");
    }
}

#[test]
fn a_syntax_error_has_its_line() {
    assert_eq!(Outline::new("class A {\n int f() {\n  return 1\n }\n}").error, Some(3));
    assert_eq!(Outline::new("class A {\n int f( {}\n}").error, Some(2));
}

#[test]
fn only_constant_expressions_are_inlined() {
    let source =
        "class A { static final int A = 1 << B.C; static final String B = \"a\" + A; final char c = 'c';
        static int d = 1; static final int E = f(); static final Integer F = 1; static final int[] G = {}; }";
    let members = outline(source).members;
    let constants = members.iter().filter(|member| member.is_constant).map(Member::own_name);
    assert_eq!(Vec::from_iter(constants), ["A", "B", "c"]);
}

#[test]
fn comments_imports_and_declarations_mention_nothing() {
    let source = "import a.x;\nclass A extends x { // x\n int x = B.x;\n @x String s = \"x\"; }";
    let found = Java.mentions(source).into_iter().filter(|mention| mention.word == "x");
    assert_eq!(
        Vec::from_iter(found.map(|mention| (mention.line, mention.role))),
        [
            (2, Role::Base("A".into())),
            (3, Role::Attribute("B".into())),
            (4, Role::Annotation),
            (4, Role::Text)
        ]
    );
}

#[test]
fn the_package_is_found_past_comments_and_annotations() {
    for (source, folder) in [
        ("/* package no; */ // package no;\n@A(\"package no;\") package a . b;", "a/b/"),
        ("\u{feff}package a;\r\nclass A {}", "a/"),
        ("class A { /* */ String s = \"\"; } // package no;", ""),
    ] {
        assert_eq!(package_folder(source), folder);
    }
}
