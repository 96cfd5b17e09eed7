package whytest;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Follows the tests of JUnit 4, also under the Vintage engine, and applies the plan to them. A runner that a test
 * starts counts as part of that test.
 */
final class JUnit4Listener {
    private static final Map<Object, Run> RUNS = Collections.synchronizedMap(new IdentityHashMap<>());
    /** The runs that contain each test, by the test's {@code Description}. */
    private static final Map<Object, Set<Run>> RUNS_BY_TEST = new ConcurrentHashMap<>();
    private static final ThreadLocal<List<Activity>> COLLECTING = ThreadLocal.withInitial(ArrayList::new);
    private static final Map<Object, Test> OPEN = new ConcurrentHashMap<>();

    /** A class, a suite or one set of parameters that is running. */
    private static final class Run {
        final Set<Object> reached = ConcurrentHashMap.newKeySet();
        final Map<String, Integer> idCounts = new HashMap<>();
        Class<?> type;
        Object description;
        Activity activity;
        List<Object> children;
    }

    private static final class Test {
        Activity activity;
        String outcome = "passed";
        Throwable cause;
    }

    private JUnit4Listener() {}

    static void onHook(Hook hook, Object self, Object[] values) {
        if (PlatformListener.isActive()) {
            return;
        }
        Object first = values.length == 0 ? null : values[0];
        switch (hook) {
            case TEST_FINISHED -> finish(first);
            case TEST_FAILED -> fail(first, "failed");
            case TEST_ABORTED -> fail(first, "skipped");
            case RUN_FINISHED -> endRun(self);
            case CHILDREN -> values[0] = children(self, (Collection<?>) first);
            case IGNORE -> values[0] = (Boolean) first || RUNS.containsKey(self) && Plan.get().isStopped();
            case JUNIT3_TEST -> values[0] = isInTest() ? first : unlessUnwanted(first, self);
            default -> {
                if (!isInTest()) {
                    TestRegistry.onRunnerStart();
                    onHookOutsideTests(hook, self, first);
                }
            }
        }
    }

    private static void onHookOutsideTests(Hook hook, Object self, Object first) {
        List<Activity> collecting = COLLECTING.get();
        switch (hook) {
            case COLLECT -> {
                Class<?> type = (Class<?>) first;
                ReflectionTracker.addTestClass(type);
                collecting.add(Activities.begin("collect " + Project.get().idOf(type), List.of()));
            }
            case COLLECTED -> Activities.end(collecting.remove(collecting.size() - 1), "", "");
            case RUN -> beginRun(self);
            case TEST_STARTED -> start(first);
            default -> ignore(first);
        }
    }

    private static boolean isInTest() {
        return ThreadLog.current().hasTest() || Thread.currentThread().getName().equals("Time-limited test");
    }

    private static List<Object> tests(Object description) {
        List<Object> tests = new ArrayList<>();
        for (Object child : (List<?>) ReflectiveCalls.call(description, "getChildren")) {
            tests.addAll(tests(child));
        }
        boolean isTest = tests.isEmpty() && ReflectiveCalls.call(description, "getMethodName") != null;
        return isTest ? List.of(description) : tests;
    }

    /** A description's class. JUnit would look for it with its own class loader, which may not be the test's. */
    private static Class<?> typeOf(Object description) {
        try {
            String name = (String) ReflectiveCalls.call(description, "getClassName");
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException | LinkageError noClass) {
            return (Class<?>) ReflectiveCalls.call(description, "getTestClass");
        }
    }

    private static String idOf(Object description) {
        Class<?> type = typeOf(description);
        String name = (String) ReflectiveCalls.call(description, "getMethodName");
        String parent = type == null
                ? Names.ofCase((String) ReflectiveCalls.call(description, "getClassName"))
                : Project.get().idOf(type);
        return idOf(parent, name);
    }

    private static String idOf(String parent, String name) {
        return name == null
                ? parent
                : parent + "::" + name.replaceFirst("(?s)\\P{javaJavaIdentifierPart}.*", "") + Names.casesOf(name);
    }

    private static List<String> dependencies(Object test) {
        Class<?> type = typeOf(test);
        List<String> dependencies = new ArrayList<>(Names.importOf(type));
        dependencies.add("collect " + Plan.parentOf(Plan.methodOf(idOf(test))));
        RUNS_BY_TEST.getOrDefault(test, Set.of()).forEach(run -> dependencies.add(run.activity.name));
        return dependencies;
    }

    private static void beginRun(Object runner) {
        Run run = new Run();
        run.type = (Class<?>) ReflectiveCalls.call(ReflectiveCalls.call(runner, "getTestClass"), "getJavaClass");
        run.description = ReflectiveCalls.call(runner, "getDescription");
        if (run.type == null) {
            return;
        }
        String id = Project.get().idOf(run.type);
        List<String> dependencies = new ArrayList<>(Names.importOf(run.type));
        dependencies.add("collect " + id);
        run.activity = Activities.begin("fixture " + id, dependencies);
        for (Object test : tests(run.description)) {
            TestRegistry.addMethod(Plan.methodOf(idOf(test)), typeOf(test), true);
            TestRegistry.addTest(idOf(test));
            RUNS_BY_TEST.computeIfAbsent(test, unused -> ConcurrentHashMap.newKeySet()).add(run);
        }
        RUNS.put(runner, run);
    }

