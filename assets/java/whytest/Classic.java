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

/** Listens to JUnit 4, also under the Vintage engine. A runner that a test starts is part of that test. */
final class Classic {
    private static final Map<Object, Run> RUNS = Collections.synchronizedMap(new IdentityHashMap<>());
    /** By each test's description: the runs that hold it. */
    private static final Map<Object, Set<Run>> HOLDERS = new ConcurrentHashMap<>();
    private static final ThreadLocal<List<Activity>> COLLECTING = ThreadLocal.withInitial(ArrayList::new);
    private static final Map<Object, Test> OPEN = new ConcurrentHashMap<>();

    /** A class, a suite or one set of parameters that is running. */
    private static final class Run {
        final Set<Object> reached = ConcurrentHashMap.newKeySet();
        final Map<String, Integer> namesakes = new HashMap<>();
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

    private Classic() {}

    static void hear(Hook hook, Object self, Object[] values) {
        if (Platform.isActive()) {
            return;
        }
        Object first = values.length == 0 ? null : values[0];
        switch (hook) {
            case TEST_FINISHED -> finish(first);
            case TEST_FAILED -> fail(first, "failed");
            case TEST_ABORTED -> fail(first, "skipped");
            case RAN -> endRun(self);
            case CHILDREN -> values[0] = children(self, (Collection<?>) first);
            case IGNORE -> values[0] = (Boolean) first || RUNS.containsKey(self) && Plan.get().isStopped();
            case OLD_TEST -> values[0] = isInTest() ? first : unlessUnwanted(first, self);
            default -> {
                if (!isInTest()) {
                    Roster.meetRunner();
                    hearOutsideTests(hook, self, first);
                }
            }
        }
    }

    private static void hearOutsideTests(Hook hook, Object self, Object first) {
        List<Activity> collecting = COLLECTING.get();
        switch (hook) {
            case COLLECT -> {
                Class<?> type = (Class<?>) first;
                Reflection.addTestClass(type);
                collecting.add(Activities.begin("collect " + Project.get().idOf(type), List.of()));
            }
            case COLLECTED -> Activities.end(collecting.remove(collecting.size() - 1), "", "");
            case RUN -> beginRun(self);
            case TEST_STARTED -> start(first);
            default -> ignore(first);
        }
    }

    private static boolean isInTest() {
        return Lane.current().hasTest() || Thread.currentThread().getName().equals("Time-limited test");
    }

    private static List<Object> tests(Object description) {
        List<Object> tests = new ArrayList<>();
        for (Object child : (List<?>) Foreign.call(description, "getChildren")) {
            tests.addAll(tests(child));
        }
        return tests.isEmpty() && Foreign.call(description, "getMethodName") != null ? List.of(description) : tests;
    }

    /** JUnit looks for it with its own class loader, which may not be the test's. */
    private static Class<?> typeOf(Object description) {
        try {
            String name = (String) Foreign.call(description, "getClassName");
            return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException | LinkageError noClass) {
            return (Class<?>) Foreign.call(description, "getTestClass");
        }
    }

    private static String idOf(Object description) {
        Class<?> type = typeOf(description);
        String name = (String) Foreign.call(description, "getMethodName");
        String holder = type == null
                ? Names.ofCase((String) Foreign.call(description, "getClassName"))
                : Project.get().idOf(type);
        return idOf(holder, name);
    }

    private static String idOf(String holder, String name) {
        return name == null
                ? holder
                : holder + "::" + name.replaceFirst("(?s)\\P{javaJavaIdentifierPart}.*", "") + Names.casesOf(name);
    }

    private static List<String> setups(Object test) {
        Class<?> type = typeOf(test);
        List<String> setups = new ArrayList<>(Names.importOf(type));
        setups.add("collect " + Plan.holderOf(Plan.methodOf(idOf(test))));
        HOLDERS.getOrDefault(test, Set.of()).forEach(run -> setups.add(run.activity.name));
        return setups;
    }

    private static void beginRun(Object runner) {
        Run run = new Run();
        run.type = (Class<?>) Foreign.call(Foreign.call(runner, "getTestClass"), "getJavaClass");
        run.description = Foreign.call(runner, "getDescription");
        if (run.type == null) {
            return;
        }
        String id = Project.get().idOf(run.type);
        List<String> setups = new ArrayList<>(Names.importOf(run.type));
        setups.add("collect " + id);
        run.activity = Activities.begin("fixture " + id, setups);
        for (Object test : tests(run.description)) {
            Roster.addMethod(Plan.methodOf(idOf(test)), typeOf(test), true);
            Roster.addTest(idOf(test));
            HOLDERS.computeIfAbsent(test, unused -> ConcurrentHashMap.newKeySet()).add(run);
        }
        RUNS.put(runner, run);
    }

