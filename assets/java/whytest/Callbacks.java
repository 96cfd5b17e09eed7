package whytest;

import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import whytest.CallStack.LibraryFrames;

/**
 * Follows a library's calls into the project, whose results it may keep.
 *
 * <p>A framework calls a controller for each request, but a bean's factory only for the first test that asks for the
 * bean. Counting tells them apart. Each library method on the stack of a callback becomes a holder of it. A later test
 * relies on that holder only if some call of the method led to no callback, as a call does that finds a stored result.
 *
 * <p>A method may set something up on one line, and make another callback on the next. In such a method, a callback
 * that is made at most once for each test class is also held by its line, and lines are counted in the same way.
 */
final class Callbacks {
    /** A library calls these on the keys of its caches, and in assertions. They say nothing about a hit. */
    private static final Set<String> IGNORED = Set.of("<clinit>", "equals", "hashCode", "compareTo", "toString");
    /** In one activity, this many calls of a method have their stacks read, and this many are followed at all. */
    private static final int MAX_STACKS = 16;
    private static final int MAX_CALLS = 4096;

    /** {@link Channel#LOCK} guards these and all that is in them. */
    private static final Map<Integer, Callback> BY_PROBE = new HashMap<>();
    private static final Map<String, Map<String, Place>> PLACES_BY_CLASS = new HashMap<>();
    private static final Set<Callback> RECENT = new HashSet<>();

    /** A method of the project that a library has called. Its entry probe is its number in the protocol. */
    private static final class Callback {
        final int probe;
        final Set<Place> methods = new HashSet<>();
        /** Each line, with its method. */
        final Map<Place, Place> lines = new HashMap<>();
        /** The calls since an activity last began or ended. */
        int calls;
        int round = -1;
        boolean isRepeated;

        Callback(int probe) {
            this.probe = probe;
        }
    }

    /** A library's method, or a line in one, through which callbacks have come. */
    private static final class Place {
        final String holder;
        final int method;
        /** How many of the method's calls have led to a callback through here, and its calls at the last of those. */
        int callsWithCallback;
        int callsThen;
        /** Of a method: the line that each of its frames was last seen on, by {@link Frame#callers}. */
        final Map<Integer, Integer> linesThen = new HashMap<>();
        /** Of a method: whether one call of it has made callbacks from different lines. */
        boolean hasSteps;

        Place(String holder, int method) {
            this.holder = holder;
            this.method = method;
        }

        /** {@code lines} has one entry for each frame of the method. Only calls that are new since last time count. */
        void count(Map<Integer, Integer> lines) {
            int calls = LibraryProbes.callsOf(method);
            boolean hasOldFrame = calls - callsThen < lines.size();
            lines.forEach((callers, line) -> {
                Integer then = linesThen.put(callers, line);
                hasSteps |= hasOldFrame && then != null && !then.equals(line);
            });
            callsWithCallback += Math.min(lines.size(), calls - callsThen);
            callsThen = calls;
        }
    }

    /** {@code callers} is a hash of the frames further out. It tells apart the calls of a method that recurses. */
    private record Frame(StackTraceElement code, int callers) {
        static List<Frame> of(LibraryFrames stack) {
            Frame[] frames = new Frame[stack.frames().size()];
            int callers = 0;
            for (int at = frames.length - 1; at >= 0; at--) {
                frames[at] = new Frame(stack.frames().get(at), callers);
                callers = 31 * callers + frames[at].code.hashCode();
            }
            return List.of(frames);
        }
    }

    private Callbacks() {}

    /** Called before a method's entry is recorded. Returns whether its next entry must be checked too. */
    static boolean onEntry(ThreadLog log, int probe) {
        Callback callback;
        synchronized (Channel.LOCK) {
            callback = BY_PROBE.get(probe);
        }
        int calls = callback == null ? 0 : callback.calls;
        StackFrame callee = calls < MAX_STACKS ? CallStack.calledByLibrary() : null;
        if (calls < MAX_STACKS && (callee == null || IGNORED.contains(callee.getMethodName()))) {
            return false;
        }
        List<Frame> frames = callee == null ? List.of() : framesOf(callee);
        synchronized (Channel.LOCK) {
            callback = BY_PROBE.computeIfAbsent(probe, unused -> new Callback(probe));
            callback.calls++;
            callback.isRepeated |= callback.round == Activities.round;
            callback.round = Activities.round;
            RECENT.add(callback);
            if (callee != null) {
                addHolders(callback, callee.getMethodName(), frames);
            }
            log.register();
            Activities.send(log, "callback", Integer.toString(probe));
        }
        return calls < MAX_CALLS;
    }

