package bank;

import java.util.Map;

public final class Rates {
    static final Map<String, Integer> TABLE = table();

    private Rates() {}

    private static Map<String, Integer> table() {
        return Map.of("EUR", 100);
    }

    public static int of(String currency) {
        return TABLE.get(currency);
    }
}
