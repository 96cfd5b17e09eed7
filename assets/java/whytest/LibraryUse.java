package whytest;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import whytest.CallStack.Origin;

/**
 * Reports which jars each source file uses, so that a library's new version selects only their tests.
 *
 * <p>A source or a jar <i>leads to</i> a jar if one of its classes names a class of that jar, finds one by reflection,
 * or reads a resource there. Of a library, only the classes that were loaded count. A jar that the runner leads to, or
 * that was loaded though nothing leads to it, counts for all tests.
 */
final class LibraryUse {
    /** Stands for every jar. */
    static final String ANY = "jar *";

    private static final String SERVICES = "META-INF/services/";
    private static final List<String> JDK_PACKAGES = List.of("java", "jdk.", "sun.", "com.sun.", "org.w3c", "org.xml");
    /** Stands for what all tests use. */
    private static final Object ALL_TESTS = new Object();
    /** Each key and value is a jar's {@link Location}, a source's path, or {@link #ALL_TESTS}. */
    private static final Map<Object, Set<Object>> LEADS_TO = new ConcurrentHashMap<>();

    /** The jars that have each package. */
    private final Map<String, Set<Location>> byPackage = new HashMap<>();
    private final Set<Location> own = Location.ofProject();
    private final List<Location> jars = new ArrayList<>(Location.onClassPath());

    private LibraryUse() {
        jars.removeAll(own);
    }

    static void onFind(Class<?> found) {
        if (CallStack.originOf(found) == Origin.LIBRARY) {
            onReach(ClassTransformer.locationOf(found));
        }
    }

    /** Notes that the running code has taken a class or a resource from a jar. */
    static void onReach(String jar) {
        if (!jar.isEmpty() && Notes.isDue("reaches " + jar)) {
            Class<?> caller = CallStack.callerFromFile();
            String source = caller == null ? null : Project.get().loaded.get(caller.getName());
            String location = caller == null ? "" : ClassTransformer.locationOf(caller);
            link(source != null ? source : location.isEmpty() ? ALL_TESTS : Location.at(location), Location.at(jar));
        }
    }

    private static void link(Object from, Object to) {
        LEADS_TO.computeIfAbsent(from, unused -> ConcurrentHashMap.newKeySet()).add(to);
    }

    /** Called as the JVM exits. */
    static void report() {
        try {
            new LibraryUse().findAndReport();
        } catch (IOException | RuntimeException unreadable) {
            Activities.noteForSession("import", ANY);
            BuildFiles.reportForAll();
        }
    }

    private void findAndReport() throws IOException {
        indexJars();
        Set<String> sources = linkSources();
        Set<Object> unexplained = linkLoadedClasses();
        unexplained.removeAll(reachedFrom(sources));
        unexplained.add(ALL_TESTS);
        Set<Object> common = reachedFrom(unexplained);
        namesOf(common).forEach(name -> Activities.noteForSession("import", name));
        for (String source : Set.copyOf(Project.get().loaded.values())) {
            Set<Object> used = reachedFrom(List.of(source));
            used.removeAll(common);
            Activities.declareSharedWork("import " + source, "import", namesOf(used));
        }
    }

    private void indexJars() throws IOException {
        Map<Location, List<String>> services = new HashMap<>();
        for (Location jar : jars) {
            for (String file : jar.list()) {
                if (file.endsWith(".class")) {
                    byPackage.computeIfAbsent(Project.folderOf(file), unused -> new HashSet<>()).add(jar);
                } else if (file.startsWith(SERVICES)) {
                    services.computeIfAbsent(jar, unused -> new ArrayList<>()).add(file.substring(SERVICES.length()));
                }
            }
        }
        // Every name of a method would seem to be a class in the package with no name.
        byPackage.remove("");
        // A service of the JDK, such as a driver or an annotation processor, may work for any test.
        services.forEach((jar, types) -> types.forEach(type -> {
            Set<Location> users = byPackage.get(Project.folderOf(type.replace('.', '/')));
            if (users != null) {
                users.forEach(user -> link(user, jar));
            } else if (CallStack.startsWithAny(type, JDK_PACKAGES)) {
                link(ALL_TESTS, jar);
            }
        }));
    }

    private void linkNames(Object from, ConstantPool pool) {
        for (String name : pool.names) {
            byPackage.getOrDefault(Project.folderOf(name), Set.of()).forEach(jar -> link(from, jar));
        }
    }

