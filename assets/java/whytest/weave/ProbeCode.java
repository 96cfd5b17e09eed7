package whytest.weave;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Builds the instructions that call {@code whytest.Probes}. */
final class ProbeCode {
    private ProbeCode() {}

    static AbstractInsnNode number(int value) {
        return value <= Short.MAX_VALUE ? new IntInsnNode(Opcodes.SIPUSH, value) : new LdcInsnNode(value);
    }

    static AbstractInsnNode call(String name) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, "whytest/Probes", name, "(I)V");
    }

    static InsnList call(String name, int probe) {
        InsnList code = new InsnList();
        code.add(number(probe));
        code.add(call(name));
        return code;
    }
}
