package judge;

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.HashMap;

/** How often each statement of a solution ran, in the build that `languages/counting.py` writes. */
public final class Counters {
  /** The solution imports this, under a name that it is unlikely to have a use for. */
  public static final long[] $runs = new long[Integer.getInteger("counters", 1 << 16)];

  private static final BitSet REACHED = new BitSet();
  private static boolean hasOverflowed;

  private Counters() {}

  /** Runs a module's tests, which end the program, and saves what they reached. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    Runtime.getRuntime().addShutdownHook(new Thread(Counters::save));
    var tests = Class.forName("SolutionTests").getMethod("main", String[].class);
    tests.setAccessible(true);
    tests.invoke(null, (Object) arguments);
  }

  /** Stands in for `*`, and notes whether a product of two `int`s has overflowed. */
  public static int $times(int one, int other) {
    if ((long) one * other != one * other) {
      hasOverflowed = true;
    }
    return one * other;
  }

  public static long $times(long one, long other) {
    return one * other;
  }

  public static float $times(float one, float other) {
    return one * other;
  }

  public static double $times(double one, double other) {
    return one * other;
  }

  /** A hash of which counters stood still in this case, and which rose by as much as another. */
  static long takePath() {
    var ranks = new HashMap<Long, Integer>();
    ranks.put(0L, 0);
    long path = 0;
    for (int counter = 0; counter < $runs.length; counter++) {
      ranks.putIfAbsent($runs[counter], ranks.size());
      path = path * 1_000_003 + ranks.get($runs[counter]);
      if ($runs[counter] > 0) {
        REACHED.set(counter);
      }
      $runs[counter] = 0;
    }
    return path;
  }

  /** Adds the numbers of the counters that rose to those of earlier runs. */
  static void save() {
    takePath();
    try (var file = new FileWriter("reached", true)) {
      file.write(REACHED + "\n");
      if (hasOverflowed) {
        new File("overflowed").createNewFile();
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
