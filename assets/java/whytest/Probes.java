package whytest;

import java.lang.invoke.VarHandle;

/** What instrumented code calls. */
public final class Probes {
    /** The lane of the latest test, which saves a lookup. */
    static Lane usual = new Lane(null);

    private Probes() {}

    private static Lane lane() {
        Lane lane = usual;
        return lane.thread == Thread.currentThread() ? lane : Lane.current();
    }

    public static void pass(int probe) {
        Lane lane = lane();
        int count = lane.count;
        if (count < lane.limit) {
            lane.events[count] = probe;
            VarHandle.releaseFence();
            lane.count = count + 1;
        } else {
            lane.overflow(probe);
        }
    }

    /** For a probe that says the same each time: it counts once in a test. */
    public static void once(int probe) {
        Lane lane = lane();
        long[] seen = lane.seen;
        int word = probe >>> 6;
        if (word >= seen.length || (seen[word] & 1L << probe) == 0) {
            pass(probe);
            lane.see(probe);
        }
    }

    /** A class's initialiser begins or ends, and what it passes is not the test's own. */
    public static void border(int probe) {
        pass(probe);
        lane().forget();
    }
}
