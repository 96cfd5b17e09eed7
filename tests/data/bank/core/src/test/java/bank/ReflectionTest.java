package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ReflectionTest {
    @Test
    void fields() throws Exception {
        Class<?> address = Class.forName("bank.Cust" + "omer").getDeclaredField("address").getType();
        assertEquals(1, java.util.Arrays.stream(address.getDeclaredFields()).filter(one -> !one.isSynthetic()).count());
    }

    @Test
    void getters() {
        assertEquals(10, Customer.class.getMethods().length);
    }

    @Test
    void level() {
        assertEquals(1, Customer.class.getAnnotation(Audited.class).level());
    }
}
