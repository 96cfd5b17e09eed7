package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CachesTest {
    @Test
    void unitFirst() {
        assertEquals("kg", Caches.instance().unit);
    }

    @Test
    void unitSecond() {
        assertEquals("kg", Caches.instance().unit);
    }

    @Test
    void scoreOne() {
        assertEquals(41, Caches.score(1));
    }

    @Test
    void scoreTwo() {
        assertEquals(42, Caches.score(2));
    }

    @Test
    void scoreBoth() {
        assertEquals(83, Caches.score(1) + Caches.score(2));
    }
}
