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
    /** The nanoseconds that activities and other shared work inside this one have taken. */
    long nestedNanos;
    /** The outermost {@link Holders holder} of the latest work that a library may keep, or null. */
    String outermostHolder;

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
