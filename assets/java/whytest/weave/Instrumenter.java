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

    /** {@code captured} is how many variables a lambda captures, or -1 if the method is not a lambda. */
    Instrumenter(ClassNode type, MethodNode method, int captured) {
        this.type = type;
        this.method = method;
        this.captured = captured;
    }

    /** Returns the nodes, whose probes are numbered from {@code first}. */
    List<Node> instrument(Detail detail, boolean hasLines, int first) {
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
            code.insert(ProbeCode.call("use", entry));
            return nodes;
        }
        add("handler");
        int imported = isInitialiser ? add("imported") : -1;
        InsnList start = isInitialiser ? ProbeCode.call("beginInitialiser", add("import")) : new InsnList();
        if (detail == Detail.CHAINS) {
            Variables variables = new Variables(method, captured);
            FlowGraph.addGraph(method, variables, nodes);
            start.add(new ChainProbes(method, variables, nodes, firstProbe).instrument());
        }
        start.add(ProbeCode.call("enter", entry));
        if (hasLines && LineProbes.add(method, nodes, firstProbe) && captured < 0) {
            start.add(ProbeCode.call("once", add("touch")));
            nodes.get(nodes.size() - 1).line = Variables.SIGNATURE_LINE;
        }
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN) {
                if (isInitialiser && ("/" + type.name + ".java").endsWith("/" + type.sourceFile)) {
                    // This shows that the file's main class has loaded without an exception.
                    code.insertBefore(instruction, ProbeCode.call("once", add("step")));
                }
                code.insertBefore(instruction, exitCode(entry, imported));
            }
        }
        // Skip finally blocks: one may be its own handler, and would loop forever if its probe overflowed the stack.
        method.tryCatchBlocks.stream().filter(tryBlock -> tryBlock.type != null).map(tryBlock -> tryBlock.handler)
                .distinct().forEach(handler -> code.insertBefore(firstOf(handler), ProbeCode.call("caught", entry)));
        catchAll(exitCode(entry, imported));
        code.insert(start);
        return nodes;
    }

    private static AbstractInsnNode firstOf(AbstractInsnNode place) {
        return place.getOpcode() >= 0 ? place : firstOf(place.getNext());
    }

    /** Adds a node, and returns the number of its probe. */
    private int add(String kind) {
        Node.add(nodes, kind);
        return firstProbe + nodes.size() - 1;
    }

    private static InsnList exitCode(int entry, int imported) {
        InsnList code = ProbeCode.call("exit", entry);
        if (imported >= 0) {
            code.add(ProbeCode.call("endInitialiser", imported));
        }
        return code;
    }

    /**
     * Wraps the method in a handler that reports an exit by exception. In a constructor it starts after the call of
     * {@code super} or {@code this}, since the verifier lets no handler cover that call.
     */
    private void catchAll(InsnList exitCode) {
        InsnList code = method.instructions;
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        if (!method.name.equals("<init>")) {
            code.insert(start);
        } else if (constructorCall() != null) {
            code.insert(constructorCall(), start);
        } else {
            return;
        }
        code.add(handler);
        if ((type.version & 0xFFFF) >= Opcodes.V1_6) {
            code.add(new FrameNode(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
        }
        code.add(exitCode);
        code.add(new InsnNode(Opcodes.ATHROW));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
    }

    /** The call of {@code super} or {@code this}, or null unless there is exactly one. */
    private AbstractInsnNode constructorCall() {
        List<AbstractInsnNode> found = new ArrayList<>();
        int pendingNews = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            pendingNews += instruction.getOpcode() == Opcodes.NEW ? 1 : 0;
            if (instruction instanceof MethodInsnNode call && call.name.equals("<init>") && pendingNews-- == 0) {
                found.add(call);
                pendingNews = 0;
            }
        }
        return found.size() == 1 && pendingNews == 0 ? found.get(0) : null;
    }
}
