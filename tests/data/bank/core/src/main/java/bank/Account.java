package bank;

public class Account {
    private int balance = opening();

    private static int opening() {
        return 10;
    }

    public int balance() {
        return balance;
    }

    public boolean allows(int amount) {
        return amount <= Limits.WEEKLY;
    }

    public String describe(Object what) {
        return "object";
    }

    public String describe(long amount) {
        return "number";
    }

    public int fee() {
        return 2;
    }
}
