package judge;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import javax.lang.model.type.TypeKind;
import javax.tools.ToolProvider;

/**
 * Prints a source file with its `int` arithmetic done in 64 bits.
 *
 * <p>Variables keep their types, since an array's index has to be an `int`. So a result is cut back
 * to 32 bits wherever it goes on as an `int`, and the source compiles as before.
 */
final class Widener extends TreePathScanner<Void, Void> {
  private final Trees trees;
  private final TreeMap<Long, String> insertions = new TreeMap<>(Comparator.reverseOrder());

  private Widener(Trees trees) {
    this.trees = trees;
  }

  public static void main(String[] arguments) throws IOException {
    var javac = ToolProvider.getSystemJavaCompiler();
    var files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var sources = files.getJavaFileObjects(arguments[0]);
    var task = (JavacTask) javac.getTask(null, files, null, List.of("-proc:none"), null, sources);
    CompilationUnitTree unit = task.parse().iterator().next();
    task.analyze();
    var widener = new Widener(Trees.instance(task));
    widener.scan(new TreePath(unit), null);
    var text = new StringBuilder(Files.readString(Path.of(arguments[0])));
    widener.insertions.forEach((at, inserted) -> text.insert(at.intValue(), inserted));
    System.out.print(text);
  }

  @Override
  public Void scan(Tree tree, Void nothing) {
    if (tree != null) {
      var path = new TreePath(getCurrentPath(), tree);
      if (isIntArithmetic(path)) {
        if (!keeps64Bits(path)) {
          cast(tree, "int");
        }
        if (tree instanceof BinaryTree binary) {
          cast(binary.getLeftOperand(), "long");
        }
      }
    }
    return super.scan(tree, nothing);
  }

  private boolean isIntArithmetic(TreePath path) {
    // The parentheses of a `switch` are its own, and a statement cannot be a cast.
    Tree.Kind around = path.getParentPath().getLeaf().getKind();
    return isArithmetic(path.getLeaf())
        && type(path) == TypeKind.INT
        && !around.name().matches("SWITCH.*|EXPRESSION_STATEMENT");
  }

  /** Whether its result is a `long` as soon as one of its operands is. */
  private static boolean isArithmetic(Tree tree) {
    return switch (tree.getKind()) {
      case PLUS, MINUS, MULTIPLY, DIVIDE, REMAINDER, UNARY_MINUS, PARENTHESIZED -> true;
      case CONDITIONAL_EXPRESSION -> true;
      case METHOD_INVOCATION -> {
        String method = ((MethodInvocationTree) tree).getMethodSelect().toString();
        yield method.matches("Math\\.(max|min|abs)");
      }
      default -> false;
    };
  }

  private boolean keeps64Bits(TreePath path) {
    TreePath parent = path.getParentPath();
    return switch (parent.getLeaf().getKind()) {
      case LESS_THAN, LESS_THAN_EQUAL, GREATER_THAN, GREATER_THAN_EQUAL -> true;
      case EQUAL_TO, NOT_EQUAL_TO -> true;
      case VARIABLE, ASSIGNMENT, PLUS_ASSIGNMENT, MINUS_ASSIGNMENT, TYPE_CAST -> isWide(parent);
      case RETURN -> returnsWide(parent);
      default -> isIntArithmetic(parent) || isArithmetic(parent.getLeaf()) && isWide(parent);
    };
  }

  private boolean returnsWide(TreePath path) {
    if (path.getLeaf() instanceof MethodTree method) {
      return isWide(new TreePath(path, method.getReturnType()));
    }
    return !(path.getLeaf() instanceof LambdaExpressionTree) && returnsWide(path.getParentPath());
  }

  private boolean isWide(TreePath path) {
    return type(path) == TypeKind.LONG || type(path) == TypeKind.DOUBLE;
  }

  private TypeKind type(TreePath path) {
    var type = trees.getTypeMirror(path);
    return type == null ? TypeKind.NONE : type.getKind();
  }

  private void cast(Tree tree, String type) {
    CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
    var positions = trees.getSourcePositions();
    insertions.merge(positions.getStartPosition(unit, tree), "(" + type + ") (", String::concat);
    insertions.merge(positions.getEndPosition(unit, tree), ")", String::concat);
  }
}
