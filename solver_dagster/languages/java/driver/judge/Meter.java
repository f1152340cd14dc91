package judge;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;

/**
 * Measures each case, and ends the process as soon as one passes a limit.
 *
 * <p>Only the solution's thread is timed, so the JIT compiler and the garbage collector cost it
 * nothing. The lock makes sure that a case is either recorded or blamed for a limit, never both.
 */
final class Meter {
  // Exit statuses. They are those of `Exit` in `languages/driver.py`.
  static final int CASE_TIME = 70;
  static final int TOTAL_TIME = 71;
  static final int MEMORY = 72;
  static final int ASLEEP = 73;

  private static final int TICK_MILLISECONDS = 20;
  private static final int MAX_TICKS_ASLEEP = 100;
  // Reading the peak takes longer than most cases, and a short case cannot raise it by much.
  private static final int MICROSECONDS_BETWEEN_PEAKS = 1000;
  private static final long NO_CASE = -1;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final FileOutputStream results = new FileOutputStream("results");
  private final Thread solution;
  private final long caseLimit;
  private final long totalLimit;
  private long caseStarted = NO_CASE;
  private long spent;
  private long peakBytes;
  private long nextPeakAt;

  Meter(Thread solution, long caseLimit, long totalLimit) throws IOException {
    this.solution = solution;
    this.caseLimit = caseLimit;
    this.totalLimit = totalLimit;
  }

  /** The CPU microseconds of the calling thread. */
  static long now() {
    return THREADS.getCurrentThreadCpuTime() / 1000;
  }

  synchronized void startCase() {
    caseStarted = now();
  }

  synchronized void stop() {
    caseStarted = NO_CASE;
  }

  synchronized void finishCase(long solving, long path, String answer) throws IOException {
    long microseconds = enforce();
    stop();
    spent += microseconds;
    if (spent >= nextPeakAt) {
      nextPeakAt = spent + MICROSECONDS_BETWEEN_PEAKS;
      peakBytes = readPeakBytes();
    }
    String figures = microseconds + " " + solving + " " + peakBytes + " " + path;
    results.write((figures + " " + answer + "\n").getBytes(StandardCharsets.UTF_8));
  }

  /** A thread that waits for a busy processor is runnable, so load cannot trip this. */
  void watch() throws InterruptedException {
    for (int ticksAsleep = 0; ticksAsleep < MAX_TICKS_ASLEEP; ) {
      Thread.sleep(TICK_MILLISECONDS);
      enforce();
      Thread.State state = solution.getState();
      ticksAsleep += state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? 1 : 0;
    }
    Runtime.getRuntime().halt(ASLEEP);
  }

  /** The CPU time of the case in progress, if it is within the limits. */
  private synchronized long enforce() {
    if (caseStarted == NO_CASE) {
      return 0;
    }
    long microseconds = THREADS.getThreadCpuTime(solution.getId()) / 1000 - caseStarted;
    if (microseconds > caseLimit) {
      Runtime.getRuntime().halt(CASE_TIME);
    } else if (spent + microseconds > totalLimit) {
      Runtime.getRuntime().halt(TOTAL_TIME);
    }
    return microseconds;
  }

  private static long readPeakBytes() throws IOException {
    try (var file = new FileInputStream("/proc/self/status")) {
      String status = new String(file.readNBytes(8192), StandardCharsets.ISO_8859_1);
      int from = status.indexOf("VmHWM:") + "VmHWM:".length();
      return 1024 * Long.parseLong(status.substring(from, status.indexOf("kB", from)).trim());
    }
  }
}
