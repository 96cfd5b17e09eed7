package whytest;

/** Reports the loading of native code, which may read any of the project's files unseen. */
final class NativeCode {
    private NativeCode() {}

    /** {@code library} is a path, or a name to look for. The JDK's own libraries read nothing of the project's. */
    static void onLoad(Class<?> loader, Object library) {
        CallStack.Origin origin = CallStack.originOf(loader);
        if (origin == CallStack.Origin.PROJECT || origin == CallStack.Origin.LIBRARY) {
            Notes.report("unseen", "native");
            if (String.valueOf(library).contains("/")) {
                FileTracker.open(library, null);
            }
        }
    }
}
