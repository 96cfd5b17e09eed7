package whytest.weave;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Adds a probe wherever a line's code may be entered: at its start, and where a jump lands in it. */
final class LineProbes {
    private LineProbes() {}

    /** Returns whether the method has any lines. */
    static boolean add(MethodNode method, List<Node> nodes, int firstProbe) {
        Set<LabelNode> leaders = FlowGraph.leaders(method);
        Set<AbstractInsnNode> guarded = ownHandlers(method);
        Map<Integer, Integer> probes = new HashMap<>();
        int line = 0;
        boolean isEntered = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof LineNumberNode number) {
                line = number.line;
                isEntered = true;
            } else if (leaders.contains(instruction)) {
                isEntered = true;
            } else if (isEntered && line > 0 && instruction.getOpcode() >= 0 && !guarded.contains(instruction)) {
                if (probes.putIfAbsent(line, firstProbe + nodes.size()) == null) {
                    Node.add(nodes, "touch").line = line;
                }
                insertBefore(method, instruction, ProbeCode.call("once", probes.get(line)));
                isEntered = false;
            }
        }
        return !probes.isEmpty();
    }

    /** The start of a finally block may be its own handler, and would loop forever if a probe overflowed the stack. */
    private static Set<AbstractInsnNode> ownHandlers(MethodNode method) {
        Set<AbstractInsnNode> found = new HashSet<>();
        InsnList code = method.instructions;
        for (TryCatchBlockNode tryBlock : method.tryCatchBlocks) {
            if (code.indexOf(tryBlock.start) <= code.indexOf(tryBlock.handler)) {
                for (int at = code.indexOf(tryBlock.handler); at < code.indexOf(tryBlock.end); at++) {
                    found.add(code.get(at));
                }
            }
        }
        return found;
    }

    /** A frame names an object that is not yet constructed by the label of its {@code new}, which must stay there. */
    private static void insertBefore(MethodNode method, AbstractInsnNode instruction, InsnList probe) {
        if (instruction.getOpcode() == Opcodes.NEW) {
            Set<Object> old = new HashSet<>();
            for (var before = instruction.getPrevious(); before != null && before.getOpcode() < 0;) {
                old.add(before);
                before = before.getPrevious();
            }
            LabelNode label = new LabelNode();
            probe.add(label);
            for (AbstractInsnNode other : method.instructions) {
                if (other instanceof FrameNode frame) {
                    frame.local.replaceAll(type -> old.contains(type) ? label : type);
                    frame.stack.replaceAll(type -> old.contains(type) ? label : type);
                }
            }
        }
        method.instructions.insertBefore(instruction, probe);
    }
}
