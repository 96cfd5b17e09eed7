package whytest.weave;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Finds where a method defines and uses the local variables that have a name in its source. */
final class Variables {
    /** Stands for the line of the method's signature, which the class file lacks. whytest finds it in the source. */
    static final long SIGNATURE_LINE = 0xFFFF_FFFFL;

    record Site(String name, long line, boolean uses, boolean defines) {}

    final List<Site> parameters = new ArrayList<>();
    private final MethodNode method;
    private final Map<AbstractInsnNode, Site> sites = new IdentityHashMap<>();
    private final Map<String, Set<Long>> definitions = new HashMap<>();

    /** {@code captured} is how many variables a lambda captures, or -1 if the method is not a lambda. */
    Variables(MethodNode method, int captured) {
        this.method = method;
        long line = 0;
        long firstLine = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                line = number.line;
                if (firstLine == 0) {
                    firstLine = line;
                }
            }
            boolean isStore = instruction instanceof VarInsnNode && instruction.getOpcode() >= Opcodes.ISTORE;
            boolean isIncrement = instruction instanceof IincInsnNode;
            int slot = -1;
            if (instruction instanceof VarInsnNode access) {
                slot = access.var;
            } else if (instruction instanceof IincInsnNode increment) {
                slot = increment.var;
            }
            String name = slot < 0 || line == 0 ? null : name(slot, instruction, isStore);
            if (name != null) {
                sites.put(instruction, added(new Site(name, line, !isStore, isStore || isIncrement)));
            }
        }
        int slot = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        Type[] types = Type.getArgumentTypes(method.desc);
        for (int place = 0; place < types.length; slot += types[place++].getSize()) {
            String name = place < captured || firstLine == 0 ? null : name(slot, method.instructions.getFirst(), true);
            if (name != null) {
                parameters.add(added(new Site(name, captured < 0 ? SIGNATURE_LINE : firstLine, false, true)));
            }
        }
    }

    private Site added(Site site) {
        if (site.defines()) {
            definitions.computeIfAbsent(site.name(), name -> new TreeSet<>()).add(site.line());
        }
        return site;
    }

    /**
     * The name of the variable in a slot, or null. For a definition this looks ahead, since a variable's range starts
     * only after its first store or the method's start, and another agent's code may lie between.
     */
    private String name(int slot, AbstractInsnNode from, boolean isDefinition) {
        for (AbstractInsnNode place = from; place != null && method.localVariables != null; place = place.getNext()) {
            if (place != from && place instanceof VarInsnNode other && other.var == slot) {
                return null;
            } else if (place != from && !(place instanceof LabelNode)) {
                continue;
            }
            int at = method.instructions.indexOf(place);
            for (LocalVariableNode variable : method.localVariables) {
                if (variable.index == slot && method.instructions.indexOf(variable.start) <= at
                        && at < method.instructions.indexOf(variable.end)) {
                    return variable.name.equals("this") || variable.name.contains("$") ? null : variable.name;
                }
            }
            if (!isDefinition) {
                return null;
            }
        }
        return null;
    }

    /** What an instruction does with a variable. Null unless it accesses one that this method defines. */
    Site siteOf(AbstractInsnNode instruction) {
        Site site = sites.get(instruction);
        return site != null && definitions.containsKey(site.name()) ? site : null;
    }

    /** The lines that define a variable. */
    List<Long> definitionsOf(String name) {
        return List.copyOf(definitions.get(name));
    }

    /** The variables that are defined on several lines, so that the path taken decides which definition a use reads. */
    List<String> reassigned() {
        return definitions.keySet().stream().filter(name -> definitions.get(name).size() > 1).sorted().toList();
    }
}
