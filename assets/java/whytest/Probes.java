package whytest;

import java.util.Arrays;

/**
 * The methods that instrumented code calls. A probe is one such call, and has a number.
 *
 * <p>A method's probes for entry, exit and caught exceptions have consecutive numbers.
 */
public final class Probes {
    static final int EXIT = 1;
    /** The highest probe with a slot of its own in {@link #PASSED}. It also serves as a bit mask. */
    static final int MAX_PROBE = (1 << 22) - 1;
    /** The probes that need no further report in this activity. After JIT compilation, a check is one instruction. */
    static final boolean[] PASSED = new boolean[MAX_PROBE + 1];
    /** The log of the latest test's thread, which saves a thread-local lookup. */
    static ThreadLog latestLog = new ThreadLog(null);

    private static final int HANDLER = 2;

    private Probes() {}

    static ThreadLog log() {
        ThreadLog log = latestLog;
        return log.thread == Thread.currentThread() ? log : ThreadLog.current();
    }

    static void clearPassed() {
        Arrays.fill(PASSED, 0, Math.min(ClassTransformer.nextProbe, PASSED.length), false);
    }

    public static void enter(int entry) {
        if (!PASSED[entry & MAX_PROBE]) {
            log().pass(entry, true);
        }
    }

    public static void exit(int entry) {
        if (!PASSED[entry + EXIT & MAX_PROBE]) {
            log().pass(entry + EXIT, false);
        }
    }

    /** An entry and an exit at once, for a method that is too large for more probes. */
    public static void use(int entry) {
        enter(entry);
        exit(entry);
    }

    /** Called in each catch block. It reveals that a constructor has thrown, which that one's own probes may miss. */
    public static void caught(int entry) {
        if (!PASSED[entry + HANDLER & MAX_PROBE]) {
            log().pass(entry + HANDLER, false);
        }
    }

    /** Records a probe at most once for each activity. Probes of def-use chains need no more. */
    public static void once(int probe) {
        if (!PASSED[probe & MAX_PROBE]) {
            log().addOnce(probe);
        }
    }

    /** A static initialiser's probes count as shared work, and not as the test's. */
    public static void beginInitialiser(int probe) {
        crossInitialiser(probe, 1);
    }

    public static void endInitialiser(int probe) {
        crossInitialiser(probe, -1);
    }

    private static void crossInitialiser(int probe, int step) {
        ThreadLog log = log();
        log.catchUp(1);
        ThreadLog.ALL_INITIALISERS.addAndGet(step);
        Abridger.pause();
        log.add(probe);
        long now = System.nanoTime() - log.overhead;
        if (log.initialisers == 0) {
            log.initialiserStart = now;
        }
        log.initialisers += step;
        if (log.initialisers == 0) {
            SetupTimes.onInitialised(log, now - log.initialiserStart);
        }
        log.clearSeen();
        LibraryProbes.forgetEntries();
    }
}
