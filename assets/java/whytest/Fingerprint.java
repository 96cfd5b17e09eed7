package whytest;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A hash of a value and of what it holds, taken without running the project's code. It looks into arrays, the JDK's
 * collections and the project's objects, nearest first. Any other object counts by its identity.
 */
final class Fingerprint {
    private static final int MAX_VALUES = 1000;
    /** A wrapper of the JDK may hand each call on to a collection of the project. These hold their own elements. */
    private static final List<String> COLLECTIONS = List.of("java.util.Array", "java.util.Hash", "java.util.Linked",
            "java.util.Tree", "java.util.Enum", "java.util.RegularEnum", "java.util.Identity", "java.util.Priority",
            "java.util.Vector", "java.util.Stack", "java.util.Properties", "java.util.concurrent.",
            "java.util.ImmutableCollections", "java.util.Collections$Synchronized", "java.util.Collections$SetFromMap");
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> own = type; isOwn(own); own = own.getSuperclass()) {
                Recorder.open(own);
                for (Field field : own.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private final Queue<Object> ahead = new ArrayDeque<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private int remaining = MAX_VALUES;
    private long hash;

    private Fingerprint() {}

    static long of(Object value) throws IllegalAccessException {
        Fingerprint fingerprint = new Fingerprint();
        fingerprint.add(value);
        while (!fingerprint.ahead.isEmpty()) {
            fingerprint.addContents(fingerprint.ahead.remove());
        }
        return fingerprint.hash;
    }

    private static boolean isOwn(Class<?> type) {
        return CallStack.originOf(type) == CallStack.Origin.PROJECT;
    }

    private void mix(long number) {
        hash = hash * 1_000_003 + number;
    }

    private void add(Object value) {
        remaining--;
        if (value == null) {
            mix(1);
        } else if (value instanceof String || value instanceof Boolean || value instanceof Character
                || value.getClass() == BigDecimal.class || value.getClass() == BigInteger.class) {
            mix(value.hashCode());
        } else if (value instanceof Number number && value.getClass().getClassLoader() == null) {
            mix(number.longValue() + Double.hashCode(number.doubleValue()));
        } else if (remaining > 0 && seen.add(value)) {
            ahead.add(value);
        }
    }

    private void addContents(Object value) throws IllegalAccessException {
        Class<?> type = value.getClass();
        boolean isPlain = CallStack.startsWithAny(type.getName(), COLLECTIONS);
        if (type.isArray()) {
            mix(Array.getLength(value));
            for (int at = 0; at < Array.getLength(value) && remaining > 0; at++) {
                add(Array.get(value, at));
            }
        } else if (isPlain && value instanceof Collection<?> items) {
            addAll(items);
        } else if (isPlain && value instanceof Map<?, ?> map) {
            addAll(map.keySet());
            addAll(map.values());
        } else if (value instanceof AtomicReference<?> reference) {
            add(reference.get());
        } else if (value instanceof AtomicBoolean flag) {
            add(flag.get());
        } else if (value instanceof StringBuilder || value instanceof StringBuffer) {
            add(value.toString());
        } else if (isOwn(type)) {
            mix(type.getName().hashCode());
            for (Field field : FIELDS.get(type)) {
                add(field.get(value));
            }
        } else {
            mix(System.identityHashCode(value));
        }
    }

    private void addAll(Collection<?> items) {
        mix(items.size());
        for (var each = items.iterator(); each.hasNext() && remaining > 0;) {
            add(each.next());
        }
    }
}
