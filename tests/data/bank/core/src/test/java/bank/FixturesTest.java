package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FixturesTest {
    private static String connection;

    @BeforeAll
    static void connect() {
        connection = Jobs.connect();
    }

    @AfterAll
    static void disconnect() {
        assertEquals(true, Jobs.disconnect());
    }

    static IntStream amounts() {
        return IntStream.of(Jobs.amounts());
    }

    @Test
    void connectedFirst() {
        assertEquals("open", connection);
    }

    @Test
    void connectedSecond() {
        assertEquals("open", connection);
    }

    @ParameterizedTest
    @MethodSource("amounts")
    void positive(int amount) {
        assertEquals(1, Integer.signum(amount));
    }
}
