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
 * Gives each chain of a method a probe. A variable that is defined on several lines gets a <i>shadow</i>: a local
 * that holds which of them was the last, and picks the probe at each use.
 */
final class Chains {
    private final MethodNode method;
    private final Variables variables;
    private final List<String> varying;
    private final List<Node> nodes;
    private final int firstProbe;
    private final int firstShadow;

    Chains(MethodNode method, Variables variables, List<Node> nodes, int firstProbe) {
        this.method = method;
        this.variables = variables;
        this.nodes = nodes;
        this.firstProbe = firstProbe;
        varying = variables.varying();
        firstShadow = method.maxLocals;
    }

    /** Returns the code that must come before all other. */
    InsnList instrument() {
        Set<LabelNode> leaders = Flow.leaders(method);
        // Uses share a probe for as long as nothing can come between them.
        Node shared = null;
        boolean mayHaveThrown = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            Variables.Site site = variables.siteOf(instruction);
            int opcode = instruction.getOpcode();
            if (site != null && varying.contains(site.name())) {
                method.instructions.insertBefore(instruction, shadowed(site));
            } else if (site != null && site.uses()) {
                if (shared == null) {
                    method.instructions.insertBefore(instruction, Code.call("once", firstProbe + nodes.size()));
                    shared = Node.add(nodes, "touch");
                    mayHaveThrown = false;
                }
                long definition = variables.definitionsOf(site.name()).get(0);
                shared.accesses.add(new Node.Access(site.name(), definition, site.line()));
            } else if (instruction instanceof FrameNode frame && !varying.isEmpty()) {
                addShadows(frame);
            } else {
                boolean isCall = opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC;
                boolean isBreak = isCall || instruction instanceof JumpInsnNode || leaders.contains(instruction);
                shared = isBreak || mayHaveThrown && instruction instanceof LineNumberNode ? null : shared;
                mayHaveThrown |= mayThrow(opcode);
            }
        }
        method.maxLocals += varying.size();
        InsnList start = new InsnList();
        for (String name : varying) {
            List<Long> lines = variables.definitionsOf(name);
            int first = variables.parameters.stream().filter(site -> site.name().equals(name))
                    .mapToInt(site -> lines.indexOf(site.line())).findFirst().orElse(0);
            start.add(Code.number(first));
            start.add(new VarInsnNode(Opcodes.ISTORE, firstShadow + varying.indexOf(name)));
        }
        return start;
    }

    private InsnList shadowed(Variables.Site site) {
        int shadow = firstShadow + varying.indexOf(site.name());
        List<Long> lines = variables.definitionsOf(site.name());
        InsnList code = new InsnList();
        if (site.uses()) {
            code.add(Code.number(firstProbe + nodes.size()));
            code.add(new VarInsnNode(Opcodes.ILOAD, shadow));
            code.add(new InsnNode(Opcodes.IADD));
            code.add(Code.call("once"));
            lines.forEach(line -> Node.add(nodes, "chain").accesses
                    .add(new Node.Access(site.name(), line, site.line())));
        }
        if (site.defines()) {
            code.add(Code.number(lines.indexOf(site.line())));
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
        varying.forEach(name -> locals.add(Opcodes.INTEGER));
        frame.local = locals;
    }

    private static boolean mayThrow(int opcode) {
        return opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD
                || opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE
                || opcode >= Opcodes.IDIV && opcode <= Opcodes.LREM
                || opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.MULTIANEWARRAY;
    }
}
