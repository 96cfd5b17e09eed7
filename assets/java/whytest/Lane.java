package whytest;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One thread's probes. Only that thread adds to them; any may send them, under the channel's lock. */
final class Lane {
    static final List<Lane> ALL = new ArrayList<>();

    private static final ThreadLocal<Lane> CURRENT = new ThreadLocal<>();
    private static final int LARGEST = 1 << 14;
    /** So many frames of {@link #dive} need more stack than sending does. */
    private static final int HEADROOM = 1500;
    private static final BitSet EVER_PASSED = new BitSet();
    private static int lanes;
    private static int nextSweep = 256;

    final Thread thread;
    int number;
    /** The innermost is the last. */
    final List<Activity> open = new ArrayList<>();
    int[] events = new int[64];
    int count;
    /** From here on, a probe goes to {@link #overflow}. It is 0 for a thread that may have been waiting. */
    int limit;
    int sent;
    long[] seen = new long[0];
    /** The recorder's own work, in nanoseconds. */
    long overhead;
    /** While the recorder itself uses what it watches. */
    boolean isBusy;
    private final Set<String> lookedAt = ConcurrentHashMap.newKeySet();

    Lane(Thread thread) {
        this.thread = thread;
    }

    static Lane current() {
        Lane lane = CURRENT.get();
        return lane == null ? new Lane(Thread.currentThread()).enter() : lane;
    }

    /** Makes it its thread's. */
    Lane enter() {
        CURRENT.set(this);
        return this;
    }

    /** Under the lock. */
    void register() {
        if (number == 0) {
            number = ++lanes;
            if (ALL.size() >= nextSweep) {
                Activities.drainHelpers();
                nextSweep = 256 + 2 * ALL.size();
            }
            ALL.add(this);
        }
    }

    boolean hasTest() {
        return !open.isEmpty() && open.get(open.size() - 1).isTest();
    }

    void see(int probe) {
        if (probe >>> 6 >= seen.length) {
            seen = Arrays.copyOf(seen, 2 * (probe >>> 6) + 1);
        }
        seen[probe >>> 6] |= 1L << probe;
    }

    void forget() {
        Arrays.fill(seen, 0);
        lookedAt.clear();
    }

    boolean looksFirstAt(String file) {
        return lookedAt.add(file);
    }

    void overflow(int probe) {
        // Read without the lock, it can only be wrong by saying no.
        boolean isKnown = EVER_PASSED.get(probe);
        if (isKnown && Recorder.isChild()) {
            return;
        }
        if (count == events.length) {
            events = Arrays.copyOf(events, 2 * count);
        }
        events[count] = probe;
        VarHandle.releaseFence();
        count++;
        if (count >= LARGEST || !isKnown && isEager() || limit == 0 && !isEager()) {
            settle(probe);
        }
        limit = isEager() ? 0 : events.length;
    }

    /**
     * A child may be killed at any time, and tells only what is new. Where tests run side by side, a method's
     * first call must come first, as it may fill a cache for the others.
     */
    private boolean isEager() {
        return Recorder.isChild() || Activities.areConcurrent && !open.isEmpty();
    }

    private void settle(int probe) {
        try {
            dive(HEADROOM);
        } catch (StackOverflowError later) {
            return;
        }
        long start = System.nanoTime();
        synchronized (Channel.LOCK) {
            register();
            EVER_PASSED.set(probe);
            if (count >= LARGEST || isEager()) {
                Activities.drain(this);
                count = 0;
                sent = 0;
            } else if (open.isEmpty()) {
                // This thread's calls are traced where the test's own thread is now.
                Activities.drainSeats();
            }
            if (Recorder.isChild()) {
                Channel.flush();
            }
        }
        overhead += System.nanoTime() - start;
    }

    private static int dive(int depth) {
        return depth == 0 ? 0 : 1 + dive(depth - 1);
    }
}
