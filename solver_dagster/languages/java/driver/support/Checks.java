package support;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Runs a solution's tests, and compares their answers as the judge does. */
public abstract class Checks extends Calls {
  private static final double TOLERANCE = 1e-5;
  private static final long STACK_BYTES = 256 << 20;
  private static final Comparator<Object> BY_VALUE =
      (one, other) ->
          one instanceof Double x && other instanceof Double y
              ? x.compareTo(y)
              : String.valueOf(one).compareTo(String.valueOf(other));

  private boolean hasFailed;

  protected abstract void checkAll();

  /** Ends the program, with status 1 if a test failed. */
  protected final void run() throws InterruptedException {
    var thread = new Thread(null, this::checkAll, "tests", STACK_BYTES);
    thread.start();
    thread.join();
    System.exit(hasFailed ? 1 : 0);
  }

  protected final void check(String name, String arguments, String expected) {
    check(name, arguments, expected, "[]");
  }

  /** All but `name` are JSON. Order is free at the `unordered` depths; 0 is the outermost list. */
  protected final void check(String name, String arguments, String expected, String unordered) {
    String fault;
    try {
      String got = answer(arguments);
      List<?> depths = (List<?>) parsed(unordered);
      Object wanted = sorted(parsed(expected), depths, 0);
      boolean isRight = matches(wanted, sorted(parsed(got), depths, 0), isDesign() ? 1 : 0);
      fault = isRight ? null : "expected " + expected + ", got " + got;
    } catch (Throwable error) {
      StackTraceElement[] frames = error.getStackTrace();
      fault = "threw " + error + (frames.length > 0 ? " at " + frames[0] : "");
    }
    hasFailed |= fault != null;
    System.out.println(fault == null ? "ok " + name : "FAILED " + name + ": " + fault);
  }

  private static Object parsed(String json) {
    return ((List<?>) new Input("[" + json + "]").read(Object.class)).get(0);
  }

  /** An expected null is not compared in this value, nor within `openLevels` lists inside it. */
  private static boolean matches(Object expected, Object got, int openLevels) {
    if (expected == null) {
      return got == null || openLevels >= 0;
    } else if (expected instanceof List<?> wanted && got instanceof List<?> given) {
      boolean isSame = wanted.size() == given.size();
      for (int at = 0; isSame && at < wanted.size(); at++) {
        isSame = matches(wanted.get(at), given.get(at), openLevels - 1);
      }
      return isSame;
    } else if (expected instanceof Number wanted && got instanceof Double given) {
      double size = Math.max(1, Math.max(Math.abs(wanted.doubleValue()), Math.abs(given)));
      return Math.abs(wanted.doubleValue() - given) <= TOLERANCE * size;
    }
    return expected.equals(got);
  }

  private static Object sorted(Object value, List<?> depths, long depth) {
    if (!(value instanceof List<?> list)) {
      return value;
    }
    List<Object> items = new ArrayList<>();
    for (Object item : list) {
      items.add(sorted(item, depths, depth + 1));
    }
    if (depths.contains(depth)) {
      items.sort(BY_VALUE);
    }
    return items;
  }
}
