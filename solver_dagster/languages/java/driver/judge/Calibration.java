package judge;

import java.util.Arrays;

/** A fixed piece of work, whose CPU time says how fast this machine is right now. */
final class Calibration {
  private static final int ROUNDS = 9;
  private static final int VALUES = 100_000;
  // So many that a round takes as long as one of Rust's driver, whose reference time it shares.
  private static final int STEPS = 64;

  private Calibration() {}

  /** The median of several rounds, so that those before the JIT compiler's work do not count. */
  static long microseconds() {
    long[] rounds = new long[ROUNDS];
    long[] values = new long[VALUES];
    Arrays.fill(values, 1);
    for (int round = 0; round < ROUNDS; round++) {
      long started = Meter.now();
      for (int step = 1; step <= STEPS; step++) {
        work(values, step);
      }
      rounds[round] = Meter.now() - started;
    }
    Arrays.sort(rounds);
    return rounds[ROUNDS / 2];
  }

  private static void work(long[] values, int step) {
    for (int at = step; at < VALUES; at++) {
      values[at] = (values[at] + values[at - step]) % 1_000_000_007;
    }
  }
}
