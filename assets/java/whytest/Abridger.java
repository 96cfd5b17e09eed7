package whytest;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shortens a very long trace, by leaving out repeated calls.
 *
 * <p>After about a million calls in one test, each method is recorded only once more, under its real stack. A call of a
 * method that is new to the test turns full recording back on for a while. So the trace still shows what runs after
 * each method's first call.
 */
final class Abridger {
    /** The entry probe of each method, by its class, name and descriptor. */
    static final Map<String, Integer> ENTRIES = new ConcurrentHashMap<>();
    static volatile boolean isOn;
    static boolean hasBeenOn;

    /** How many probes are recorded in full at first, and after each new method. A call passes two probes. */
    private static final long FIRST_LIMIT = System.getenv("WHYTEST_WHOLE_TRACES") == null ? 1 << 21 : Long.MAX_VALUE;
    private static final long LATER_LIMIT = 1 << 16;
    /** The probes that this test has passed. {@link Channel#LOCK} guards this field and the next. */
    private static final BitSet SEEN = new BitSet();
    private static long remaining = FIRST_LIMIT;

    private Abridger() {}

    /**
     * Counts a batch of probes, and returns whether abridging begins with it. It never does while tests run in
     * parallel, since they would share {@link Probes#PASSED}.
     */
    static boolean count(int[] probes, int from, int to) {
        for (int at = from; at < to; at++) {
            SEEN.set(probes[at]);
        }
        remaining -= to - from;
        boolean begins = !isOn && remaining <= 0 && !Activities.areParallel
                && ClassTransformer.nextProbe <= Probes.MAX_PROBE;
        isOn |= begins;
        hasBeenOn |= begins;
        return begins;
    }

    /** Stops recording a probe. If the probe enters a method that is new to the test, pauses abridging instead. */
    static void silence(int probe, boolean isEntry) {
        synchronized (Channel.LOCK) {
            if (isEntry && !SEEN.get(probe)) {
                SEEN.set(probe);
                pause();
            }
            Probes.PASSED[probe] = isOn;
        }
    }

    /** Records in full again, until {@link #LATER_LIMIT} more probes have been passed. */
    static void pause() {
        synchronized (Channel.LOCK) {
            if (isOn) {
                remaining = LATER_LIMIT;
            }
            isOn = false;
            Probes.clearPassed();
        }
    }

    /** Starts over, when a test or shared work begins or ends. */
    static void reset() {
        pause();
        hasBeenOn = false;
        SEEN.clear();
        remaining = FIRST_LIMIT;
    }

    /** The entry probes of this thread's frames, from the bottom up. */
    static List<Integer> stack() {
        List<Integer> stack = new ArrayList<>();
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).forEach(frame -> {
            try {
                if (Project.get().loaded.containsKey(frame.getClassName())) {
                    String method = frame.getClassName() + "." + frame.getMethodName() + frame.getDescriptor();
                    Integer entry = ENTRIES.get(method);
                    if (entry != null) {
                        stack.add(entry);
                    }
                }
            } catch (LinkageError | TypeNotPresentException unresolved) {
                // Leave the frame out. The calls that it makes count as its caller's.
            }
        });
        Collections.reverse(stack);
        return stack;
    }
}
