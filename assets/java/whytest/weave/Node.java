package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A probe, or a point in a method's flow graph. */
final class Node {
    /** With both lines it is a chain, and with 0 for one a definition or a use. */
    record Access(String variable, long definition, long use) {}

    final String kind;
    /** The places in its method of the nodes that it can follow. */
    final Set<Integer> after = new TreeSet<>();
    final List<Access> accesses = new ArrayList<>();

    private Node(String kind) {
        this.kind = kind;
    }

    /** Adds one to a method's nodes. */
    static Node add(List<Node> nodes, String kind) {
        Node node = new Node(kind);
        nodes.add(node);
        return node;
    }
}
