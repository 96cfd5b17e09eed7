package whytest;

/** A test or a setup that has begun. */
final class Activity {
    final String name;
    final Lane lane;
    /** The lane that its thread goes back to, if it has interrupted a test. */
    final Lane interrupted;
    final long start;
    /** What its inner activities took. */
    long inner;

    Activity(String name, Lane lane, Lane interrupted) {
        this.name = name;
        this.lane = lane;
        this.interrupted = interrupted;
        start = now();
    }

    boolean isTest() {
        return name.startsWith("test ");
    }

    /** By a clock that stands still while the recorder works. */
    long now() {
        return System.nanoTime() - lane.overhead;
    }
}
