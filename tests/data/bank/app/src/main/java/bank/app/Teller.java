package bank.app;

import bank.Account;
import bank.Limits;

public class Teller {
    public int left(int spent) {
        return Limits.DAILY - spent;
    }

    public int charge(Account account) {
        return account.fee() * 2;
    }

    static String open() {
        return "desk";
    }

    static Object[] spendings() {
        return new Object[] {1, 2};
    }
}
