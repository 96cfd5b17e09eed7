//! Traces and chains.

use std::collections::BTreeSet;

use regex::Regex;

use super::{DATA, loose};

/// Laid out as the program on which ba-dua wrote `tests/data/reports/java/badua`.
const STATS: &str = "package demo;\n\npublic class Stats {\n    int seen;\n
    int max(int[] v) {
        int best = v[0];
        for (int i = 1; i < v.length - 1; i++) {
            if (v[i] > best) {
                best = v[i];
            }
        }
        seen++;
        return best;
    }\n
    int max(int a, int b) {
        if (a > b) {
            return a;
        }
        return b;
    }\n\n\n\n\n
    static class Range {
        static int clamp(int x, int hi) {
            if (x > hi) {
                x = hi;
            }
            return x;
        }
    }
}";

fn tests(name: &str, bodies: &[(&str, &str)]) -> String {
    let methods =
        bodies.iter().map(|(name, body)| format!("@Test void {name}() throws Exception {{ {body} }}\n"));
    let imports = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;";
    format!("package demo; {imports}\nclass {name} {{\n{}}}", String::from_iter(methods))
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn chains_agree_with_ba_dua() {
    let calls = [
        ("maxFirst", "new Stats().max(new int[] {9, 1, 2});"),
        ("maxMiddle", "new Stats().max(new int[] {1, 9, 2});"),
        ("maxLast", "new Stats().max(new int[] {1, 2, 9});"),
        ("maxOfTwo", "new Stats().max(1, 2);"),
        ("clamp", "Stats.Range.clamp(7, 5);"),
    ];
    let export = loose(&[("Stats", STATS), ("StatsTest", &tests("StatsTest", &calls))]).record_loose("");
    // ba-dua defines a parameter on the first line of the body, and leaves out a pair within one basic block.
    let alike = |chain: &str| {
        let [line, definition, variable] = chain.rsplitn(4, ' ').take(3).collect::<Vec<_>>()[..] else {
            panic!()
        };
        let is_parameter = ["6", "17", "29"].contains(&definition);
        let definition = definition.parse::<u32>().unwrap() + u32::from(is_parameter);
        Some(format!("{variable} {definition} {line}")).filter(|chain| chain != "v 7 7")
    };
    let all = BTreeSet::from_iter(
        export.list("chains").iter().filter_map(|chain| alike(&crate::Export::describe(chain))),
    );
    let pair = Regex::new(r#"<du var="(\w+)" def="(\d+)" use="(\d+)"[^>]* covered="(\d)""#).unwrap();
    for (test, _) in calls {
        let report =
            std::fs::read_to_string(format!("{DATA}/reports/java/badua/demo.StatsTest.{test}.xml")).unwrap();
        let pairs = |marks: &str| -> BTreeSet<_> {
            let found =
                pair.captures_iter(&report).filter(|found| &found[1] != "this" && marks.contains(&found[4]));
            found.map(|found| format!("{} {} {}", &found[1], &found[2], &found[3])).collect()
        };
        assert_eq!(all, pairs("01"));
        assert_eq!(
            BTreeSet::from_iter(export.chains(test).iter().filter_map(|chain| alike(chain))),
            pairs("1"),
            "{test}"
        );
    }
}

const FLOWS: &str = "package demo; import java.util.*; import java.util.function.*;
class Flows {
    static class Base { Base(int size) { check(size); } }
    static class Box extends Base { int width = leaf(); Box(int size) { super(size); } }
    record Pair<T extends Comparable<T>>(T left, long... rest) { Pair { leaf(); } }
    static int leaf() { return 1; }
    static void check(int size) { if (size < 0) throw new IllegalArgumentException(); }
    static int rescue(long wide, int size) {
        int state = 0;
        try {
            state = 1;
            new Box(size);
            state = 2;
        } catch (IllegalArgumentException refused) {
            return state + leaf();
        }
        return state;
    }
    static int sum(List<Integer> all, int step) {
        return all.stream().mapToInt(one ->
            one + step + leaf()).sum();
    }
    static Supplier<Integer> later() { return () -> leaf(); }
    static Runnable task() {
        return new Runnable() { public void run() { leaf(); } };
    }
    static void spread() throws Exception { Thread thread = new Thread(task()); thread.start(); thread.join(); }
    static void grind() { for (int turn = 0; turn < 3_000_000; turn++) { leaf(); if (turn == 2_000_000) rescue(0, -1); } }
}";

#[test]
#[ignore = "needs a JDK and Maven"]
fn traces_follow_exceptions_constructors_lambdas_and_threads() {
    let calls = [
        ("builds", "Flows.rescue(0, 1); new Flows.Pair<>(1);"),
        ("rescues", "Flows.rescue(0, -1);"),
        ("escapes", "assertThrows(RuntimeException.class, () -> new Flows.Box(-1)); Flows.leaf();"),
        ("sums", "Flows.sum(java.util.List.of(1, 2), 3); Flows.later().get();"),
        (
            "spreads",
            "Thread.currentThread().interrupt(); Flows.leaf(); assertTrue(Thread.interrupted()); Flows.spread();",
        ),
        ("grinds", "Flows.grind();"),
        (
            "looksAlike",
            "assertEquals(0, Flows.class.getDeclaredFields().length); assertEquals(0, Flows.Box.class.getDeclaredMethods().length);",
        ),
    ];
    let project = loose(&[("Flows", FLOWS), ("FlowsTest", &tests("FlowsTest", &calls))]);
    let export = project.record_loose("");
    assert!(!export.outcomes().contains("failed"), "{}", export.outcomes());
    let trace = |test| export.trace(test).join(" ").replace("Flows.", "").replace(".<init>", "");
    let (rescue, built) = ("rescue(long, int)", "Box(int) Base(int) check(int) r r");
    let rescued = format!("{rescue} {built} r leaf() r r");
    assert_eq!(trace("builds"), format!("{rescue} {built} leaf() r r r Pair(Comparable, long[]) leaf() r r"));
    assert_eq!(trace("rescues"), rescued);
    assert_eq!(trace("escapes"), format!("{built} r leaf() r"));
    assert_eq!(trace("sums"), "sum(List, int) leaf() r leaf() r r later() r later() leaf() r r");
    assert_eq!(trace("spreads"), "leaf() r spread() task() r task.<locals>.Runnable.run() leaf() r r r");
    let chains = |test| {
        let own = export
            .chains(test)
            .into_iter()
            .filter(|chain| chain.contains(" state ") || chain.contains("sum("));
        Vec::from_iter(own.map(|chain| chain.rsplit_once(") ").unwrap().1.to_owned())).join(", ")
    };
    assert_eq!(chains("builds"), "state 13 17");
    assert_eq!(chains("rescues"), "state 11 15");
    assert_eq!(chains("sums"), "all 19 20, one 21 21, step 19 20");

    // What is new shows, and so does all that runs after it.
    let ground = trace("grinds");
    let outline = Regex::new(r"(leaf\(\) r ){1000,}").unwrap().replace_all(&ground, "many ");
    assert_eq!(outline, format!("grind() many {rescued} many r"));
    assert!(ground.matches("leaf").count() < 1_200_000);
    assert_eq!(
        (&export.entry("tests", "grinds")["abridged"], chains("grinds")),
        (&true.into(), chains("rescues"))
    );
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_method_too_large_for_probes_still_selects_its_tests() {
    // `x += x;` is 4 bytes, of the 65,535 that a method may have.
    let method = |name: &str, steps: usize| {
        format!("static int {name}(int x) {{\n{}\nreturn x; }}\n", "x += x;".repeat(steps))
    };
    let methods = [("large", 12_000), ("larger", 16_381), ("largest", 16_383)];
    let source = format!(
        "package demo; class Huge {{\n{}}}",
        String::from_iter(methods.map(|(name, steps)| method(name, steps)))
    );
    let calls =
        [("one", "Huge.large(1);"), ("two", "Huge.larger(1);"), ("three", "Huge.largest(1);"), ("none", "")];
    let project = loose(&[("Huge", &source), ("HugeTest", &tests("HugeTest", &calls))]);
    assert!(!project.record_loose("").outcomes().contains("failed"));
    assert_eq!(methods.map(|(name, _)| project.selects(name)), ["one", "two", "one three two"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn tests_that_run_side_by_side_keep_their_own_events() {
    let source = "package demo; import java.util.concurrent.*;
        class Work {
            static final CyclicBarrier BOTH = new CyclicBarrier(2);
            static void meet() throws Exception { BOTH.await(30, TimeUnit.SECONDS); }
            static void left() {}
            static void right() {}
            static void aside() {}
        }";
    let body =
        |side| format!("for (int turn = 0; turn < 3; turn++) {{ Work.meet(); Work.{side}(); }} Work.meet();");
    let aside = "Work.meet(); java.util.concurrent.CompletableFuture.runAsync(Work::aside, task -> new Thread(task).start()).get(); Work.meet();";
    let (one, two) = (body("left") + aside, body("right") + "Work.meet(); Work.meet();");
    let project =
        loose(&[("Work", source), ("WorkTest", &tests("WorkTest", &[("one", &one), ("two", &two)]))]);
    let settings =
        ["enabled=true", "mode.default=concurrent", "config.strategy=fixed", "config.fixed.parallelism=3"];
    let export = project.record_loose(
        &settings.map(|one| format!("--config=junit.jupiter.execution.parallel.{one}")).join(" "),
    );
    assert_eq!(export.outcomes(), "WorkTest::one passed, WorkTest::two passed");
    for (test, side) in [("one", "left"), ("two", "right")] {
        let expected = format!("Work.meet() r Work.{side}() r ").repeat(3) + &["Work.meet() r"; 3].join(" ");
        assert_eq!(export.trace(test).join(" "), expected);
    }
    assert!(project.selects("aside").contains("one"));
}
