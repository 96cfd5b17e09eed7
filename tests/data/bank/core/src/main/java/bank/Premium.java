package bank;

public class Premium extends Account {
    @Override
    public int fee() {
        return 0;
    }
}
