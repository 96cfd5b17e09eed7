package whytest;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Reports when tests and shared work begin and end, and which of them each thread's probes belong to.
 *
 * <p>A <i>worker</i> is a thread with an open {@link Activity}. Any other thread is a <i>background thread</i>. Its
 * probes count for the only worker, or for all workers if tests run in parallel.
 */
final class Activities {
    static volatile boolean areParallel;
    static volatile boolean isAnyOpen;
    /** Goes up whenever an activity begins with none open, as it does for each test class. */
    static int round;

    /** A made-up worker number, for what belongs to no single worker. */
    private static final int NO_WORKER = 1 << 30;
    private static final List<ThreadLog> WORKERS = new ArrayList<>();

    private Activities() {}

    static Activity begin(String name, Collection<String> dependencies) {
        // A thread of a pool may start another test while its first test waits. The second gets a log of its own.
        ThreadLog log = ThreadLog.current();
        return beginWithin(log.hasTest() ? new ThreadLog(log.thread) : log, name, dependencies);
    }

    static Activity beginWithin(ThreadLog log, String name, Collection<String> dependencies) {
        Recorder.watchRuntime();
        ThreadLog outer = ThreadLog.current();
        outer.catchUp(0);
        settle(true);
        log.makeCurrent();
        synchronized (Channel.LOCK) {
            log.register();
            drainBackgroundThreads();
            drain(log);
            if (WORKERS.isEmpty()) {
                round++;
            }
            if (log.open.isEmpty()) {
                WORKERS.add(log);
            }
            areParallel |= WORKERS.size() > 1;
            isAnyOpen = true;
            switchToWorker(log.number);
            Channel.send('B', name);
            for (String sharedWork : dependencies) {
                Channel.send('N', "inherit", sharedWork);
            }
            Channel.flush();
            if (areParallel) {
                WORKERS.forEach(worker -> worker.limit = 0);
            }
            log.restart();
            Abridger.reset();
            Probes.latestLog = log;
            Activity activity = new Activity(name, log, log == outer ? null : outer);
            log.open.add(activity);
            return activity;
        }
    }

    /** Ends an activity. Any activity that is still open inside it ends with no outcome. */
    static void end(Activity activity, String outcome, String output) {
        ThreadLog log = activity.log;
        long elapsed = activity.now() - activity.start;
        log.catchUp(0);
        settle(false);
        synchronized (Channel.LOCK) {
            if (!log.open.contains(activity)) {
                return;
            }
            while (log.innermost() != activity) {
                end(log.innermost(), "", "");
            }
            drainBackgroundThreads();
            drain(log);
            switchToWorker(log.number);
            ChildProcesses.recentlyAlive().forEach(childId -> Channel.send('N', "child", childId));
            if (Recorder.failure != null) {
                Channel.send('N', "incomplete", Recorder.failure);
            }
            if (activity.isTest() && !output.isEmpty()) {
                Channel.send('N', "output", output);
            }
            Channel.send('D', outcome, Double.toString(Math.max(0, elapsed - activity.nestedNanos) / 1e9));
            Channel.flush();
            log.restart();
            Abridger.reset();
            log.open.remove(activity);
            if (log.open.isEmpty()) {
                WORKERS.remove(log);
            } else {
                log.innermost().nestedNanos += elapsed;
            }
            isAnyOpen = !WORKERS.isEmpty();
        }
        if (activity.interrupted != null) {
            Probes.latestLog = activity.interrupted.makeCurrent();
        }
    }

    /** Has the trackers report what they have gathered, before the open activities change. */
    private static void settle(boolean isBeginning) {
        // This may rewrite classes, which waits for other threads that may in turn be waiting for the lock.
        if (Thread.holdsLock(Channel.LOCK)) {
            return;
        }
        ThreadLog log = ThreadLog.current();
        long start = System.nanoTime();
        boolean wasInRecorder = log.isInRecorder;
        log.isInRecorder = true;
        try {
            List<ThreadLog> logs = ownAndBackgroundLogs();
            logs.forEach(ClassFileTracker::settle);
            // Their calls belong before what the test has done since, which any note below would send.
            synchronized (Channel.LOCK) {
                drainBackgroundThreads();
            }
            logs.forEach(each -> each.fills.settle());
            StaticFields.settle(isBeginning && !areParallel);
            JvmSettings.settle();
            Holders.settle();
            OutsideFiles.reportJars();
        } finally {
            log.isInRecorder = wasInRecorder;
            log.overhead += System.nanoTime() - start;
        }
    }

