package whytest;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Records an engine's search for tests as shared work, on which the tests that it finds rely.
 *
 * <p>A file that turns out to hold tests, such as a feature of Cucumber, counts only for those.
 */
final class Discovery {
    /**
     * These find tests in classes alone, whose edits whytest reads itself. Their search lists every package, so each
     * new class would select all their tests.
     */
    private static final Set<String> OF_CLASSES = Set.of("junit-jupiter", "junit-vintage");
    /** A suite's engine starts other engines. Only the outermost search is recorded, and the others are null. */
    private static final ThreadLocal<List<Discovery>> OPEN = ThreadLocal.withInitial(ArrayList::new);

    private final Activity activity;
    /** The files that the engine has read, each with its holders. */
    private final Map<String, Set<String>> reads = new LinkedHashMap<>();

    private Discovery(Activity activity) {
        this.activity = activity;
    }

    /** {@code place} is an engine's id, or a file of tests. */
    static String workOf(String place) {
        return "collect " + place;
    }

    static boolean isRecorded(String engine) {
        return !OF_CLASSES.contains(engine);
    }

    /** This thread's search, or null. */
    static Discovery current() {
        return OPEN.get().isEmpty() ? null : OPEN.get().get(0);
    }

    static void begin(Object engine) {
        String id = (String) ReflectiveCalls.call(engine, "getId");
        boolean isWanted = !Activities.isAnyOpen && isRecorded(id);
        OPEN.get().add(isWanted ? new Discovery(Activities.begin(workOf(id), List.of())) : null);
    }

    /** Puts off a read until it is known which tests it is for. */
    void addRead(String path, List<String> holders) {
        reads.computeIfAbsent(path, unused -> new HashSet<>()).addAll(holders);
    }

    /** {@code result} is the engine's tree of tests, or since JUnit 5.13 an object that has it. */
    static void end(Object result) {
        List<Discovery> open = OPEN.get();
        Discovery search = open.isEmpty() ? null : open.remove(open.size() - 1);
        if (search != null) {
            Set<String> files = new HashSet<>();
            boolean isWrapped = result.getClass().getSimpleName().equals("EngineResultInfo");
            addFiles(TestNode.of(isWrapped ? ReflectiveCalls.call(result, "getRootDescriptor") : result), files);
            search.reads.forEach((path, holders) -> report(path, holders, files));
            Activities.end(search.activity, "", "");
        }
    }

    private static void addFiles(TestNode node, Set<String> files) {
        if (node.file != null) {
            files.add(node.file);
        }
        node.children().forEach(child -> addFiles(child, files));
    }

    private static void report(String path, Set<String> holders, Set<String> filesOfTests) {
        for (String file : filesOfTests) {
            if (("/" + path).endsWith("/" + file)) {
                Activity own = Activities.begin(workOf(file), List.of());
                Activities.note("read", path);
                Activities.end(own, "", "");
                return;
            }
        }
        Activities.note("read", path);
        Holders.keep(List.copyOf(holders), "read", path);
    }
}
