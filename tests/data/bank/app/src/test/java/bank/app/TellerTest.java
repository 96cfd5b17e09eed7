package bank.app;

import static org.junit.Assert.assertEquals;

import bank.Account;
import org.junit.BeforeClass;
import org.junit.Ignore;
import org.junit.Test;

public class TellerTest {
    private static String desk;

    @BeforeClass
    public static void open() {
        desk = Teller.open();
    }

    @Test
    public void charges() {
        assertEquals(4, new Teller().charge(new Account()));
    }

    @Test
    public void sits() {
        assertEquals("desk", desk);
    }

    @Ignore
    @Test
    public void later() {
        assertEquals(1, 2);
    }
}
