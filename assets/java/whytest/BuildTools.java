package whytest;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Adjusts Maven and Gradle from inside their JVMs, so that the project's build files need no edit. */
final class BuildTools {
    private static final List<String> REPORTS =
            List.of("target/surefire-reports", "target/failsafe-reports", "build/test-results", "build/reports/tests");

    private BuildTools() {}

    /** Keeps Maven from failing a module in which the plan leaves no test to run. */
    static void prepare() {
        boolean isMaven = System.getProperty("maven.multiModuleProjectDirectory") != null;
        if (isMaven && Recorder.scratch.resolve("plan").toFile().exists()) {
            System.setProperty("surefire.failIfNoSpecifiedTests", "false");
        }
    }

    /** Looks for a check of coverage among the goals that Maven is about to run for a module. */
    static void findMavenJudge(List<?> executions) {
        for (Object execution : executions) {
            String plugin = String.valueOf(ReflectiveCalls.call(execution, "getArtifactId"));
            if (plugin.matches("(jacoco|cobertura|clover|kover).*")
                    && String.valueOf(ReflectiveCalls.call(execution, "getGoal")).matches("check.*|verify")) {
                reportJudge();
            }
        }
    }

    /** Gradle's init script tells the tests' JVMs of a check of coverage. */
    static void findGradleJudge() {
        if (Boolean.getBoolean("whytest.judged")) {
            reportJudge();
        }
    }

    /** Only all tests together can meet a threshold of coverage. */
    private static void reportJudge() {
        synchronized (Channel.LOCK) {
            Activities.noteForSession("judge", "the check of coverage");
            Channel.flush();
        }
    }

    /** The absolute paths of what the build writes about the tests that ran. */
    static List<String> reports() {
        List<String> paths = new ArrayList<>();
        for (String module : Set.copyOf(Project.get().modules)) {
            REPORTS.forEach(report -> paths.add(Project.get().root + module + report));
        }
        return paths;
    }

    static String[] gradleArguments(String[] typed) {
        List<String> words = new ArrayList<>(List.of("--init-script", Recorder.home() + "/init.gradle"));
        words.addAll(List.of(typed));
        return words.toArray(new String[0]);
    }

    /** Surefire's list of classes, in the plan's order and without those that have nothing to run. */
    static Object surefireOrder(Object classes) {
        Plan plan = Plan.get();
        if (plan.keepsOrder || !(classes instanceof Iterable<?> all)) {
            return classes;
        }
        TestRegistry.onRunnerStart();
        Project project = Project.get();
        List<Class<?>> wanted = new ArrayList<>();
        all.forEach(type -> wanted.add((Class<?>) type));
        wanted.removeIf(type -> plan.unneededFiles.contains(project.loaded.get(type.getName())));
        wanted.sort(Comparator.comparing(type -> plan.positionOfClass(project.idOf(type))));
        try {
            Constructor<?> constructor = classes.getClass().getConstructors()[0];
            boolean takesSet = constructor.getParameterTypes()[0] == Set.class;
            return constructor.newInstance(takesSet ? new LinkedHashSet<>(wanted) : wanted);
        } catch (ReflectiveOperationException | IllegalArgumentException otherVersion) {
            return classes;
        }
    }
}
