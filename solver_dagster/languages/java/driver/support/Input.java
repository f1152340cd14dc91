package support;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Reads well-formed JSON in LeetCode's notation as values of given types. */
final class Input {
  private final String text;
  private int at;

  Input(String text) {
    this.text = text;
  }

  /** A generic type is given from the outside in, as in `List.class, String.class`. */
  Object read(Class<?>... type) {
    return value(type[0], type, 1);
  }

  void open() {
    take("[");
  }

  /** Whether the list that is being read ends here. */
  boolean close() {
    return take("]");
  }

  private Object value(Class<?> type, Class<?>[] types, int next) {
    if (type == int.class || type == Integer.class) {
      return (int) integer();
    } else if (type == long.class || type == Long.class) {
      return integer();
    } else if (type == double.class || type == Double.class) {
      return Double.valueOf(word());
    } else if (type == boolean.class || type == Boolean.class) {
      return !take("false") && take("true");
    } else if (type == char.class || type == Character.class) {
      return string().charAt(0);
    } else if (type == String.class) {
      return string();
    } else if (type == ListNode.class) {
      return linkedList();
    } else if (type == TreeNode.class) {
      return tree();
    } else if (type == int[].class) {
      return integers();
    } else if (type == Object.class) {
      return any();
    }
    List<Object> items = new ArrayList<>();
    for (open(); !close(); ) {
      items.add(
          type.isArray()
              ? value(type.getComponentType(), types, next)
              : value(types[next], types, next + 1));
    }
    if (!type.isArray()) {
      return items;
    }
    Object array = Array.newInstance(type.getComponentType(), items.size());
    for (int index = 0; index < items.size(); index++) {
      Array.set(array, index, items.get(index));
    }
    return array;
  }

  private Object any() {
    if (take("null")) {
      return null;
    }
    return switch (text.charAt(at)) {
      case '[' -> read(List.class, Object.class);
      case '"' -> string();
      case 't', 'f' -> read(boolean.class);
      default -> {
        String number = word();
        yield number.matches("-?\\d+") ? (Object) Long.valueOf(number) : Double.valueOf(number);
      }
    };
  }

  private boolean take(String word) {
    skipSeparators();
    boolean isNext = text.startsWith(word, at);
    at += isNext ? word.length() : 0;
    return isNext;
  }

  private void skipSeparators() {
    while (text.charAt(at) == ',' || text.charAt(at) == ' ') {
      at++;
    }
  }

  private long integer() {
    int sign = take("-") ? -1 : 1;
    long value = 0;
    for (char digit; (digit = text.charAt(at)) >= '0' && digit <= '9'; at++) {
      value = 10 * value + digit - '0';
    }
    return sign * value;
  }

  /** Most large inputs are of this type, so it is read without boxing. */
  private int[] integers() {
    open();
    int count = text.charAt(at) == ']' ? 0 : 1;
    for (int end = at; text.charAt(end) != ']'; end++) {
      count += text.charAt(end) == ',' ? 1 : 0;
    }
    int[] values = new int[count];
    for (int index = 0; index < count; index++) {
      values[index] = (int) integer();
    }
    close();
    return values;
  }

  private String word() {
    skipSeparators();
    int from = at;
    while (text.charAt(at) != ',' && text.charAt(at) != ']') {
      at++;
    }
    return text.substring(from, at);
  }

  private String string() {
    take("\"");
    var value = new StringBuilder();
    for (char each; (each = text.charAt(at++)) != '"'; ) {
      if (each != '\\') {
        value.append(each);
      } else if ((each = text.charAt(at++)) == 'u') {
        value.append((char) Integer.parseInt(text, at, at += 4, 16));
      } else {
        value.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(each)));
      }
    }
    return value.toString();
  }

  private ListNode linkedList() {
    int[] values = integers();
    ListNode head = null;
    for (int index = values.length - 1; index >= 0; index--) {
      head = new ListNode(values[index], head);
    }
    return head;
  }

  private TreeNode tree() {
    var above = new TreeNode();
    var parents = new ArrayDeque<>(List.of(above));
    open();
    for (boolean isLeft = false; !close(); isLeft = !isLeft) {
      TreeNode parent = isLeft ? parents.peek() : parents.poll();
      if (!take("null")) {
        var node = new TreeNode((int) integer());
        parents.add(node);
        if (isLeft) {
          parent.left = node;
        } else {
          parent.right = node;
        }
      }
    }
    return above.right;
  }
}
