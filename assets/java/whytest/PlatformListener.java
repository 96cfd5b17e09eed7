package whytest;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Follows the tests of one JUnit Platform engine (JUnit 5 or 6), and applies the plan to them.
 *
 * <p>It is a proxy around the engine's own listener. A launcher that a test starts counts as part of that test.
 */
final class PlatformListener implements InvocationHandler {
    private static final String STOPPED = "whytest starts no more tests";
    /** The engine that runs JUnit 4 tests, which {@link JUnit4Listener} follows instead. */
    private static final String VINTAGE = "junit-vintage";
    private static volatile PlatformListener active;

    private final Object root;
    private final Object listener;
    private final Object proxy;
    private final Map<Object, Activity> open = new ConcurrentHashMap<>();
    /** The containers in which something has begun or been skipped. */
    private final Set<Object> reached = ConcurrentHashMap.newKeySet();
    /** The top classes of which a test has been prepared. */
    private final Set<Object> prepared = ConcurrentHashMap.newKeySet();

    private PlatformListener(Object root, Object listener, Class<?> interfaceType) {
        this.root = root;
        this.listener = listener;
        proxy = ReflectiveCalls.implement(interfaceType, this);
    }

    static boolean isActive() {
        return active != null;
    }

    /** Adds a filter to JUnit's discovery request, which drops the tests that the plan does not want. */
    static void addFilter(Object builder) {
        if (Activities.isAnyOpen && Discovery.current() == null) {
            return;
        }
        TestRegistry.onRunnerStart();
        Class<?> interfaceType = ReflectiveCalls.type("org.junit.platform.launcher.PostDiscoveryFilter", builder);
        Class<?> result = ReflectiveCalls.type("org.junit.platform.engine.FilterResult", builder);
        InvocationHandler handler = (self, method, arguments) -> switch (method.getName()) {
            case "apply" -> ReflectiveCalls.call(result, "includedIf", keeps(arguments[0]));
            case "hashCode" -> System.identityHashCode(self);
            case "equals" -> self == arguments[0];
            case "toString" -> "whytest";
            default -> InvocationHandler.invokeDefault(self, method, arguments);
        };
        Object filter = ReflectiveCalls.implement(interfaceType, handler);
        Object filters = Array.newInstance(interfaceType, 1);
        Array.set(filters, 0, filter);
        ReflectiveCalls.call(builder, "filters", filters);
    }

    private static boolean keeps(Object raw) {
        try {
            TestNode node = TestNode.of(raw);
            if (!node.isMethod || node.root().baseId.equals(VINTAGE)) {
                return true;
            }
            boolean isWanted = position(ReflectiveCalls.isOrdered(node.type) ? node.parent : node) != Plan.UNWANTED;
            TestRegistry.addMethod(node.baseId, node.type, !isWanted);
            return isWanted;
        } catch (RuntimeException | LinkageError error) {
            Recorder.fail(error);
            return true;
        }
    }

    private static int position(TestNode node) {
        return node.methods().stream().mapToInt(method -> Plan.get().position(method.id())).min().orElse(0);
    }

    /** Returns the listener that the engine is to use: a proxy, unless this execution is not recorded. */
    static synchronized Object listen(Object request, Object listener) {
        Object root = ReflectiveCalls.call(request, "getRootTestDescriptor");
        if (active == null && !ThreadLog.current().hasTest()) {
            TestNode top = TestNode.of(root);
            if (top.baseId.equals(VINTAGE)) {
                return listener;
            }
            TestRegistry.onRunnerStart();
            top.methods().forEach(method -> TestRegistry.addMethod(method.baseId, method.type, true));
            Object settings = ReflectiveCalls.call(request, "getConfigurationParameters");
            if (!Plan.get().keepsOrder && top.baseId.equals("junit-jupiter")) {
                sort(top, isSet(settings, "testclass"), isSet(settings, "testmethod"));
            }
            Class<?> interfaceType = ReflectiveCalls.type("org.junit.platform.engine.EngineExecutionListener", request);
            active = new PlatformListener(root, listener, interfaceType);
        }
        return active != null && active.root == root ? active.proxy : listener;
    }

    private static boolean isSet(Object settings, String level) {
        String key = "junit.jupiter." + level + ".order.default";
        return settings != null && ReflectiveCalls.call(settings, "get", key) != null;
    }

    /**
     * Sorts tests into the plan's order. A class goes where its best-ranked test would. An order that the project has
     * configured is kept.
     */
    private static void sort(TestNode node, boolean keepsClasses, boolean keepsMethods) {
        List<TestNode> children = node.children();
        Map<TestNode, Integer> positions = new IdentityHashMap<>();
        for (TestNode child : children) {
            positions.put(child, position(child));
            sort(child, keepsClasses, keepsMethods);
        }
        // Nested classes follow the methods, which may prepare for them.
        boolean staysAsItIs = node.parent == null ? keepsClasses : keepsMethods || ReflectiveCalls.isOrdered(node.type);
        if (!staysAsItIs) {
            children.sort(Comparator.comparing((TestNode child) -> !child.isMethod)
                    .thenComparing(child -> child.isMethod || node.parent == null ? positions.get(child) : 0));
            for (TestNode child : children) {
                ReflectiveCalls.call(node.raw, "removeChild", child.raw);
                ReflectiveCalls.call(node.raw, "addChild", child.raw);
            }
        }
    }

