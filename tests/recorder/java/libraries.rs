//! What a library does for one test and keeps counts for every test that relies on it.

use super::kinds::{check, class, recorded, twice};

fn supplier(name: &str, value: &str) -> (String, String) {
    let source = format!(
        "public class {name} implements Supplier<String> {{ public String get() {{ return \"{value}\"; }} }}"
    );
    class(name, &source)
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn files_classes_and_variables_that_a_library_reads_once() {
    let project = recorded(
        &[
            twice("TemplateTest", r#"assertEquals("old\n", Templates.get("./form.html"));"#),
            twice("ThreadTest", r#"assertEquals("old\n", Background.get());"#),
            twice("FieldTest", r#"assertEquals("old\n", Settings.TEXT);"#),
            twice("RegionTest", r#"assertEquals("north", Region.get());"#),
            twice("OptionTest", r#"assertFalse(Options.has("shelf.fast"));"#),
            twice("ScanTest", "assertEquals(1, Parts.count());"),
            class("Row", "class Row { int id; }"),
            twice("MapperTest", "assertEquals(1, Mapper.columns());"),
            twice("PluginTest", "assertFalse(Plugins.any());"),
            class("Quiet", "class Quiet { void work() { return; } }"),
            twice("RuleTest", "assertFalse(Rules.prints());"),
        ],
        "for name in form.html slow.txt settings.txt; do echo old > src/main/resources/$name; done &&
        mkdir src/main/java/demo/parts && echo 'package demo.parts; class A {}' > src/main/java/demo/parts/A.java &&
        printf 2+2=4 | tee sums.txt > more.txt && mkdir -p src/main/resources/META-INF/services &&
        echo shelf.Sums > src/main/resources/META-INF/services/org.junit.platform.engine.TestEngine",
    );
    let selected = check(
        &project,
        &[
            ("TemplateTest", "echo new > src/main/resources/form.html", "goes through shelf.Shelf$Templates"),
            ("ThreadTest", "echo new > src/main/resources/slow.txt", "slow.txt"),
            ("FieldTest", "echo new > src/main/resources/settings.txt", "goes through shelf.Shelf$Settings"),
            ("RegionTest", "export SHELF_REGION=south", "SHELF_REGION"),
            ("MapperTest", "sed -i 's/int id;/int id; int age;/' src/main/java/demo/Row.java", "Row.age"),
            (
                "PluginTest",
                "echo 'package demo; public class Plugin {}' > src/main/java/demo/Plugin.java",
                "Plugin.java",
            ),
            (
                "RuleTest",
                "sed -i 's/return;/System.out.println();/' src/main/java/demo/Quiet.java",
                "Quiet.java",
            ),
            ("OptionTest", "export SHELF_FAST=1", "SHELF_FAST"),
            (
                "ScanTest",
                "echo 'package demo.parts; class B {}' > src/main/java/demo/parts/B.java",
                "demo/parts/",
            ),
            ("sums.txt", "printf 2+2=5 > sums.txt", "sums.txt"),
        ],
    );
    assert_eq!(Vec::from_iter(&selected[9]), ["Sums::sums.txt::1"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_call_that_a_library_makes_once_is_shared_and_a_handler_is_not() {
    let routes = r#"class RouteTest {
        @Test void get() { assertEquals("home", Router.handle(new Home())); }
        @Test void about() { assertEquals("about", Router.handle(new About())); } }"#;
    // The second test makes one bean and is handed another that the first has made.
    let beans = r#"@TestMethodOrder(MethodOrderer.MethodName.class) class BeanTest {
        @Test void first() { assertEquals("kg", Beans.get("demo.Unit")); }
        @Test void second() { assertEquals("EUR", Beans.get("demo.Money")); assertEquals("kg", Beans.get("demo.Unit")); } }"#;
    let project = recorded(
        &[
            supplier("Unit", "kg"),
            supplier("Money", "EUR"),
            class("BeanTest", beans),
            supplier("Greeting", "hello"),
            supplier("Page", "page"),
            twice("ServerTest", r#"assertEquals("hello page", Server.handle(new Page()));"#),
            supplier("Home", "home"),
            supplier("About", "about"),
            class("RouteTest", routes),
        ],
        "true",
    );
    let selected = check(
        &project,
        &[
            ("RouteTest", "sed -i s/home/house/ src/main/java/demo/Home.java", "Home.get()"),
            ("BeanTest", "sed -i s/kg/lb/ src/main/java/demo/Unit.java", "shelf.Shelf$Beans.get"),
            (
                "ServerTest",
                "sed -i s/hello/bye/ src/main/java/demo/Greeting.java",
                "shelf.Shelf$Server.handle",
            ),
        ],
    );
    assert_eq!(Vec::from_iter(&selected[0]), ["RouteTest::get"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_call_of_a_generated_method_ends_where_that_returns() {
    let labels = r#"@TestMethodOrder(MethodOrderer.MethodName.class) class LabelTest {
        @Test void first() { Sum sum = new Sum(); Router.handle(new Label("a")); assertEquals("sum", sum.get()); }
        @Test void second() { assertEquals("", Router.handle(String::new)); } }"#;
    let project = recorded(
        &[
            class("Label", "record Label(String get) implements Supplier<String> {}"),
            supplier("Sum", "sum"),
            class("LabelTest", labels),
        ],
        "true",
    );
    let edit = "sed -i s/sum/total/ src/main/java/demo/Sum.java";
    let selected = check(&project, &[("LabelTest", edit, "Sum.get()")]);
    assert_eq!(Vec::from_iter(&selected[0]), ["LabelTest::first"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_handler_behind_a_filter_stays_with_its_tests() {
    let filter = "class Guard implements Function<Supplier<?>, Object> {
        public Object apply(Supplier<?> rest) { return rest.get(); } }";
    let routes = r#"@TestMethodOrder(MethodOrderer.MethodName.class) class RouteTest {
        @Test void first() { second(); assertEquals("home", Chain.proceed(new Guard(), new Home())); }
        @Test void second() { assertEquals("about", Chain.proceed(new Guard(), new About())); } }"#;
    let project = recorded(
        &[
            class("Guard", filter),
            supplier("Home", "home"),
            supplier("About", "about"),
            class("RouteTest", routes),
        ],
        "true",
    );
    let edit = "sed -i s/home/house/ src/main/java/demo/Home.java";
    let selected = check(&project, &[("RouteTest", edit, "Home.get()")]);
    assert_eq!(Vec::from_iter(&selected[0]), ["RouteTest::first"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn parallel_tests_rely_on_what_a_library_keeps() {
    let body = r#"Thread.sleep(100); assertEquals("old\n", Templates.get("form.html")); assertEquals("kg", Beans.get("demo.Unit"));"#;
    let body = format!("synchronized (Object.class) {{ {body} }}");
    let project = recorded(
        &[supplier("Unit", "kg"), twice("OneTest", &body), twice("TwoTest", &body)],
        "echo old > src/main/resources/form.html &&
        printf 'junit.jupiter.execution.parallel.%s\\n' enabled=true mode.default=concurrent config.strategy=fixed \
            config.fixed.parallelism=4 > src/main/resources/junit-platform.properties",
    );
    for edit in ["echo new > src/main/resources/form.html", "sed -i s/kg/lb/ src/main/java/demo/Unit.java"] {
        let listed =
            project.text(&format!("cd app && {edit} && $W select --format ids && git checkout -q ."));
        assert_eq!(listed.lines().filter(|id| !id.contains("IdleTest")).count(), 4, "{listed}");
    }
}
