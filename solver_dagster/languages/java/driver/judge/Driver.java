package judge;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import support.Calls;

/**
 * Calls a solution on each line of `cases`. It never sees an expected value.
 *
 * <p>`languages/driver.py` describes the arguments, the files and the exit statuses.
 */
public final class Driver implements Runnable, Calls.Stopwatch {
  private static final long STACK_BYTES = 256 << 20;
  private static final int KEPT_PRINTS_BYTES = 8192;
  private static final int FRAMES_SHOWN = 100;
  private static final int THREW = 101;
  private static final PrintStream ERRORS = System.err;

  private final Thread thread = new Thread(null, this, "solution", STACK_BYTES);
  private final Calls calls;
  private final Meter meter;
  private final long answersWanted;
  private long started;
  private long solving;

  private Driver(Calls calls, String[] arguments) throws IOException {
    this.calls = calls;
    meter = new Meter(thread, Long.parseLong(arguments[1]), Long.parseLong(arguments[2]));
    answersWanted = arguments[0].equals("time") ? 0 : Long.parseLong(arguments[4]);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("calibrate")) {
      System.out.println(Calibration.microseconds());
      return;
    }
    System.setOut(new PrintStream(new Prints(), false, StandardCharsets.UTF_8));
    System.setErr(System.out);
    var constructor = Class.forName("LeetCodeCalls").getDeclaredConstructor();
    constructor.setAccessible(true);
    var driver = new Driver((Calls) constructor.newInstance(), arguments);
    driver.thread.start();
    driver.meter.watch();
  }

  @Override
  public void start() {
    started = Meter.now();
  }

  @Override
  public void stop() {
    solving = Meter.now() - started;
  }

  @Override
  public void run() {
    try (var cases = new BufferedReader(new FileReader("cases", StandardCharsets.UTF_8))) {
      String line;
      for (long number = 0; (line = cases.readLine()) != null; number++) {
        meter.startCase();
        String answer = calls.answer(line, number < answersWanted, this);
        meter.finishCase(solving, Counters.takePath(), answer);
      }
      Counters.save();
      Runtime.getRuntime().halt(0);
    } catch (OutOfMemoryError error) {
      Runtime.getRuntime().halt(Meter.MEMORY);
    } catch (Throwable error) {
      meter.stop();
      report(error.getCause() != null && error instanceof LinkageError ? error.getCause() : error);
    } finally {
      Runtime.getRuntime().halt(THREW);
    }
  }

  private static void report(Throwable error) {
    StackTraceElement[] frames = error.getStackTrace();
    for (int at = 0; at < Math.min(frames.length, FRAMES_SHOWN); at++) {
      ERRORS.println("at " + frames[at].getFileName() + ":" + frames[at].getLineNumber());
    }
    ERRORS.println("threw " + error);
  }

  /** Keeps the start of what the solution prints, if the folder has a file for it. */
  private static final class Prints extends OutputStream {
    private final OutputStream file;
    private int room;

    Prints() throws IOException {
      room = new File("prints").exists() ? KEPT_PRINTS_BYTES : 0;
      file = room > 0 ? new FileOutputStream("prints") : null;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      int kept = Math.min(length, room);
      if (kept > 0) {
        room -= kept;
        file.write(bytes, from, kept);
      }
    }
  }
}
