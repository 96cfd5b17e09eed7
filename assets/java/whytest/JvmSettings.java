package whytest;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Reports the system properties that a test leaves changed. The default locale and time zone count as the properties
 * that set them at first.
 */
final class JvmSettings {
    private static final List<String> SETTERS = List.of("java.lang.System", "java.util.Locale", "java.util.TimeZone");
    private static final Map<String, Change> CHANGES = new ConcurrentHashMap<>();

    private record Change(Supplier<Object> value, Object before) {}

    private JvmSettings() {}

    static void onSetProperty(String name) {
        if (name != null && !name.isEmpty()) {
            onChange(name, () -> System.getProperty(name));
        }
    }

    static void onSetLocale() {
        onChange("user.language", () -> Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT));
    }

    static void onSetTimeZone() {
        onChange("user.timezone", () -> TimeZone.getDefault().getID());
    }

    /** Called before a setting changes. What a library sets for itself, it sets again for a test that runs alone. */
    private static void onChange(String name, Supplier<Object> value) {
        if (CallStack.originOf(CallStack.callerBeyond(SETTERS)) == CallStack.Origin.PROJECT) {
            CHANGES.putIfAbsent(name, new Change(value, value.get()));
        }
    }

    /** Reports the changed settings for the open activities, and starts afresh. */
    static void settle() {
        CHANGES.forEach((name, change) -> {
            if (!Objects.equals(change.before, change.value.get())) {
                Activities.noteForOpen("leaves", "option -D" + name);
            }
        });
        CHANGES.clear();
    }
}
