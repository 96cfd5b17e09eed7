package whytest;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Tracks the processes that tests start. Each gets a child id, which any JVM inside it reports to whytest. */
final class ChildProcesses {
    private static final String VARIABLE = "JAVA_TOOL_OPTIONS";
    private static final String OPTION = "-javaagent:[^\"]*whytest-agent\\.jar=[^\"]*";
    private static final ThreadLocal<String> STARTING = new ThreadLocal<>();
    private static final Map<Process, String> STARTED = new ConcurrentHashMap<>();

    private ChildProcesses() {}

    /**
     * Adds the agent to a process that is about to start. Replaces the first two arguments of {@code
     * ProcessImpl.start}: the command, and the environment, which is null if it is inherited.
     */
    static void start(Object[] arguments) {
        List<String> command = new ArrayList<>(List.of((String[]) arguments[0]));
        Map<String, String> environment = new ProcessBuilder().environment();
        if (arguments[1] instanceof Map<?, ?> given) {
            environment.clear();
            given.forEach((name, value) -> environment.put((String) name, (String) value));
        }
        int random = ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);
        String childId = Recorder.isChild() ? Recorder.childId : Integer.toString(random);
        String option = "-javaagent:" + Recorder.home() + "/whytest-agent.jar=" + Recorder.scratch + "," + childId;
        String program = new File(command.get(0)).getName();
        String options = environment.getOrDefault(VARIABLE, "");
        String others = options.replaceAll(" ?\"" + OPTION + "\"", "");
        if (program.equals("java")) {
            // Use an option, since a JVM prints the variable to its standard error, which the test may read.
            command.removeIf(word -> word.matches(OPTION));
            command.add(1, option);
            environment.compute(VARIABLE, (name, old) -> others.isEmpty() ? null : others);
        } else if (!others.equals(options) || Recorder.isChild()) {
            environment.put(VARIABLE, others + " \"" + option + "\"");
        }
        arguments[0] = command.toArray(new String[0]);
        arguments[1] = environment;
        STARTING.set(childId);
        Activities.note("spawn", program);
        reportInputs(command, (String) arguments[2], program.equals("java"));
        if (!Recorder.isChild()) {
            Activities.note("child", childId);
        }
    }

    /** Reports the program and the files that its arguments name. Unless it is a JVM, it may read others unseen. */
    private static void reportInputs(List<String> command, String folder, boolean isJava) {
        Activities.note("import", LibraryUse.ANY);
        BuildFiles.report();
        if (!isJava) {
            Notes.report("unseen", "program");
        }
        if (!command.get(0).contains("/")) {
            Notes.report("program", command.get(0));
        }
        for (String word : command) {
            File file = folder == null || word.startsWith("/") ? new File(word) : new File(folder, word);
            if (file.isFile()) {
                FileTracker.open(file, null);
            }
        }
    }

    static void started(Process process) {
        if (STARTING.get() != null) {
            STARTED.put(process, STARTING.get());
        }
    }

    /** The ids of the children that have been alive at any time since the last call. */
    static List<String> recentlyAlive() {
        List<String> childIds = new ArrayList<>(STARTED.values());
        STARTED.keySet().removeIf(process -> !process.isAlive());
        return childIds;
    }
}
