package bank;

public class Savings extends Account {}
