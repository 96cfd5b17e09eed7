package whytest;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.vm.annotation.DontInline;

/**
 * The probes that one thread has passed, waiting to be sent.
 *
 * <p>Only that thread adds probes. Any thread may send them, while it holds {@link Channel#LOCK}.
 */
final class ThreadLog {
    static final List<ThreadLog> ALL = new ArrayList<>();
    /** The sum of all threads' {@link #initialisers}. */
    static final AtomicInteger ALL_INITIALISERS = new AtomicInteger();

    private static final ThreadLocal<ThreadLog> CURRENT = new ThreadLocal<>();
    private static final int BATCH_SIZE = 1 << 14;
    /** This many frames of {@link #probeStack} take more stack than sending does. */
    private static final int HEADROOM = 1500;
    private static final BitSet EVER_PASSED = new BitSet();
    private static int lastNumber;
    private static int nextSweep = 256;

    final Thread thread;
    int number;
    /** The tests and shared work that this thread is running, with the innermost last. */
    final List<Activity> open = new ArrayList<>();
    final Fills fills = new Fills();
    int[] events = new int[64];
    int count;
    /**
     * When {@code count} reaches this, probes go to {@link #addSlowly}. It is 0 for a thread that may have been idle.
     */
    int limit;
    int sent;
    /** The stack as it was last recorded, if {@link Abridger} has left out calls since. Otherwise null. */
    private List<Integer> recordedStack;
    /** A bit for each probe that {@link #addOnce} has recorded in this activity, or that needs no {@link #check}. */
    private long[] seen = new long[0];
    /** The time that this thread has spent in the recorder, in nanoseconds. */
    long overhead;
    /** Set while the recorder itself calls hooked methods of the JDK, so that the hooks ignore those calls. */
    boolean isInRecorder;
    /** How many of the project's static initialisers this thread is in. */
    int initialisers;
    /** When the outermost of them began, by the clock of {@link Activity#now}. */
    long initialiserStart;
    /** The class file that this thread is reading, or null. */
    ClassFileTracker.Opened classFile;
    /** The resource that this thread has looked for last in this activity, or null. */
    String resource;
    /** How often each event has happened in this activity. */
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();

    ThreadLog(Thread thread) {
        this.thread = thread;
    }

    static ThreadLog current() {
        ThreadLog log = CURRENT.get();
        return log == null ? new ThreadLog(Thread.currentThread()).makeCurrent() : log;
    }

    /** Makes this the log of the current thread. */
    ThreadLog makeCurrent() {
        CURRENT.set(this);
        return this;
    }

    /** Gives this log a number, if it has none yet. The caller holds {@link Channel#LOCK}. */
    void register() {
        if (number == 0) {
            number = ++lastNumber;
            if (ALL.size() >= nextSweep) {
                Activities.drainBackgroundThreads();
                nextSweep = 256 + 2 * ALL.size();
            }
            ALL.add(this);
        }
    }

