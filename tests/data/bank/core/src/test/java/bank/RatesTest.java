package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RatesTest {
    @Test
    void rateFirst() {
        assertEquals(100, Rates.of("EUR"));
    }

    @Test
    void rateSecond() {
        assertEquals(100, Rates.TABLE.get("EUR"));
    }

    @Test
    void daily() {
        assertEquals(500, Limits.DAILY);
    }

    @Test
    void branch() {
        assertEquals("north", System.getProperty("bank.branch"));
    }
}
