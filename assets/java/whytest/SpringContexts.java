package whytest;

import java.util.List;
import java.util.StringJoiner;

/** Records the building of a Spring context as shared work, since Spring reuses a context for later tests. */
final class SpringContexts {
    private static final String PREFIX = "Spring context of ";

    private SpringContexts() {}

    static void onHook(Hook hook, Object configuration) {
        if (hook == Hook.CONTEXT) {
            Activities.note("inherit", nameOf(configuration));
        } else if (hook == Hook.BUILD) {
            Activities.beginWithin(ThreadLog.current(), nameOf(configuration), List.of());
        } else if (isBuilding()) {
            Activities.end(ThreadLog.current().innermost(), "", "");
        }
    }

    static boolean isBuilding() {
        Activity innermost = ThreadLog.current().innermost();
        return innermost != null && innermost.name.startsWith(PREFIX);
    }

    /**
     * Reports a class file that Spring's component scan reads without loading it. {@code name} is its path on the class
     * path.
     */
    static void scan(String name, String path) {
        Project project = Project.get();
        String source = project.likelySource(name, project.root + path);
        if (source != null) {
            Activities.declareSharedWork("import " + source);
            Activities.note("inherit", "import " + source);
        }
    }

    /**
     * Names a context after its configuration classes. Contexts that differ only in properties or mocks get the same
     * name, because nothing else about them is stable between runs.
     */
    private static String nameOf(Object configuration) {
        StringJoiner name = new StringJoiner(", ").setEmptyValue("files");
        for (Class<?> type : (Class<?>[]) ReflectiveCalls.call(configuration, "getClasses")) {
            name.add(type.getSimpleName());
        }
        return PREFIX + name;
    }
}
