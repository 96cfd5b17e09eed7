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

/** Listens to one engine of JUnit 5 or 6. A launcher that a test starts is part of that test. */
final class Platform implements InvocationHandler {
    private static final String STOPPED = "whytest starts no more tests";
    /** Its tests are heard by {@link Classic}. */
    private static final String VINTAGE = "junit-vintage";
    private static volatile Platform active;

    private final Object root;
    private final Object listener;
    private final Object proxy;
    private final Map<Object, Activity> open = new ConcurrentHashMap<>();
    /** What has begun or been skipped, and all that holds it. */
    private final Set<Object> reached = ConcurrentHashMap.newKeySet();

    private Platform(Object root, Object listener, Class<?> contract) {
        this.root = root;
        this.listener = listener;
        proxy = Foreign.implement(contract, this);
    }

    static boolean isActive() {
        return active != null;
    }

    static void addFilter(Object builder) {
        if (Activities.isAnyOpen) {
            return;
        }
        Roster.meetRunner();
        Class<?> contract = Foreign.type("org.junit.platform.launcher.PostDiscoveryFilter", builder);
        Class<?> result = Foreign.type("org.junit.platform.engine.FilterResult", builder);
        Object filter = Foreign.implement(contract, (self, method, arguments) -> switch (method.getName()) {
            case "apply" -> Foreign.call(result, "includedIf", keeps(arguments[0]));
            case "hashCode" -> System.identityHashCode(self);
            case "equals" -> self == arguments[0];
            case "toString" -> "whytest";
            default -> InvocationHandler.invokeDefault(self, method, arguments);
        });
        Object filters = Array.newInstance(contract, 1);
        Array.set(filters, 0, filter);
        Foreign.call(builder, "filters", filters);
    }

    private static boolean keeps(Object raw) {
        try {
            Descriptor node = Descriptor.of(raw);
            if (!node.isMethod || node.root().stem.equals(VINTAGE)) {
                return true;
            }
            boolean isWanted = place(Foreign.isOrdered(node.type) ? node.parent : node) != Plan.UNWANTED;
            Roster.addMethod(node.stem, node.type, !isWanted);
            return isWanted;
        } catch (RuntimeException | LinkageError error) {
            Recorder.fail(error);
            return true;
        }
    }

    private static int place(Descriptor node) {
        return node.methods().stream().mapToInt(method -> Plan.get().place(method.id())).min().orElse(0);
    }

    static synchronized Object listen(Object request, Object listener) {
        Object root = Foreign.call(request, "getRootTestDescriptor");
        if (active == null && !Lane.current().hasTest()) {
            Descriptor top = Descriptor.of(root);
            if (top.stem.equals(VINTAGE)) {
                return listener;
            }
            Roster.meetRunner();
            top.methods().forEach(method -> Roster.addMethod(method.stem, method.type, true));
            Object settings = Foreign.call(request, "getConfigurationParameters");
            if (!Plan.get().keepsOrder && top.stem.equals("junit-jupiter")) {
                sort(top, isSet(settings, "testclass"), isSet(settings, "testmethod"));
            }
            Class<?> contract = Foreign.type("org.junit.platform.engine.EngineExecutionListener", request);
            active = new Platform(root, listener, contract);
        }
        return active != null && active.root == root ? active.proxy : listener;
    }

    private static boolean isSet(Object settings, String level) {
        String key = "junit.jupiter." + level + ".order.default";
        return settings != null && Foreign.call(settings, "get", key) != null;
    }

    /** A class runs at the place of its best test. An order that the project has chosen stays. */
    private static void sort(Descriptor node, boolean keepsClasses, boolean keepsMethods) {
        List<Descriptor> children = node.children();
        Map<Descriptor, Integer> places = new IdentityHashMap<>();
        for (Descriptor child : children) {
            places.put(child, place(child));
            sort(child, keepsClasses, keepsMethods);
        }
        // Nested classes follow the methods, which may prepare for them.
        boolean staysAsItIs = node.parent == null ? keepsClasses : keepsMethods || Foreign.isOrdered(node.type);
        if (!staysAsItIs) {
            children.sort(Comparator.comparing((Descriptor child) -> !child.isMethod)
                    .thenComparing(child -> child.isMethod || node.parent == null ? places.get(child) : 0));
            for (Descriptor child : children) {
                Foreign.call(node.raw, "removeChild", child.raw);
                Foreign.call(node.raw, "addChild", child.raw);
            }
        }
    }

    private static Descriptor watched(Object raw) {
        Platform run = active;
        Descriptor node = run == null ? null : Descriptor.of(raw);
        return node != null && node.root().raw == run.root ? node : null;
    }

    /** Jupiter makes a test's instance before it tells its listeners of the test. */
    static void prepare(Object raw) {
        Descriptor node = watched(raw);
        if (node != null) {
            active.begin(node);
        }
    }

    static Object skip(Object raw, Object result) {
        boolean isStopped = Plan.get().isStopped() && watched(raw) != null;
        return isStopped ? Foreign.call(result.getClass(), "skip", STOPPED) : result;
    }

    @Override
    public Object invoke(Object self, Method method, Object[] arguments) throws Throwable {
        boolean isStart = method.getName().equals("executionStarted");
        if (!isStart) {
            hear(method.getName(), arguments);
        }
        try {
            return method.invoke(listener, arguments);
        } catch (InvocationTargetException error) {
            throw error.getCause();
        } finally {
            if (isStart) {
                hear(method.getName(), arguments);
            }
        }
    }

    private void hear(String event, Object[] arguments) {
        try {
            if (event.startsWith("execution") && arguments[0] == root) {
                active = event.equals("executionStarted") ? this : null;
            } else if (event.equals("executionStarted") && !open.containsKey(arguments[0])) {
                begin(Descriptor.of(arguments[0]));
            } else if (event.equals("executionSkipped")) {
                end(Descriptor.of(arguments[0]), STOPPED.equals(arguments[1]) ? "" : "skipped", null);
            } else if (event.equals("executionFinished")) {
                String outcome = switch (Foreign.call(arguments[1], "getStatus").toString()) {
                    case "SUCCESSFUL" -> "passed";
                    case "ABORTED" -> "skipped";
                    default -> "failed";
                };
                end(Descriptor.of(arguments[0]), outcome, (Throwable) Foreign.call(arguments[1], "getThrowable"));
            }
        } catch (RuntimeException | LinkageError error) {
            Recorder.fail(error);
        }
    }

    private void begin(Descriptor node) {
        if (!open.containsKey(node.raw)) {
            reached.add(node.parent.raw);
            List<String> setups = node.setups();
            open.put(node.raw,
                    node.isTest() ? Roster.begin(node.id(), setups) : Activities.begin(node.setup(), setups));
        }
    }

    /** The outcome is empty for what whytest has kept from starting. */
    private void end(Descriptor node, String outcome, Throwable cause) {
        begin(node);
        Activity activity = open.remove(node.raw);
        if (node.isTest()) {
            Roster.end(activity, outcome, cause);
            return;
        }
        Activities.end(activity, "", "");
        boolean hasRunAny = reached.remove(node.raw);
        String shared = outcome.equals("failed") ? "error" : outcome;
        if (outcome.isEmpty() || hasRunAny && !outcome.equals("failed")) {
            return;
        }
        List<Descriptor> methods = node.methods();
        if (hasRunAny && !methods.equals(List.of(node))) {
            Roster.closeClass(node.stem, shared, cause);
        } else {
            // Those that could not start share its fate. A method without cases stands for them.
            methods.forEach(method -> Roster.end(Roster.begin(method.id(), method.setups()), shared, cause));
        }
    }
}
