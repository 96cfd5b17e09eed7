package whytest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The project's files, as whytest has listed them. Their paths start at its root, and a folder's ends in a slash. */
final class Project {
    String root = "";
    Path agent;
    /** The folders that have a build file. */
    final List<String> modules = new ArrayList<>();
    /** Those whose classes this JVM has loaded. */
    final Set<String> modulesInUse = ConcurrentHashMap.newKeySet();
    /** The folders that packages start in. */
    final Set<String> sourceRoots = new HashSet<>();
    final Set<String> testCode = new HashSet<>();
    /** All that is no source. */
    final Set<String> files = new HashSet<>();
    /** The source of each class that has been loaded, by its binary name. */
    final Map<String, String> loaded = new ConcurrentHashMap<>();

    /** By their package and file name, which several modules may share. */
    private final Map<String, List<String>> sources = new HashMap<>();
    /** The project's names for the places outside it that its links lead to. */
    private final Map<String, String> links = new HashMap<>();
    private final Set<String> packages = new HashSet<>();

    private static final class Holder {
        static final Project PROJECT = new Project();
    }

    static Project get() {
        return Holder.PROJECT;
    }

    private Project() {
        for (String[] record : Recorder.records("project")) {
            switch (record[0]) {
                case "root" -> root = record[1];
                case "agent" -> agent = Path.of(record[1]);
                case "module" -> modules.add(record[1]);
                case "file" -> files.add(record[1]);
                case "link" -> links.put(record[1], record[2]);
                case "test" -> testCode.add(record[1]);
                default -> addSource(record[1], record[2]);
            }
        }
    }

    private void addSource(String path, String name) {
        sources.putIfAbsent(name, new ArrayList<>());
        sources.get(name).add(path);
        packages.add(folderOf(name));
        if (path.endsWith(name)) {
            sourceRoots.add(path.substring(0, path.length() - name.length()));
        }
    }

    static String folderOf(String path) {
        return path.substring(0, path.lastIndexOf('/') + 1);
    }

    boolean hasPackageOf(String internalName) {
        return packages.contains(folderOf(internalName));
    }

    /** Null for a path outside the project. */
    String relative(String absolute) {
        if ((absolute + "/").startsWith(root)) {
            return absolute.substring(Math.min(root.length(), absolute.length()));
        }
        for (Map.Entry<String, String> link : links.entrySet()) {
            if ((absolute + "/").startsWith(link.getKey() + "/")) {
                return link.getValue() + absolute.substring(link.getKey().length());
            }
        }
        return null;
    }

    /** The innermost. */
    String moduleOf(String path) {
        String found = "";
        for (String module : modules) {
            found = path.startsWith(module) && module.length() > found.length() ? module : found;
        }
        return found;
    }

    /** The source that lies nearest to where its class was found, or null. */
    String source(String name, String location) {
        String best = null;
        int bestLength = -1;
        for (String path : sources.getOrDefault(name, List.of())) {
            String whole = root + path;
            int length = 0;
            while (length < whole.length() && location.startsWith(whole.substring(0, length + 1))) {
                length++;
            }
            if (length > bestLength) {
                best = path;
                bestLength = length;
            }
        }
        return best;
    }

    /** By the name of a class's file alone, which is wrong for a second class at the top of a source. */
    String likelySource(String classFile, String location) {
        return source(classFile.replaceFirst("(\\$.*)?\\.class$", ".java"), location);
    }

    /** How the ids of a class's tests start: its file, and its name within that. */
    String idOf(Class<?> type) {
        String name = type.getName();
        String own = name.substring(name.lastIndexOf('.') + 1);
        String file = loaded.get(name);
        return file == null ? name : file + "::" + own.replace("$", "::");
    }
}
