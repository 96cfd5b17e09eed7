package whytest.weave;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import whytest.Hook;
import whytest.Weaver;

/** Rewrites classes with ASM. Only the code of methods changes, so reflection sees no new field or method. */
public final class AsmWeaver implements Weaver {
    @Override
    public String sourceOf(byte[] bytes) {
        ClassNode type = read(bytes, ClassReader.SKIP_CODE);
        String folder = type.name.substring(0, type.name.lastIndexOf('/') + 1);
        String outermost = type.name.substring(folder.length()).split("\\$", -1)[0] + ".java";
        boolean isSynthetic = (type.access & Opcodes.ACC_SYNTHETIC) != 0 && !type.name.endsWith("package-info");
        return isSynthetic ? null : folder + (type.sourceFile == null ? outermost : type.sourceFile);
    }

    /** A method or class that exceeds the JVM's size limits is instrumented again, with fewer probes. */
    @Override
    public Woven weave(byte[] bytes, String path, boolean hasChains, int firstProbe, Predicate<String> isOwn) {
        Map<String, Detail> reduced = new HashMap<>();
        Detail defaultDetail = hasChains ? Detail.CHAINS : Detail.CALLS;
        // A method and its lambdas must all have lines, or none. So a class loses them as a whole, and first.
        boolean hasLines = hasChains;
        while (true) {
            ClassNode type = read(bytes, ClassReader.EXPAND_FRAMES);
            ClassDescription probed = new ClassDescription(type, path, isOwn);
            ClassDescription opaque = new ClassDescription(type, path, isOwn);
            Lambdas lambdas = new Lambdas(type);
            FillProbes fills = new FillProbes(type);
            Map<String, Integer> entries = new HashMap<>();
            for (MethodNode method : type.methods) {
                MethodNode owner = lambdas.ownerOf(method);
                Detail detail = reduced.getOrDefault(method.name + method.desc, defaultDetail);
                if (method.instructions.size() > 0 && (owner.access & Opcodes.ACC_SYNTHETIC) == 0) {
                    ClassDescription description = detail == Detail.NOTHING ? opaque : probed;
                    int place = description.addMethod(owner, method);
                    List<Node> nodes = new Instrumenter(type, method, lambdas.capturedBy(method))
                            .instrument(detail, hasLines, firstProbe + probed.nodeCount());
                    if (detail.compareTo(Detail.CALLS) <= 0) {
                        entries.put(method.name + method.desc, firstProbe + probed.nodeCount());
                        fills.instrument(method, firstProbe + probed.nodeCount()).forEach(probed::addFill);
                    }
                    if (detail == (hasChains ? Detail.CHAINS : Detail.CALLS)) {
                        FieldProbes.add(method, isOwn);
                    }
                    description.addNodes(place, nodes);
                }
            }
            try {
                ClassWriter writer = new ClassWriter(0);
                type.accept(writer);
                String rest = opaque.isEmpty() ? null : opaque.json();
                return new Woven(writer.toByteArray(), probed.nodeCount(), entries, probed.json(), rest);
            } catch (MethodTooLargeException error) {
                String key = error.getMethodName() + error.getDescriptor();
                if (!hasLines) {
                    reduced.put(key, reduced.getOrDefault(key, defaultDetail).less());
                }
            } catch (ClassTooLargeException error) {
                defaultDetail = hasLines ? defaultDetail : defaultDetail.less();
            }
            hasLines = false;
        }
    }

    @Override
    public byte[] hook(byte[] bytes, List<Hook> hooks) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new HookInserter(writer, hooks), 0);
        return writer.toByteArray();
    }

    @Override
    public byte[] addEntryProbes(byte[] bytes, String binaryName) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new EntryProbes(writer, binaryName), 0);
        return writer.toByteArray();
    }

    private static ClassNode read(byte[] bytes, int flags) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, flags);
        return type;
    }
}
