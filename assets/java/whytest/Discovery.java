package whytest;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Records an engine's search for tests as shared work, on which the tests that it finds rely. */
final class Discovery {
    /**
     * These find tests in classes alone, whose edits whytest reads itself. Their search lists every package, so each
     * new class would select all their tests.
     */
    private static final Set<String> OF_CLASSES = Set.of("junit-jupiter", "junit-vintage");
    /** A suite's engine starts other engines. Only the outermost search has an activity, and the others null. */
    private static final ThreadLocal<List<Activity>> OPEN = ThreadLocal.withInitial(ArrayList::new);

    private Discovery() {}

    static String workOf(String engine) {
        return "collect " + engine;
    }

    static boolean isUnderWay() {
        return !OPEN.get().isEmpty() && OPEN.get().get(0) != null;
    }

    static void begin(Object engine) {
        String id = (String) ReflectiveCalls.call(engine, "getId");
        boolean isRecorded = !Activities.isAnyOpen && !OF_CLASSES.contains(id);
        OPEN.get().add(isRecorded ? Activities.begin(workOf(id), List.of()) : null);
    }

    static void end() {
        List<Activity> open = OPEN.get();
        Activity search = open.isEmpty() ? null : open.remove(open.size() - 1);
        if (search != null) {
            Activities.end(search, "", "");
        }
    }
}
