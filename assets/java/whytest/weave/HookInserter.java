package whytest.weave;

import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import whytest.Hook;

/** Makes another library's methods call {@link Hook#call}. */
final class HookInserter extends ClassVisitor {
    private final List<Hook> hooks;

    HookInserter(ClassVisitor next, List<Hook> hooks) {
        super(Opcodes.ASM9, next);
        this.hooks = hooks;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] errors) {
        MethodVisitor visitor = super.visitMethod(access, name, descriptor, signature, errors);
        for (Hook hook : hooks) {
            if (hook.methods.contains(name) && (access & Opcodes.ACC_BRIDGE) == 0) {
                visitor = new Caller(visitor, hook, (access & Opcodes.ACC_STATIC) != 0, descriptor);
            }
        }
        return visitor;
    }

    private static final class Caller extends MethodVisitor {
        private final Hook hook;
        private final boolean isStatic;
        private final Type type;

        Caller(MethodVisitor next, Hook hook, boolean isStatic, String descriptor) {
            super(Opcodes.ASM9, next);
            this.hook = hook;
            this.isStatic = isStatic;
            type = Type.getMethodType(descriptor);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (hook.when == Hook.When.RETURN) {
                return;
            }
            array(type.getArgumentTypes().length);
            eachObject((slot, parameter) -> {
                mv.visitVarInsn(Opcodes.ALOAD, slot);
                mv.visitInsn(Opcodes.AASTORE);
            });
            call();
            if (hook.when == Hook.When.ARGUMENTS) {
                eachObject((slot, parameter) -> {
                    mv.visitInsn(Opcodes.AALOAD);
                    mv.visitTypeInsn(Opcodes.CHECKCAST, parameter.getInternalName());
                    mv.visitVarInsn(Opcodes.ASTORE, slot);
                });
            }
            mv.visitInsn(Opcodes.POP);
        }

        @Override
        public void visitInsn(int opcode) {
            if (hook.when == Hook.When.RETURN && opcode == Opcodes.RETURN) {
                array(1);
                call();
                mv.visitInsn(Opcodes.POP);
            } else if (hook.when == Hook.When.RETURN && opcode == Opcodes.ARETURN) {
                replaceResult(type.getReturnType().getInternalName());
            } else if (hook.when == Hook.When.RETURN && opcode == Opcodes.IRETURN) {
                String box = "java/lang/Boolean";
                mv.visitMethodInsn(Opcodes.INVOKESTATIC, box, "valueOf", "(Z)L" + box + ";", false);
                replaceResult(box);
                mv.visitMethodInsn(Opcodes.INVOKEVIRTUAL, box, "booleanValue", "()Z", false);
            }
            super.visitInsn(opcode);
        }

        private void replaceResult(String resultType) {
            // Turns the stack [result] into [array, array, 0, result].
            array(1);
            mv.visitInsn(Opcodes.DUP_X1);
            mv.visitInsn(Opcodes.SWAP);
            mv.visitInsn(Opcodes.ICONST_0);
            mv.visitInsn(Opcodes.SWAP);
            mv.visitInsn(Opcodes.AASTORE);
            call();
            mv.visitInsn(Opcodes.ICONST_0);
            mv.visitInsn(Opcodes.AALOAD);
            mv.visitTypeInsn(Opcodes.CHECKCAST, resultType);
        }

        private interface Step {
            void take(int slot, Type parameter);
        }

        /** Runs a step for each parameter that is an object, with the array and the parameter's index on the stack. */
        private void eachObject(Step step) {
            Type[] parameters = type.getArgumentTypes();
            int slot = isStatic ? 0 : 1;
            for (int place = 0; place < parameters.length; slot += parameters[place++].getSize()) {
                if (parameters[place].getSort() >= Type.ARRAY) {
                    mv.visitInsn(Opcodes.DUP);
                    mv.visitIntInsn(Opcodes.BIPUSH, place);
                    step.take(slot, parameters[place]);
                }
            }
        }

        private void array(int length) {
            mv.visitIntInsn(Opcodes.BIPUSH, length);
            mv.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
        }

        /** Calls {@link Hook#call} with the array on top of the stack, and leaves the returned array there. */
        private void call() {
            mv.visitIntInsn(Opcodes.BIPUSH, hook.ordinal());
            mv.visitInsn(Opcodes.SWAP);
            if (isStatic) {
                mv.visitInsn(Opcodes.ACONST_NULL);
            } else {
                mv.visitVarInsn(Opcodes.ALOAD, 0);
            }
            mv.visitInsn(Opcodes.SWAP);
            String descriptor = "(ILjava/lang/Object;[Ljava/lang/Object;)[Ljava/lang/Object;";
            mv.visitMethodInsn(Opcodes.INVOKESTATIC, "whytest/Hook", "call", descriptor, false);
        }
    }
}
