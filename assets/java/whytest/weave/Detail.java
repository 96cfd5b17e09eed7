package whytest.weave;

/** How much a method's probes record, from the most to the least. A very large method has room for less. */
enum Detail {
    /** Calls and def-use chains. */
    CHAINS,
    CALLS,
    /** Only that the method is called. The calls that it makes count as its caller's. */
    USE,
    /** No probe at all. The method counts as run whenever its class is initialised. */
    NOTHING;

    Detail less() {
        return values()[ordinal() + 1];
    }
}
