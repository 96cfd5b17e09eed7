package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class AccountTest {
    @Test
    void opens() {
        assertEquals(10, new Account().balance());
    }

    @Test
    void allows() {
        assertEquals(true, new Account().allows(3500));
    }

    @Test
    void describesText() {
        assertEquals("object", new Account().describe("text"));
    }

    @Test
    void describesNumber() {
        assertEquals("number", new Account().describe(1));
    }

    @Nested
    class Saving {
        @Test
        void pays() {
            Account account = new Savings();
            assertEquals(2, account.fee());
        }
    }
}
