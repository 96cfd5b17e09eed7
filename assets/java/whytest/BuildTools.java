package whytest;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Adjusts Maven and Gradle from inside their JVMs, so that the project's build files need no edit. */
final class BuildTools {
    private BuildTools() {}

    /** Keeps Maven from failing a module in which the plan leaves no test to run. */
    static void prepare() {
        boolean isMaven = System.getProperty("maven.multiModuleProjectDirectory") != null;
        if (isMaven && Recorder.scratch.resolve("plan").toFile().exists()) {
            System.setProperty("failIfNoTests", "false");
            System.setProperty("surefire.failIfNoSpecifiedTests", "false");
        }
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
