package whytest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports the tests that take something from the build files by way of the build, such as a filtered resource.
 *
 * <p>The project's version or description steers no test, so it selects only those.
 */
final class BuildFiles {
    /** The build tools set these for every project. */
    private static final Set<String> USUAL_PROPERTIES = Set.of("basedir", "localRepository");
    private static final Map<String, Boolean> IS_MADE = new ConcurrentHashMap<>();
    private static volatile Set<String> givenProperties = Set.of();

    private BuildFiles() {}

    static void report() {
        Notes.report("unseen", "build");
    }

    static void reportForAll() {
        Activities.noteForSession("unseen", "build");
    }

    /** Called before the first test, by when the build has set its properties. */
    static void rememberProperties() {
        givenProperties = System.getProperties().stringPropertyNames();
    }

    static void onProperty(String name) {
        if (givenProperties.contains(name) && !USUAL_PROPERTIES.contains(name)) {
            report();
        }
    }

    /** A package has its version and title from the manifest of its jar. */
    static void onPackage(Package asked) {
        if (Project.get().hasPackageOf(asked.getName().replace('.', '/') + "/")) {
            report();
        }
    }

    /** {@code originals} are the project's files of this name. */
    static void onResource(String name, List<String> originals) {
        Boolean isMade = IS_MADE.get(name);
        if (isMade == null) {
            isMade = isMade(name, originals);
            IS_MADE.put(name, isMade);
        }
        if (isMade) {
            report();
        }
    }

    /** Whether the class path has a copy of a resource that equals none of the originals. */
    private static boolean isMade(String name, List<String> originals) {
        try {
            List<byte[]> copies = new ArrayList<>();
            for (Location location : Location.ofProject()) {
                byte[] copy = location.read(name);
                if (copy != null) {
                    copies.add(copy);
                }
            }
            for (String original : copies.isEmpty() ? List.<String>of() : originals) {
                Path file = Path.of(Project.get().root + original);
                if (Files.isRegularFile(file)) {
                    byte[] bytes = Files.readAllBytes(file);
                    copies.removeIf(copy -> Arrays.equals(copy, bytes));
                }
            }
            return !copies.isEmpty();
        } catch (IOException | RuntimeException unreadable) {
            return true;
        }
    }
}
