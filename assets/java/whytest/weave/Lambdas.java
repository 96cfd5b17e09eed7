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

/** Which method each of a class's lambdas is written in. */
final class Lambdas {
    /** {@code captured} counts the first parameters, which are the maker's variables. */
    private record Origin(MethodNode maker, int captured) {}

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

    /** Itself, if it is no lambda. */
    MethodNode ownerOf(MethodNode method) {
        Origin origin = origins.get(method.name + method.desc);
        return origin == null || origin.maker() == method ? method : ownerOf(origin.maker());
    }

    /** Below 0 for what is no lambda. */
    int capturedBy(MethodNode method) {
        Origin origin = origins.get(method.name + method.desc);
        return origin == null ? -1 : origin.captured();
    }
}