    /** The test or shared work that this thread is running, or null. */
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
            addSlowly(probe);
        }
    }

    @DontInline
    void addOnce(int probe) {
        if (!hasSeen(probe)) {
            add(probe);
            markSeen(probe);
        }
        // Unless tests run in parallel, all threads work for the same activity, so one report is enough.
        boolean hasOwnSlot = ClassTransformer.nextProbe <= Probes.MAX_PROBE;
        boolean isBesideInitialiser = initialisers == 0 && ALL_INITIALISERS.get() > 0;
        Probes.PASSED[probe & Probes.MAX_PROBE] = !Activities.areParallel && hasOwnSlot && !isBesideInitialiser;
    }

    private boolean hasSeen(int probe) {
        return probe >>> 6 < seen.length && (seen[probe >>> 6] & 1L << probe) != 0;
    }

    private void markSeen(int probe) {
        if (probe >>> 6 >= seen.length) {
            seen = Arrays.copyOf(seen, 2 * (probe >>> 6) + 1);
        }
        seen[probe >>> 6] |= 1L << probe;
    }

    /** Records an entry, an exit or a caught exception. Inlining this everywhere would only slow the JIT compiler. */
    @DontInline
    void pass(int probe, boolean isEntry) {
        if (classFile != null) {
            ClassFileTracker.settle(this);
        }
        if (recordedStack == null && !Abridger.isOn) {
            addCall(probe, isEntry);
        } else {
            passAbridged(probe, isEntry);
        }
    }

    private void addCall(int probe, boolean isEntry) {
        if (isEntry && !hasSeen(probe)) {
            check(probe);
        }
        add(probe);
    }

    /** Looks whether a library has called the method. */
    @DontInline
    private void check(int entry) {
        if (!Activities.isAnyOpen || isInRecorder) {
            markSeen(entry);
            // The project's code may run before any test does.
            if (!Recorder.isWatchingRuntime) {
                Recorder.watchRuntime();
            }
            return;
        }
        long start = System.nanoTime();
        try {
            probeStack(HEADROOM);
            isInRecorder = true;
            if (!Callbacks.onEntry(this, entry)) {
                markSeen(entry);
            }
        } catch (StackOverflowError noHeadroom) {
            markSeen(entry);
        } finally {
            isInRecorder = false;
        }
        overhead += System.nanoTime() - start;
    }

    private void passAbridged(int probe, boolean isEntry) {
        boolean isOn = Abridger.isOn;
        List<Integer> stack = isEntry || recordedStack == null || !isOn ? Abridger.stack() : null;
        if (stack != null) {
            recordStack(stack.subList(0, Math.max(0, stack.size() - (isEntry ? 1 : 0))));
            if (isEntry || !isOn) {
                addCall(probe, isEntry);
            }
            recordedStack = isOn ? stack : null;
        }
        Abridger.silence(probe, isEntry);
    }

    /**
     * Records the returns and calls that bring an abridged trace up to date with the real stack, ignoring its top
     * {@code above} frames.
     */
    void catchUp(int above) {
        if (recordedStack != null && thread == Thread.currentThread()) {
            List<Integer> stack = Abridger.stack();
            recordStack(stack.subList(0, Math.max(0, stack.size() - above)));
            if (above != 0) {
                recordedStack = null;
            }
        }
    }

    /** Records the returns and calls that lead from the last recorded stack to this one. */
    private void recordStack(List<Integer> stack) {
        List<Integer> earlier = recordedStack == null ? stack : recordedStack;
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
        recordedStack = stack;
    }

    void clearSeen() {
        Arrays.fill(seen, 0);
        counts.clear();
        resource = null;
    }

    /** Prepares for another activity. A background thread gets a new number if abridging has made its stack unknown. */
    void restart() {
        if (Abridger.hasBeenOn && open.isEmpty() && thread != Thread.currentThread()) {
            number = ++lastNumber;
        }
        recordedStack = null;
        clearSeen();
    }

    /** Counts an event, and returns how often it has happened in this activity. */
    int count(String event) {
        return counts.merge(event, 1, Integer::sum);
    }

    private void addSlowly(int probe) {
        // This read takes no lock. At worst it misses a probe, which is then treated as new.
        boolean isKnown = EVER_PASSED.get(probe);
        if (isKnown && Recorder.isChild()) {
            return;
        }
        events[count] = probe;
        VarHandle.releaseFence();
        count++;
        if (count >= BATCH_SIZE || !isKnown && isEager() || limit == 0 && !isEager()) {
            sendIfNeeded(probe);
        }
        if (count == events.length) {
            events = Arrays.copyOf(events, 2 * count);
        }
        // One slot stays free for the probe that next comes through this method.
        limit = isEager() ? 0 : events.length - 1;
    }

    /**
     * Whether a new probe is sent at once. A child process may be killed at any time. Among parallel tests, the first
     * call of a method must be reported first, since it may fill a cache for the other tests.
     */
    private boolean isEager() {
        return Recorder.isChild() || Activities.areParallel && !open.isEmpty();
    }

    /** Sends waiting probes if that is needed, unless the stack is too full to do so safely. */
    private void sendIfNeeded(int probe) {
        try {
            probeStack(HEADROOM);
        } catch (StackOverflowError noHeadroom) {
            return;
        }
        long start = System.nanoTime();
        synchronized (Channel.LOCK) {
            register();
            EVER_PASSED.set(probe);
            if (count >= BATCH_SIZE || isEager()) {
                boolean abridges = count >= BATCH_SIZE && Abridger.count(events, sent, count);
                Activities.drain(this);
                count = 0;
                sent = 0;
                if (abridges) {
                    Activities.send(this, "abridged", "");
                }
            } else if (open.isEmpty()) {
                // Send the workers' probes first, so that this thread's calls appear at the right point of the test's
                // trace.
                Activities.drainWorkers();
            }
            if (Recorder.isChild()) {
                Channel.flush();
            }
        }
        overhead += System.nanoTime() - start;
    }

    /** Overflows the stack now if it could do so in the middle of a message. */
    static void requireHeadroom() {
        probeStack(HEADROOM);
    }

    private static int probeStack(int depth) {
        return depth == 0 ? 0 : 1 + probeStack(depth - 1);
    }
}
