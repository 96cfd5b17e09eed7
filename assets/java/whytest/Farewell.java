package whytest;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a JVM says as it ends. */
final class Farewell extends Thread {
    private static final AtomicBoolean IS_EXPECTED = new AtomicBoolean();

    private Farewell() {
        super("whytest");
        setUncaughtExceptionHandler((thread, error) -> Recorder.fail(error));
    }

    static void expect() {
        if (!Recorder.isChild() && !IS_EXPECTED.getAndSet(true)) {
            Runtime.getRuntime().addShutdownHook(new Farewell());
        }
    }

    @Override
    public void run() {
        Lane.current().isBusy = true;
        boolean isInterrupted =
                getAllStackTraces().keySet().stream().anyMatch(thread -> thread.getName().equals("SIGINT handler"));
        Reflection.linkFields();
        synchronized (Channel.LOCK) {
            Activities.drainHelpers();
            Activities.drainSeats();
            boolean isCutShort = Activities.isAnyOpen || Plan.get().hasStopped;
            if (isInterrupted) {
                Activities.abandonAll();
            }
            if (Roster.report(isCutShort)) {
                try {
                    Classes.listUnloaded();
                } catch (IOException | RuntimeException unlisted) {
                    // Only chains that no test covers are missing.
                }
                String ending = isInterrupted ? "interrupted" : isCutShort ? "stopped" : "finished";
                Channel.send('Z', "{\"is_in_a_build\":true,\"ending\":\"" + ending + "\"}");
            }
            Channel.close();
        }
    }
}
