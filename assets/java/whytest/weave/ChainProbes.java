package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Adds a probe for each def-use chain of a method: a line that assigns a variable, paired with a line that reads it.
 *
 * <p>A variable that is assigned on several lines gets a <i>shadow</i>: an extra local that holds which assignment ran
 * last. Each use adds the shadow to a probe number, and so reports the right chain.
 */
final class ChainProbes {
    private final MethodNode method;
    private final Variables variables;
    private final List<String> reassigned;
    private final List<Node> nodes;
    private final int firstProbe;
    private final int firstShadow;

    ChainProbes(MethodNode method, Variables variables, List<Node> nodes, int firstProbe) {
        this.method = method;
        this.variables = variables;
        this.nodes = nodes;
        this.firstProbe = firstProbe;
        reassigned = variables.reassigned();
        firstShadow = method.maxLocals;
    }

    /** Adds the probes, and returns the code that initialises the shadows, which must come first in the method. */
    InsnList instrument() {
        Set<LabelNode> leaders = FlowGraph.leaders(method);
        // Consecutive uses share one probe, until a call, a jump or a possible exception comes between them.
        Node shared = null;
        boolean mayHaveThrown = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            Variables.Site site = variables.siteOf(instruction);
            int opcode = instruction.getOpcode();
            if (site != null && reassigned.contains(site.name())) {
                method.instructions.insertBefore(instruction, shadowed(site));
            } else if (site != null && site.uses()) {
                if (shared == null) {
                    method.instructions.insertBefore(instruction, ProbeCode.call("once", firstProbe + nodes.size()));
                    shared = Node.add(nodes, "touch");
                    mayHaveThrown = false;
                }
                long definition = variables.definitionsOf(site.name()).get(0);
                shared.accesses.add(new Node.Access(site.name(), definition, site.line()));
            } else if (instruction instanceof FrameNode frame && !reassigned.isEmpty()) {
                addShadows(frame);
            } else {
                boolean isCall = opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC;
                boolean isBreak = isCall || instruction instanceof JumpInsnNode || leaders.contains(instruction);
                if (isBreak || mayHaveThrown && instruction instanceof LineNumberNode) {
                    shared = null;
                }
                mayHaveThrown |= mayThrow(opcode);
            }
        }
        method.maxLocals += reassigned.size();
        InsnList start = new InsnList();
        for (String name : reassigned) {
            List<Long> lines = variables.definitionsOf(name);
            int first = variables.parameters.stream().filter(site -> site.name().equals(name))
                    .mapToInt(site -> lines.indexOf(site.line())).findFirst().orElse(0);
            start.add(ProbeCode.number(first));
            start.add(new VarInsnNode(Opcodes.ISTORE, firstShadow + reassigned.indexOf(name)));
        }
        return start;
    }

    private InsnList shadowed(Variables.Site site) {
        int shadow = firstShadow + reassigned.indexOf(site.name());
        List<Long> lines = variables.definitionsOf(site.name());
        InsnList code = new InsnList();
        if (site.uses()) {
            code.add(ProbeCode.number(firstProbe + nodes.size()));
            code.add(new VarInsnNode(Opcodes.ILOAD, shadow));
            code.add(new InsnNode(Opcodes.IADD));
            code.add(ProbeCode.call("once"));
            lines.forEach(line -> Node.add(nodes, "chain").accesses
                    .add(new Node.Access(site.name(), line, site.line())));
        }
        if (site.defines()) {
            code.add(ProbeCode.number(lines.indexOf(site.line())));
            code.add(new VarInsnNode(Opcodes.ISTORE, shadow));
        }
        return code;
    }

    private void addShadows(FrameNode frame) {
        List<Object> locals = new ArrayList<>(frame.local);
        long wide = locals.stream().filter(type -> Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type)).count();
        while (locals.size() + wide < firstShadow) {
            locals.add(Opcodes.TOP);
        }
        reassigned.forEach(name -> locals.add(Opcodes.INTEGER));
        frame.local = locals;
    }

    private static boolean mayThrow(int opcode) {
        return opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD
                || opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE
                || opcode >= Opcodes.IDIV && opcode <= Opcodes.LREM
                || opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.MULTIANEWARRAY;
    }
}
