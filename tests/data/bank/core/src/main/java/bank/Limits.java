package bank;

public final class Limits {
    public static final int DAILY = 500;
    public static final int WEEKLY = DAILY * 7;

    private Limits() {}
}
