"""What a solution may need from outside itself.

Compiled code reaches files, the network or processes only through a symbol that it does not
define, or through assembly, which the prelude rules out. So the symbols are what is allowed here.
"""

import re

_C_LIBRARY = """
    w?mem(cpy|move|set|cmp|r?chr) bcmp str(n?(len|cmp|cpy|cat|dup|casecmp)|r?chr|str|c?spn|tok|pbrk)
    stpcpy strto(u?ll?|l?d|f) ato(i|ll?|f) l?l?(abs|div) (is|to)(lower|upper) bsearch qsort
    is(alnum|alpha|ascii|blank|cntrl|digit|graph|print|punct|space|xdigit) ctype_\\w+_loc
    (m|c|re)alloc free s?rand(om)? drand48 time clock nanosleep u?sleep errno_location
    v?(f|sn?)?printf s?scanf f?put(s|c|char) getchar fwrite fflush std(in|out|err)
    abort exit assert_fail stack_chk_(fail|guard) libc_single_threaded dso_handle
    pthread_mutex_(un)?lock
    (a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|[lt]gamma)[fl]?
    (ceil|floor|trunc|l?l?(round|rint)|nearbyint|f(abs|mod|min|max|ma)|modf|frexp|ldexp)[fl]?
    (remainder|nextafter|scalbn|erfc?|c(abs|arg|exp|log|pow|sqrt))[fl]? wcslen
"""
_COMPILER_RUNTIME = """
    [au]b?san_\\w+ (start|stop)_asan_globals cxa_\\w+ gxx_personality_v0 Unwind_Resume dynamic_cast
    GLOBAL_OFFSET_TABLE_ tls_get_addr [a-z]+[sdxt][ifc][234] (fix|float)\\w*[sdxt][if]
"""
_STANDARD_LIBRARY = """
    basic_(string|[io]?stringstream|streambuf|ios|[io]stream) ios_base c(in|out|err|log) endl
    flush ws getline __ostream_insert __istream_extract (to|from)_chars locale ctype collate
    numpunct (use|has|__try_use)_facet _Rb_tree _Hash_bytes _Sp_ __detail pmr placeholders gslice
    valarray random_device chrono3_V2 nothrow type_info terminate __glibcxx_assert_fail __throw_
    bad_ exception __exception_ptr (current|rethrow|uncaught)_exception [a-z]+_error out_of_range
    invalid_argument hashI
"""


def _any_of(names: str) -> str:
    return f"({'|'.join(names.split())})"


# A mangled name begins with its namespace and its class, each after its length. `St` is `std`,
# and `Sa`, `Ss`, `Si`, `So` and `Sd` are its allocator, string and streams.
_MANGLED = (
    rf"S[asiod]|St(7__cxx11)?\d+{_any_of(_STANDARD_LIBRARY)}|St(ls|rs|pl)I"
    r"|10__cxxabiv1|13judge_support"
)
_ALLOWED = re.compile(
    rf"_*(isoc\d\d_)?{_any_of(_C_LIBRARY + _COMPILER_RUNTIME)}(_chk)?"
    rf"|_Z(T[VIT])?N?[KRO]*({_MANGLED})\w*"
    r"|_Z(n[wa]|d[la])\w+|_ZTI(PK?)?[a-z]"  # `new`, `delete`, and the types that are built in
)


def is_allowed(symbol: str) -> bool:
    return bool(_ALLOWED.fullmatch(symbol))
