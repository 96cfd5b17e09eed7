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

/** The flow graph of a method's varying variables, from which whytest finds every chain that the code allows. */
final class Flow {
    private final List<Node> nodes;
    private final List<String> varying;
    /** The first node of the block that each label starts. */
    private final Map<LabelNode, Integer> blocks = new HashMap<>();
    private final Map<LabelNode, List<Integer>> jumps = new HashMap<>();

    private Flow(List<Node> nodes, List<String> varying) {
        this.nodes = nodes;
        this.varying = varying;
    }

    static void addGraph(MethodNode method, Variables variables, List<Node> nodes) {
        Flow flow = new Flow(nodes, variables.varying());
        if (flow.varying.isEmpty()) {
            return;
        }
        flow.cut(method, variables);
        flow.jumps.forEach((label, sources) -> nodes.get(flow.blocks.get(label)).after.addAll(sources));
        for (TryCatchBlockNode attempt : method.tryCatchBlocks) {
            Set<Integer> sources = nodes.get(flow.blocks.get(attempt.handler)).after;
            for (int place = flow.blocks.get(attempt.start); place < flow.blocks.get(attempt.end); place++) {
                sources.add(place);
                sources.addAll(List.copyOf(nodes.get(place).after));
            }
        }
    }

    /** A node ends at a jump, and after a definition, which a handler may see. */
    private void cut(MethodNode method, Variables variables) {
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
            } else if (site != null && varying.contains(site.name())) {
                node = node == null ? next(fallsThrough) : node;
                add(site, node);
                node = site.defines() ? null : node;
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
        if (site.defines() && varying.contains(site.name())) {
            node.accesses.add(new Node.Access(site.name(), site.line(), 0));
        }
    }

    /** The labels that can be reached in another way than from the instruction before, or that bound a try. */
    static Set<LabelNode> leaders(MethodNode method) {
        Set<LabelNode> leaders = new HashSet<>();
        method.instructions.forEach(instruction -> leaders.addAll(targets(instruction)));
        method.tryCatchBlocks.forEach(attempt -> leaders.addAll(List.of(attempt.start, attempt.end, attempt.handler)));
        return leaders;
    }

    private Node next(boolean follows) {
        Node node = Node.add(nodes, "branch");
        if (follows) {
            node.after.add(nodes.size() - 2);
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
