package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A probe, or a point in a method's flow graph. */
final class Node {
    /** A def-use chain if it has both lines. If one line is 0, only a definition or only a use. */
    record Access(String variable, long definition, long use) {}

    final String kind;
    /** The nodes that can run just before this one, as indices among the method's nodes. */
    final Set<Integer> predecessors = new TreeSet<>();
    final List<Access> accesses = new ArrayList<>();
    /** The line that the probe shows to be reached, or 0. */
    long line;

    private Node(String kind) {
        this.kind = kind;
    }

    /** Appends a new node to a method's nodes. */
    static Node add(List<Node> nodes, String kind) {
        Node node = new Node(kind);
        nodes.add(node);
        return node;
    }
}
