package whytest;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The processes that tests start. Each gets a ticket, by which whytest knows any JVM in it. */
final class Children {
    private static final String VARIABLE = "JAVA_TOOL_OPTIONS";
    private static final String OPTION = "-javaagent:[^\"]*whytest-agent\\.jar=[^\"]*";
    private static final ThreadLocal<String> STARTING = new ThreadLocal<>();
    private static final Map<Process, String> STARTED = new ConcurrentHashMap<>();

    private Children() {}

    /** Changes the first two arguments: the command, and the environment or null for the usual one. */
    static void start(Object[] arguments) {
        List<String> command = new ArrayList<>(List.of((String[]) arguments[0]));
        Map<String, String> environment = new ProcessBuilder().environment();
        if (arguments[1] instanceof Map<?, ?> given) {
            environment.clear();
            given.forEach((name, value) -> environment.put((String) name, (String) value));
        }
        int drawn = ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);
        String ticket = Recorder.isChild() ? Recorder.ticket : Integer.toString(drawn);
        String option = "-javaagent:" + Recorder.home() + "/whytest-agent.jar=" + Recorder.scratch + "," + ticket;
        String program = new File(command.get(0)).getName();
        String options = environment.getOrDefault(VARIABLE, "");
        String others = options.replaceAll(" ?\"" + OPTION + "\"", "");
        if (program.equals("java")) {
            // The JVM would announce the variable on its standard error, which the test may read.
            command.removeIf(word -> word.matches(OPTION));
            command.add(1, option);
            environment.compute(VARIABLE, (name, old) -> others.isEmpty() ? null : others);
        } else if (!others.equals(options) || Recorder.isChild()) {
            environment.put(VARIABLE, others + " \"" + option + "\"");
        }
        arguments[0] = command.toArray(new String[0]);
        arguments[1] = environment;
        STARTING.set(ticket);
        Activities.note("spawn", program);
        if (!Recorder.isChild()) {
            Activities.note("child", ticket);
        }
    }

    static void started(Process process) {
        if (STARTING.get() != null) {
            STARTED.put(process, STARTING.get());
        }
    }

    /** The tickets of those that have lived at any time since the last call. */
    static List<String> living() {
        List<String> tickets = new ArrayList<>(STARTED.values());
        STARTED.keySet().removeIf(process -> !process.isAlive());
        return tickets;
    }
}
