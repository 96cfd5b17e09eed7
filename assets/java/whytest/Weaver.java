package whytest;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** All that is done with ASM. Classes have their internal names, and {@code isOwn} tells the project's. */
public interface Weaver {
    /**
     * {@code entries} has each method's entry probe, by its name and descriptor. {@code opaque} describes the
     * methods that had no room for any probe, and is null if there is none.
     */
    record Woven(byte[] bytes, int probes, Map<String, Integer> entries, String description, String opaque) {}

    /** Its package and the name of its file. Null for a class that the compiler has made up. */
    String sourceOf(byte[] bytes);

    Woven weave(byte[] bytes, String path, boolean hasChains, int firstProbe, Predicate<String> isOwn);

    byte[] hook(byte[] bytes, List<Hook> hooks);
}
