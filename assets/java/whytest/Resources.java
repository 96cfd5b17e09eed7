package whytest;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Reports the project's files that stand behind a resource on the class path. */
final class Resources {
    /** The paths that hold a resource, and those where a new file would become it. */
    private record Originals(List<String> present, List<String> absent) {}

    private static final Map<String, Originals> ORIGINALS = new ConcurrentHashMap<>();

    private Resources() {}

    static void onLookup(String name) {
        if (name != null && !name.endsWith(".class") && !name.contains("\0")) {
            String plain = plain(name);
            ThreadLog.current().resource = plain;
            Originals originals = originalsOf(plain);
            if (plain.startsWith("META-INF/services/java.")) {
                // The JDK looks for its own services once, and its classes cannot be holders.
                originals.present().forEach(path -> Activities.noteForSession("read", path));
                originals.absent().forEach(path -> Activities.noteForSession("read", path));
            }
            Notes.report("read", originals.present());
            originals.absent().forEach(path -> Notes.reportLookup("read", path));
            BuildFiles.onResource(plain, originals.present());
        }
    }

    /** Reports a look at whether a resource's copy exists, as a walk over the build's output takes. */
    static void onLook(String name) {
        Originals originals = originalsOf(name);
        originals.present().forEach(path -> Notes.reportLookup("path", path));
        originals.absent().forEach(path -> Notes.reportLookup("path", path));
    }

    private static Originals originalsOf(String name) {
        return ORIGINALS.computeIfAbsent(Project.get().modulesInUse.size() + " " + name, unused -> find(name));
    }

    /** The name without {@code .}, {@code ..} and needless slashes. */
    private static String plain(String name) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : name.split("/")) {
            if (part.equals("..")) {
                parts.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return String.join("/", parts);
    }

    private static Originals find(String name) {
        Project project = Project.get();
        Set<String> present = new TreeSet<>();
        Set<String> absent = new TreeSet<>();
        for (String file : project.files) {
            if (file.endsWith("/" + name)) {
                present.add(file);
            }
        }
        Set<String> roots = new TreeSet<>(project.sourceRoots);
        for (String module : project.modules) {
            for (String root : List.of(module + "src/main/resources/", module + "src/test/resources/")) {
                roots.add(root);
                if (project.modulesInUse.contains(module) && !name.isEmpty() && !project.isFolder(root + name)) {
                    absent.add(root + name);
                }
            }
        }
        for (String root : roots) {
            if (project.isFolder(root + name) && !(root + name).isEmpty()) {
                present.add(root + (name.isEmpty() ? "" : name + "/"));
            }
        }
        absent.removeAll(present);
        return new Originals(List.copyOf(present), List.copyOf(absent));
    }

    /** Reports a resource bundle's files on every lookup, because the JDK reads them only once and caches them. */
    static void onBundle(String name) {
        String start = "/" + String.valueOf(name).replace('.', '/');
        Set<String> paths = new TreeSet<>();
        for (String file : Project.get().files) {
            if (file.endsWith(".properties") && file.contains(start)) {
                paths.add(file);
                paths.add(Project.folderOf(file));
            }
        }
        Notes.report("read", List.copyOf(paths));
        onLookup(start.substring(1) + ".properties");
    }
}
