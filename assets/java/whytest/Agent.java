package whytest;

import java.io.File;
import java.lang.instrument.Instrumentation;

/** Starts in every JVM of the command. Its argument is the run's folder and, in a test's child, a ticket. */
public final class Agent {
    private static boolean hasStarted;

    private Agent() {}

    public static void premain(String argument, Instrumentation instrumentation) throws Exception {
        int comma = argument.lastIndexOf(',');
        File scratch = new File(argument.substring(0, comma));
        // A daemon outlives the run, and hands the option on. Gradle's runs no test itself.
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
