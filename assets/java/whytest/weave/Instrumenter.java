package whytest.weave;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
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
        method.maxStack += 2;
        InsnList code = method.instructions;
        int entry = add(captured < 0 ? "enter" : "lambda");
        add("exit");
        if (detail == Detail.USE) {
            code.insert(Code.call("use", entry));
            return nodes;
        }
        add("handler");
        int imported = isInitialiser ? add("imported") : -1;
        InsnList start = isInitialiser ? Code.call("border", add("import")) : new InsnList();
        if (detail == Detail.CHAINS) {
            Variables variables = new Variables(method, captured);
            Flow.addGraph(method, variables, nodes);
            start.add(new Chains(method, variables, nodes, firstProbe).instrument());
        }
        start.add(Code.call("enter", entry));
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN) {
                code.insertBefore(instruction, leaving(entry, imported));
            }
        }
        // A handler of all exceptions may cover itself, and would loop if its probe overflowed the stack.
        method.tryCatchBlocks.stream().filter(attempt -> attempt.type != null).map(attempt -> attempt.handler)
                .distinct().forEach(handler -> code.insertBefore(firstOf(handler), Code.call("caught", entry)));
        catchAll(leaving(entry, imported));
        code.insert(start);
        return nodes;
    }

    private static AbstractInsnNode firstOf(AbstractInsnNode place) {
        return place.getOpcode() >= 0 ? place : firstOf(place.getNext());
    }

    /** Returns its probe. */
    private int add(String kind) {
        Node.add(nodes, kind);
        return firstProbe + nodes.size() - 1;
    }

    private static InsnList leaving(int entry, int imported) {
        InsnList code = Code.call("exit", entry);
        if (imported >= 0) {
            code.add(Code.call("border", imported));
        }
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
            code.add(new FrameNode(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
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