    /** Follows all the project's classes, be they loaded or not, and returns their sources. */
    private Set<String> linkSources() throws IOException {
        Project project = Project.get();
        Map<String, String> withConstants = new HashMap<>();
        Map<String, Set<String>> named = new HashMap<>();
        for (Location location : own) {
            for (String file : location.list()) {
                if (!file.endsWith(".class") || file.endsWith("-info.class")) {
                    continue;
                }
                byte[] bytes = location.read(file);
                ConstantPool pool = new ConstantPool(bytes);
                String source = sourceOf(file, bytes, location);
                linkNames(source == null ? ALL_TESTS : source, pool);
                pool.names.removeIf(name -> !name.equals("ConstantValue") && !project.hasPackageOf(name));
                if (source == null) {
                    reportGenerated(pool);
                    continue;
                }
                named.computeIfAbsent(source, unused -> new HashSet<>()).addAll(pool.names);
                if (pool.hasConstants()) {
                    withConstants.put(file.substring(0, file.length() - ".class".length()), source);
                }
            }
        }
        // A constant that is computed from a library's is copied on into the code that uses it.
        named.forEach((source, names) -> names.stream().filter(withConstants::containsKey)
                .forEach(name -> link(source, withConstants.get(name))));
        return named.keySet();
    }

    private static String sourceOf(String file, byte[] bytes, Location location) {
        String likely = Project.get().likelySource(file, location.path.toString());
        String name = likely == null ? Recorder.weaver().sourceOf(bytes) : null;
        return name == null ? likely : Project.get().source(name, location.path.toString());
    }

    /** A class with no known source may hold the project's version, and may use any member of a class it names. */
    private static void reportGenerated(ConstantPool pool) {
        BuildFiles.reportForAll();
        for (String name : pool.names) {
            String source = Project.get().loaded.get(name.replace('/', '.'));
            if (source != null) {
                ReflectionTracker.addDefinition(source);
            }
        }
    }

    /** Follows the classes of libraries that this JVM has loaded, and returns their jars. */
    private Set<Object> linkLoadedClasses() throws IOException {
        Set<Object> loaded = new HashSet<>();
        for (Class<?> type : Recorder.instrumentation.getAllLoadedClasses()) {
            String path = type.isArray() || type.isHidden() ? "" : ClassTransformer.locationOf(type);
            Location jar = path.isEmpty() ? null : Location.at(path);
            byte[] bytes = jar == null || own.contains(jar) || jar.path.startsWith(Recorder.home())
                    ? null : jar.read(type.getName().replace('.', '/') + ".class");
            if (bytes != null) {
                loaded.add(jar);
                linkNames(jar, new ConstantPool(bytes));
                if (CallStack.originOf(type) == Origin.RUNNER) {
                    link(ALL_TESTS, jar);
                }
            }
        }
        return loaded;
    }

    private static Set<Object> reachedFrom(Collection<?> starts) {
        Set<Object> found = new HashSet<>(starts);
        for (Deque<Object> ahead = new ArrayDeque<>(starts); !ahead.isEmpty();) {
            LEADS_TO.getOrDefault(ahead.remove(), Set.of()).stream().filter(found::add).forEach(ahead::add);
        }
        return found;
    }

    private static List<String> namesOf(Set<Object> reached) {
        List<String> names = new ArrayList<>();
        for (Object place : reached) {
            if (place instanceof Location jar && jar.coordinates() != null) {
                names.add("jar " + jar.coordinates().get(0));
            }
        }
        return names;
    }

    /** A JSON object with the version of each release on the class path, which is named after its first folder. */
    static String versions() {
        LibraryUse all = new LibraryUse();
        String first = all.own.isEmpty() ? null : Project.get().relative(all.own.iterator().next().path.toString());
        Map<String, String> versions = new TreeMap<>();
        for (Location jar : all.jars) {
            List<String> found = jar.coordinates();
            if (first != null && found != null && OutsideFiles.nameIfChangeable(jar.path) == null) {
                versions.merge(found.get(0) + " for " + first, found.get(1), (one, other) -> one + " and " + other);
            }
        }
        StringJoiner json = new StringJoiner(",", "{", "}");
        versions.forEach((name, version) -> json.add(Names.quoted(name) + ":" + Names.quoted(version)));
        return json.toString();
    }
}
