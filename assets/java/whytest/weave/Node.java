package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.tree.AbstractInsnNode;

/** A point in a method's flow graph. It has a probe number, whether or not it gets a probe. */
final class Node {
    /** With 0 for the line of a definition or a use that it is not, or whose other end varies. */
    record Access(String variable, long definition, long use) {}

    final String kind;
    /** The places in its method of the nodes that it can follow. */
    final Set<Integer> after = new TreeSet<>();
    final List<Access> accesses = new ArrayList<>();
    /** The instruction before which its probe goes, or null. */
    AbstractInsnNode anchor;
    /** Whether each passing matters, and not only the first in a test. */
    boolean isRepeated;

    Node(String kind) {
        this.kind = kind;
    }
}
