package whytest;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reports the project's files that a test reads or writes. Reading a copy in the build's output counts as reading the
 * original.
 */
final class FileTracker {
    private static final Pattern OUTPUT = Pattern.compile("(target|build|\\.gradle|\\.git|\\.whytest)(/.*)?");
    private static final Pattern ON_CLASS_PATH =
            Pattern.compile("(?:target/(?:test-)?classes|build/(?:classes/[^/]+|resources)/[^/]+)(?:/(.*))?");
    private static final Map<String, Set<String>> ORIGINALS = new ConcurrentHashMap<>();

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
        String inModule = path.substring(Project.get().moduleOf(path).length());
        Matcher copy = ON_CLASS_PATH.matcher(inModule);
        if (copy.matches() && path.endsWith(".class") && SpringContexts.isBuilding()) {
            SpringContexts.scan(copy.group(1), path);
        } else if (copy.matches()) {
            resource(copy.group(1) == null ? "" : copy.group(1));
        } else if (!OUTPUT.matcher(inModule).matches()) {
            String name = isFolder(path) ? (path.isEmpty() ? "." : path) + "/" : path;
            Activities.note("read", name);
            Activities.note("saw", name + "\0" + fingerprint(new File(Project.get().root + path)));
        }
    }

    /**
     * A fingerprint that changes with every save, which whytest compares after the run. docs/architecture.md gives its
     * form.
     */
    private static String fingerprint(File file) {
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

    private static String relative(Object file) {
        try {
            String absolute = Path.of(String.valueOf(file)).toAbsolutePath().normalize().toString();
            return Project.get().relative(absolute);
        } catch (InvalidPathException invalid) {
            return null;
        }
    }

    private static boolean isFolder(String path) {
        return new File(Project.get().root + path).isDirectory();
    }

    static void resource(String name) {
        if (name != null && !name.endsWith(".class") && !name.contains("\0")) {
            String plain = name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
            String key = Project.get().modulesInUse.size() + " " + plain;
            ORIGINALS.computeIfAbsent(key, unused -> originals(plain)).forEach(path -> Activities.note("read", path));
        }
    }

    /** The project's paths that hold a class path resource, or where a new file would become that resource. */
    private static Set<String> originals(String name) {
        Project project = Project.get();
        Set<String> found = new TreeSet<>();
        for (String file : project.files) {
            if (file.endsWith("/" + name)) {
                found.add(file);
            }
        }
        Set<String> roots = new TreeSet<>(project.sourceRoots);
        for (String module : project.modules) {
            for (String root : List.of(module + "src/main/resources/", module + "src/test/resources/")) {
                roots.add(root);
                if (project.modulesInUse.contains(module) && !name.isEmpty() && !isFolder(root + name)) {
                    found.add(root + name);
                }
            }
        }
        for (String root : roots) {
            if (isFolder(root + name) && !(root + name).isEmpty()) {
                found.add(root + (name.isEmpty() ? "" : name + "/"));
            }
        }
        return found;
    }

    /** Reports a resource bundle's files on every lookup, because the JDK reads them only once and caches them. */
    static void bundle(String name) {
        String start = "/" + String.valueOf(name).replace('.', '/');
        for (String file : Project.get().files) {
            if (file.endsWith(".properties") && file.contains(start)) {
                Activities.note("read", file);
                Activities.note("read", Project.folderOf(file));
            }
        }
    }
}
