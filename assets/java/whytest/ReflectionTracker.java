package whytest;

import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import whytest.CallStack.LibraryFrames;

/** Reports the project's classes that a test inspects through reflection, without running their code. */
final class ReflectionTracker {
    /** Reflection on test classes is ignored: JUnit lists all their members, but runs only the annotated ones. */
    private static final Set<Class<?>> TEST_CLASSES = ConcurrentHashMap.newKeySet();
    private static final Set<Class<?>> LISTED = ConcurrentHashMap.newKeySet();
    private static final Set<String> DEFINED = ConcurrentHashMap.newKeySet();

    private ReflectionTracker() {}

    static void addTestClass(Class<?> type) {
        if (type != null && TEST_CLASSES.add(type)) {
            addTestClass(type.getSuperclass());
            addTestClass(type.getEnclosingClass());
            for (Class<?> interfaceType : type.getInterfaces()) {
                addTestClass(interfaceType);
            }
        }
    }

    static boolean isTestClass(Class<?> type) {
        return TEST_CLASSES.contains(type);
    }

    static void onInspect(Class<?> type, boolean listsMembers) {
        String path = type == null ? null : Project.get().loaded.get(type.getName());
        if (path == null || TEST_CLASSES.contains(type) || !Notes.isDue(type.getName())) {
            return;
        }
        if (ThreadLog.current().count("inspects " + path) == 1) {
            Activities.note("inherit", "import " + path);
        }
        if (listsMembers && !type.isEnum() && LISTED.add(type)) {
            addDefinition(path);
        }
        if (Notes.needsStack(type.getName())) {
            LibraryFrames stack = LibraryFrames.here(null);
            if (!isHandedOver(type, stack)) {
                Holders.keep(Holders.of(stack), "inherit", "import " + path);
            }
        }
    }

    /**
     * Whether the project has given this class to the library, as to {@code mock(Cart.class)}. A later test then names
     * the class too if it needs it, and the library's other users need not depend on it.
     */
    private static boolean isHandedOver(Class<?> type, LibraryFrames stack) {
        return stack.end() != null && Project.get().names(stack.end().getClassName(), type);
    }

    /** Makes every user of a file depend on all its declarations, since a library may have cached the list of them. */
    static void addDefinition(String path) {
        if (DEFINED.add(path)) {
            Activities.declareSharedWork("import " + path, "reflection " + path);
            Activities.declareSharedWork("reflection " + path, "import " + path);
        }
    }

    /**
     * Makes each inspected class depend on the inspected types of its fields. A serialiser follows the fields for the
     * first test only, and caches the result for later tests.
     */
    static void linkFields() {
        Project project = Project.get();
        Set<String> listed = ConcurrentHashMap.newKeySet();
        LISTED.forEach(type -> listed.add(type.getName()));
        for (Class<?> type : LISTED) {
            try {
                for (Field field : type.getDeclaredFields()) {
                    for (String name : field.getGenericType().getTypeName().split("[^\\w.$]+")) {
                        if (listed.contains(name)) {
                            String own = project.loaded.get(type.getName());
                            Activities.declareSharedWork("reflection " + own, "import " + project.loaded.get(name));
                        }
                    }
                }
            } catch (LinkageError | RuntimeException unreadable) {
                // No serialiser could read them either.
            }
        }
    }
}
