package whytest;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Reports the files that a test reads, writes or looks for. Reading a copy in the build's output counts as reading the
 * original.
 */
final class FileTracker {
    private static final Pattern OUTPUT = Pattern.compile("(target|build|\\.gradle|\\.git|\\.whytest)(/.*)?");
    private static final Pattern ON_CLASS_PATH =
            Pattern.compile("(?:target/(?:test-)?classes|build/(?:classes/[^/]+|resources)/[^/]+)(?:/(.*))?");

    private static final String MANIFEST = "META-INF/MANIFEST.MF";
    private static final Set<String> WRITTEN = ConcurrentHashMap.newKeySet();
    /** The bit in {@code RandomAccessFile}'s internal mode that allows writing. */
    private static final int READ_AND_WRITE = 2;

    private FileTracker() {}

    /** Reports an opened file, which is a {@code String}, a {@code File} or a {@code Path}. */
    static void open(Object file, Object options) {
        if (options instanceof Set<?> given
                && (given.contains(StandardOpenOption.WRITE) || given.contains(StandardOpenOption.APPEND))) {
            write(file);
            if (!given.contains(StandardOpenOption.READ)) {
                return;
            }
        } else if (options instanceof Integer mode && (mode & READ_AND_WRITE) != 0) {
            write(file);
        } else if (options instanceof Path copy) {
            write(copy);
        }
        String path = relative(file);
        if (path == null) {
            return;
        }
        Project project = Project.get();
        String copy = onClassPath(path);
        if (copy != null && path.endsWith(".class")) {
            ClassFileTracker.onOpen(copy, project.root + path);
        } else if (copy != null) {
            Resources.onLookup(copy);
        } else if (!isOutput(path) && !isOutsideJar(path)) {
            String name = project.isFolder(path) ? (path.isEmpty() ? "." : path) + "/" : path;
            if (path.endsWith(".class") && CallStack.isLoadingClass()) {
                // Such a class has no probes, so any later test may run it unseen.
                Activities.noteForSession("read", name);
            }
            Notes.report("read", name);
            Activities.note("saw", name + "\0" + fingerprint(new File(project.root + path)));
        } else if (isOutput(path) && !WRITTEN.contains(path) && !CallStack.isLoadingClass()) {
            BuildFiles.report();
        }
    }

    /** Reports a look at a file's size, which an edit may change. */
    static void measure(Object file) {
        if (!String.valueOf(file).endsWith(".class")) {
            open(file, null);
        }
    }

    /** Reports an entry that is read from a jar, if the build has made that jar. */
    static void openEntry(ZipFile jar, ZipEntry entry) {
        String path = entry == null ? null : Project.get().relative(new File(jar.getName()).getAbsolutePath());
        if (path == null || !isOutput(path)) {
            if (entry != null && !entry.getName().endsWith(".class") && !entry.getName().equals(MANIFEST)) {
                LibraryUse.onReach(jar.getName());
            }
            return;
        }
        if (entry.getName().endsWith(".class")) {
            ClassFileTracker.onOpen(entry.getName(), Project.get().root + path);
        } else if (!entry.getName().equals(MANIFEST)) {
            Resources.onLookup(entry.getName());
        }
    }

    /** Reports a look at whether a path exists. */
    static void look(Object file) {
        String given = String.valueOf(file);
        boolean isOfClassLoader = given.endsWith(".class") || given.endsWith(".jar") && given.startsWith("/");
        String path = isOfClassLoader ? null : relative(file);
        if (path == null || path.isEmpty()) {
            return;
        }
        String copy = onClassPath(path);
        if (copy == null && !isOutput(path)) {
            Notes.reportLookup("path", path);
        } else if (copy != null && !copy.equals(ThreadLog.current().resource) && !Project.get().isFolder(path)) {
            Resources.onLook(copy);
        }
    }

    /** {@link OutsideFiles} reports these. */
    private static boolean isOutsideJar(String path) {
        return path.startsWith("../") && path.endsWith(".jar");
    }

    private static String inModule(String path) {
        return path.substring(Project.get().moduleOf(path).length());
    }

    static boolean isOutput(String path) {
        return OUTPUT.matcher(inModule(path)).matches();
    }

    /** The path on the class path of something that the build has put there, or null. */
    private static String onClassPath(String path) {
        Matcher copy = ON_CLASS_PATH.matcher(inModule(path));
        if (copy.matches()) {
            return copy.group(1) == null ? "" : copy.group(1);
        }
        return Project.get().inClassFolder(path);
    }

    /** A fingerprint that changes with every save, in the form of the note {@code saw}. */
    static String fingerprint(File file) {
        String[] names = file.list();
        if (names != null) {
            return "/" + String.join("/", names);
        } else if (!file.isFile()) {
            return "";
        }
        try {
            Map<String, Object> status = Files.readAttributes(file.toPath(), "unix:ino,size,ctime");
            long changed = ((FileTime) status.get("ctime")).to(TimeUnit.NANOSECONDS);
            return Long.toUnsignedString((Long) status.get("ino")) + " " + status.get("size") + " " + changed;
        } catch (IOException hasGone) {
            return "";
        }
    }

    static void write(Object file) {
        String path = relative(file);
        if (path != null) {
            WRITTEN.add(path);
            Activities.note("wrote", path);
        }
    }

    /** Reports a move, or a deletion if {@code target} is no file. */
    static void move(Object file, Object target) {
        write(file);
        if (target instanceof File || target instanceof Path) {
            write(target);
        }
    }

    /** The path from the project's root, or null if the file is not followed. */
    static String relative(Object file) {
        try {
            String given = String.valueOf(file);
            Path whole = Path.of(given).toAbsolutePath();
            Path plain = whole.normalize();
            String inside = Project.get().relative(plain.toString());
            boolean isNamedUpwards = given.contains("../") && whole.startsWith(Project.get().root);
            return inside == null ? OutsideFiles.relative(plain, isNamedUpwards) : inside;
        } catch (InvalidPathException invalid) {
            return null;
        }
    }
}
