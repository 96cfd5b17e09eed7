package whytest.weave;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Builds a method's control-flow graph, from which whytest finds every def-use chain that the code allows.
 *
 * <p>Only variables with definitions on several lines are in it, since the others' chains do not depend on the path.
 */
final class FlowGraph {
    private final List<Node> nodes;
    private final List<String> reassigned;
    /** The first node of the block that each label starts. */
    private final Map<LabelNode, Integer> blocks = new HashMap<>();
    private final Map<LabelNode, List<Integer>> jumps = new HashMap<>();

    private FlowGraph(List<Node> nodes, List<String> reassigned) {
        this.nodes = nodes;
        this.reassigned = reassigned;
    }

    static void addGraph(MethodNode method, Variables variables, List<Node> nodes) {
        FlowGraph flow = new FlowGraph(nodes, variables.reassigned());
        if (flow.reassigned.isEmpty()) {
            return;
        }
        flow.splitIntoNodes(method, variables);
        flow.jumps.forEach((label, sources) -> nodes.get(flow.blocks.get(label)).predecessors.addAll(sources));
        for (TryCatchBlockNode tryBlock : method.tryCatchBlocks) {
            Set<Integer> sources = nodes.get(flow.blocks.get(tryBlock.handler)).predecessors;
            for (int place = flow.blocks.get(tryBlock.start); place < flow.blocks.get(tryBlock.end); place++) {
                sources.add(place);
                sources.addAll(List.copyOf(nodes.get(place).predecessors));
            }
        }
    }

    /**
     * Splits the method into nodes. A node ends at a jump, and also after a definition, since a catch block may see its
     * value.
     */
    private void splitIntoNodes(MethodNode method, Variables variables) {
        Set<LabelNode> leaders = leaders(method);
        Node entry = next(false);
        variables.parameters.forEach(site -> add(site, entry));
        Node node = null;
        boolean fallsThrough = true;
        for (AbstractInsnNode instruction : method.instructions) {
            Variables.Site site = variables.siteOf(instruction);
            if (instruction instanceof LabelNode label && leaders.contains(label)) {
                node = next(fallsThrough);
                blocks.put(label, nodes.size() - 1);
                fallsThrough = true;
            } else if (site != null && reassigned.contains(site.name())) {
                if (node == null) {
                    node = next(fallsThrough);
                }
                add(site, node);
                if (site.defines()) {
                    node = null;
                }
            } else if (instruction.getOpcode() >= 0) {
                for (LabelNode target : targets(instruction)) {
                    jumps.computeIfAbsent(target, label -> new ArrayList<>()).add(nodes.size() - 1);
                    node = null;
                }
                fallsThrough = !endsBlock(instruction.getOpcode());
            }
        }
    }

    private void add(Variables.Site site, Node node) {
        if (site.uses()) {
            node.accesses.add(new Node.Access(site.name(), 0, site.line()));
        }
        if (site.defines() && reassigned.contains(site.name())) {
            node.accesses.add(new Node.Access(site.name(), site.line(), 0));
        }
    }

    /** The labels that start a basic block: the targets of jumps, and the bounds and handlers of try blocks. */
    static Set<LabelNode> leaders(MethodNode method) {
        Set<LabelNode> leaders = new HashSet<>();
        method.instructions.forEach(instruction -> leaders.addAll(targets(instruction)));
        for (TryCatchBlockNode tryBlock : method.tryCatchBlocks) {
            leaders.addAll(List.of(tryBlock.start, tryBlock.end, tryBlock.handler));
        }
        return leaders;
    }

    private Node next(boolean follows) {
        Node node = Node.add(nodes, "branch");
        if (follows) {
            node.predecessors.add(nodes.size() - 2);
        }
        return node;
    }

    private static List<LabelNode> targets(AbstractInsnNode instruction) {
        List<LabelNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode jump) {
            targets.add(jump.label);
        } else if (instruction instanceof TableSwitchInsnNode table) {
            targets.addAll(table.labels);
            targets.add(table.dflt);
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            targets.addAll(lookup.labels);
            targets.add(lookup.dflt);
        }
        return targets;
    }

    private static boolean endsBlock(int opcode) {
        return opcode == Opcodes.GOTO || opcode == Opcodes.ATHROW || opcode >= Opcodes.RET && opcode <= Opcodes.RETURN;
    }
}