    private static void endRun(Object runner) {
        Run run = RUNS.remove(runner);
        if (run != null) {
            Activities.end(run.activity, "", "");
            tests(run.description).forEach(test -> RUNS_BY_TEST.getOrDefault(test, Set.of()).remove(run));
        }
    }

    private static int position(Object description) {
        return tests(description).stream().mapToInt(test -> Plan.get().position(idOf(test))).min().orElse(0);
    }

    /** The runner's children that the plan wants, with methods in the plan's order. A suite keeps its own order. */
    private static Object children(Object runner, Collection<?> all) {
        Run run = RUNS.get(runner);
        if (run != null && run.children == null) {
            boolean isOrdered = ReflectiveCalls.isOrdered(run.type);
            boolean keepsOrder = isOrdered || Plan.get().keepsOrder;
            Map<Object, Integer> positions = new IdentityHashMap<>();
            for (Object child : all) {
                Object description = ReflectiveCalls.call(runner, "describeChild", child);
                positions.put(child, position(isOrdered ? run.description : description));
                keepsOrder |= ReflectiveCalls.call(description, "getMethodName") == null;
            }
            List<Object> wanted = new ArrayList<>(all);
            wanted.removeIf(child -> positions.get(child) == Plan.UNWANTED);
            if (!keepsOrder) {
                wanted.sort(Comparator.comparing(positions::get));
            }
            run.children = wanted;
        }
        return run == null ? all : run.children;
    }

    /** A JUnit 3 suite has no list to filter, so an unwanted test is replaced by an empty suite. */
    private static Object unlessUnwanted(Object test, Object suite) {
        if (!Plan.get().hasRecording() || !ReflectiveCalls.type("junit.framework.TestCase", suite).isInstance(test)) {
            return test;
        }
        String id = idOf(Project.get().idOf(test.getClass()), (String) ReflectiveCalls.call(test, "getName"));
        if (Plan.get().position(id) != Plan.UNWANTED && !Plan.get().isStopped()) {
            return test;
        }
        TestRegistry.addTest(id);
        try {
            return ReflectiveCalls.type("junit.framework.TestSuite", suite).getConstructor().newInstance();
        } catch (ReflectiveOperationException otherVersion) {
            return test;
        }
    }

    private static void start(Object description) {
        String id = idOf(description);
        int count = 1;
        for (Run run : RUNS_BY_TEST.getOrDefault(description, Set.of())) {
            run.reached.add(description);
            synchronized (run) {
                count = Math.max(count, run.idCounts.merge(id, 1, Integer::sum));
            }
        }
        // Two sets of parameters may have the same name, so number the later ones.
        String distinct = count > 1 && id.endsWith("]") ? id + "[" + count + "]" : id;
        Test test = new Test();
        test.activity = TestRegistry.begin(distinct, dependencies(description));
        OPEN.put(description, test);
    }

    private static void finish(Object description) {
        Test test = OPEN.remove(description);
        if (test != null) {
            TestRegistry.end(test.activity, test.outcome, test.cause);
        }
    }

    /** Reports an outcome for a test that never started, as when {@code @BeforeClass} fails. */
    private static void reportUnstarted(Object description, String outcome, Throwable cause) {
        start(description);
        OPEN.get(description).outcome = outcome;
        OPEN.get(description).cause = cause;
        finish(description);
    }

    private static void ignore(Object description) {
        if (ReflectiveCalls.call(description, "getMethodName") == null) {
            TestRegistry.reportClass(idOf(description), "skipped", null);
        } else if (!Plan.get().hasStopped) {
            reportUnstarted(description, "skipped", null);
        }
    }

    private static void fail(Object failure, String outcome) {
        Object description = ReflectiveCalls.call(failure, "getDescription");
        Throwable cause = (Throwable) ReflectiveCalls.call(failure, "getException");
        Test test = OPEN.get(description);
        if (test != null && !test.outcome.equals("failed")) {
            test.outcome = outcome;
            test.cause = cause;
        } else if (test == null && !isInTest()) {
            String classOutcome = outcome.equals("failed") ? "error" : outcome;
            List<Object> unstarted = new ArrayList<>(tests(description));
            unstarted.removeIf(member -> RUNS_BY_TEST.getOrDefault(member, Set.of()).stream()
                    .anyMatch(run -> run.reached.contains(member)));
            unstarted.forEach(member -> reportUnstarted(member, classOutcome, cause));
            if (unstarted.isEmpty() && classOutcome.equals("error")) {
                TestRegistry.reportClass(idOf(description), classOutcome, cause);
            }
        }
    }
}
