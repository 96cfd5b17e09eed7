package whytest;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import whytest.CallStack.Origin;

/** Reports the names of the environment variables and system properties that a test reads. */
final class EnvironmentTracker {
    /**
     * The JVM and the build read these before any test begins. They are never reported, so a change to one selects all
     * tests, and not only those that read it again.
     */
    private static final List<String> READ_EARLY = List.of(
            "java.", "javax.", "jdk.", "sun.", "user.", "file.", "line.", "path.", "os.", "junit.", "maven.");
    private static final List<String> PROPERTY_READERS =
            List.of("java.lang.System", "java.lang.Boolean", "java.lang.Integer", "java.lang.Long");
    private static final Pattern SHELL_NAME = Pattern.compile("\\w+");
    private static final Map<String, String> VARIABLES = System.getenv();
    /** Holds every property that is read by name, for the code that takes them all. */
    private static final String ALL_PROPERTIES = "java.lang.System";
    private static final Set<String> NO_VARIABLES = ConcurrentHashMap.newKeySet();

    private EnvironmentTracker() {}

    /** {@code name} is {@code *} if they are all listed. */
    static void onVariable(Object name) {
        if (!(name instanceof String text) || NO_VARIABLES.contains(text)) {
            return;
        }
        // A framework also tries each setting with dots and dashes, which a shell cannot set.
        if (!text.equals("*") && !SHELL_NAME.matcher(text).matches() && !VARIABLES.containsKey(text)) {
            NO_VARIABLES.add(text);
        } else if (CallStack.originOf(CallStack.caller()) == Origin.PROJECT) {
            Notes.reportLookup("variable", text);
        } else {
            Notes.reportLookup("library-variable", text);
        }
    }

    static void onProperty(String name) {
        if (name == null || name.isEmpty() || name.contains("\0") || CallStack.startsWithAny(name, READ_EARLY)) {
            return;
        }
        if (Notes.isDue("asked " + name) && isAskedByTest()) {
            Notes.reportLookup("property", name);
            Holders.keep(ALL_PROPERTIES, "property", name);
            BuildFiles.onProperty(name);
        }
    }

    static void onAllProperties() {
        if (isAskedByTest()) {
            Notes.report("inherit", Holders.workOf(ALL_PROPERTIES));
            if (CallStack.originOf(CallStack.caller()) == Origin.PROJECT) {
                BuildFiles.report();
            }
        }
    }

    /** What the JDK or the runner reads for itself may bear on any test. */
    private static boolean isAskedByTest() {
        Class<?> caller = CallStack.callerBeyond(PROPERTY_READERS);
        Origin origin = CallStack.originOf(caller);
        return origin == Origin.PROJECT || origin == Origin.LIBRARY
                || origin == Origin.RUNNER && caller.getName().contains(".condition.");
    }

    /** Reports what all tests depend on: the variables that the JVM reads in native code, and those of the build. */
    static void reportSession() {
        for (String name : List.of("TZ", "LANG", "LC_ALL")) {
            Activities.noteForSession("library-variable", name);
        }
        Project.get().buildVariables.forEach(name -> Activities.noteForSession("library-variable", name));
    }
}
