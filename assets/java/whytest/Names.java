package whytest;

import java.util.List;

/** Formats the parts of method and test ids. They must match the ids that whytest derives from the source. */
public final class Names {
    private static final int MAX_CASE_LENGTH = 200;
    private static final String PRIMITIVE_CODES = "ZBCSIJFD";
    private static final List<String> PRIMITIVES =
            List.of("boolean", "byte", "char", "short", "int", "long", "float", "double");

    private Names() {}

    /**
     * A type's simple name: both {@code [Ljava.util.Map$Entry;} and {@code java.util.Map$Entry[]} give {@code Entry[]}.
     */
    public static String ofType(String name) {
        int depth = name.startsWith("[") ? name.lastIndexOf('[') + 1 : 0;
        if (depth > 0) {
            int primitive = PRIMITIVE_CODES.indexOf(name.charAt(depth));
            String element = primitive < 0 ? name.substring(depth + 1, name.length() - 1) : PRIMITIVES.get(primitive);
            return ofType(element) + "[]".repeat(depth);
        }
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
    }

    /** A case's name, shortened and without what would break an id. */
    static String ofCase(String text) {
        String start = text.substring(0, Math.min(text.length(), MAX_CASE_LENGTH));
        return start.replaceAll("[\\p{Cntrl}\\p{Cs}]", " ").replace("::", ": :");
    }

    /** The case in a JUnit 4 test name, in brackets: {@code adds[1]} gives {@code [1]}. Empty if there is none. */
    static String casesOf(String name) {
        String rest = name.replaceFirst("^\\p{javaJavaIdentifierPart}*", "").strip();
        String inside = rest.startsWith("[") && rest.endsWith("]") ? rest.substring(1, rest.length() - 1) : rest;
        String padding = inside.isEmpty() || inside.startsWith("]") ? " " : "";
        return rest.isEmpty() ? "" : "[" + padding + ofCase(inside) + "]";
    }

    /** The text as a string of JSON. */
    public static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            boolean isPlain = letter >= ' ' && letter != '"' && letter != '\\';
            json.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
        }
        return json.append('"').toString();
    }

    /** The name of the shared work that initialises a class. Empty if the class is not the project's. */
    static List<String> importOf(Class<?> type) {
        String path = type == null ? null : Project.get().loaded.get(type.getName());
        return path == null ? List.of() : List.of("import " + path);
    }
}