    private static TestNode watched(Object raw) {
        PlatformListener run = active;
        TestNode node = run == null ? null : TestNode.of(raw);
        return node != null && node.root().raw == run.root ? node : null;
    }

    /** Begins a test or a class early, as Jupiter makes its instance and checks its conditions before it says so. */
    static void prepare(Object raw) {
        TestNode node = watched(raw);
        if (node != null && node.parent != null) {
            active.begin(node);
        }
    }

    static Object skip(Object raw, Object result) {
        boolean isStopped = Plan.get().isStopped() && watched(raw) != null;
        return isStopped ? ReflectiveCalls.call(result.getClass(), "skip", STOPPED) : result;
    }

    @Override
    public Object invoke(Object self, Method method, Object[] arguments) throws Throwable {
        boolean isStart = method.getName().equals("executionStarted");
        if (!isStart) {
            onEvent(method.getName(), arguments);
        }
        try {
            return method.invoke(listener, arguments);
        } catch (InvocationTargetException error) {
            throw error.getCause();
        } finally {
            if (isStart) {
                onEvent(method.getName(), arguments);
            }
        }
    }

    private void onEvent(String event, Object[] arguments) {
        try {
            if (event.startsWith("execution") && arguments[0] == root) {
                onEngineEvent(event.equals("executionStarted"));
            } else if (event.equals("executionStarted") && !open.containsKey(arguments[0])) {
                begin(TestNode.of(arguments[0]));
            } else if (event.equals("executionStarted")) {
                chargePreparation(TestNode.of(arguments[0]));
            } else if (event.equals("executionSkipped")) {
                end(TestNode.of(arguments[0]), STOPPED.equals(arguments[1]) ? "" : "skipped", null);
            } else if (event.equals("executionFinished")) {
                String outcome = switch (ReflectiveCalls.call(arguments[1], "getStatus").toString()) {
                    case "SUCCESSFUL" -> "passed";
                    case "ABORTED" -> "skipped";
                    default -> "failed";
                };
                end(TestNode.of(arguments[0]), outcome, (Throwable) ReflectiveCalls.call(arguments[1], "getThrowable"));
            }
        } catch (RuntimeException | LinkageError error) {
            Recorder.fail(error);
        }
    }

    /** Preparing a class's first test may build what all its tests use, such as a Spring context. */
    private void chargePreparation(TestNode node) {
        TestNode top = node;
        while (top.parent.parent != null) {
            top = top.parent;
        }
        if (node.isTest() && top != node && prepared.add(top.raw)) {
            SetupTimes.onPrepared(open.get(node.raw), top.sharedWork());
        }
    }

    /** Another engine than Jupiter may set up all its tests at once, as Cucumber loads its steps. */
    private void onEngineEvent(boolean isStart) {
        active = isStart ? this : null;
        TestNode engine = TestNode.of(root);
        if (isStart && Discovery.isRecorded(engine.baseId) && !engine.children().isEmpty()) {
            open.put(root, Activities.begin(engine.sharedWork(), List.of()));
        } else if (open.containsKey(root)) {
            Activities.end(open.remove(root), "", "");
        }
    }

    private void begin(TestNode node) {
        if (!open.containsKey(node.raw)) {
            reached.add(node.parent.raw);
            List<String> dependencies = node.dependencies();
            if (node.isTest()) {
                open.put(node.raw, TestRegistry.begin(node.id(), dependencies));
            } else {
                open.put(node.raw, Activities.begin(node.sharedWork(), dependencies));
            }
        }
    }

    /** Ends a test or a container. The outcome is empty if whytest has kept it from starting. */
    private void end(TestNode node, String outcome, Throwable cause) {
        begin(node);
        Activity activity = open.remove(node.raw);
        if (node.isTest()) {
            TestRegistry.end(activity, outcome, cause);
            return;
        }
        Activities.end(activity, "", "");
        boolean hasRunAny = reached.remove(node.raw);
        String sharedOutcome = outcome.equals("failed") ? "error" : outcome;
        if (outcome.isEmpty() || hasRunAny && !outcome.equals("failed")) {
            return;
        }
        List<TestNode> methods = node.methods();
        if (hasRunAny && !methods.equals(List.of(node))) {
            TestRegistry.reportClass(node.baseId, sharedOutcome, cause);
        } else {
            // Methods that could not start get the container's outcome. A method whose cases are unknown is one test.
            for (TestNode method : methods) {
                TestRegistry.end(TestRegistry.begin(method.id(), method.dependencies()), sharedOutcome, cause);
            }
        }
    }
}
