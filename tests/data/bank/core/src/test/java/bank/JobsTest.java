package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class JobsTest {
    @Test
    void thread() throws Exception {
        assertEquals("thread", CompletableFuture.supplyAsync(Jobs::inThread).get());
    }

    @Test
    void child() throws Exception {
        String java = System.getProperty("java.home") + "/bin/java";
        String classes = Path.of(Jobs.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
        Process child = new ProcessBuilder(java, "-cp", classes, "bank.Jobs").redirectErrorStream(true).start();
        assertEquals("child", new String(child.getInputStream().readAllBytes()));
    }

    @Test
    void overflow() {
        assertThrows(StackOverflowError.class, () -> Jobs.bottomless(0));
        assertEquals("alive", Jobs.afterOverflow());
    }

    @Test
    void greeting() throws Exception {
        try (InputStream text = getClass().getResourceAsStream("greeting.txt")) {
            assertEquals("Hello", new String(text.readAllBytes()).strip());
        }
    }

    @Test
    void noOverrides() {
        assertEquals(null, getClass().getResource("/overrides.txt"));
    }

    @Test
    void fees() throws Exception {
        assertEquals("3", Files.readString(Path.of(System.getProperty("basedir", "."), "data/fees.txt")).strip());
    }
}
