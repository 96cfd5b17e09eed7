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
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Cuts a method into nodes, each a run of accesses to variables that no jump or call interrupts. */
final class Flow {
    private final List<Node> nodes;
    /** The first node of the block that each label starts. */
    private final Map<LabelNode, Integer> blocks = new HashMap<>();
    private final Map<LabelNode, List<Integer>> jumps = new HashMap<>();

    /** Adds to {@code nodes}, whose last is the method's entry. */
    Flow(MethodNode method, Variables variables, List<Node> nodes) {
        this.nodes = nodes;
        int first = nodes.size();
        variables.addParameters(nodes.get(first - 1));
        cut(method, variables);
        jumps.forEach((label, sources) -> at(label).after.addAll(sources));
        for (TryCatchBlockNode attempt : method.tryCatchBlocks) {
            Set<Integer> sources = at(attempt.handler).after;
            for (int place = blocks.get(attempt.start); place < blocks.get(attempt.end); place++) {
                sources.add(place);
                sources.addAll(List.copyOf(nodes.get(place).after));
            }
        }
        if (!variables.dependOnPath()) {
            nodes.subList(first, nodes.size()).removeIf(node -> node.anchor == null);
            nodes.forEach(node -> node.after.clear());
        }
    }

    private Node at(LabelNode label) {
        return nodes.get(blocks.get(label));
    }

    private void cut(MethodNode method, Variables variables) {
        Set<LabelNode> leaders = new HashSet<>();
        Set<LabelNode> catchers = new HashSet<>();
        method.instructions.forEach(instruction -> leaders.addAll(targets(instruction)));
        for (TryCatchBlockNode attempt : method.tryCatchBlocks) {
            leaders.addAll(List.of(attempt.start, attempt.end, attempt.handler));
            if (attempt.type != null) {
                catchers.add(attempt.handler);
            }
        }
        Node node = null;
        boolean fallsThrough = true;
        boolean mayHaveThrown = false;
        for (AbstractInsnNode instruction : method.instructions) {
            int opcode = instruction.getOpcode();
            if (instruction instanceof LabelNode label && leaders.contains(label)) {
                node = next(fallsThrough);
                blocks.put(label, nodes.size() - 1);
                // This probe shows that a constructor has thrown, which its own probes cannot always do.
                node.isRepeated = catchers.contains(label);
                fallsThrough = true;
                mayHaveThrown = false;
            } else if (instruction instanceof LineNumberNode && mayHaveThrown) {
                node = null;
            } else if (variables.isAccess(instruction) || node != null && node.isRepeated && isCatch(node, instruction)) {
                if (node == null || mayHaveThrown && opcode >= Opcodes.ISTORE) {
                    node = next(fallsThrough);
                    mayHaveThrown = false;
                }
                node.anchor = node.anchor == null ? instruction : node.anchor;
                if (variables.isAccess(instruction)) {
                    variables.add(instruction, node);
                }
            } else if (opcode >= 0) {
                for (LabelNode target : targets(instruction)) {
                    jumps.computeIfAbsent(target, label -> new ArrayList<>()).add(nodes.size() - 1);
                }
                fallsThrough = !endsBlock(opcode);
                mayHaveThrown |= mayThrow(opcode);
                boolean isCall = opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC;
                node = isCall || !fallsThrough || instruction instanceof JumpInsnNode ? null : node;
            }
        }
    }

    private static boolean isCatch(Node node, AbstractInsnNode instruction) {
        return node.anchor == null && instruction instanceof VarInsnNode;
    }

    private Node next(boolean follows) {
        Node node = new Node("branch");
        if (follows) {
            node.after.add(nodes.size() - 1);
        }
        nodes.add(node);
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

    private static boolean mayThrow(int opcode) {
        return opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD
                || opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE
                || opcode >= Opcodes.IDIV && opcode <= Opcodes.LREM
                || opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.MULTIANEWARRAY;
    }
}
