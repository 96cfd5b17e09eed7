package whytest.weave;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import whytest.Fills;

/**
 * Finds the places in a class that may fill a cache, and adds the probes by which {@link Fills} sees if they do.
 *
 * <p>Such a method looks at a field, or into the container in it. It also stores there, or calls a method that does.
 */
final class FillProbes {
    private static final Set<String> FILLING =
            Set.of("computeIfAbsent", "putIfAbsent", "compute", "compareAndSet", "updateAndGet");
    private static final Set<String> LOOKING =
            Set.of("get", "getIfPresent", "getOrDefault", "containsKey", "contains", "isEmpty", "isPresent");
    private static final Set<String> STORING = Set.of("put", "putAll", "set", "add", "addAll", "load");

    /** A field, or the container in it. */
    record Place(String owner, String name, String type, boolean isContainer) {
        static Place of(FieldInsnNode field, boolean isContainer) {
            return new Place(field.owner, field.name, field.desc, isContainer);
        }

        String key() {
            return owner + "." + name + (isContainer ? "[]" : "");
        }
    }

    /** What one method does, as it was compiled. */
    private static final class Usage {
        final Set<Place> looks = new LinkedHashSet<>();
        final Map<AbstractInsnNode, List<Place>> stores = new HashMap<>();
        final List<FieldInsnNode> reads = new ArrayList<>();
        /** The names and descriptors of the methods of its own class that it calls. */
        final Set<String> calls = new HashSet<>();
    }

    private final Map<String, Usage> usages = new HashMap<>();
    private final Set<Place> filled = new HashSet<>();

    FillProbes(ClassNode type) {
        for (MethodNode method : type.methods) {
            usages.put(method.name + method.desc, method.name.equals("<clinit>") ? new Usage() : read(type, method));
        }
        for (Usage usage : usages.values()) {
            Set<Place> stored = new HashSet<>();
            usage.stores.values().forEach(stored::addAll);
            usage.calls.stream().filter(usages::containsKey)
                    .forEach(call -> usages.get(call).stores.values().forEach(stored::addAll));
            usage.looks.retainAll(stored);
            filled.addAll(usage.looks);
        }
    }

    private static Usage read(ClassNode type, MethodNode method) {
        Usage usage = new Usage();
        // The fields whose values this line has loaded, and those that each local variable may hold.
        Set<Place> onLine = new HashSet<>();
        Map<Integer, Set<Place>> copies = new HashMap<>();
        Set<Place> lookedInto = new HashSet<>();
        boolean branches = false;
        for (AbstractInsnNode instruction : method.instructions) {
            int opcode = instruction.getOpcode();
            if (instruction instanceof LineNumberNode) {
                onLine.clear();
            } else if (instruction instanceof FieldInsnNode field && !field.name.contains("$")) {
                Place place = Place.of(field, false);
                int before = field.getPrevious() == null ? 0 : field.getPrevious().getOpcode();
                boolean counts = onLine.contains(place) && before >= Opcodes.IADD && before <= Opcodes.DSUB;
                if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
                    usage.reads.add(field);
                    onLine.add(place);
                } else if (!counts && (opcode == Opcodes.PUTSTATIC || !method.name.equals("<init>"))) {
                    usage.stores.put(field, List.of(place));
                }
            } else if (instruction instanceof VarInsnNode variable) {
                Set<Place> held = copies.computeIfAbsent(variable.var, unused -> new HashSet<>());
                if (opcode >= Opcodes.ISTORE) {
                    held.addAll(onLine);
                } else {
                    onLine.addAll(held);
                }
            } else if (instruction instanceof JumpInsnNode && opcode != Opcodes.GOTO) {
                usage.looks.addAll(onLine);
                branches = true;
            } else if (instruction instanceof MethodInsnNode call) {
                if (call.owner.equals(type.name)) {
                    usage.calls.add(call.name + call.desc);
                }
                // As in `if (seen.add(key))`.
                boolean isTested = call.getNext() instanceof JumpInsnNode jump && jump.getOpcode() != Opcodes.GOTO;
                boolean fills = FILLING.contains(call.name) || isTested && STORING.contains(call.name);
                if (fills || LOOKING.contains(call.name)) {
                    (fills ? usage.looks : lookedInto).addAll(containers(usage, "L" + call.owner + ";"));
                }
                if (fills || STORING.contains(call.name)) {
                    usage.stores.put(call, containers(usage, "L" + call.owner + ";"));
                }
            } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
                lookedInto.addAll(containers(usage, "["));
            } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
                usage.stores.put(instruction, containers(usage, "["));
            }
        }
        if (branches) {
            usage.looks.addAll(lookedInto);
        }
        return usage;
    }

    /** The containers in the fields that have been read so far, and whose types start so. */
    private static List<Place> containers(Usage usage, String type) {
        return usage.reads.stream().filter(field -> field.desc.startsWith(type)).map(field -> Place.of(field, true))
                .distinct().toList();
    }

    /** Adds a method's probes, and returns what it may fill. {@code entry} is its first probe. */
    Set<Place> instrument(MethodNode method, int entry) {
        Usage usage = usages.get(method.name + method.desc);
        method.maxStack += 2;
        for (FieldInsnNode field : usage.reads) {
            Place own = Place.of(field, false);
            if (usage.looks.contains(own)) {
                boolean isStatic = field.getOpcode() == Opcodes.GETSTATIC;
                AbstractInsnNode owner = isStatic ? new LdcInsnNode(own.key()) : new InsnNode(Opcodes.DUP);
                method.instructions.insertBefore(field, look(owner, own, entry));
            }
            Place container = Place.of(field, true);
            if (usage.looks.contains(container)) {
                method.instructions.insert(field, look(new InsnNode(Opcodes.DUP), container, entry));
            }
        }
        usage.stores.forEach((store, places) -> places.stream().filter(filled::contains).forEach(place -> {
            method.instructions.insertBefore(store, ProbeCode.number(Fills.numberOf(place.key())));
            method.instructions.insertBefore(store, call("store", "(I)V"));
        }));
        return usage.looks;
    }

    private static InsnList look(AbstractInsnNode owner, Place place, int entry) {
        InsnList code = new InsnList();
        code.add(owner);
        code.add(ProbeCode.number(Fills.addSite(entry, Fills.numberOf(place.key()), place.isContainer())));
        code.add(call("look", "(Ljava/lang/Object;I)V"));
        return code;
    }

    private static AbstractInsnNode call(String name, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, "whytest/Fills", name, descriptor);
    }
}
