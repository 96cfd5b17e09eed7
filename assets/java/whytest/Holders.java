package whytest;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import whytest.CallStack.LibraryFrames;

/**
 * Follows what a library does for one test and may keep for later ones.
 *
 * <p>When a library reads a template, any of its classes on the stack may have the cache. Each becomes a <i>holder</i>
 * of that read, and a later test that enters a holder relies on all that it holds.
 */
final class Holders {
    private static final Set<String> SENT = ConcurrentHashMap.newKeySet();

    private Holders() {}

    /** The classes that may keep what this thread is doing now. */
    static List<String> of(LibraryFrames stack) {
        if (Recorder.isChild()) {
            return List.of();
        }
        List<StackTraceElement> frames = new ArrayList<>(stack.frames());
        LibraryFrames waiting = frames.isEmpty() ? null : stack.ofWaitingThread();
        if (waiting != null) {
            frames.addAll(waiting.frames());
        }
        Set<String> classes = new LinkedHashSet<>();
        for (StackTraceElement frame : frames) {
            if (!CallStack.isGenerated(frame.getClassName())) {
                classes.add(frame.getClassName());
            }
        }
        return List.copyOf(classes);
    }

    static void keep(List<String> classes, String key, String value) {
        Activity activity = ThreadLog.current().innermost();
        if (activity != null && !classes.isEmpty()) {
            activity.outermostHolder = classes.get(classes.size() - 1);
        }
        for (String holder : classes) {
            LibraryProbes.watch(holder);
            keep(holder, key, value);
        }
    }

    /** Adds a note to a holder's shared work. */
    static void keep(String holder, String key, String value) {
        String note = holder + "\0" + key + "\0" + value;
        if (SENT.add(note)) {
            Activities.noteForSession("kept", note);
        }
    }

    static String workOf(String holder) {
        return "library " + holder;
    }

    static void relyOn(String holder) {
        if (Activities.areParallel) {
            // All threads share the probes, so any open test may be the one that has entered.
            Activities.noteForOpen("inherit", workOf(holder));
        } else {
            Activities.note("inherit", workOf(holder));
        }
    }

    /** Reports what the open activities rely on, and watches the new holders from now on. */
    static void settle() {
        List<String> unseen = LibraryProbes.unseen();
        unseen.forEach(holder -> Activities.noteForOpen("inherit", workOf(holder)));
        Callbacks.settle(Set.copyOf(unseen));
        LibraryProbes.addProbes();
        LibraryProbes.forgetEntries();
        LibraryProbes.forgetCalls();
    }
}
