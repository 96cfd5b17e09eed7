package whytest;

/**
 * A test, or a piece of shared work, that has begun. Shared work is done once for several tests, as {@code @BeforeAll}
 * is.
 */
final class Activity {
    final String name;
    final ThreadLog log;
    /** If this activity has interrupted a test, that test's log, to which the thread returns. Otherwise null. */
    final ThreadLog interrupted;
    final long start;
    /** The nanoseconds that activities inside this one have taken. */
    long nestedNanos;

    Activity(String name, ThreadLog log, ThreadLog interrupted) {
        this.name = name;
        this.log = log;
        this.interrupted = interrupted;
        start = now();
    }

    boolean isTest() {
        return name.startsWith("test ");
    }

    /** The time in nanoseconds, by a clock that stops while the recorder works. */
    long now() {
        return System.nanoTime() - log.overhead;
    }
}
