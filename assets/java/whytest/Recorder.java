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

/** What all parts share. A JVM that meets neither JUnit nor the project's classes does next to nothing. */
public final class Recorder {
    static Path scratch;
    /** Empty unless a test has started this JVM. */
    static String ticket;
    /** Why no trace of this JVM can be trusted, if anything has gone wrong. */
    static volatile String trouble;
    static volatile boolean isWatchingRuntime;

    private static Instrumentation instrumentation;

    private Recorder() {}

    public static void start(File folder, String childTicket, Instrumentation given) {
        scratch = folder.toPath();
        ticket = childTicket;
        instrumentation = given;
        Builds.prepare();
        // One that can retransform runs after JaCoCo's, which must see a class as it was compiled.
        instrumentation.addTransformer(new Classes(), true);
        if (isChild()) {
            watchRuntime();
        }
    }

    static boolean isChild() {
        return !ticket.isEmpty();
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

    /** Hooks the JDK's classes for files, resources, reflection and processes. */
    static synchronized void watchRuntime() {
        if (isWatchingRuntime) {
            return;
        }
        // Nothing that the hooks or the weaver need may still be loading once the hooks are in.
        weaver();
        try {
            List<Class<?>> types = new ArrayList<>();
            for (String name : Hook.BY_OWNER.keySet()) {
                if (Hook.isInRuntime(name)) {
                    types.add(Class.forName(name.replace('/', '.'), false, null));
                }
            }
            for (Class<?> own : List.of(Inputs.class, Reflection.class, Spring.class, Activities.class, Lane.class)) {
                Class.forName(own.getName());
            }
            isWatchingRuntime = true;
            instrumentation.retransformClasses(types.toArray(new Class<?>[0]));
        } catch (ClassNotFoundException | UnmodifiableClassException error) {
            fail(error);
        }
    }

    static void fail(Throwable error) {
        boolean isFirst = trouble == null;
        trouble = "the recorder met " + error;
        if (isFirst) {
            // Tests may watch System.err.
            error.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
        }
    }

    /** A file that whytest has written for this run, as triples of fields. Empty if there is none. */
    static List<String[]> records(String name) {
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

    /** Makes a mark that all JVMs of the run share. Tells whether it is new. */
    static boolean claim(String mark) {
        try {
            return scratch.resolve(mark).toFile().createNewFile();
        } catch (IOException runIsOver) {
            return false;
        }
    }
}
