import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Optional;

/** Reaches what Kafka keeps private, or has moved or renamed between releases. */
final class Reflection {
  private Reflection() {}

  /** The first of these classes that the release has. */
  static Optional<Class<?>> type(String... names) {
    for (String name : names) {
      try {
        return Optional.of(Class.forName(name));
      } catch (ClassNotFoundException absent) {
        // Another release's name.
      }
    }
    return Optional.empty();
  }

  /** The instance of a Scala `object`. */
  static Object singleton(String name) throws Exception {
    return field(Class.forName(name + "$"), "MODULE$");
  }

  static boolean has(Object target, String name, Object... arguments) {
    return method(target, name, arguments) != null;
  }

  /** A Class as the target calls a static method. */
  static Object call(Object target, String name, Object... arguments) throws Exception {
    Method method = method(target, name, arguments);
    if (method == null)
      throw new NoSuchMethodException(classOf(target).getName() + "." + name);
    method.setAccessible(true);
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause() instanceof Exception ? (Exception) wrapped.getCause() : wrapped;
    }
  }

  /** Scala prefixes some private names with their class's, as in kafka$server$KafkaConfig$$configDef. */
  static Object field(Object target, String name) throws Exception {
    for (Field field : classOf(target).getDeclaredFields()) {
      if (field.getName().equals(name) || field.getName().endsWith("$$" + name)) {
        field.setAccessible(true);
        return field.get(target);
      }
    }
    throw new NoSuchFieldException(classOf(target).getName() + "." + name);
  }

  /** What a scala.Option holds, or null. */
  static Object content(Object option) {
    scala.Option<?> typed = (scala.Option<?>) option;
    return typed.isDefined() ? typed.get() : null;
  }

  private static Method method(Object target, String name, Object[] arguments) {
    for (Class<?> type = classOf(target); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments))
          return method;
      }
    }
    return null;
  }

  private static boolean accepts(Class<?>[] parameters, Object[] arguments) {
    boolean accepted = parameters.length == arguments.length;
    for (int i = 0; accepted && i < parameters.length; i++)
      accepted = parameters[i].isPrimitive() ? arguments[i] instanceof Number
                                             : parameters[i].isInstance(arguments[i]);
    return accepted;
  }

  private static Class<?> classOf(Object target) {
    return target instanceof Class ? (Class<?>) target : target.getClass();
  }
}