    private static void endRun(Object runner) {
        Run run = RUNS.remove(runner);
        if (run != null) {
            Activities.end(run.activity, "", "");
            tests(run.description).forEach(test -> HOLDERS.getOrDefault(test, Set.of()).remove(run));
        }
    }

    private static int place(Object description) {
        return tests(description).stream().mapToInt(test -> Plan.get().place(idOf(test))).min().orElse(0);
    }

    /** Those that the plan wants, with methods in its order. A suite's own order stays. */
    private static Object children(Object runner, Collection<?> all) {
        Run run = RUNS.get(runner);
        if (run != null && run.children == null) {
            boolean isOrdered = Foreign.isOrdered(run.type);
            boolean keepsOrder = isOrdered || Plan.get().keepsOrder;
            Map<Object, Integer> places = new IdentityHashMap<>();
            for (Object child : all) {
                Object description = Foreign.call(runner, "describeChild", child);
                places.put(child, place(isOrdered ? run.description : description));
                keepsOrder |= Foreign.call(description, "getMethodName") == null;
            }
            List<Object> wanted = new ArrayList<>(all);
            wanted.removeIf(child -> places.get(child) == Plan.UNWANTED);
            if (!keepsOrder) {
                wanted.sort(Comparator.comparing(places::get));
            }
            run.children = wanted;
        }
        return run == null ? all : run.children;
    }

    /** A suite of JUnit 3 has no list to filter, so an empty suite takes the test's place. */
    private static Object unlessUnwanted(Object test, Object suite) {
        if (!Plan.get().hasRecording() || !Foreign.type("junit.framework.TestCase", suite).isInstance(test)) {
            return test;
        }
        String id = idOf(Project.get().idOf(test.getClass()), (String) Foreign.call(test, "getName"));
        if (Plan.get().place(id) != Plan.UNWANTED && !Plan.get().isStopped()) {
            return test;
        }
        Roster.addTest(id);
        try {
            return Foreign.type("junit.framework.TestSuite", suite).getConstructor().newInstance();
        } catch (ReflectiveOperationException otherVersion) {
            return test;
        }
    }

    private static void start(Object description) {
        String id = idOf(description);
        int count = 1;
        for (Run run : HOLDERS.getOrDefault(description, Set.of())) {
            run.reached.add(description);
            synchronized (run) {
                count = Math.max(count, run.namesakes.merge(id, 1, Integer::sum));
            }
        }
        // Two sets of parameters may have one name.
        String distinct = count > 1 && id.endsWith("]") ? id + "[" + count + "]" : id;
        Test test = new Test();
        test.activity = Roster.begin(distinct, setups(description));
        OPEN.put(description, test);
    }

    private static void finish(Object description) {
        Test test = OPEN.remove(description);
        if (test != null) {
            Roster.end(test.activity, test.outcome, test.cause);
        }
    }

    private static void share(Object description, String outcome, Throwable cause) {
        start(description);
        OPEN.get(description).outcome = outcome;
        OPEN.get(description).cause = cause;
        finish(description);
    }

    private static void ignore(Object description) {
        if (Foreign.call(description, "getMethodName") == null) {
            Roster.closeClass(idOf(description), "skipped", null);
        } else if (!Plan.get().hasStopped) {
            share(description, "skipped", null);
        }
    }

    private static void fail(Object failure, String outcome) {
        Object description = Foreign.call(failure, "getDescription");
        Throwable cause = (Throwable) Foreign.call(failure, "getException");
        Test test = OPEN.get(description);
        if (test != null && !test.outcome.equals("failed")) {
            test.outcome = outcome;
            test.cause = cause;
        } else if (test == null && !isInTest()) {
            String shared = outcome.equals("failed") ? "error" : outcome;
            List<Object> waiting = new ArrayList<>(tests(description));
            waiting.removeIf(one -> HOLDERS.getOrDefault(one, Set.of()).stream()
                    .anyMatch(run -> run.reached.contains(one)));
            waiting.forEach(one -> share(one, shared, cause));
            if (waiting.isEmpty() && shared.equals("error")) {
                Roster.closeClass(idOf(description), shared, cause);
            }
        }
    }
}
