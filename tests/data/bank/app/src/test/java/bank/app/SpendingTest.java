package bank.app;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class SpendingTest {
    @Parameterized.Parameter
    public int spent;

    @Parameterized.Parameters
    public static Object[] spendings() {
        return Teller.spendings();
    }

    @Test
    public void leaves() {
        assertEquals(500, new Teller().left(spent) + Math.abs(spent));
    }
}
