package whytest;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Calls JUnit, Surefire and Spring through reflection, since the project chooses their versions and class loaders. */
final class ReflectiveCalls {
    private static final Set<String> ORDERING = Set.of("TestMethodOrder", "FixMethodOrder", "OrderWith");
    private static final ClassValue<Map<String, Method>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private ReflectiveCalls() {}

    /**
     * Calls a method by name, or a static one if the receiver is a class. An {@code Optional} is unwrapped to its value
     * or null.
     */
    static Object call(Object receiver, String name, Object... arguments) {
        Class<?> type = receiver instanceof Class<?> given ? given : receiver.getClass();
        Method method = METHODS.get(type).computeIfAbsent(name, unused -> find(type, name, arguments.length));
        if (method == null) {
            throw new IllegalStateException(type.getName() + " has no method " + name);
        }
        try {
            Object result = method.invoke(receiver, arguments);
            return result instanceof Optional<?> optional ? optional.orElse(null) : result;
        } catch (IllegalAccessException | InvocationTargetException error) {
            throw new IllegalStateException(error.getCause() == null ? error : error.getCause());
        }
    }

    /** Searches the supertypes too, since in a named module only the methods of exported types can be called. */
    private static Method find(Class<?> type, String name, int arity) {
        if (type == null) {
            return null;
        }
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arity && method.trySetAccessible()) {
                return method;
            }
        }
        Method found = find(type.getSuperclass(), name, arity);
        for (Class<?> interfaceType : type.getInterfaces()) {
            if (found == null) {
                found = find(interfaceType, name, arity);
            }
        }
        return found;
    }

    /** Loads a class with the class loader of {@code neighbour}. */
    static Class<?> type(String name, Object neighbour) {
        try {
            return Class.forName(name, false, neighbour.getClass().getClassLoader());
        } catch (ClassNotFoundException error) {
            throw new IllegalStateException(error);
        }
    }

    static Object implement(Class<?> interfaceType, InvocationHandler handler) {
        return Proxy.newProxyInstance(interfaceType.getClassLoader(), new Class<?>[] {interfaceType}, handler);
    }

    /** Whether a test class declares an order for its tests, which may then depend on one another. */
    static boolean isOrdered(Class<?> type) {
        if (type == null) {
            return false;
        }
        for (Annotation annotation : type.getAnnotations()) {
            if (ORDERING.contains(annotation.annotationType().getSimpleName())) {
                return true;
            }
        }
        return isOrdered(type.getEnclosingClass());
    }
}
