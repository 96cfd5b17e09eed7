package whytest;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides which files outside the project's folder are followed like its own. */
final class OutsideFiles {
    /** What lies here describes the machine. */
    private static final List<String> SYSTEM = List.of("/proc", "/sys", "/dev", "/run", "/etc", "/usr", "/lib",
            "/lib64", "/bin", "/sbin", "/var", "/opt", "/tmp", "/private", "/nix", "/snap", "/System", "/Library");
    private static final String HOME = System.getenv("HOME");
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

    private OutsideFiles() {}

    /**
     * The path from the project's root, such as {@code ../common/rates.csv}, or null if the file is not followed. One
     * that the test has named by going up with {@code ..} always is.
     */
    static String relative(Path file, boolean isNamedUpwards) {
        Path root = Path.of(Project.get().root);
        if (root.startsWith(file) || file.startsWith(JDK) || file.startsWith(Recorder.scratch)
                || file.startsWith(Recorder.home())) {
            return null;
        }
        Path common = root;
        while (!file.startsWith(common)) {
            common = common.getParent();
        }
        Path branch = common.resolve(file.getName(common.getNameCount()));
        boolean isOfTool = branch.getFileName().toString().startsWith(".") && !branch.equals(file);
        boolean isOfSystem = SYSTEM.contains(branch.toString()) || SYSTEM.contains(common.toString())
                || file.startsWith(TEMPORARY) && TEMPORARY.startsWith(common);
        return isNamedUpwards || !isOfTool && !isOfSystem ? root.relativize(file).toString() : null;
    }

    /** Reports for all tests each jar on the class path that can change while the build files stay the same. */
    static void reportJars() {
        List<String> locations = new ArrayList<>(ClassTransformer.newLocations());
        if (REPORTED.isEmpty()) {
            locations.addAll(List.of(System.getProperty("java.class.path", "").split(File.pathSeparator)));
        }
        for (String location : locations) {
            if (REPORTED.add(location) && location.endsWith(".jar")) {
                Path jar = Path.of(location).toAbsolutePath().normalize();
                String path = Project.get().relative(jar.toString()) == null ? nameIfChangeable(jar) : null;
                if (path != null) {
                    Activities.noteForSession("read", path);
                    Activities.noteForSession("saw", path + "\0" + FileTracker.fingerprint(jar.toFile()));
                }
            }
        }
    }

    /** A repository does not move with the project, so a jar in one is named from the home folder. */
    static String nameIfChangeable(Path jar) {
        // Maven writes this file when `mvn install` puts a version into its repository.
        boolean isInstalled = jar.getParent().resolveSibling("maven-metadata-local.xml").toFile().exists();
        if (isInstalled || jar.toString().contains("-SNAPSHOT")) {
            return fixedName(jar);
        }
        boolean isRelease = jar.resolveSibling("_remote.repositories").toFile().exists();
        String beside = isRelease ? null : relative(jar, false);
        // Nor does a jar move with the project if they share no folder.
        boolean isFar = !Path.of(Project.get().root).startsWith(jar.getRoot().resolve(jar.getName(0)));
        return beside != null && isFar ? fixedName(jar) : beside;
    }

    private static String fixedName(Path jar) {
        return HOME != null && jar.startsWith(HOME) ? "~/" + Path.of(HOME).relativize(jar) : jar.toString();
    }
}
