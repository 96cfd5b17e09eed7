package whytest;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import whytest.CallStack.LibraryFrames;

/**
 * Reports the project's class files that are read as data, and not by a class loader.
 *
 * <p>That counts as reading the source, as ArchUnit's rules depend on every line. But a scan for components skips the
 * methods' code. Where the parser shows that, the reader depends only on the class's declarations. The parsers that
 * show it are the JDK's and any copy of ASM.
 */
final class ClassFileTracker {
    private static final Set<String> OPENED = ConcurrentHashMap.newKeySet();

    /** The class file that a thread has opened last. */
    static final class Opened {
        private final String name;
        private final List<String> sources;
        private final List<String> holders;
        private Object parser;

        private Opened(String name, List<String> sources, List<String> holders) {
            this.name = name;
            this.sources = sources;
            this.holders = holders;
        }

        private void report(String key, String value) {
            Activities.note(key, value);
            Holders.keep(holders, key, value);
        }

        private void reportCode() {
            sources.forEach(source -> report("read", source));
        }
    }

    private ClassFileTracker() {}

    /** {@code file} is its path on the class path, and {@code location} the folder or the jar that it is in. */
    static void onOpen(String file, String location) {
        if (CallStack.isLoadingClass()) {
            return;
        }
        ThreadLog log = ThreadLog.current();
        String name = file.substring(0, file.length() - ".class".length());
        // One of the JDK's hooked methods may call another.
        if (log.classFile != null && log.classFile.parser == null && log.classFile.name.equals(name)) {
            return;
        }
        settle(log);
        List<String> sources = Project.get().sourcesOf(name, location);
        log.classFile = new Opened(name, sources, Holders.of(LibraryFrames.here(null)));
        OPENED.add(name);
        synchronized (Channel.LOCK) {
            log.register();
        }
        if (location.endsWith(".jar")) {
            // A jar's list of entries is read only once, so a scan of it shows in nothing else.
            for (String source : sources) {
                Project.get().packageFoldersOf(source).forEach(folder -> log.classFile.report("read", folder));
            }
        }
    }

    /** A file that no known parser has taken counts whole. Called before the thread goes on to anything else. */
    static void settle(ThreadLog log) {
        Opened opened = log.classFile;
        log.classFile = null;
        if (opened != null && opened.parser == null) {
            opened.reportCode();
        }
    }

    /** {@code name} is null if the parser does not know it yet. */
    static void onParse(Object parser, String name) {
        Opened opened = ThreadLog.current().classFile;
        if (opened != null && opened.parser == null && (name == null || name.equals(opened.name))) {
            opened.parser = parser;
            for (String source : opened.sources) {
                ReflectionTracker.addDefinition(source);
                opened.report("inherit", "import " + source);
            }
        }
    }

    static void onAsmParse(Object reader) {
        if (ThreadLog.current().classFile != null) {
            try {
                onParse(reader, (String) ReflectiveCalls.call(reader, "getClassName"));
            } catch (IllegalStateException notAsm) {
                // The file then counts whole.
            }
        }
    }

    static void onAsmCode(Object reader) {
        ThreadLog log = ThreadLog.current();
        if (log.classFile != null && log.classFile.parser == reader) {
            log.classFile.reportCode();
            log.classFile = null;
        }
    }

    /** The JDK parses lazily, so a method's code may be asked for long after its file was read. */
    static void onJdkCode(Object code) {
        Object method = ReflectiveCalls.call(code, "parent");
        Object type = method == null ? null : ReflectiveCalls.call(method, "parent");
        if (type != null && !OPENED.isEmpty()) {
            String name = (String) ReflectiveCalls.call(ReflectiveCalls.call(type, "thisClass"), "asInternalName");
            if (OPENED.contains(name)) {
                Notes.report("read", Project.get().sourcesOf(name, ""));
            }
        }
    }

    /** Reports where the source would lie of a class that was not found. */
    static void onMissing(String binaryName) {
        if (binaryName == null || !binaryName.matches("[\\w.]+")) {
            return;
        }
        Project project = Project.get();
        String name = binaryName.replace('.', '/');
        boolean mayBeOwn = project.isInOwnPackages(name) && project.source(name + ".java", "") == null;
        if (mayBeOwn) {
            project.sourceRoots.forEach(root -> Notes.reportLookup("path", root + name + ".java"));
        }
    }
}
