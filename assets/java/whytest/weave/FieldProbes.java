package whytest.weave;

import java.util.function.Predicate;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import whytest.LibraryProbes;
import whytest.StaticFields;

/** Puts a probe at each use of a static field in one of the project's methods. */
final class FieldProbes {
    private FieldProbes() {}

    static void add(MethodNode method, Predicate<String> isOwn) {
        method.maxStack += 2;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            boolean isRead = instruction.getOpcode() == Opcodes.GETSTATIC;
            if (!isRead && instruction.getOpcode() != Opcodes.PUTSTATIC) {
                continue;
            }
            FieldInsnNode field = (FieldInsnNode) instruction;
            String owner = field.owner.replace('/', '.');
            boolean isOwnField = isOwn.test(field.owner);
            // The fields that tools add have a `$`. What an initialiser does is no test's doing.
            if (field.name.contains("$") || owner.startsWith("java.") || isOwnField && method.name.equals("<clinit>")) {
                continue;
            }
            InsnList probe = new InsnList();
            probe.add(ProbeCode.number(
                    isOwnField ? StaticFields.numberOf(owner, field.name) : LibraryProbes.numberOf(owner)));
            String probes = isOwnField ? "whytest/StaticFields" : "whytest/LibraryProbes";
            probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, probes, "use", "(I)V"));
            if (isRead) {
                method.instructions.insert(field, probe);
            } else {
                // The probe must see the old value. Reading that first initialises the class, as the write would.
                probe.insert(new InsnNode(Type.getType(field.desc).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP));
                probe.insert(new FieldInsnNode(Opcodes.GETSTATIC, field.owner, field.name, field.desc));
                method.instructions.insertBefore(field, probe);
            }
        }
    }
}
