package whytest;

import java.util.List;
import whytest.CallStack.LibraryFrames;
import whytest.CallStack.Origin;

/**
 * Reports what the running code depends on: for the open activity, and for the {@link Holders holders} on the stack.
 *
 * <p>Reading a whole stack is slow. So when one caller repeats itself in an activity, only some of its stacks are read.
 */
final class Notes {
    private static final int FIRST_STACKS = 4;
    private static final int FIRST_NOTES = 1000;
    private static final int THEN_EVERY = 64;

    private Notes() {}

    static void report(String key, String value) {
        report(key, List.of(value));
    }

    static void report(String key, List<String> values) {
        if (values.isEmpty() || !isDue(key + " " + values.get(0))) {
            return;
        }
        Discovery search = key.equals("read") ? Discovery.current() : null;
        LibraryFrames stack = search == null ? null : LibraryFrames.here(null);
        if (stack != null && stack.end() == null) {
            values.forEach(path -> search.addRead(path, Holders.of(stack)));
            return;
        }
        values.forEach(value -> Activities.note(key, value));
        if (needsStack(values.get(0))) {
            List<String> holders = Holders.of(LibraryFrames.here(null));
            values.forEach(value -> Holders.keep(holders, key, value));
        }
    }

    /**
     * Reports a name that was looked up, such as a variable's. A framework tries thousands, too many to list for each
     * holder. So the library as a whole keeps them, and the holders rely on that.
     */
    static void reportLookup(String key, String name) {
        if (!isDue(key + " " + name)) {
            return;
        }
        Activities.note(key, name);
        Class<?> caller = CallStack.caller();
        if (CallStack.originOf(caller) == Origin.LIBRARY && !Recorder.isChild()) {
            String library = libraryOf(caller.getName());
            Holders.keep(library, key, name);
            if (isSampled(key + " by " + caller.getName(), FIRST_STACKS)) {
                Holders.keep(Holders.of(LibraryFrames.here(null)), "inherit", Holders.workOf(library));
            }
        }
    }

    /** {@code org.thymeleaf} for {@code org.thymeleaf.engine.TemplateManager}. */
    private static String libraryOf(String className) {
        int first = className.indexOf('.');
        int end = Math.max(first, className.indexOf('.', first + 1));
        return end < 0 ? className : className.substring(0, end);
    }

    /** Whether to attend to something that a loop may repeat a million times. */
    static boolean isDue(String event) {
        return isSampled(event, FIRST_NOTES);
    }

    /** Whether to look for the holders of something that the caller is doing. */
    static boolean needsStack(String subject) {
        Class<?> caller = CallStack.caller();
        return caller != null && CallStack.originOf(caller) != Origin.PROJECT
                && isSampled(subject + " by " + caller.getName(), FIRST_STACKS);
    }

    private static boolean isSampled(String event, int first) {
        int count = ThreadLog.current().count(event);
        return count <= first || count % THEN_EVERY == 0;
    }
}
