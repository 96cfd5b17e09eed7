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
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A method's definitions and uses of the variables that its source names. */
final class Variables {
    /** Stands for the line of the method's name, which only its source has. */
    private static final long HEADER = 0xFFFF_FFFFL;

    private record Site(String name, long line, boolean uses, boolean defines) {}

    private final MethodNode method;
    private final Map<AbstractInsnNode, Site> sites = new IdentityHashMap<>();
    private final List<Site> parameters = new ArrayList<>();
    private final Map<String, Set<Long>> definitions = new HashMap<>();

    /** {@code captured} is below 0 for what is no lambda. */
    Variables(MethodNode method, int captured) {
        this.method = method;
        long line = 0;
        long firstLine = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                line = number.line;
                firstLine = firstLine == 0 ? line : firstLine;
            }
            boolean isStore = instruction instanceof VarInsnNode && instruction.getOpcode() >= Opcodes.ISTORE;
            boolean isIncrement = instruction instanceof IincInsnNode;
            int slot = instruction instanceof VarInsnNode access ? access.var
                    : isIncrement ? ((IincInsnNode) instruction).var : -1;
            String name = slot < 0 || line == 0 ? null : name(slot, method.instructions.indexOf(instruction), isStore);
            if (name != null) {
                sites.put(instruction, added(new Site(name, line, !isStore, isStore || isIncrement)));
            }
        }
        int slot = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        Type[] types = Type.getArgumentTypes(method.desc);
        for (int place = 0; place < types.length; slot += types[place++].getSize()) {
            String name = place < captured || firstLine == 0 ? null : name(slot, 0, false);
            if (name != null) {
                parameters.add(added(new Site(name, captured < 0 ? HEADER : firstLine, false, true)));
            }
        }
    }

    private Site added(Site site) {
        if (site.defines()) {
            definitions.computeIfAbsent(site.name(), name -> new TreeSet<>()).add(site.line());
        }
        return site;
    }

    /** A variable's range starts just after the store that first defines it. */
    private String name(int slot, int at, boolean isStore) {
        String found = null;
        for (LocalVariableNode variable : method.localVariables == null ? List.<LocalVariableNode>of() : method.localVariables) {
            int start = method.instructions.indexOf(variable.start);
            boolean holds = start <= at && at < method.instructions.indexOf(variable.end);
            if (variable.index == slot && (isStore && start == at + 1 || holds && found == null)) {
                found = variable.name;
            }
        }
        return found == null || found.equals("this") || found.contains("$") ? null : found;
    }

    /** Whether any variable is defined on several lines, so that the path decides its chains. */
    boolean dependOnPath() {
        return definitions.values().stream().anyMatch(lines -> lines.size() > 1);
    }

    void addParameters(Node entry) {
        parameters.forEach(site -> add(site, entry));
    }

    boolean isAccess(AbstractInsnNode instruction) {
        Site site = sites.get(instruction);
        int count = site == null ? 0 : definitions.getOrDefault(site.name(), Set.of()).size();
        return count > 1 || count == 1 && site.uses();
    }

    void add(AbstractInsnNode instruction, Node node) {
        add(sites.get(instruction), node);
    }

    private void add(Site site, Node node) {
        Set<Long> lines = definitions.get(site.name());
        boolean varies = lines.size() > 1;
        Node.Access use = new Node.Access(site.name(), varies ? 0 : lines.iterator().next(), site.line());
        if (site.uses() && (varies || !node.accesses.contains(use))) {
            node.accesses.add(use);
        }
        if (site.defines() && varies) {
            node.accesses.add(new Node.Access(site.name(), site.line(), 0));
        }
        node.isRepeated |= varies;
    }
}
