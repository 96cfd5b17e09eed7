package whytest.weave;

import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import whytest.LibraryProbes;

/** Makes each method of a library's class call {@link LibraryProbes#enter}. */
final class EntryProbes extends ClassVisitor {
    private final String className;

    /** {@code className} is the binary name. */
    EntryProbes(ClassVisitor next, String className) {
        super(Opcodes.ASM9, next);
        this.className = className;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] errors) {
        return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, descriptor, signature, errors)) {
            @Override
            public void visitCode() {
                super.visitCode();
                ProbeCode.number(LibraryProbes.numberOf(className)).accept(mv);
                ProbeCode.number(LibraryProbes.numberOf(className + "." + name)).accept(mv);
                mv.visitMethodInsn(Opcodes.INVOKESTATIC, "whytest/LibraryProbes", "enter", "(II)V", false);
            }

            @Override
            public void visitMaxs(int maxStack, int maxLocals) {
                super.visitMaxs(Math.max(maxStack, 2), maxLocals);
            }
        };
    }
}
