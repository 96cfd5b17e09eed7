package bank;

public class Address {
    String street;
}
