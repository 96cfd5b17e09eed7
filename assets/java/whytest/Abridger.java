package whytest;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shortens the rest of a very long trace. Each method is then recorded once, under its real stack, until one is
 * called that is new to the test: that starts a stretch in full. So all that runs after a method's first call shows.
 */
final class Abridger {
    /** The entry probe of each method, by its class, name and descriptor. */
    static final Map<String, Integer> ENTRIES = new ConcurrentHashMap<>();
    static volatile boolean isOn;
    static boolean hasBeenOn;

    /** In probes, of which a call has two. */
    private static final long FIRST_STRETCH = System.getenv("WHYTEST_WHOLE_TRACES") == null ? 1 << 21 : Long.MAX_VALUE;
    private static final long LATER_STRETCH = 1 << 16;
    /** These two are used under the channel's lock. */
    private static final BitSet MET = new BitSet();
    private static long allowance = FIRST_STRETCH;

    private Abridger() {}

    /** Tells whether abridging begins with this batch. Tests that run side by side would share its flags. */
    static boolean count(int[] probes, int from, int to) {
        for (int at = from; at < to; at++) {
            MET.set(probes[at]);
        }
        allowance -= to - from;
        boolean begins = !isOn && allowance <= 0 && !Activities.areConcurrent && Classes.nextProbe <= Probes.MOST;
        isOn |= begins;
        hasBeenOn |= begins;
        return begins;
    }

    /** Its further passings go unrecorded, unless it enters a method that is new. */
    static void silence(int probe, boolean isEntry) {
        synchronized (Channel.LOCK) {
            if (isEntry && !MET.get(probe)) {
                MET.set(probe);
                pause();
            }
            Probes.PASSED[probe] = isOn;
        }
    }

    static void pause() {
        synchronized (Channel.LOCK) {
            allowance = isOn ? LATER_STRETCH : allowance;
            isOn = false;
            Probes.rearm();
        }
    }

    /** For another activity. */
    static void reset() {
        pause();
        hasBeenOn = false;
        MET.clear();
        allowance = FIRST_STRETCH;
    }

    /** The entry probes of this thread's frames, from the bottom up. */
    static List<Integer> stack() {
        List<Integer> stack = new ArrayList<>();
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).forEach(frame -> {
            try {
                if (Project.get().loaded.containsKey(frame.getClassName())) {
                    String method = frame.getClassName() + "." + frame.getMethodName() + frame.getDescriptor();
                    Integer entry = ENTRIES.get(method);
                    stack.addAll(entry == null ? List.of() : List.of(entry));
                }
            } catch (LinkageError | TypeNotPresentException unresolved) {
                // Its calls count as its caller's.
            }
        });
        Collections.reverse(stack);
        return stack;
    }
}
