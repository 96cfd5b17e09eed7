package whytest;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** A node in the JUnit Platform's tree of tests. */
final class Descriptor {
    final Object raw;
    /** Null at an engine's root. */
    final Descriptor parent;
    /** The class that it is in, or null. */
    final Class<?> type;
    /** Whether it is a method itself, and not a case of one. */
    final boolean isMethod;
    /** The id of its class or method. */
    final String stem;
    private final String cases;
    private final boolean isInMethod;

    Descriptor(Object raw, Descriptor parent) {
        this.raw = raw;
        this.parent = parent;
        Object source = Foreign.call(raw, "getSource");
        String kind = source == null ? "" : source.getClass().getSimpleName();
        List<?> segments = (List<?>) Foreign.call(Foreign.call(raw, "getUniqueId"), "getSegments");
        String step = (String) Foreign.call(segments.get(segments.size() - 1), "getType");
        String value = (String) Foreign.call(segments.get(segments.size() - 1), "getValue");
        boolean isCase = parent != null && (parent.isInMethod || value.startsWith("#"));
        isMethod = !isCase && parent != null && (kind.equals("MethodSource") || isTest());
        isInMethod = isMethod || isCase && parent.isInMethod;
        boolean isClass = !isCase && kind.equals("ClassSource");
        type = isClass ? (Class<?>) Foreign.call(source, "getJavaClass") : parent == null ? null : parent.type;
        String outerCases = parent == null ? "" : parent.cases;
        if (isCase) {
            stem = parent.stem;
            cases = outerCases + "[" + Names.ofCase(value.replaceFirst("^#", "")) + "]";
        } else if (isMethod && kind.equals("MethodSource")) {
            stem = parent.stem + "::" + signature(source, step);
            // JUnit 4 has its cases beside one another, each with a name.
            cases = outerCases + (step.equals("test") ? Names.casesOf(value.replaceFirst("\\([^(]*$", "")) : "");
        } else {
            stem = isMethod ? parent.stem + "::" + Names.ofCase(value)
                    : !isClass ? (parent == null ? value : parent.stem)
                    : step.startsWith("nested") ? parent.stem + "::" + type.getSimpleName()
                    : Project.get().idOf(type);
            cases = outerCases;
        }
    }

    private static String signature(Object source, String step) {
        String types = step.equals("test") ? null : (String) Foreign.call(source, "getMethodParameterTypes");
        StringJoiner simple = new StringJoiner(", ", "(", ")").setEmptyValue("");
        for (String name : types == null || types.isEmpty() ? new String[0] : types.split(", *")) {
            simple.add(Names.ofType(name));
        }
        return Foreign.call(source, "getMethodName") + simple.toString();
    }

    static Descriptor of(Object raw) {
        Object parent = Foreign.call(raw, "getParent");
        return new Descriptor(raw, parent == null ? null : of(parent));
    }

    String id() {
        return stem + cases;
    }

    boolean isTest() {
        return (Boolean) Foreign.call(raw, "isTest");
    }

    Descriptor root() {
        return parent == null ? this : parent.root();
    }

    List<Descriptor> children() {
        List<Descriptor> children = new ArrayList<>();
        for (Object child : ((Collection<?>) Foreign.call(raw, "getChildren")).toArray()) {
            children.add(new Descriptor(child, this));
        }
        return children;
    }

    /** Itself, if it is a method or a case, and else the methods in it. */
    List<Descriptor> methods() {
        return isInMethod ? List.of(this) : children().stream().flatMap(child -> child.methods().stream()).toList();
    }

    /** The setup that it is, if it holds tests. */
    String setup() {
        return "fixture " + id();
    }

    /** What a test here relies on. */
    List<String> setups() {
        List<String> setups = new ArrayList<>();
        for (Descriptor outer = this; outer.parent != null; outer = outer.parent) {
            if (!outer.isTest()) {
                setups.add(outer.setup());
            }
            setups.addAll(Names.importOf(outer.type));
        }
        return setups;
    }
}
