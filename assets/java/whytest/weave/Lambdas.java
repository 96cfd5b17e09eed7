package whytest.weave;

import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the method that each of a class's lambdas is written in. */
final class Lambdas {
    /** The method that creates a lambda. The lambda's first {@code captured} parameters are that method's variables. */
    private record Origin(MethodNode creator, int captured) {}

    private final Map<String, Origin> origins = new HashMap<>();

    Lambdas(ClassNode type) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof InvokeDynamicInsnNode call && call.bsmArgs.length > 1
                        && call.bsmArgs[1] instanceof Handle body && body.getOwner().equals(type.name)
                        && body.getName().startsWith("lambda$") && !method.name.equals("$deserializeLambda$")) {
                    int receivers = body.getTag() == Opcodes.H_INVOKESTATIC ? 0 : 1;
                    int captured = Type.getArgumentCount(call.desc) - receivers;
                    origins.putIfAbsent(body.getName() + body.getDesc(), new Origin(method, captured));
                }
            }
        }
    }

    /** The named method that a lambda is written in. For any other method, the method itself. */
    MethodNode ownerOf(MethodNode method) {
        Origin origin = origins.get(method.name + method.desc);
        return origin == null || origin.creator() == method ? method : ownerOf(origin.creator());
    }

    /** How many variables a lambda captures, or -1 if the method is not a lambda. */
    int capturedBy(MethodNode method) {
        Origin origin = origins.get(method.name + method.desc);
        return origin == null ? -1 : origin.captured();
    }
}
