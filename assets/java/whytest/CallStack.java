package whytest;

import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Tells whose code is on a thread's stack. */
final class CallStack {
    enum Origin { JDK, RUNNER, PROJECT, LIBRARY }

    /** These are on the stack of every test, so they say nothing about any one. */
    private static final List<String> RUNNERS =
            List.of("org.junit.", "junit.", "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle.");
    private static final List<String> RUNTIME = List.of("java.", "jdk.", "sun.", "whytest.");
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final ClassValue<Origin> ORIGINS = new ClassValue<>() {
        @Override
        protected Origin computeValue(Class<?> type) {
            return originOf(type.getName(), type.getModule().getName());
        }
    };

    private CallStack() {}

    static Origin originOf(Class<?> type) {
        return type == null ? Origin.JDK : ORIGINS.get(type);
    }

    /** The recorder counts as a part of the JDK. {@code module} is null for a class on the class path. */
    private static Origin originOf(String name, String module) {
        if (Project.get().loaded.containsKey(name)) {
            return Origin.PROJECT;
        } else if (name.contains(".$Proxy")) {
            return Origin.LIBRARY;
        } else if (startsWithAny(name, RUNTIME) || module != null && startsWithAny(module, RUNTIME)) {
            return Origin.JDK;
        }
        return startsWithAny(name, RUNNERS) ? Origin.RUNNER : Origin.LIBRARY;
    }

    static boolean startsWithAny(String name, List<String> starts) {
        for (String start : starts) {
            if (name.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a library has made the class at run time, as it makes a proxy. */
    static boolean isGenerated(String className) {
        return className.contains("$$") || className.contains("$Proxy");
    }

    private static boolean isOutsideJdk(StackFrame frame) {
        return originOf(frame.getDeclaringClass()) != Origin.JDK;
    }

    /** The nearest class on the stack that is not the JDK's, or null. */
    static Class<?> caller() {
        return WALKER.walk(frames -> classOfFirst(frames.filter(CallStack::isOutsideJdk)));
    }

    /** The nearest class on the stack that comes from a jar or a folder, unlike a mock. Null if there is none. */
    static Class<?> callerFromFile() {
        return WALKER.walk(frames -> classOfFirst(frames.filter(frame -> isOutsideJdk(frame)
                && !ClassTransformer.locationOf(frame.getDeclaringClass()).isEmpty())));
    }

    /** The nearest class on the stack, apart from the recorder's and those whose names start with one of these. */
    static Class<?> callerBeyond(List<String> passedOver) {
        return WALKER.walk(frames -> classOfFirst(frames.filter(
                frame -> !frame.getClassName().startsWith("whytest.")
                        && !startsWithAny(frame.getClassName(), passedOver))));
    }

    private static Class<?> classOfFirst(Stream<StackFrame> frames) {
        return frames.findFirst().map(StackFrame::getDeclaringClass).orElse(null);
    }

    static boolean hasProjectFrame() {
        return WALKER.walk(frames -> frames.anyMatch(frame -> originOf(frame.getDeclaringClass()) == Origin.PROJECT));
    }

    /** Whether a class loader is at work, and has called none of the project's code since. */
    static boolean isLoadingClass() {
        return WALKER.walk(frames -> frames.takeWhile(frame -> originOf(frame.getDeclaringClass()) != Origin.PROJECT)
                .anyMatch(frame -> ClassLoader.class.isAssignableFrom(frame.getDeclaringClass())
                        && !frame.getMethodName().contains("Resource")));
    }

    /** The project's method that has just been entered, if a library has called it. Otherwise null. */
    static StackFrame calledByLibrary() {
        return WALKER.walk(frames -> {
            var outwards = frames.filter(CallStack::isOutsideJdk).iterator();
            StackFrame callee = outwards.hasNext() ? outwards.next() : null;
            while (outwards.hasNext()) {
                StackFrame frame = outwards.next();
                Origin origin = originOf(frame.getDeclaringClass());
                // The compiler puts a bridge of the same name before a generic method.
                if (origin != Origin.PROJECT || !frame.getMethodName().equals(callee.getMethodName())) {
                    return origin == Origin.LIBRARY ? callee : null;
                }
            }
            return null;
        });
    }

    /**
     * Frames of libraries, from the innermost out to the nearest frame of the project. That one is {@code end}, which
     * is null if there is none.
     */
    record LibraryFrames(List<StackTraceElement> frames, StackTraceElement end) {
        /** This thread's. {@code callee} names the project's method on top of the stack, if there is one. */
        static LibraryFrames here(String callee) {
            return of(new Throwable().getStackTrace(), callee);
        }

        static LibraryFrames of(StackTraceElement[] stack, String callee) {
            List<StackTraceElement> frames = new ArrayList<>();
            for (StackTraceElement frame : stack) {
                Origin origin = originOf(frame.getClassName(), frame.getModuleName());
                boolean isCallee = frames.isEmpty() && frame.getMethodName().equals(callee);
                if (origin == Origin.PROJECT && !isCallee) {
                    return new LibraryFrames(frames, frame);
                } else if (origin == Origin.LIBRARY && frame.getClassName().indexOf('/') < 0) {
                    frames.add(frame);
                }
            }
            return new LibraryFrames(frames, null);
        }

        /** Those of the test's thread, if this thread only works for it, as a pool's does. Otherwise null. */
        LibraryFrames ofWaitingThread() {
            Thread waiting = end == null ? Activities.threadServed() : null;
            return waiting == null ? null : of(waiting.getStackTrace(), null);
        }
    }
}
