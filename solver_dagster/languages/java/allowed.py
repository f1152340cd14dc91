"""What a solution may use of the JDK. Whatever is not listed here is refused.

Compiled code reaches the JDK only through the classes that it extends and the members that its
class files name, however its source spells them. Reflection is not listed, so that holds.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

_WHOLE_CLASSES = r"""
    support/(ListNode|TreeNode|Pair)
  | java/(math|text|time|util/(function|random|regex|stream|concurrent/(atomic|locks)))/.*
  | java/(lang|util)/\w*(Exception|Error)
  | java/lang/(Object|String|StringBuilder|StringBuffer|CharSequence|Appendable|Math|StrictMath
      | Number|Boolean|Byte|Character|Short|Integer|Long|Float|Double|Comparable|Iterable|Enum
      | Record|Cloneable|Runnable|AutoCloseable|Throwable)
  | java/lang/runtime/\w+ | java/io/Serializable | java/awt/Point
  # A person's `main` may read its input. These reach a file only through a class that is refused.
  | java/util/Scanner | java/io/(IOException|(Buffered|InputStream|String)Reader|StreamTokenizer)
  | java/util/(concurrent/)?\w*(Collection|List|Set|Map|Queue|Deque|[iI]terator|Random|Statistics)
  | java/util/(Arrays|Collections|Objects|Comparator|Optional\w*|Stack|Vector|Hashtable|Dictionary
      | Enumeration|RandomAccess|String(Joiner|Tokenizer)|\w*Calendar|Date|Locale|UUID|Base64
      | HexFormat)
  | java/nio/(\w+Buffer(?<!MappedByteBuffer)|charset/(Charset|StandardCharsets))
"""
_SINGLE_MEMBERS = r"""
    java/lang/System\.(arraycopy|identityHashCode|nanoTime|currentTimeMillis|lineSeparator|gc
      | in|out|err)
  | java/io/PrintStream\.(print\w*|format|append|flush)
  | java/lang/Class\.(desiredAssertionStatus|getName|getSimpleName|isInstance|cast)
  | java/lang/reflect/Array\.newInstance
  | java/lang/invoke/(LambdaMetafactory|StringConcatFactory|ConstantBootstraps)\.\w+
  | judge/Counters\.\$(runs|times)
"""
_ALLOWED = re.compile(rf"({_WHOLE_CLASSES})(\$[\w$]+)?(\..*)? | {_SINGLE_MEMBERS}", re.VERBOSE)

# The class file format: The Java Virtual Machine Specification, section 4.4.
_TEXT, _LONG, _DOUBLE, _MEMBERS = 1, 5, 6, (9, 10, 11)
_LAYOUTS = {_LONG: "8x", _DOUBLE: "8x", 15: "3x"} | dict.fromkeys((7, 8, 16, 19, 20), "H")


def refusals(classes: Path, source: str) -> list[str]:
    """A line for each thing that the classes in this folder use and may not."""
    used = {path.stem: set(_used(path.read_bytes())) for path in classes.glob("*.class")}
    used.pop("LeetCodeCalls", None)  # The judge's own.
    return [
        _refusal(name, source)
        for name in sorted(set().union(*used.values()))
        if name.partition(".")[0] not in used and name[0] != "[" and not _ALLOWED.fullmatch(name)
    ]


def _refusal(name: str, source: str) -> str:
    name = name.removesuffix(".<init>").replace("/", ".")
    found = re.search(rf"\b{re.escape(name.rpartition('.')[2])}\b", source)
    place = f"line {source.count(chr(10), 0, found.start()) + 1}: " if found else ""
    return (
        f"{place}`{name}` is not allowed. A solution computes with collections, strings and "
        "numbers, and uses no files, network, processes, threads or reflection."
    )


def _used(class_file: bytes) -> Iterator[str]:
    """Its superclass and interfaces, and each field and method that it names, as `class.member`."""
    texts, links, members = dict[int, str](), dict[int, tuple[int, ...]](), list[int]()
    (count,), at, index = struct.unpack_from(">H", class_file, 8), 10, 1
    while index < count:
        tag, at = class_file[at], at + 1
        layout = f">2x{int.from_bytes(class_file[at : at + 2])}s" if tag == _TEXT else ""
        layout = layout or ">" + _LAYOUTS.get(tag, "HH")
        fields = struct.unpack_from(layout, class_file, at)
        if tag == _TEXT:
            texts[index] = fields[0].decode(errors="replace")
        links[index] = fields
        members += [index] * (tag in _MEMBERS)
        at, index = at + struct.calcsize(layout), index + 1 + (tag in (_LONG, _DOUBLE))
    superclass, interfaces = struct.unpack_from(">4xHH", class_file, at)
    for parent in (superclass, *struct.unpack_from(f">{interfaces}H", class_file, at + 8)):
        yield texts[links[parent][0]]
    for member in members:
        yield ".".join(texts[links[part][0]] for part in links[member])
