package whytest;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Rewrites bytecode. The implementation needs ASM, and so lives in a class loader of its own.
 *
 * <p>Class names are internal ones, such as {@code bank/Account}. {@code isOwn} says whether a class is the project's.
 */
public interface Weaver {
    /**
     * An instrumented class. {@code entries} maps each method's name and descriptor to its entry probe. {@code opaque}
     * describes the methods that were too large for any probe, and is null if there are none.
     */
    record Woven(byte[] bytes, int probes, Map<String, Integer> entries, String description, String opaque) {}

    /** The package and file name of a class's source, such as {@code bank/Account.java}. Null for a synthetic class. */
    String sourceOf(byte[] bytes);

    /** Adds probes to one of the project's classes, numbered from {@code firstProbe}. */
    Woven weave(byte[] bytes, String path, boolean hasChains, int firstProbe, Predicate<String> isOwn);

    /** Adds calls of {@link Hook#call} to a class of the JDK or of a library. */
    byte[] hook(byte[] bytes, List<Hook> hooks);

    /** Adds a call of {@link LibraryProbes#enter} to each method of a library's class. */
    byte[] addEntryProbes(byte[] bytes, String binaryName);
}
