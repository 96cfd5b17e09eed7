package whytest;

import java.io.File;
import java.lang.instrument.Instrumentation;

/**
 * The agent's entry point, which runs in every JVM of the user's command.
 *
 * <p>Its argument is the run's scratch folder, a comma, and a child id if a test has started this JVM.
 */
public final class Agent {
    private static boolean hasStarted;

    private Agent() {}

    public static void premain(String argument, Instrumentation instrumentation) throws Exception {
        int comma = argument.lastIndexOf(',');
        File scratch = new File(argument.substring(0, comma));
        // A daemon may outlive the run and still pass the agent on to new JVMs. Gradle's daemon runs no tests itself.
        boolean isDaemon = System.getProperty("sun.java.command", "").contains("GradleDaemon");
        if (hasStarted || isDaemon || !scratch.isDirectory()) {
            return;
        }
        hasStarted = true;
        if (Double.parseDouble(System.getProperty("java.specification.version")) < 17) {
            new File(scratch, "too-old").createNewFile();
            return;
        }
        Class.forName("whytest.Recorder")
                .getMethod("start", File.class, String.class, Instrumentation.class)
                .invoke(null, scratch, argument.substring(comma + 1), instrumentation);
    }
}
