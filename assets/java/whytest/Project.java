package whytest;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The project's files, as whytest has listed them. Paths are relative to the root, and those of folders end in a slash.
 */
final class Project {
    String root = "";
    Path agent;
    /** The folders that have a build file. */
    final List<String> modules = new ArrayList<>();
    /** The modules from which this JVM has loaded classes. */
    final Set<String> modulesInUse = ConcurrentHashMap.newKeySet();
    /** The folders that packages start in. */
    final Set<String> sourceRoots = new HashSet<>();
    final Set<String> testCode = new HashSet<>();
    /** The files that are not Java source. */
    final Set<String> files = new HashSet<>();
    /** The source of each class that has been loaded, by its binary name. */
    final Map<String, String> loaded = new ConcurrentHashMap<>();
    /** The bytes of each of those classes. */
    final Map<String, byte[]> classFiles = new ConcurrentHashMap<>();
    /** The folders that they were loaded from. */
    final Set<String> classFolders = ConcurrentHashMap.newKeySet();
    /** The environment variables that the build files name. */
    final List<String> buildVariables = new ArrayList<>();

    /**
     * Source paths by package and file name, such as {@code bank/Account.java}. Several modules may have the same one.
     */
    private final Map<String, List<String>> sources = new HashMap<>();
    /** Maps the target of each link that leads out of the project to the link's path in the project. */
    private final Map<String, String> links = new HashMap<>();
    private final Set<String> packages = new HashSet<>();

    private static final class Holder {
        static final Project PROJECT = new Project();
    }

    static Project get() {
        return Holder.PROJECT;
    }

    private Project() {
        for (String[] record : Recorder.readRecords("project")) {
            switch (record[0]) {
                case "root" -> root = record[1];
                case "agent" -> agent = Path.of(record[1]);
                case "module" -> modules.add(record[1]);
                case "file" -> files.add(record[1]);
                case "link" -> links.put(record[1], record[2]);
                case "variable" -> buildVariables.add(record[1]);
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

    /** Whether a class is in one of the project's packages, or in one below. */
    boolean isInOwnPackages(String internalName) {
        for (int end = internalName.indexOf('/'); end >= 0; end = internalName.indexOf('/', end + 1)) {
            if (packages.contains(internalName.substring(0, end + 1))) {
                return true;
            }
        }
        return hasPackageOf(internalName);
    }

    boolean isFolder(String path) {
        return new File(root + path).isDirectory();
    }

    /** The path on the class path of a file in a folder that the project's classes were loaded from, or null. */
    String inClassFolder(String path) {
        for (String folder : classFolders) {
            if ((path + "/").startsWith(folder)) {
                return path.substring(Math.min(folder.length(), path.length()));
            }
        }
        return null;
    }

    /** Whether the class file of one of the project's classes has the name of another class in it. */
    boolean names(String user, Class<?> named) {
        byte[] bytes = classFiles.get(user);
        String text = bytes == null ? "" : new String(bytes, StandardCharsets.ISO_8859_1);
        String name = named.getName().replace('.', '/');
        // A name stands in a descriptor, or by itself after its length.
        return text.contains("L" + name + ";") || text.contains((char) name.length() + name);
    }

    /** Makes a path relative to the root. Returns null for a path outside the project. */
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

    /** The innermost module that holds the path. */
    String moduleOf(String path) {
        String found = "";
        for (String module : modules) {
            if (path.startsWith(module) && module.length() > found.length()) {
                found = module;
            }
        }
        return found;
    }

    /**
     * Of the sources with this package and file name, the one nearest to the class's location. Null if there is none.
     */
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

    /**
     * Guesses a class's source from the name of its class file. This fails for a second top-level class in one source.
     */
    String likelySource(String classFile, String location) {
        return source(classFile.replaceFirst("(\\$.*)?\\.class$", ".java"), location);
    }

    /** The source of a class. If its name does not tell, as for a second class in one file, all of its package. */
    List<String> sourcesOf(String internalName, String location) {
        String known = loaded.get(internalName.replace('/', '.'));
        String likely = known == null ? likelySource(internalName + ".class", location) : known;
        if (likely != null) {
            return List.of(likely);
        }
        List<String> paths = new ArrayList<>();
        for (String name : sources.keySet()) {
            if (folderOf(name).equals(folderOf(internalName))) {
                paths.add(source(name, location));
            }
        }
        return paths;
    }

    /** The folder of a source, and those above it as far as the one that its package starts in. */
    List<String> packageFoldersOf(String source) {
        List<String> folders = new ArrayList<>();
        for (String folder = folderOf(source); !folder.isEmpty();) {
            folders.add(folder);
            folder = sourceRoots.contains(folder) ? "" : folderOf(folder.substring(0, folder.length() - 1));
        }
        return folders;
    }

    /** The start of the ids of a class's tests, such as {@code src/test/java/ATest.java::ATest::Inner}. */
    String idOf(Class<?> type) {
        String name = type.getName();
        String own = name.substring(name.lastIndexOf('.') + 1);
        String file = loaded.get(name);
        return file == null ? name : file + "::" + own.replace("$", "::");
    }
}
