package whytest.weave;

/** How much a method's probes tell, from the most to the least. */
enum Detail {
    CHAINS,
    CALLS,
    /** Only that it is called. Its own calls count as its caller's. */
    USE,
    /** It counts as run when its class is initialised. */
    NOTHING;

    Detail less() {
        return values()[ordinal() + 1];
    }
}
