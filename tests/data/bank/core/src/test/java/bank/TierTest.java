package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TierTest {
    @Test
    void bonus() {
        assertEquals(50, Tier.GOLD.bonus());
    }

    @Test
    void order() {
        assertEquals(1, Tier.GOLD.ordinal());
    }

    @ParameterizedTest
    @EnumSource(Tier.class)
    void earns(Tier tier) {
        assertEquals(1, Integer.signum(tier.points));
    }
}
