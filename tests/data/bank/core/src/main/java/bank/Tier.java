package bank;

public enum Tier {
    BASIC(1),
    GOLD(5) {
        @Override
        int bonus() {
            return 50;
        }
    };

    final int points;

    Tier(int points) {
        this.points = points;
    }

    int bonus() {
        return 0;
    }
}
