package support;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** Writes values as JSON in LeetCode's notation. */
final class Output {
  // A tree may share its subtrees, so only its size shows that it has a cycle.
  private static final int MAX_NODES = 2_000_000;

  private final StringBuilder text = new StringBuilder();

  void open() {
    word("[");
  }

  void close() {
    text.append(']');
  }

  void write(Object value) {
    if (value instanceof Double number && !Double.isFinite(number)) {
      string(value.toString()); // JSON has no such number. As a string it matches none.
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      word(String.valueOf(value));
    } else if (value instanceof String || value instanceof Character) {
      string(value.toString());
    } else {
      open();
      for (Object item : items(value)) {
        write(item == null && value instanceof ListNode[] ? List.of() : item);
      }
      close();
    }
  }

  @Override
  public String toString() {
    return text.toString();
  }

  /** With a null for each missing child. */
  static List<TreeNode> levelOrder(TreeNode root) {
    List<TreeNode> places = new ArrayList<>();
    places.add(root);
    for (int at = 0; at < places.size(); at++) {
      if (places.get(at) != null) {
        add(places, places.get(at).left);
        add(places, places.get(at).right);
      }
    }
    while (places.get(places.size() - 1) == null) {
      places.remove(places.size() - 1);
    }
    return places;
  }

  static List<?> items(Object value) {
    List<Object> items = new ArrayList<>();
    if (value instanceof List<?> list) {
      return list;
    } else if (value instanceof ListNode head) {
      for (ListNode node = head; node != null; node = node.next) {
        add(items, node.val);
      }
    } else if (value instanceof TreeNode root) {
      for (TreeNode node : levelOrder(root)) {
        items.add(node == null ? null : node.val);
      }
    } else if (value instanceof int[] numbers) {
      for (int number : numbers) {
        items.add(number);
      }
    } else {
      for (int index = 0; index < Array.getLength(value); index++) {
        items.add(Array.get(value, index));
      }
    }
    return items;
  }

  private static <T> void add(List<T> nodes, T node) {
    if (nodes.size() == MAX_NODES) {
      throw new IllegalStateException("the answer's nodes form a cycle");
    }
    nodes.add(node);
  }

  private void word(String word) {
    if (text.length() > 0 && text.charAt(text.length() - 1) != '[') {
      text.append(',');
    }
    text.append(word);
  }

  private void string(String value) {
    word("\"");
    for (char each : value.toCharArray()) {
      if (each < ' ' || each == '"' || each == '\\') {
        text.append("\\u").append(Integer.toHexString(0x10000 | each), 1, 5);
      } else {
        text.append(each);
      }
    }
    text.append('"');
  }
}
