import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Compiles and runs each copy of the bank without whytest, and lists what fails in its file {@code failures}. */
final class FullRun {
    private FullRun() {}

    public static void main(String[] folders) throws Exception {
        System.setProperty("bank.branch", "north");
        for (String folder : folders) {
            Files.write(Path.of(folder, "failures"), failures(Path.of(folder)));
        }
    }

    /** Each is a class, and perhaps a method. An empty one stands for all. */
    private static List<String> failures(Path project) throws Exception {
        Path classes = Files.createDirectories(project.resolve("target"));
        List<String> words = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(project)) {
            files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(words::add);
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, words.toArray(String[]::new)) != 0) {
            return List.of("");
        }
        System.setProperty("basedir", project + "/core");
        URL[] path = {classes.toUri().toURL(), project.resolve("core/src/main/resources").toUri().toURL()};
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        try (URLClassLoader loader = new URLClassLoader(path)) {
            Thread.currentThread().setContextClassLoader(loader);
            var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectPackage("bank"));
            LauncherFactory.create().execute(request.build(), listener);
        } finally {
            Thread.currentThread().setContextClassLoader(FullRun.class.getClassLoader());
        }
        return listener.getSummary().getFailures().stream().map(failure -> {
            Object source = failure.getTestIdentifier().getSource().orElseThrow();
            String name = source instanceof MethodSource method
                    ? method.getClassName() + "::" + method.getMethodName()
                    : ((ClassSource) source).getClassName();
            return name.substring(name.lastIndexOf('.') + 1).replace("$", "::");
        }).toList();
    }
}
