package bank;

import java.util.HashMap;
import java.util.Map;

public final class Caches {
    private static final Map<Integer, Integer> SCORES = new HashMap<>();
    private static Caches instance;
    final String unit;

    private Caches() {
        unit = "kg";
    }

    static Caches instance() {
        if (instance == null) {
            instance = new Caches();
        }
        return instance;
    }

    static int score(int customer) {
        return SCORES.computeIfAbsent(customer, id -> compute(id));
    }

    private static int compute(int customer) {
        return customer + 40;
    }
}