    private static List<ThreadLog> ownAndBackgroundLogs() {
        synchronized (Channel.LOCK) {
            List<ThreadLog> logs = new ArrayList<>(ThreadLog.ALL);
            logs.removeIf(log -> !log.open.isEmpty());
            logs.add(ThreadLog.current());
            return logs;
        }
    }

    /** The thread of the only worker, if the current thread is a background thread. Otherwise null. */
    static Thread threadServed() {
        synchronized (Channel.LOCK) {
            return WORKERS.size() == 1 && ThreadLog.current().open.isEmpty() ? WORKERS.get(0).thread : null;
        }
    }

    /** The activity that the current thread works for, or null unless there is just one. */
    static Activity served() {
        ThreadLog log = ThreadLog.current();
        return (log.open.isEmpty() && WORKERS.size() == 1 ? WORKERS.get(0) : log).innermost();
    }

    static void abandonAll() {
        while (!WORKERS.isEmpty()) {
            end(WORKERS.get(0).open.get(0), "", "");
        }
    }

    /** Sends a note on the activity that the current thread works for. */
    static void note(String key, String value) {
        ThreadLog log = ThreadLog.current();
        log.catchUp(0);
        synchronized (Channel.LOCK) {
            log.register();
            send(log, key, value);
            if (Recorder.isChild()) {
                Channel.flush();
            }
        }
    }

    /** Sends a note on the innermost activity of every worker. */
    static void noteForOpen(String key, String value) {
        synchronized (Channel.LOCK) {
            WORKERS.forEach(worker -> send(worker, key, value));
        }
    }

    /** Sends a note apart from whatever is running now. All tests depend on what it names. */
    static void noteForSession(String key, String value) {
        synchronized (Channel.LOCK) {
            switchToWorker(NO_WORKER);
            Channel.send('N', key, value);
        }
    }

    /** Declares shared work and what it depends on, apart from whatever is running now. */
    static void declareSharedWork(String sharedWork, String... dependencies) {
        declareSharedWork(sharedWork, "inherit", List.of(dependencies));
    }

    /** Declares shared work with a note for each value. */
    static void declareSharedWork(String sharedWork, String key, List<String> values) {
        synchronized (Channel.LOCK) {
            switchToWorker(NO_WORKER);
            Channel.send('B', sharedWork);
            values.forEach(value -> Channel.send('N', key, value));
            Channel.send('D', "", "0");
        }
    }

    static void addTime(String sharedWork, long nanos) {
        synchronized (Channel.LOCK) {
            switchToWorker(NO_WORKER);
            Channel.send('B', sharedWork);
            Channel.send('D', "", Double.toString(nanos / 1e9));
        }
    }

    static void drainWorkers() {
        WORKERS.forEach(Activities::drain);
    }

    static void drainBackgroundThreads() {
        for (ThreadLog log : ThreadLog.ALL) {
            if (log.open.isEmpty()) {
                drain(log);
                log.restart();
                log.limit = 0;
            }
        }
        ThreadLog.ALL.removeIf(log -> !log.thread.isAlive() && log.sent == log.count && log.open.isEmpty()
                && log.fills.isSettled());
    }

    static void drain(ThreadLog log) {
        if (log.sent != log.count) {
            send(log, null, null);
        }
    }

    /**
     * Sends a log's waiting probes, and then a note unless {@code key} is null. The caller holds {@link Channel#LOCK}.
     */
    static void send(ThreadLog log, String key, String value) {
        int count = log.count;
        VarHandle.acquireFence();
        String sharedWork = null;
        if (log.open.isEmpty() && WORKERS.size() > 1) {
            String owner = WORKERS.get(WORKERS.size() - 1).innermost().name;
            sharedWork = "threads " + owner.substring(owner.indexOf(' ') + 1);
            switchToWorker(NO_WORKER);
            Channel.send('B', sharedWork);
        } else if (!log.open.isEmpty()) {
            switchToWorker(log.number);
        } else {
            switchToWorker(WORKERS.isEmpty() ? NO_WORKER : WORKERS.get(0).number);
        }
        Channel.events(log.number, log.events, log.sent, count);
        log.sent = count;
        if (key != null) {
            Channel.send('N', key, value);
        }
        if (sharedWork != null) {
            Channel.send('D', "", "0");
            for (ThreadLog worker : WORKERS) {
                switchToWorker(worker.number);
                Channel.send('N', "inherit", sharedWork);
            }
        }
    }

    /** Tells whytest which worker the following messages belong to. */
    private static void switchToWorker(int worker) {
        Channel.send('W', Integer.toString(worker));
    }
}
