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

/** Calls into JUnit and Surefire, whose versions and class loaders are the project's choice. */
final class Foreign {
    private static final Set<String> ORDERING = Set.of("TestMethodOrder", "FixMethodOrder", "OrderWith");
    private static final ClassValue<Map<String, Method>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private Foreign() {}

    /** A class as the receiver means a static method. An {@code Optional} comes as its value or null. */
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

    /** In a named module, only the method of an exported type can be called. */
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
        for (Class<?> contract : type.getInterfaces()) {
            found = found == null ? find(contract, name, arity) : found;
        }
        return found;
    }

    static Class<?> type(String name, Object neighbour) {
        try {
            return Class.forName(name, false, neighbour.getClass().getClassLoader());
        } catch (ClassNotFoundException error) {
            throw new IllegalStateException(error);
        }
    }

    static Object implement(Class<?> contract, InvocationHandler handler) {
        return Proxy.newProxyInstance(contract.getClassLoader(), new Class<?>[] {contract}, handler);
    }

    /** Whether its tests have an order of their own, and so may depend on one another. */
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
