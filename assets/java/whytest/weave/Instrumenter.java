package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Puts probes into one method. */
final class Instrumenter {
    private final ClassNode type;
    private final MethodNode method;
    private final int captured;
    private final List<Node> nodes = new ArrayList<>();
    private int firstProbe;

    /** {@code captured} is below 0 for what is no lambda. */
    Instrumenter(ClassNode type, MethodNode method, int captured) {
        this.type = type;
        this.method = method;
        this.captured = captured;
    }

    /** Returns the nodes, whose probes are numbered from {@code first}. */
    List<Node> instrument(Detail detail, int first) {
        firstProbe = first;
        boolean isInitialiser = method.name.equals("<clinit>");
        if (isInitialiser && detail.compareTo(Detail.CALLS) > 0) {
            throw new IllegalStateException("no room for a probe in the initialiser of " + type.name);
        } else if (detail == Detail.NOTHING) {
            return nodes;
        }
        method.maxStack = Math.max(2, method.maxStack + 1);
        InsnList code = method.instructions;
        if (detail == Detail.USE) {
            code.insert(probe("once", add("touch")));
            return nodes;
        }
        int enter = add(captured < 0 ? "enter" : "lambda");
        if (detail == Detail.CHAINS) {
            new Flow(method, new Variables(method, captured), nodes);
        }
        for (int place = 0; place < nodes.size(); place++) {
            Node node = nodes.get(place);
            if (node.anchor != null) {
                code.insertBefore(node.anchor, probe(node.isRepeated ? "pass" : "once", place));
            }
        }
        int exit = add("exit");
        int imported = isInitialiser ? add("imported") : -1;
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN) {
                code.insertBefore(instruction, leaving(exit, imported));
            }
        }
        catchAll(leaving(exit, imported));
        code.insert(probe("pass", enter));
        if (isInitialiser) {
            code.insert(probe("border", add("import")));
        }
        return nodes;
    }

    private int add(String kind) {
        nodes.add(new Node(kind));
        return nodes.size() - 1;
    }

    private InsnList leaving(int exit, int imported) {
        InsnList code = probe("pass", exit);
        if (imported >= 0) {
            code.add(probe("border", imported));
        }
        return code;
    }

    private InsnList probe(String name, int place) {
        int number = firstProbe + place;
        InsnList code = new InsnList();
        code.add(number <= Short.MAX_VALUE ? new IntInsnNode(Opcodes.SIPUSH, number) : new LdcInsnNode(number));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "whytest/Probes", name, "(I)V"));
        return code;
    }

    /** The verifier lets no handler cover a constructor's call to another. */
    private void catchAll(InsnList leaving) {
        InsnList code = method.instructions;
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        if (!method.name.equals("<init>")) {
            code.insert(start);
        } else if (delegation() != null) {
            code.insert(delegation(), start);
        } else {
            return;
        }
        code.add(handler);
        if ((type.version & 0xFFFF) >= Opcodes.V1_6) {
            code.add(new FrameNode(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
        }
        code.add(leaving);
        code.add(new InsnNode(Opcodes.ATHROW));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
    }

    /** The call of {@code super} or {@code this}, or null unless there is exactly one. */
    private AbstractInsnNode delegation() {
        List<AbstractInsnNode> found = new ArrayList<>();
        int unmade = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            unmade += instruction.getOpcode() == Opcodes.NEW ? 1 : 0;
            if (instruction instanceof MethodInsnNode call && call.name.equals("<init>") && unmade-- == 0) {
                found.add(call);
                unmade = 0;
            }
        }
        return found.size() == 1 && unmade == 0 ? found.get(0) : null;
    }
}
