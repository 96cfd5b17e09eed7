package whytest;

import java.util.List;
import java.util.StringJoiner;

/** Spring builds a context for one test and keeps it for the next, so building it is a setup of them all. */
final class Spring {
    private static final String KIND = "Spring context of ";

    private Spring() {}

    static void hear(Hook hook, Object configuration) {
        if (hook == Hook.CONTEXT) {
            Activities.note("inherit", nameOf(configuration));
        } else if (hook == Hook.BUILD) {
            Activities.beginWithin(Lane.current(), nameOf(configuration), List.of());
        } else if (isBuilding()) {
            Activities.end(Lane.current().innermost(), "", "");
        }
    }

    static boolean isBuilding() {
        Activity innermost = Lane.current().innermost();
        return innermost != null && innermost.name.startsWith(KIND);
    }

    /** It reads the annotations of classes that it never loads. {@code name} is the file's on the class path. */
    static void scan(String name, String path) {
        Project project = Project.get();
        String source = project.likelySource(name, project.root + path);
        if (source != null) {
            Activities.link("import " + source);
            Activities.note("inherit", "import " + source);
        }
    }

    /** Contexts that differ only in properties or mocks share it, as nothing else names them alike in each run. */
    private static String nameOf(Object configuration) {
        StringJoiner name = new StringJoiner(", ").setEmptyValue("files");
        for (Class<?> type : (Class<?>[]) Foreign.call(configuration, "getClasses")) {
            name.add(type.getSimpleName());
        }
        return KIND + name;
    }
}
