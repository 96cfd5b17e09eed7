package bank;

public final class Jobs {
    private Jobs() {}

    public static void main(String[] arguments) {
        System.out.print(inChild());
    }

    static String inChild() {
        return "child";
    }

    static String inThread() {
        return "thread";
    }

    static String connect() {
        return "open";
    }

    static boolean disconnect() {
        return true;
    }

    static int[] amounts() {
        return new int[] {1, 2};
    }

    static int bottomless(int depth) {
        return bottomless(depth + 1) + 1;
    }

    static String afterOverflow() {
        return "alive";
    }
}
