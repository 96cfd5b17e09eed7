package whytest;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A folder or a jar that classes are loaded from. */
final class Location {
    private static final Map<String, Location> ALL = new ConcurrentHashMap<>();

    final Path path;
    private ZipFile jar;

    private Location(Path path) {
        this.path = path;
    }

    static Location at(String path) {
        Path whole = Path.of(path).toAbsolutePath().normalize();
        return ALL.computeIfAbsent(whole.toString(), unused -> new Location(whole));
    }

    static List<Location> onClassPath() {
        List<Location> found = new ArrayList<>();
        for (String property : List.of("java.class.path", "jdk.module.path")) {
            for (String entry : System.getProperty(property, "").split(File.pathSeparator)) {
                if (!entry.isEmpty()) {
                    found.add(at(entry));
                }
            }
        }
        return found;
    }

    /** Those that the project's build has made. */
    static Set<Location> ofProject() {
        Set<Location> found = new LinkedHashSet<>(onClassPath());
        found.removeIf(location -> !location.isOutput());
        ClassTransformer.LOCATIONS.stream().filter(path -> !path.isEmpty()).forEach(path -> found.add(at(path)));
        return found;
    }

    private boolean isOutput() {
        String inProject = Project.get().relative(path.toString());
        return inProject != null && FileTracker.isOutput(inProject);
    }

    /** Null for a folder. The jar stays open, as it does for its class loader. */
    private synchronized ZipFile jar() throws IOException {
        if (jar == null && Files.isRegularFile(path)) {
            jar = new ZipFile(path.toFile());
        }
        return jar;
    }

    /** The paths of its files. */
    List<String> list() throws IOException {
        if (jar() != null) {
            return jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
        } else if (!Files.isDirectory(path)) {
            return List.of();
        }
        try (Stream<Path> found = Files.walk(path)) {
            return found.filter(Files::isRegularFile).map(file -> path.relativize(file).toString()).toList();
        }
    }

    /** Null if it has no such file. */
    byte[] read(String name) throws IOException {
        if (jar() == null) {
            File file = new File(path.toFile(), name);
            return file.isFile() ? Files.readAllBytes(file.toPath()) : null;
        }
        ZipEntry entry = jar.getEntry(name);
        if (entry == null || entry.isDirectory()) {
            return null;
        }
        try (InputStream input = jar.getInputStream(entry)) {
            return input.readAllBytes();
        }
    }

    /** The artifact and the version of a jar in Maven's repository or Gradle's cache. Otherwise null. */
    List<String> coordinates() {
        int count = path.getNameCount();
        for (int version = count - 2; version >= Math.max(1, count - 3); version--) {
            List<String> found = List.of(path.getName(version - 1).toString(), path.getName(version).toString());
            if (path.getFileName().toString().startsWith(String.join("-", found))) {
                return found;
            }
        }
        return null;
    }
}
