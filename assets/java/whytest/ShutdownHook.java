package whytest;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sends the last messages as a JVM exits: the remaining probes, the list of tests, and how the run ended. */
final class ShutdownHook extends Thread {
    private static final AtomicBoolean IS_INSTALLED = new AtomicBoolean();

    private ShutdownHook() {
        super("whytest");
        setUncaughtExceptionHandler((thread, error) -> Recorder.fail(error));
    }

    static void install() {
        if (!Recorder.isChild() && !IS_INSTALLED.getAndSet(true)) {
            Runtime.getRuntime().addShutdownHook(new ShutdownHook());
        }
    }

    @Override
    public void run() {
        ThreadLog.current().isInRecorder = true;
        boolean isInterrupted =
                getAllStackTraces().keySet().stream().anyMatch(thread -> thread.getName().equals("SIGINT handler"));
        ReflectionTracker.linkFields();
        synchronized (Channel.LOCK) {
            Activities.drainBackgroundThreads();
            Activities.drainWorkers();
            boolean isCutShort = Activities.isAnyOpen || Plan.get().hasStopped;
            if (isInterrupted) {
                Activities.abandonAll();
            }
            if (TestRegistry.report(isCutShort)) {
                Callbacks.finish();
                Fills.finish();
                BuildTools.findGradleJudge();
                EnvironmentTracker.reportSession();
                LibraryUse.report();
                try {
                    ClassTransformer.listUnloaded();
                } catch (IOException | RuntimeException unlisted) {
                    // The only loss is the def-use chains of classes that no test has loaded.
                }
                String ending = isInterrupted ? "interrupted" : isCutShort ? "stopped" : "finished";
                Channel.send('Z', report(ending));
            }
            Channel.close();
        }
    }

    private static String report(String ending) {
        List<String> reports = BuildTools.reports().stream().map(Names::quoted).toList();
        return "{\"is_in_a_build\":true,\"ending\":\"" + ending + "\",\"reports\":[" + String.join(",", reports)
                + "],\"versions\":" + LibraryUse.versions() + "}";
    }
}
