package whytest.weave;

import java.util.HashSet;
import java.util.Set;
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
    private static final String USE_IF_SET = "(Ljava/lang/Object;I)V";

    private FieldProbes() {}

    static void add(MethodNode method, Predicate<String> isOwn) {
        method.maxStack += 2;
        Set<String> lazy = lazyFields(method);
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
            if (isOwnField && lazy.contains(field.owner + field.name)) {
                // Making a singleton changes nothing for later tests, but what a test then does to it may.
                probe.set(probe.getLast(), new MethodInsnNode(Opcodes.INVOKESTATIC, probes, "useIfSet", USE_IF_SET));
                probe.insert(new FieldInsnNode(Opcodes.GETSTATIC, field.owner, field.name, field.desc));
                method.instructions.insert(field, probe);
            } else if (isRead) {
                method.instructions.insert(field, probe);
            } else {
                // The probe must see the old value. Reading that first initialises the class, as the write would.
                probe.insert(new InsnNode(Type.getType(field.desc).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP));
                probe.insert(new FieldInsnNode(Opcodes.GETSTATIC, field.owner, field.name, field.desc));
                method.instructions.insertBefore(field, probe);
            }
        }
    }

    /** The fields that a method with a result compares with null, and then sets. */
    private static Set<String> lazyFields(MethodNode method) {
        Set<String> checked = new HashSet<>();
        Set<String> lazy = new HashSet<>();
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof FieldInsnNode field && !method.desc.endsWith(")V")) {
                int next = field.getNext().getOpcode();
                if (field.getOpcode() == Opcodes.GETSTATIC && (next == Opcodes.IFNULL || next == Opcodes.IFNONNULL)) {
                    checked.add(field.owner + field.name);
                } else if (field.getOpcode() == Opcodes.PUTSTATIC && checked.contains(field.owner + field.name)) {
                    lazy.add(field.owner + field.name);
                }
            }
        }
        return lazy;
    }
}
