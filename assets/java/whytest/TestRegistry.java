package whytest;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tests that this JVM has discovered or run, under any version of JUnit. */
final class TestRegistry {
    private static final int MAX_OUTPUT_LENGTH = 1 << 16;
    private static final Map<String, Entry> METHODS = new LinkedHashMap<>();
    /** The ids directly inside each file, class and parameterized method. */
    private static final Map<String, Set<String>> CHILDREN = new LinkedHashMap<>();
    private static boolean hasRunnerStarted;

    private static final class Entry {
        /** The method's id, or the ids of those of its cases that have been seen. */
        final Set<String> ids = new LinkedHashSet<>();
        /**
         * Whether this JVM runs or skips the method. A build tool may discover tests in one JVM, and run them in
         * another.
         */
        boolean isDecidedHere;
    }

    private TestRegistry() {}

    static void onRunnerStart() {
        hasRunnerStarted = true;
        ShutdownHook.install();
    }

    static void addMethod(String method, Class<?> type, boolean isDecidedHere) {
        ReflectionTracker.addTestClass(type);
        List<Class<?>> nested = type == null ? List.of() : List.of(type.getDeclaredClasses());
        synchronized (Channel.LOCK) {
            METHODS.computeIfAbsent(method, unused -> new Entry()).isDecidedHere |= isDecidedHere;
            addChild(method);
            addChild(method + "[");
            // A nested class may run apart from its outer one.
            nested.forEach(inner -> addChild(Project.get().idOf(inner)));
        }
    }

    private static void addChild(String id) {
        String parent = Plan.parentOf(id);
        if (parent != null) {
            CHILDREN.computeIfAbsent(parent, unused -> new LinkedHashSet<>()).add(id);
            addChild(parent);
        }
    }

    static void addTest(String id) {
        addMethod(Plan.methodOf(id), null, true);
        synchronized (Channel.LOCK) {
            METHODS.get(Plan.methodOf(id)).ids.add(id);
        }
    }

    static Activity begin(String id, Collection<String> dependencies) {
        addTest(id);
        return Activities.begin("test " + id, dependencies);
    }

    static void end(Activity test, String outcome, Throwable cause) {
        boolean isFailure = outcome.equals("failed") || outcome.equals("error");
        Activities.end(test, outcome, isFailure ? stackTrace(cause) : "");
        if (isFailure) {
            Plan.get().onFailure();
        }
    }

    /** Reports an outcome for a class that fails after its tests, or is skipped before any of them is known. */
    static void reportClass(String id, String outcome, Throwable cause) {
        String text = stackTrace(cause);
        synchronized (Channel.LOCK) {
            addChild(id);
            Channel.send('K', id, outcome, text);
        }
        if (outcome.equals("error")) {
            Plan.get().onFailure();
        }
    }

    /** A failure's stack trace, without the frames of JUnit, the build tool and reflection. */
    private static String stackTrace(Throwable cause) {
        StringWriter text = new StringWriter();
        try {
            if (cause != null) {
                cause.printStackTrace(new PrintWriter(text));
            }
        } catch (RuntimeException unprintable) {
            return cause.getClass().getName();
        }
        String frames = "(?m)^\\s+at (\\S+/)?(org\\.junit|junit|org\\.apache\\.maven|(worker\\.)?org\\.gradle"
                + "|jdk\\.internal\\.reflect|java\\.lang\\.reflect)\\..*\\n";
        String whole = text.toString().replace('\0', ' ');
        return whole.substring(0, Math.min(whole.length(), MAX_OUTPUT_LENGTH)).replaceAll(frames, "");
    }

    /** Sends the list of tests to whytest. Returns whether JUnit has run in this JVM at all. */
    static boolean report(boolean isCutShort) {
        List<String> collected = new ArrayList<>();
        METHODS.forEach((method, entry) -> {
            List<String> known = Plan.get().knownCases(method);
            Set<String> ids = new LinkedHashSet<>(entry.ids);
            if (entry.isDecidedHere && (ids.isEmpty() || isCutShort)) {
                ids.addAll(known.isEmpty() && ids.isEmpty() ? List.of(method) : known);
            }
            collected.addAll(ids);
            boolean hasCases = !Set.of(method).containsAll(ids) || !List.of(method).containsAll(known);
            if (hasCases && !entry.ids.isEmpty()) {
                CHILDREN.put(method + "[", ids);
            }
        });
        Channel.send('C', collected);
        CHILDREN.forEach((parent, children) -> Channel.send('K', parent, "passed", String.join("\0", children)));
        return hasRunnerStarted;
    }
}
