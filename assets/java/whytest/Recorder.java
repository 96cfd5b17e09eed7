package whytest;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Starts the recorder, and holds the state that its parts share.
 *
 * <p>A JVM that loads neither JUnit nor the project's classes does almost no work for the recorder.
 */
public final class Recorder {
    /** The run's temporary folder, with the socket and the files that whytest has written. */
    static Path scratch;
    /** This JVM's child id, if a test has started it. Otherwise empty. */
    static String childId;
    /** The error that makes this JVM's traces incomplete, or null. */
    static volatile String failure;
    static volatile boolean isWatchingRuntime;

    static Instrumentation instrumentation;

    private Recorder() {}

    public static void start(File folder, String id, Instrumentation given) {
        scratch = folder.toPath();
        childId = id;
        instrumentation = given;
        BuildTools.prepare();
        // A retransforming transformer runs after JaCoCo's, which must see each class as it was compiled.
        instrumentation.addTransformer(new ClassTransformer(), true);
        if (isChild()) {
            watchRuntime();
        }
    }

    static boolean isChild() {
        return !childId.isEmpty();
    }

    /** The folder of the agent's own files. */
    static Path home() {
        return Project.get().agent;
    }

    /** ASM has a loader of its own, so that the project may have another version. */
    static Weaver weaver() {
        return Loaded.WEAVER;
    }

    private static final class Loaded {
        static final Weaver WEAVER = load();

        private static Weaver load() {
            try {
                List<URL> path = new ArrayList<>();
                for (String part : List.of("weave", "asm.jar", "asm-tree.jar")) {
                    path.add(home().resolve(part).toUri().toURL());
                }
                ClassLoader loader = new URLClassLoader(path.toArray(new URL[0]), null);
                return (Weaver) loader.loadClass("whytest.weave.AsmWeaver").getConstructor().newInstance();
            } catch (IOException | ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        }
    }

    /** Hooks the JDK's classes for files, resources, reflection, the environment and processes. */
    static synchronized void watchRuntime() {
        if (isWatchingRuntime) {
            return;
        }
        // Load every class that the hooks and the weaver need now, as loading one from inside a hook could recurse.
        weaver();
        try {
            for (Class<?> own : List.of(Activities.class, Callbacks.class, CallStack.class, ChildProcesses.class,
                    ClassFileTracker.class, Discovery.class, EnvironmentTracker.class, FileTracker.class,
                    Holders.class, LibraryProbes.class, Notes.class, OutsideFiles.class, ReflectionTracker.class,
                    Resources.class, ThreadLog.class, BuildFiles.class, LibraryUse.class, Location.class)) {
                Class.forName(own.getName());
            }
            CallStack.caller();
            BuildFiles.rememberProperties();
            isWatchingRuntime = true;
            // A class that is not loaded yet gets its hooks when it is.
            List<Class<?>> types = new ArrayList<>();
            for (Class<?> type : instrumentation.getAllLoadedClasses()) {
                if (type.getClassLoader() == null && Hook.of(type.getName().replace('.', '/')) != null) {
                    types.add(type);
                }
            }
            instrumentation.retransformClasses(types.toArray(new Class<?>[0]));
        } catch (ClassNotFoundException | UnmodifiableClassException error) {
            fail(error);
        }
    }

    /** Lets the recorder read the private fields of a class in a named module. */
    static void open(Class<?> type) {
        Module module = type.getModule();
        Module own = Recorder.class.getModule();
        if (!module.isOpen(type.getPackageName(), own)) {
            Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(own));
            instrumentation.redefineModule(module, Set.of(), Map.of(), opens, Set.of(), Map.of());
        }
    }

    static void fail(Throwable error) {
        boolean isFirst = failure == null;
        failure = "the recorder met " + error;
        if (isFirst) {
            // Bypass System.err, which a test may be capturing.
            error.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
        }
    }

    /**
     * Reads a file that whytest has written for this run, as records of three fields. A missing file has no records.
     */
    static List<String[]> readRecords(String name) {
        List<String[]> records = new ArrayList<>();
        try {
            Path file = scratch.resolve(name);
            byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
            String[] fields = new String(bytes, StandardCharsets.UTF_8).split("\0", -1);
            for (int at = 0; at + 3 <= fields.length; at += 3) {
                records.add(new String[] {fields[at], fields[at + 1], fields[at + 2]});
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return records;
    }

    /** Creates a marker file that all JVMs of the run can see. Returns whether this call was the first to do so. */
    static boolean createMarker(String name) {
        try {
            return scratch.resolve(name).toFile().createNewFile();
        } catch (IOException runIsOver) {
            return false;
        }
    }
}
