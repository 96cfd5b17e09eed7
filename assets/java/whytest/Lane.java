package whytest;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.vm.annotation.DontInline;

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
    /** The stack as it was last recorded, if calls have been left out since. */
    private List<Integer> shown;
    private long[] seen = new long[0];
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

    /** Null if none is open. */
    Activity innermost() {
        return open.isEmpty() ? null : open.get(open.size() - 1);
    }

    boolean hasTest() {
        return !open.isEmpty() && innermost().isTest();
    }

    void add(int probe) {
        int at = count;
        if (at < limit) {
            events[at] = probe;
            VarHandle.releaseFence();
            count = at + 1;
        } else {
            overflow(probe);
        }
    }

    @DontInline
    void addOnce(int probe) {
        if (probe >>> 6 >= seen.length) {
            seen = Arrays.copyOf(seen, 2 * (probe >>> 6) + 1);
        }
        if ((seen[probe >>> 6] & 1L << probe) == 0) {
            add(probe);
            seen[probe >>> 6] |= 1L << probe;
        }
        // Threads that all work for one activity need not each say it.
        Probes.PASSED[probe & Probes.MOST] = !Activities.areConcurrent && Classes.nextProbe <= Probes.MOST;
    }

    /** Inlined into every method of the project, these would only slow its compiler. */
    @DontInline
    void pass(int probe, boolean isEntry) {
        if (shown == null && !Abridger.isOn) {
            add(probe);
        } else {
            passAbridged(probe, isEntry);
        }
    }

    private void passAbridged(int probe, boolean isEntry) {
        boolean isOn = Abridger.isOn;
        List<Integer> stack = isEntry || shown == null || !isOn ? Abridger.stack() : null;
        if (stack != null) {
            show(stack.subList(0, Math.max(0, stack.size() - (isEntry ? 1 : 0))));
            if (isEntry || !isOn) {
                add(probe);
            }
            shown = isOn ? stack : null;
        }
        Abridger.silence(probe, isEntry);
    }

    /** Records what has become of its own thread's stack, less so many frames, while calls were left out. */
    void catchUp(int above) {
        if (shown != null && thread == Thread.currentThread()) {
            List<Integer> stack = Abridger.stack();
            show(stack.subList(0, Math.max(0, stack.size() - above)));
            shown = above == 0 ? shown : null;
        }
    }

    private void show(List<Integer> stack) {
        List<Integer> earlier = shown == null ? stack : shown;
        int common = 0;
        while (common < Math.min(stack.size(), earlier.size()) && stack.get(common).equals(earlier.get(common))) {
            common++;
        }
        for (int at = earlier.size(); at > common; at--) {
            add(earlier.get(at - 1) + Probes.EXIT);
        }
        for (int at = common; at < stack.size(); at++) {
            add(stack.get(at));
        }
        shown = stack;
    }

    void forget() {
        Arrays.fill(seen, 0);
        lookedAt.clear();
    }

    /** From here on it runs for another activity. A helper whose stack is not known starts afresh. */
    void restart() {
        number = Abridger.hasBeenOn && open.isEmpty() && thread != Thread.currentThread() ? ++lanes : number;
        shown = null;
        forget();
    }

    boolean looksFirstAt(String file) {
        return lookedAt.add(file);
    }

    private void overflow(int probe) {
        // Read without the lock, it can only be wrong by saying no.
        boolean isKnown = EVER_PASSED.get(probe);
        if (isKnown && Recorder.isChild()) {
            return;
        }
        events[count] = probe;
        VarHandle.releaseFence();
        count++;
        if (count >= LARGEST || !isKnown && isEager() || limit == 0 && !isEager()) {
            settle(probe);
        }
        if (count == events.length) {
            events = Arrays.copyOf(events, 2 * count);
        }
        // One place stays free for the probe that overflows.
        limit = isEager() ? 0 : events.length - 1;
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
                boolean abridges = count >= LARGEST && Abridger.count(events, sent, count);
                Activities.drain(this);
                count = 0;
                sent = 0;
                if (abridges) {
                    Activities.tell(this, "abridged", "");
                }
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
