package support;

import java.util.List;

/** Calls a solution with arguments in LeetCode's notation. A subclass knows its signatures. */
public abstract class Calls {
  /** Times the solution alone. The last start before a stop counts. */
  public interface Stopwatch {
    default void start() {}

    default void stop() {}
  }

  private static final Stopwatch UNTIMED = new Stopwatch() {};
  // Keeps the JIT compiler from dropping a call whose answer is not written.
  private static volatile Object last;

  private Input input;
  private Stopwatch afterReading;

  protected boolean isDesign() {
    return false;
  }

  /** Reads the arguments and calls the solution, or the method of this name of a design class. */
  protected abstract Object call(String methodName) throws Exception;

  /** The answer as JSON, or `null` if it is not wanted. */
  public final String answer(String arguments, boolean isWanted, Stopwatch stopwatch)
      throws Exception {
    var output = new Output();
    input = new Input(arguments);
    input.open();
    afterReading = isDesign() ? UNTIMED : stopwatch;
    String[] names = isDesign() ? read(String[].class) : null;
    stopwatch.start();
    if (isDesign()) {
      input.open();
      output.open();
      for (String name : names) {
        input.open();
        last = call(name);
        input.close();
        output.write(isWanted ? last : null);
      }
      output.close();
      stopwatch.stop();
    } else {
      last = call("");
      stopwatch.stop();
      output.write(isWanted ? last : null);
    }
    return isWanted ? output.toString() : "null";
  }

  final String answer(String arguments) throws Exception {
    return answer(arguments, true, UNTIMED);
  }

  /** The next argument. Its type is given from the outside in: `List.class, String.class`. */
  @SuppressWarnings("unchecked")
  protected final <T> T read(Class<?>... type) {
    T value = (T) input.read(type);
    afterReading.start();
    return value;
  }

  /** The node itself, not a copy: solutions compare these by address. */
  protected static TreeNode find(TreeNode root, int value) {
    for (TreeNode node : Output.levelOrder(root)) {
      if (node != null && node.val == value) {
        return node;
      }
    }
    return null;
  }

  /** The part of a changed argument that counts, where the solution returns its length. */
  protected static List<?> first(int length, Object values) {
    List<?> items = Output.items(values);
    if (length < 0 || length > items.size()) {
      throw new IllegalStateException(
          "the solution returned the length " + length + " for " + items.size() + " elements");
    }
    return items.subList(0, length);
  }

  /** An empty linked list or tree is a null in Java, and `[]` in LeetCode's notation. */
  protected static Object orEmpty(Object nodes) {
    return nodes == null ? List.of() : nodes;
  }
}
