package whytest;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Moves the time of work that is done once out of the test that came first, and into the shared work that holds it.
 * Any selection that needs the work has to pay for it.
 */
final class SetupTimes {
    /** Shorter work stays where it is. */
    private static final long LEAST_NANOS = 5_000_000;
    private static final Set<String> TIMED_HOLDERS = ConcurrentHashMap.newKeySet();

    private SetupTimes() {}

    /** Called when this thread's outermost static initialiser ends. */
    static void onInitialised(ThreadLog log, long nanos) {
        Activity activity = log.innermost();
        Class<?> type = activity == null || nanos < LEAST_NANOS ? null : CallStack.caller();
        String path = type == null ? null : Project.get().loaded.get(type.getName());
        if (path != null) {
            move(activity, nanos, "import " + path);
        }
    }

    /**
     * Called when JUnit has made the instance for the first test of a class, which is when Spring builds a context.
     *
     * <p>The first such work in a library counts for all the library's users, since each would have to do as much by
     * itself. Later work counts for the class.
     */
    static void onPrepared(Activity test, String classWork) {
        long nanos = test.now() - test.start - test.nestedNanos;
        if (nanos >= LEAST_NANOS) {
            String holder = test.outermostHolder;
            move(test, nanos, holder != null && TIMED_HOLDERS.add(holder) ? Holders.workOf(holder) : classWork);
        }
    }

    private static void move(Activity from, long nanos, String sharedWork) {
        from.nestedNanos += nanos;
        Activities.addTime(sharedWork, nanos);
    }
}
