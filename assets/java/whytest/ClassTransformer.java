package whytest;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Adds probes to the project's classes and hooks to libraries as they load, and describes the project's classes to
 * whytest.
 */
final class ClassTransformer implements ClassFileTransformer {
    /** The folders and jars that the project's classes came from. */
    static final Set<String> LOCATIONS = ConcurrentHashMap.newKeySet();
    /**
     * Instrumented classes by their original bytes. A class comes again if it is mocked, or if a second loader loads
     * it.
     */
    private static final Map<ByteBuffer, byte[]> WOVEN = new HashMap<>();
    private static final Map<CodeSource, CodeSource> SOURCES = new IdentityHashMap<>();
    static volatile int nextProbe;

    private CodeSource lastSource;

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null) {
            return null;
        }
        try {
            List<Hook> hooks = Hook.of(name);
            boolean isOwn = loader != null && Project.get().hasPackageOf(name);
            boolean isHolder = loader != null && Recorder.isWatchingRuntime
                    && LibraryProbes.isWatched(name.replace('/', '.'));
            CodeSource source = loader == null || domain == null ? null : domain.getCodeSource();
            if (source != null && source != lastSource) {
                lastSource = source;
                synchronized (SOURCES) {
                    SOURCES.put(source, source);
                }
            }
            if (hooks == null && !isOwn && !isHolder) {
                return null;
            }
            ThreadLog log = ThreadLog.current();
            boolean wasInRecorder = log.isInRecorder;
            long start = System.nanoTime();
            log.isInRecorder = true;
            try {
                byte[] woven = isOwn ? weave(name, location(source), bytes) : null;
                if (woven != null) {
                    return woven;
                }
                byte[] hooked = hooks == null ? null : Recorder.weaver().hook(bytes, hooks);
                return isHolder ? withEntryProbes(loader, name, hooked == null ? bytes : hooked) : hooked;
            } finally {
                log.isInRecorder = wasInRecorder;
                log.overhead += System.nanoTime() - start;
            }
        } catch (RuntimeException | Error error) {
            Recorder.fail(error);
            return null;
        }
    }

    private static byte[] withEntryProbes(ClassLoader loader, String name, byte[] bytes) {
        String binaryName = name.replace('/', '.');
        try {
            boolean isAccepted = LibraryProbes.accepts(loader, binaryName);
            return isAccepted ? Recorder.weaver().addEntryProbes(bytes, binaryName) : bytes;
        } catch (RuntimeException tooLarge) {
            LibraryProbes.refuse(binaryName);
            return bytes;
        }
    }

    /** The jars and folders that classes have come from since the last call. */
    static List<String> newLocations() {
        List<CodeSource> sources;
        synchronized (SOURCES) {
            sources = new ArrayList<>(SOURCES.keySet());
            SOURCES.clear();
        }
        return sources.stream().map(ClassTransformer::location).toList();
    }

    /** The jar or the folder that a class has come from, or an empty string. */
    static String locationOf(Class<?> type) {
        return type.getClassLoader() == null ? "" : location(type.getProtectionDomain().getCodeSource());
    }

    private static String location(CodeSource source) {
        try {
            boolean isFile = source != null && source.getLocation() != null
                    && source.getLocation().getProtocol().equals("file");
            return isFile ? Path.of(source.getLocation().toURI()).toString() : "";
        } catch (URISyntaxException unescaped) {
            return source.getLocation().getPath();
        }
    }

    private static byte[] weave(String name, String location, byte[] bytes) {
        Project project = Project.get();
        String inProject = project.relative(location);
        // A jar outside the project counts as a library, since it may have been built from other source.
        boolean isInstalled = location.endsWith(".jar") && inProject == null;
        String source = isInstalled ? null : Recorder.weaver().sourceOf(bytes);
        String path = source == null ? null : project.source(source, location);
        if (path == null) {
            return null;
        }
        String binaryName = name.replace('/', '.');
        project.loaded.put(binaryName, path);
        project.classFiles.put(binaryName, bytes);
        if (LOCATIONS.add(location)) {
            if (inProject != null && !inProject.isEmpty() && !location.endsWith(".jar")) {
                project.classFolders.add(inProject + "/");
            }
            project.modulesInUse.add(project.moduleOf(path));
            ShutdownHook.install();
        }
        synchronized (Channel.LOCK) {
            byte[] known = WOVEN.get(ByteBuffer.wrap(bytes));
            if (known != null) {
                return known;
            }
            Weaver.Woven woven = weave(bytes, path, nextProbe);
            Channel.send('F', binaryName, "loaded", woven.description());
            nextProbe += woven.probes();
            woven.entries().forEach((method, entry) -> Abridger.ENTRIES.put(binaryName + "." + method, entry));
            if (woven.opaque() != null) {
                Channel.send('F', binaryName, "opaque", woven.opaque());
            }
            WOVEN.put(ByteBuffer.wrap(bytes), woven.bytes());
            return woven.bytes();
        }
    }

    private static Weaver.Woven weave(byte[] bytes, String path, int firstProbe) {
        Project project = Project.get();
        boolean hasChains = !project.testCode.contains(path);
        return Recorder.weaver().weave(bytes, path, hasChains, firstProbe, project::hasPackageOf);
    }

    /**
     * Describes classes that were never loaded, so that whytest knows their def-use chains.
     *
     * <p>A first recording lists all classes that no other JVM has listed. A later run lists only those in loaded or
     * edited files.
     */
    static void listUnloaded() throws IOException {
        Set<String> wanted = new HashSet<>(Project.get().loaded.values());
        wanted.addAll(Plan.get().edited);
        for (String location : LOCATIONS) {
            boolean listsAll = !Plan.get().hasRecording() && Recorder.createMarker("listed" + location.hashCode());
            Set<String> files = listsAll ? null : wanted;
            for (String file : location.isEmpty() ? List.<String>of() : Location.at(location).list()) {
                list(file, location, files);
            }
        }
    }

    /** Describes one class file, if its source is in {@code wanted} or that is null. */
    private static void list(String file, String location, Set<String> wanted) throws IOException {
        Project project = Project.get();
        String name = file.replaceFirst("\\.class$", "");
        if (name.equals(file) || project.loaded.containsKey(name.replace('/', '.'))) {
            return;
        }
        String likely = project.likelySource(file, location);
        if (likely != null && (project.testCode.contains(likely) || wanted != null && !wanted.contains(likely))) {
            return;
        }
        byte[] bytes = Location.at(location).read(file);
        String source = Recorder.weaver().sourceOf(bytes);
        String path = source == null ? null : project.source(source, location);
        if (path != null && (wanted == null || wanted.contains(path))) {
            Channel.send('F', name.replace('/', '.'), "listed", weave(bytes, path, 0).description());
        }
    }
}
