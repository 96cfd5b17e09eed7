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

/** The tests that this JVM has met, whichever JUnit runs them. */
final class Roster {
    private static final int MOST_OUTPUT = 1 << 16;
    private static final Map<String, Entry> METHODS = new LinkedHashMap<>();
    private static final Map<String, Set<String>> HOLDERS = new LinkedHashMap<>();
    private static boolean hasMetRunner;

    private static final class Entry {
        /** Its own id or those of its cases, as far as they have been met. */
        final Set<String> ids = new LinkedHashSet<>();
        /** A build tool may look for tests in one JVM, and run them in another. */
        boolean isDecidedHere;
    }

    private Roster() {}

    static void meetRunner() {
        hasMetRunner = true;
        Farewell.expect();
    }

    static void addMethod(String method, Class<?> type, boolean isDecidedHere) {
        Reflection.addTestClass(type);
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
        String holder = Plan.holderOf(id);
        if (holder != null) {
            HOLDERS.computeIfAbsent(holder, unused -> new LinkedHashSet<>()).add(id);
            addChild(holder);
        }
    }

    static void addTest(String id) {
        addMethod(Plan.methodOf(id), null, true);
        synchronized (Channel.LOCK) {
            METHODS.get(Plan.methodOf(id)).ids.add(id);
        }
    }

    static Activity begin(String id, Collection<String> setups) {
        addTest(id);
        return Activities.begin("test " + id, setups);
    }

    static void end(Activity test, String outcome, Throwable cause) {
        boolean isFailure = outcome.equals("failed") || outcome.equals("error");
        Activities.end(test, outcome, isFailure ? text(cause) : "");
        if (isFailure) {
            Plan.get().hearFailure();
        }
    }

    /** For a class that fails after its tests, or is skipped with none in sight. */
    static void closeClass(String id, String outcome, Throwable cause) {
        String text = text(cause);
        synchronized (Channel.LOCK) {
            addChild(id);
            Channel.send('K', id, outcome, text);
        }
        if (outcome.equals("error")) {
            Plan.get().hearFailure();
        }
    }

    /** Up to where the runner has called the test. */
    private static String text(Throwable cause) {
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
        return whole.substring(0, Math.min(whole.length(), MOST_OUTPUT)).replaceAll(frames, "");
    }

    /** Tells whether JUnit has run here at all. */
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
                HOLDERS.put(method + "[", ids);
            }
        });
        Channel.send('C', collected);
        HOLDERS.forEach((holder, children) -> Channel.send('K', holder, "passed", String.join("\0", children)));
        return hasMetRunner;
    }
}