    private static List<Frame> framesOf(StackFrame callee) {
        LibraryFrames stack = LibraryFrames.here(callee.getMethodName());
        if (stack.end() != null && methodOf(stack.end()).equals(methodOf(callee.toStackTraceElement()))) {
            // The project's own method has gone through a library to itself, as a spy's does.
            return List.of();
        }
        List<Frame> frames = new ArrayList<>(Frame.of(stack));
        LibraryFrames waiting = stack.ofWaitingThread();
        // A test that calls a server is not waiting for anything to be set up.
        if (waiting != null && waiting.end() == null) {
            frames.addAll(Frame.of(waiting));
        }
        return frames;
    }

    private static void addHolders(Callback callback, String callee, List<Frame> frames) {
        Map<String, Map<Integer, Integer>> lines = new HashMap<>();
        int proxy = 0;
        for (int at = 0; at < frames.size(); at++) {
            StackTraceElement frame = frames.get(at).code();
            lines.computeIfAbsent(methodOf(frame), unused -> new HashMap<>())
                    .put(frames.get(at).callers(), frame.getLineNumber());
            if (frame.getMethodName().equals(callee) && CallStack.isGenerated(frame.getClassName())) {
                proxy = at;
            }
        }
        for (int at = 0; at < frames.size(); at++) {
            StackTraceElement frame = frames.get(at).code();
            String name = methodOf(frame);
            Place method = place(frame, name);
            Place line = place(frame, name + ":" + frame.getLineNumber());
            method.count(lines.get(name));
            line.count(lines.get(name));
            // A cache between a proxy and its target is reached only through the proxy's method, which is more exact.
            if (at >= proxy) {
                callback.methods.add(method);
                callback.lines.put(line, method);
                LibraryProbes.watch(frame.getClassName());
            }
        }
    }

    private static String methodOf(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }

    private static Place place(StackTraceElement frame, String holder) {
        Map<String, Place> places = PLACES_BY_CLASS.computeIfAbsent(frame.getClassName(), unused -> new HashMap<>());
        return places.computeIfAbsent(holder, unused -> new Place(holder, LibraryProbes.numberOf(methodOf(frame))));
    }

    /** Makes the open activities rely on each place that may have found a stored result for them. */
    static void settle(Set<String> unseenClasses) {
        synchronized (Channel.LOCK) {
            Activities.drainWorkers();
            for (Callback callback : RECENT) {
                callback.calls = 0;
                // This is sent again at the end, unless the JVM dies first.
                String number = Integer.toString(callback.probe);
                callback.methods.forEach(method -> Holders.keep(method.holder, "callback", number));
            }
            RECENT.clear();
            PLACES_BY_CLASS.forEach((className, places) -> {
                for (Place place : places.values()) {
                    int calls = LibraryProbes.callsOf(place.method);
                    // Parallel tests share the counts, so one's callback says nothing about another's call.
                    int explained = Activities.areParallel || calls == LibraryProbes.MANY ? 0 : place.callsWithCallback;
                    if (calls > explained || unseenClasses.contains(className)) {
                        Activities.noteForOpen("inherit", Holders.workOf(place.holder));
                    }
                    place.callsWithCallback = 0;
                    place.callsThen = 0;
                    place.linesThen.clear();
                }
            });
        }
    }

    /** Only the end of the run shows all that each callback leads to, and which were never repeated. */
    static void finish() {
        for (Callback callback : BY_PROBE.values()) {
            callback.methods.forEach(method -> keep(callback, method));
            callback.lines.forEach((line, method) -> {
                if (!callback.isRepeated && method.hasSteps) {
                    keep(callback, line);
                }
            });
        }
    }

    private static void keep(Callback callback, Place place) {
        Activities.noteForSession("kept", place.holder + "\0callback\0" + callback.probe);
    }
}
