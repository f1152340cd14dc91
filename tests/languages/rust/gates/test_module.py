import pytest

from solver_dagster.languages.rust.gates.module import disarmed, with_tests


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#![allow(clippy::all)]\nfn f() {}", "fn f() {}"),
        ("#[inline]\n#[expect(unused)]\n#[rustfmt::skip] fn f() {}", "#[inline] fn f() {}"),
        ("m! { # /* */ [r#allow(a, b(c))] fn f() {} }", "m! { fn f() {} }"),
        (
            "/// Use:\n/// ```\n/// f();\n/// ```\nfn f() {}",
            "// Use: // ``` // f(); // ``` fn f() {}",
        ),
        ("//! ~~~\n//!/ f();", "// ~~~ // / f();"),
        ("/// Use:\n///\n///     f();\nfn f() {}", "// Use: // // f(); fn f() {}"),
        ("/// >\tf();\nfn f() {}", "// > f(); fn f() {}"),
        ("fn f() {}\n/** How it is called. */", "fn f() {} /* How it is called. */"),
        ("m! {\n/// ```\nfn f() {} }", "m! { // ``` fn f() {} }"),
    ],
)
def test_gate_switches_and_doctests_are_removed(source, expected):
    assert disarmed(source).split() == expected.split()


def test_prose_and_text_that_only_look_like_them_are_kept():
    source = '/// Runs in `O(n)`.\nfn f() { "#[allow(x)] /// ```"; } // #[allow(y)]\n//// ```\n/**/'
    assert disarmed(source) == source


def test_the_products_tests_replace_any_that_came_with_the_source():
    old = "fn f() {} // why\n\n/// Old.\n#[cfg(test)]\nmod judged { fn old() {} }\n"
    assert with_tests(old, "mod judged {}") == "fn f() {} // why\n\nmod judged {}\n"
