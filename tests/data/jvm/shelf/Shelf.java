package shelf;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** A library whose classes each do something for the first test only, and keep the result. */
public final class Shelf {
    private Shelf() {}

    private static String read(String name, ClassLoader loader) {
        try (InputStream input = loader.getResourceAsStream(name)) {
            return new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static ClassLoader loader() {
        return Thread.currentThread().getContextClassLoader();
    }

    private static Object make(String className) {
        try {
            return Class.forName(className, true, loader()).getConstructor().newInstance();
        } catch (ReflectiveOperationException missing) {
            return null;
        }
    }

    /** Keeps resources. */
    public static final class Templates {
        private static final Map<String, String> KNOWN = new HashMap<>();

        private Templates() {}

        public static String get(String name) {
            return KNOWN.computeIfAbsent(name, unused -> read(name, loader()));
        }
    }

    /** Has another thread read a resource. */
    public static final class Background {
        private static String text;

        private Background() {}

        public static String get() {
            ClassLoader loader = loader();
            text = text == null ? CompletableFuture.supplyAsync(new Job(loader)).join() : text;
            return text;
        }

        private record Job(ClassLoader loader) implements Supplier<String> {
            @Override
            public String get() {
                return read("slow.txt", loader);
            }
        }
    }

    /** Its users read a field, and call no method. */
    public static final class Settings {
        public static final String TEXT = read("settings.txt", loader());

        private Settings() {}
    }

    /** Keeps a variable's value. */
    public static final class Region {
        private static String name;

        private Region() {}

        public static String get() {
            name = name == null ? System.getenv().getOrDefault("SHELF_REGION", "north") : name;
            return name;
        }
    }

    /** Copies all variables, and looks its settings up in the copy. */
    public static final class Options {
        private static final Map<String, String> ALL = new HashMap<>(System.getenv());

        private Options() {}

        public static boolean has(String key) {
            return ALL.containsKey(key.toUpperCase().replace('.', '_'));
        }
    }

    /** Keeps what the project's factories make. */
    public static final class Beans {
        private static final Map<String, Object> KNOWN = new HashMap<>();

        private Beans() {}

        public static Object get(String factory) {
            return KNOWN.computeIfAbsent(factory, unused -> ((Supplier<?>) make(factory)).get());
        }
    }

    /** Calls a handler for each request, and keeps nothing. */
    public static final class Router {
        private Router() {}

        public static Object handle(Supplier<?> handler) {
            return handler.get();
        }
    }

    /** Passes a request through a filter, which calls back to reach the handler. Keeps nothing. */
    public static final class Chain {
        private Chain() {}

        public static Object proceed(Function<Supplier<?>, ?> filter, Supplier<?> handler) {
            if (filter == null) {
                return handler.get();
            }
            return filter.apply(() -> proceed(null, handler));
        }
    }

    /** Sets itself up during the first request, in the method that also calls the handler. */
    public static final class Server {
        private static Object greeting;

        private Server() {}

        public static String handle(Supplier<?> handler) {
            if (greeting == null) {
                greeting = ((Supplier<?>) make("demo.Greeting")).get();
            }
            return greeting + " " + handler.get();
        }
    }

    /** Keeps the number of fields of a class that it knows only by name. */
    public static final class Mapper {
        private static int columns = -1;

        private Mapper() {}

        public static int columns() throws ClassNotFoundException {
            columns = columns < 0 ? Class.forName("demo.Row", false, loader()).getDeclaredFields().length : columns;
            return columns;
        }
    }

    /** Keeps whether the project has a plugin. */
    public static final class Plugins {
        private static Boolean isThere;

        private Plugins() {}

        public static boolean any() {
            isThere = isThere == null ? make("demo.Plugin") != null : isThere;
            return isThere;
        }
    }

    /** Keeps the number of classes in a package, as a scan for components does. */
    public static final class Parts {
        private static int count = -1;

        private Parts() {}

        public static int count() {
            count = count < 0 ? new File(loader().getResource("demo/parts").getPath()).list().length : count;
            return count;
        }
    }

    /** Keeps the bytes of a class, as a checker of architecture rules does. */
    public static final class Rules {
        private static String bytes;

        private Rules() {}

        public static boolean prints() {
            bytes = bytes == null ? read("demo/Quiet.class", loader()) : bytes;
            return bytes.contains("println");
        }
    }
}
