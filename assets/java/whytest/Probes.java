package whytest;

import java.util.Arrays;

/** What instrumented code calls. The probes of a method's entry, exit and handlers have numbers in a row. */
public final class Probes {
    static final int EXIT = 1;
    /** The last probe that has a place of its own in {@link #PASSED}. */
    static final int MOST = (1 << 22) - 1;
    /** The probes that have nothing more to say. Compiled, each check is one instruction. */
    static final boolean[] PASSED = new boolean[MOST + 1];
    /** The lane of the latest test, which saves a lookup. */
    static Lane usual = new Lane(null);

    private static final int HANDLER = 2;

    private Probes() {}

    private static Lane lane() {
        Lane lane = usual;
        return lane.thread == Thread.currentThread() ? lane : Lane.current();
    }

    static void rearm() {
        Arrays.fill(PASSED, 0, Math.min(Classes.nextProbe, PASSED.length), false);
    }

    public static void enter(int entry) {
        if (!PASSED[entry & MOST]) {
            lane().pass(entry, true);
        }
    }

    public static void exit(int entry) {
        if (!PASSED[entry + EXIT & MOST]) {
            lane().pass(entry + EXIT, false);
        }
    }

    /** For a method that has no room for more. */
    public static void use(int entry) {
        enter(entry);
        exit(entry);
    }

    /** This shows that a constructor has thrown, which its own probes cannot always do. */
    public static void caught(int entry) {
        if (!PASSED[entry + HANDLER & MOST]) {
            lane().pass(entry + HANDLER, false);
        }
    }

    /** For a probe that says the same each time: it counts once in a test. */
    public static void once(int probe) {
        if (!PASSED[probe & MOST]) {
            lane().addOnce(probe);
        }
    }

    /** A class's initialiser begins or ends, and what it passes is not the test's own. */
    public static void border(int probe) {
        Lane lane = lane();
        lane.catchUp(1);
        Abridger.pause();
        lane.add(probe);
        lane.forget();
    }
}
