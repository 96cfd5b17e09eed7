package whytest;

import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The project's classes that a test looks at without naming them. */
final class Reflection {
    /** JUnit lists the members of these, and runs only those that are marked. */
    private static final Set<Class<?>> TEST_CLASSES = ConcurrentHashMap.newKeySet();
    private static final Set<Class<?>> LISTED = ConcurrentHashMap.newKeySet();

    private Reflection() {}

    static void addTestClass(Class<?> type) {
        if (type != null && TEST_CLASSES.add(type)) {
            addTestClass(type.getSuperclass());
            addTestClass(type.getEnclosingClass());
            for (Class<?> contract : type.getInterfaces()) {
                addTestClass(contract);
            }
        }
    }

    static void look(Class<?> type, boolean listsMembers) {
        String path = type == null ? null : Project.get().loaded.get(type.getName());
        if (path == null || TEST_CLASSES.contains(type)) {
            return;
        }
        if (Lane.current().looksFirstAt(path)) {
            Activities.note("inherit", "import " + path);
        }
        // A library may keep the list, so that any user of the class may rely on it.
        if (listsMembers && !type.isEnum() && LISTED.add(type)) {
            Activities.link("import " + path, "reflection " + path);
            Activities.link("reflection " + path, "import " + path);
        }
    }

    /** A serialiser that has walked from one class's fields to another need not walk again for the next test. */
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
                            Activities.link("reflection " + own, "import " + project.loaded.get(name));
                        }
                    }
                }
            } catch (LinkageError | RuntimeException unreadable) {
                // No serialiser could read them either.
            }
        }
    }
}
