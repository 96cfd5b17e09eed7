package whytest;

import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.vm.annotation.DontInline;

/**
 * Counts the calls into the library classes that are {@link Holders holders}.
 *
 * <p>Probes in all library classes would cost seconds. So a class gets them only once it is a holder, before the next
 * test begins.
 */
public final class LibraryProbes {
    /** A count stops here, so that a hot method only reads it. */
    static final int MANY = 1 << 10;

    private static final int MAX_NUMBERS = 1 << 20;
    private static final boolean[] IS_ENTERED = new boolean[MAX_NUMBERS];
    private static final int[] CALLS = new int[MAX_NUMBERS];
    private static final AtomicInteger NEXT = new AtomicInteger();
    /** A number for each class, and for each class and method's name. */
    private static final Map<String, Integer> NUMBERS = new ConcurrentHashMap<>();
    private static final Map<Integer, String> NAMES = new ConcurrentHashMap<>();
    private static final Set<String> WATCHED = ConcurrentHashMap.newKeySet();
    /** The watched classes that have no probes yet, and those that cannot have any. */
    private static final Set<String> WAITING = ConcurrentHashMap.newKeySet();
    private static final Set<String> REFUSED = ConcurrentHashMap.newKeySet();

    private LibraryProbes() {}

    /** The probe at the start of each method. */
    public static void enter(int type, int method) {
        use(type);
        if (CALLS[method] < MANY) {
            CALLS[method]++;
        }
    }

    /** The probe where the project reads a library's static field, which enters no method. */
    public static void use(int type) {
        if (!IS_ENTERED[type]) {
            onFirstUse(type);
        }
    }

    @DontInline
    private static void onFirstUse(int type) {
        if (!ThreadLog.current().isInRecorder) {
            IS_ENTERED[type] = true;
            if (Activities.isAnyOpen && WATCHED.contains(NAMES.get(type))) {
                Holders.relyOn(NAMES.get(type));
            }
        }
    }

    /** {@code name} is a class's binary name, perhaps with a dot and a method's name. */
    public static int numberOf(String name) {
        Integer known = NUMBERS.get(name);
        if (known != null) {
            return known;
        }
        int fresh = NEXT.getAndIncrement();
        if (fresh >= MAX_NUMBERS) {
            throw new IllegalStateException("there are too many methods of libraries to watch");
        }
        NAMES.put(fresh, name);
        known = NUMBERS.putIfAbsent(name, fresh);
        return known == null ? fresh : known;
    }

    static int callsOf(int method) {
        return CALLS[method];
    }

    static void watch(String className) {
        if (WATCHED.add(className)) {
            WAITING.add(className);
        }
    }

    static boolean isWatched(String className) {
        return WATCHED.contains(className);
    }

    /** The classes that an open activity may have entered unseen. */
    static List<String> unseen() {
        List<String> classes = new ArrayList<>(REFUSED);
        if (Activities.areParallel) {
            classes.addAll(WAITING);
        }
        return classes;
    }

    /** Whether a loader's classes can call the probes. One that hides the boot class path, as in OSGi, cannot. */
    static boolean accepts(ClassLoader loader, String className) {
        try {
            Class.forName(LibraryProbes.class.getName(), false, loader);
            return true;
        } catch (ClassNotFoundException hidden) {
            refuse(className);
            return false;
        }
    }

    static void refuse(String className) {
        REFUSED.add(className);
    }

    /** Gives the waiting classes their probes. Doing that for all at once stops the JVM only once. */
    static void addProbes() {
        if (WAITING.isEmpty()) {
            return;
        }
        Set<String> names = Set.copyOf(WAITING);
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : Recorder.instrumentation.getAllLoadedClasses()) {
            if (names.contains(type.getName())) {
                types.add(type);
            }
        }
        if (!retransform(types)) {
            for (Class<?> type : types) {
                if (!retransform(List.of(type))) {
                    refuse(type.getName());
                }
            }
        }
        WAITING.removeAll(names);
    }

    private static boolean retransform(List<Class<?>> types) {
        try {
            Recorder.instrumentation.retransformClasses(types.toArray(new Class<?>[0]));
            return true;
        } catch (UnmodifiableClassException | UnsupportedOperationException | LinkageError | InternalError refused) {
            return false;
        }
    }

    /** Has the next entry of each class reported again. */
    static void forgetEntries() {
        Arrays.fill(IS_ENTERED, 0, Math.min(NEXT.get(), MAX_NUMBERS), false);
    }

    static void forgetCalls() {
        Arrays.fill(CALLS, 0, Math.min(NEXT.get(), MAX_NUMBERS), 0);
    }
}
