package whytest.weave;

import static whytest.Names.quoted;

import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import whytest.Names;

/**
 * Builds the JSON that describes a class to whytest: its methods, their flow graphs, and the project's classes that it
 * refers to.
 */
final class ClassDescription {
    private final ClassNode type;
    private final String path;
    private final Predicate<String> isOwn;
    private final Map<MethodNode, Integer> indices = new IdentityHashMap<>();
    private final StringJoiner methods = new StringJoiner(",");
    private final StringBuilder nodes = new StringBuilder();
    private final Set<String> imports = new LinkedHashSet<>();
    private final Set<String> fills = new LinkedHashSet<>();
    private int nodeCount;

    ClassDescription(ClassNode type, String path, Predicate<String> isOwn) {
        this.type = type;
        this.path = path;
        this.isOwn = isOwn;
        addImport(type.superName, null);
        type.interfaces.forEach(name -> addImport(name, null));
        addAnnotations(type.visibleAnnotations);
        type.fields.forEach(field -> addAnnotations(field.visibleAnnotations));
        type.methods.forEach(method -> addAnnotations(method.visibleAnnotations));
    }

    private void addAnnotations(List<AnnotationNode> annotations) {
        if (annotations != null) {
            annotations.forEach(annotation -> addImport(Type.getType(annotation.desc), null));
        }
    }

    /**
     * Notes a reference to one of the project's classes. {@code named} is a class name, a type, a handle or any other
     * constant.
     */
    private void addImport(Object named, Integer method) {
        if (named instanceof String name && name.startsWith("[")) {
            addImport(Type.getType(name), method);
        } else if (named instanceof String name && !name.equals(type.name) && isOwn.test(name)) {
            imports.add("[" + quoted(name.replace('/', '.')) + "," + method + "]");
        } else if (named instanceof Handle handle) {
            addImport(handle.getOwner(), method);
        } else if (named instanceof Type other && other.getSort() == Type.ARRAY) {
            addImport(other.getElementType(), method);
        } else if (named instanceof Type other && other.getSort() == Type.OBJECT) {
            addImport(other.getInternalName(), method);
        }
    }

    /** Adds a method and returns its index. {@code code} is {@code owner} itself, or a lambda that is written in it. */
    int addMethod(MethodNode owner, MethodNode code) {
        if (indices.putIfAbsent(owner, indices.size()) == null) {
            StringJoiner parameters = new StringJoiner(", ", "(", ")");
            for (Type parameter : Type.getArgumentTypes(owner.desc)) {
                parameters.add(Names.ofType(parameter.getClassName()));
            }
            String own = type.name.substring(type.name.lastIndexOf('/') + 1).replace('$', '.');
            int line = firstLine(owner);
            methods.add("[" + quoted(own + "." + owner.name + parameters) + "," + line + "," + line + "]");
        }
        Integer index = indices.get(owner);
        code.tryCatchBlocks.forEach(tryBlock -> addImport(tryBlock.type, index));
        for (AbstractInsnNode instruction : code.instructions) {
            if (instruction instanceof MethodInsnNode call) {
                addImport(call.owner, index);
            } else if (instruction instanceof FieldInsnNode field) {
                addImport(field.owner, index);
            } else if (instruction instanceof TypeInsnNode use) {
                addImport(use.desc, index);
            } else if (instruction instanceof MultiANewArrayInsnNode array) {
                addImport(array.desc, index);
            } else if (instruction instanceof LdcInsnNode constant && constant.cst instanceof Type literal) {
                addImport(literal, index);
            } else if (instruction instanceof InvokeDynamicInsnNode call) {
                addImport(Type.getReturnType(call.desc), index);
                for (Object argument : call.bsmArgs) {
                    addImport(argument instanceof String ? null : argument, index);
                }
            }
        }
        return index;
    }

    private static int firstLine(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                return number.line;
            }
        }
        return 0;
    }

    /** Notes what the method whose nodes come next may fill. Any of its lines may do that. */
    void addFill(FillProbes.Place place) {
        fills.add("[" + nodeCount + ",0,0," + quoted(place.key()) + ",true]");
    }

    void addNodes(int method, List<Node> added) {
        int first = nodeCount;
        for (Node node : added) {
            StringJoiner after = new StringJoiner(",", "[", "]");
            node.predecessors.forEach(index -> after.add(Integer.toString(first + index)));
            StringJoiner accesses = new StringJoiner(",", "[", "]");
            for (Node.Access access : node.accesses) {
                accesses.add("[" + quoted(access.variable()) + "," + access.definition() + "," + access.use() + "]");
            }
            nodes.append(nodeCount++ == 0 ? "[\"" : ",[\"").append(node.kind).append("\",");
            nodes.append(node.kind.startsWith("import") || node.kind.equals("step") ? "null" : method).append(',');
            nodes.append(after).append(',').append(accesses).append(",null,").append(node.line).append(']');
        }
    }

    int nodeCount() {
        return nodeCount;
    }

    boolean isEmpty() {
        return indices.isEmpty();
    }

    String json() {
        return "{\"path\":" + quoted(path) + ",\"methods\":[" + methods + "],\"nodes\":[" + nodes + "],\"imports\":["
                + String.join(",", imports) + "],\"fills\":[" + String.join(",", fills) + "]}";
    }
}
