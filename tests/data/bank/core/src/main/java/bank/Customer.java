package bank;

@Audited
public class Customer {
    String name;
    Address address;

    public String getName() {
        return name;
    }
}
