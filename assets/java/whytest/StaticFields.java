package whytest;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;

/**
 * Reports the project's static fields that a test leaves changed, as later tests may depend on that.
 *
 * <p>A probe marks each use of a field. The field's {@link Fingerprint} at its first use in a test is compared with the
 * one at the test's end.
 */
public final class StaticFields {
    private static final int MAX_FIELDS = 1 << 18;
    private static final boolean[] IS_USED = new boolean[MAX_FIELDS];
    /** This class guards these. A field is given as its class's binary name and its own name. */
    private static final Map<List<String>, Integer> NUMBERS = new HashMap<>();
    private static final List<List<String>> FIELDS = new ArrayList<>();
    /** The fingerprints at first use. A class that two loaders have loaded is followed in the first. */
    private static final Map<Field, Long> BEFORE = new HashMap<>();
    private static final Map<Integer, Field> FOUND = new HashMap<>();

    private StaticFields() {}

    public static synchronized int numberOf(String className, String field) {
        List<String> key = List.of(className, field);
        if (NUMBERS.putIfAbsent(key, FIELDS.size()) == null) {
            FIELDS.add(key);
        }
        return Math.min(NUMBERS.get(key), MAX_FIELDS - 1);
    }

    /** The probe. The field's class has been initialised, or this thread is initialising it. */
    public static void use(int number) {
        if (!IS_USED[number]) {
            onFirstUse(number);
        }
    }

    public static void useIfSet(Object value, int number) {
        if (value != null) {
            use(number);
        }
    }

    @DontInline
    private static void onFirstUse(int number) {
        ThreadLog log = ThreadLog.current();
        if (!Activities.isAnyOpen) {
            IS_USED[number] = true;
        } else if (!log.isInRecorder && log.initialisers == 0) {
            IS_USED[number] = true;
            log.isInRecorder = true;
            try {
                remember(number);
            } catch (ReflectiveOperationException | LinkageError | RuntimeException | StackOverflowError unreadable) {
                // A field that reflection cannot read is not followed.
            } finally {
                log.isInRecorder = false;
            }
        }
    }

    private static void remember(int number) throws ReflectiveOperationException {
        Field field;
        List<String> name;
        synchronized (StaticFields.class) {
            field = FOUND.get(number);
            name = FIELDS.get(number);
        }
        if (field == null) {
            field = find(Class.forName(name.get(0), false, CallStack.caller().getClassLoader()), name.get(1));
            Recorder.open(field.getDeclaringClass());
            field.setAccessible(true);
        }
        long fingerprint = Fingerprint.of(field.get(null));
        synchronized (StaticFields.class) {
            FOUND.put(number, field);
            BEFORE.putIfAbsent(field, fingerprint);
        }
    }

    /** Code may name a field through a subclass of the class that declares it. */
    private static Field find(Class<?> type, String name) throws NoSuchFieldException {
        for (Class<?> outer = type; outer != null; outer = outer.getSuperclass()) {
            for (Field field : outer.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return field;
                }
            }
        }
        return type.getField(name);
    }

    /**
     * Reports the changed fields for the open activities, and starts afresh. Only a test can be run for the state that
     * it leaves, so what {@code @BeforeAll} has changed outside its class counts for the test that {@code isBeginning}.
     */
    static void settle(boolean isBeginning) {
        Map<Field, Long> used;
        synchronized (StaticFields.class) {
            used = new HashMap<>(BEFORE);
            BEFORE.clear();
            Arrays.fill(IS_USED, 0, Math.min(FIELDS.size(), MAX_FIELDS), false);
        }
        used.forEach((field, before) -> {
            String path = Project.get().loaded.get(field.getDeclaringClass().getName());
            if (path == null || !hasChanged(field, before)) {
                return;
            } else if (isBeginning && !ReflectionTracker.isTestClass(field.getDeclaringClass())) {
                synchronized (StaticFields.class) {
                    BEFORE.put(field, before);
                }
            } else {
                Activities.noteForOpen("leaves", path + "::" + field.getName());
            }
        });
    }

    private static boolean hasChanged(Field field, long before) {
        try {
            return Fingerprint.of(field.get(null)) != before;
        } catch (IllegalAccessException | LinkageError | RuntimeException changing) {
            return true;
        }
    }
}
