package whytest;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** A node in the JUnit Platform's tree of tests: an engine, a class, a method, or one case of a method. */
final class TestNode {
    /** JUnit's own {@code TestDescriptor}. */
    final Object raw;
    /** Null for an engine, which is the root. */
    final TestNode parent;
    /** The test class that this node is or is in, or null. */
    final Class<?> type;
    /** Whether this node is a method itself, and not a case of one. */
    final boolean isMethod;
    /** The id of this node's class or method, without the brackets of a case. */
    final String baseId;
    /** The file that this node is written in, if that is no class: its name on the class path, or its path. */
    final String file;
    private final String cases;
    private final boolean isInMethod;

    TestNode(Object raw, TestNode parent) {
        this.raw = raw;
        this.parent = parent;
        Object source = ReflectiveCalls.call(raw, "getSource");
        String kind = source == null ? "" : source.getClass().getSimpleName();
        List<?> segments = (List<?>) ReflectiveCalls.call(ReflectiveCalls.call(raw, "getUniqueId"), "getSegments");
        String segmentType = (String) ReflectiveCalls.call(segments.get(segments.size() - 1), "getType");
        String value = (String) ReflectiveCalls.call(segments.get(segments.size() - 1), "getValue");
        boolean isCase = parent != null && (parent.isInMethod || value.startsWith("#"));
        isMethod = !isCase && parent != null && (kind.equals("MethodSource") || isTest());
        isInMethod = isMethod || isCase && parent.isInMethod;
        boolean isClass = !isCase && kind.equals("ClassSource");
        Class<?> outerType = parent == null ? null : parent.type;
        type = isClass ? (Class<?>) ReflectiveCalls.call(source, "getJavaClass") : outerType;
        file = fileOf(source, kind);
        String outerCases = parent == null ? "" : parent.cases;
        if (isCase) {
            baseId = parent.baseId;
            cases = outerCases + "[" + Names.ofCase(value.replaceFirst("^#", "")) + "]";
        } else if (isMethod && kind.equals("MethodSource")) {
            baseId = parent.baseId + "::" + signature(source, segmentType);
            // In JUnit 4 a case is no child of its method, but a test with a name such as adds[1].
            cases = outerCases + (segmentType.equals("test") ? Names.casesOf(value.replaceFirst("\\([^(]*$", "")) : "");
        } else {
            if (isMethod) {
                baseId = parent.baseId + "::" + Names.ofCase(value);
            } else if (!isClass) {
                // Tests in two files may have one name, as Cucumber names each after its line.
                boolean beginsFile = parent != null && file != null && !file.equals(parent.file);
                baseId = parent == null ? value : parent.baseId + (beginsFile ? "::" + Names.ofCase(file) : "");
            } else if (segmentType.startsWith("nested")) {
                baseId = parent.baseId + "::" + type.getSimpleName();
            } else {
                baseId = Project.get().idOf(type);
            }
            cases = outerCases;
        }
    }

    private static String fileOf(Object source, String kind) {
        return switch (kind) {
            case "ClasspathResourceSource" -> (String) ReflectiveCalls.call(source, "getClasspathResourceName");
            case "FileSource" -> FileTracker.relative(ReflectiveCalls.call(source, "getFile"));
            default -> null;
        };
    }

    private static String signature(Object source, String segmentType) {
        String types = segmentType.equals("test")
                ? null
                : (String) ReflectiveCalls.call(source, "getMethodParameterTypes");
        StringJoiner simple = new StringJoiner(", ", "(", ")").setEmptyValue("");
        if (types != null && !types.isEmpty()) {
            for (String name : types.split(", *")) {
                simple.add(Names.ofType(name));
            }
        }
        return ReflectiveCalls.call(source, "getMethodName") + simple.toString();
    }

    static TestNode of(Object raw) {
        Object parent = ReflectiveCalls.call(raw, "getParent");
        return new TestNode(raw, parent == null ? null : of(parent));
    }

    String id() {
        return baseId + cases;
    }

    boolean isTest() {
        return (Boolean) ReflectiveCalls.call(raw, "isTest");
    }

    TestNode root() {
        return parent == null ? this : parent.root();
    }

    List<TestNode> children() {
        List<TestNode> children = new ArrayList<>();
        for (Object child : ((Collection<?>) ReflectiveCalls.call(raw, "getChildren")).toArray()) {
            children.add(new TestNode(child, this));
        }
        return children;
    }

    /** This node if it is a method or a case, and otherwise the methods below it. */
    List<TestNode> methods() {
        return isInMethod ? List.of(this) : children().stream().flatMap(child -> child.methods().stream()).toList();
    }

    /** The name of the shared work that a container does around its tests, such as {@code @BeforeAll}. */
    String sharedWork() {
        return "fixture " + id();
    }

    /** The shared work that a test at this node depends on: that of its discovery, containers and classes. */
    List<String> dependencies() {
        List<String> dependencies = new ArrayList<>();
        if (Discovery.isRecorded(root().baseId)) {
            dependencies.addAll(List.of(Discovery.workOf(root().baseId), root().sharedWork()));
        }
        for (TestNode outer = this; outer.parent != null; outer = outer.parent) {
            if (!outer.isTest()) {
                dependencies.add(outer.sharedWork());
            }
            dependencies.addAll(Names.importOf(outer.type));
            if (outer.file != null) {
                dependencies.add(Discovery.workOf(outer.file));
            }
        }
        return dependencies;
    }
}
