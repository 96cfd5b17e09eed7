package whytest;

import java.util.List;

/** The parts of ids, which must be spelled as whytest spells them from the source. */
public final class Names {
    private static final int LONGEST_CASE = 200;
    private static final String LETTERS = "ZBCSIJFD";
    private static final List<String> PRIMITIVES =
            List.of("boolean", "byte", "char", "short", "int", "long", "float", "double");

    private Names() {}

    /** {@code Entry[]}, for {@code [Ljava.util.Map$Entry;} and for {@code java.util.Map$Entry[]}. */
    public static String ofType(String name) {
        int depth = name.startsWith("[") ? name.lastIndexOf('[') + 1 : 0;
        if (depth > 0) {
            int primitive = LETTERS.indexOf(name.charAt(depth));
            String element = primitive < 0 ? name.substring(depth + 1, name.length() - 1) : PRIMITIVES.get(primitive);
            return ofType(element) + "[]".repeat(depth);
        }
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
    }

    static String ofCase(String text) {
        String start = text.substring(0, Math.min(text.length(), LONGEST_CASE));
        return start.replaceAll("[\\p{Cntrl}\\p{Cs}]", " ").replace("::", ": :");
    }

    /** What follows a method's own name in JUnit 4's name for a test, in brackets. */
    static String casesOf(String name) {
        String rest = name.replaceFirst("^\\p{javaJavaIdentifierPart}*", "").strip();
        String inside = rest.startsWith("[") && rest.endsWith("]") ? rest.substring(1, rest.length() - 1) : rest;
        String padding = inside.isEmpty() || inside.startsWith("]") ? " " : "";
        return rest.isEmpty() ? "" : "[" + padding + ofCase(inside) + "]";
    }

    /** The setup in which a class is initialised, if it is the project's. */
    static List<String> importOf(Class<?> type) {
        String path = type == null ? null : Project.get().loaded.get(type.getName());
        return path == null ? List.of() : List.of("import " + path);
    }
}
