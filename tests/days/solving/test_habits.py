"""What real models do to their replies, undone with no request."""

import json
from textwrap import indent

import pytest

from solver_dagster.days.solving.cleaning import cleaned
from solver_dagster.days.solving.escapes import python_source, rust_source
from solver_dagster.days.solving.explanations import contradiction, of_repair
from solver_dagster.judge.results import Measured
from solver_dagster.problems import samples
from tests.judge.made_up import count_lit

LAMPS = samples.problem("count-lit-lamps")
RUST = "// It's a sum.\n" + count_lit('let _ = ("a\\nb", \'\\n\', "\\"");\n0')
PYTHON = "# It's a count.\ndef reference(text):\n    return text.count('\\n') + len(\"\\n\")\n"


@pytest.mark.parametrize(
    ("read", "source", "tag"), [(rust_source, RUST, "rust"), (python_source, PYTHON, "python")]
)
@pytest.mark.parametrize(
    "send",
    [
        lambda source, tag: source,
        lambda source, tag: f"```{tag}\n{source}```",
        lambda source, tag: f"Here it is:\n\n```\n{source}```\n\nI hope that helps.",
        lambda source, tag: f"```{tag.title()}\n{source}",
        lambda source, tag: f"{source}```\n",
        lambda source, tag: json.dumps(source)[1:-1],
        lambda source, tag: source.replace("\n", "\\n"),
        lambda source, tag: json.dumps(f"```{tag}\n{source}```")[1:-1],
        lambda source, tag: f"\ufeff```{tag}\n{source}```",
        lambda source, tag: f"Here: ```{tag}\n{source}```",
        lambda source, tag: f"```{tag} {source}```",
        lambda source, tag: f"{tag}\n{source}",
        lambda source, tag: indent(f"```{tag}\n{source}```", "    "),
        lambda source, tag: f"```{tag}\n{source}```\nIt prints:\n```\nall 3 passed\n```",
        lambda source, tag: json.dumps(source),
        lambda source, tag: json.dumps(source)[1:-1].replace("(", "\\u0028"),
        lambda source, tag: json.dumps(json.dumps(source)[1:-1])[1:-1],
    ],
)
def test_fences_and_escapes_are_undone(read, source, tag, send):
    assert read(send(source, tag)) == source


def test_a_fence_that_is_part_of_the_code_stays():
    source = f"/*\n```\nan example\n```\n*/\n{RUST}"
    assert rust_source(source) == source


def squeezed(source):
    return "".join(source.split())


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ('println!("{lamps:?}"); std::eprintln!("{}", lamps.len()); dbg!(&lamps); 0', "0"),
        ('for n in &lamps { if *n > 0 { print!("{n}") } else { println!(); } } 0', "0"),
        ("dbg!(dbg!(lamps[0]) + 1) * 2", "((lamps[0]) + 1) * 2"),
        ("dbg!(lamps[0])", "(lamps[0])"),
        ('println!("{top:?}", top = lamps.pop()); 0', "{ let _ = lamps.pop(); }; 0"),
        ('match 1 { 0 => println!("no"), _ => {} } 0', "match 1 { 0 => { }, _ => {} } 0"),
        ('let text = "println!()"; text.len() as i32', None),
        ('#[cfg(test)] println!("a"); #[cfg(debug_assertions)] { dbg!(1); } 0', "0"),
        ('// Debug\nif cfg!(debug_assertions) { let n = 1; println!("{n}"); } 0', "0"),
        ('let show = |n| println!("{n}"); show(1); lamps.iter().for_each(|n| show(*n)); 0', "0"),
        ('lamps.iter().inspect(|n| println!("{n}")).sum()', "lamps.iter().sum()"),
        ('writeln!(io::stderr(), "a").unwrap(); io::stdout().flush().ok(); 0', "0"),
        ('let at = Instant::now(); println!("{:?}", at.elapsed()); let _spare = 5; 0', "0"),
        ('let mut log = Vec::new(); log.push(1); println!("{log:?}"); 0', "0"),
        ('match lamps[0] { 0 => println!("off"), _ => { println!("on"); } } 0', "0"),
        ("let mut log = Vec::new(); log.push(lamps.pop()); 0", None),
        ("let mut count = |n| lamps.push(n); let _spare = count(1); 0", None),
    ],
)
def test_prints_go_and_what_they_did_stays(written, left):
    assert squeezed(cleaned(LAMPS, count_lit(written))) == squeezed(count_lit(left or written))


def test_main_and_helpers_that_the_solution_never_calls():
    source = f"""use std::collections::{{HashMap, VecDeque}};
const BASE: i32 = 2;
const DEBUG: bool = true;
fn show(lamps: &[i32]) {{ println!("{{lamps:?}}"); }}
fn used() -> usize {{ format!("{{BASE}}").len() + HashMap::<u8, u8>::new().len() }}
pub fn row() -> Vec<i32> {{ VecDeque::from([1]).into() }}
fn main() {{ row(); }}
{count_lit("if DEBUG { show(&lamps); } used() as i32")}
#[cfg(test)]
mod tests {{ use super::*; #[test] fn one() {{ Solution::count_lit(row()); }} }}
"""
    code, _, tests = cleaned(LAMPS, source).partition("#[cfg(test)]")
    assert [name for name in ("BASE", "used", "DEBUG", "show", "row", "main") if name in code] == [
        "BASE",
        "used",
    ]
    assert "fn row" in tests
    assert "use std::collections::VecDeque;" in tests


@pytest.mark.parametrize(
    ("beside", "written", "left"),
    [
        ("macro_rules! log { ($($a:tt)*) => { eprintln!($($a)*) }; }", 'log!("a"); 0', "0"),
        ('fn show(n: u8) { if n > 0 { println!("{n}"); show(n - 1); } }', "show(3); 0", "0"),
        ("#[derive(Debug)] struct Case; impl Case { fn new() -> Case { Case } }", "0", "0"),
        ("fn node() {} macro_rules! node { () => {}; }", "let node = 1; node", None),
    ],
)
def test_what_only_served_its_author_goes(beside, written, left):
    source = beside + count_lit(written)
    assert squeezed(cleaned(LAMPS, source)) == squeezed(count_lit(left or written))


@pytest.mark.parametrize(
    ("beside", "written"),
    [
        ("fn gcd(a: i32, b: i32) -> i32 { a }", "let gcd = lamps.into_iter().fold(0, gcd); gcd"),
        ("enum Lamp { On } use Lamp::*;", "On as i32"),
        ("fn get(from: &Cache) -> i32 { from.touch() }", "let _old = get(&cache); 0"),
    ],
)
def test_what_the_solution_needs_stays(beside, written):
    assert cleaned(LAMPS, beside + count_lit(written)) == beside + count_lit(written)


def test_a_method_that_prints_and_works_is_no_printer():
    source = """struct Log(Vec<i32>);
    impl Log { fn push(&mut self, n: i32) { println!("{n}"); self.0.push(n); } }"""
    source += count_lit("let mut log = Log(lamps); log.push(1); log.0[0]")
    assert squeezed(cleaned(LAMPS, source)) == squeezed(source.replace('println!("{n}");', ""))


FIRST = "Adds the lamps up, in O(n) time."
SUM, OTHER = count_lit("lamps.iter().sum()"), "fn a() { while b < c { d += e[f]; g.push(h) } }"


@pytest.mark.parametrize(
    ("said", "source", "published"),
    [
        ("I fixed the overflow by using i64.", SUM, FIRST),
        ("Switched to i64. The previous attempt overflowed. Still O(n).", SUM, FIRST),
        ("", SUM, FIRST),
        ("Resolved the compile error by adding the import.", SUM, FIRST),
        ("The sum is an i64, so it no longer overflows.", SUM, FIRST),
        ("I\u2019ve rewritten the loop.", SUM, FIRST),
        ("Same approach as before, but with i64.", SUM, FIRST),
        ("Sums them in one pass, in O(n); I fixed it.", SUM, "Sums them in one pass, in O(n)."),
        ("Removed lamps wait on a stack.", SUM, "Removed lamps wait on a stack."),
        (
            "Fixed it. Counts the ones in a single pass, in O(n) time.",
            SUM,
            "Counts the ones in a single pass, in O(n) time.",
        ),
        ("A window of fixed size slides along.", SUM, "A window of fixed size slides along."),
        ("I replaced the loop.", OTHER, ""),
    ],
)
def test_the_explanation_is_of_the_solution_and_not_of_its_repair(said, source, published):
    assert of_repair(said, source, [(FIRST, SUM.replace("sum", "sum::<i64>"))]) == published


@pytest.mark.parametrize(
    ("explanation", "growth", "is_contradicted"),
    [
        ("Each call takes O(1) time and the store O(n) space.", "linear per call", True),
        ("O(log n) per call, with O(capacity) memory.", "linear per call", True),
        ("It takes O(n log n) time.", "quadratic", True),
        ("It takes O(n log(n)) time.", "linear", False),
        ("Each lookup is O(1), so it is O(n * k) in all.", "quadratic", False),
        ("It takes O(n²) time and O(1) space.", "quadratic", False),
        ("It tries O(2^n) subsets.", "cubic or worse", False),
        ("It takes O(1) time.", "too small to tell", False),
        ("Every call runs in constant time.", "linear per call", True),
        ("Time: O(1)\nSpace: O(n)", "linear per call", True),
        ("Time and space complexity are O(1).", "linear", True),
        ("A naive scan takes O(n^2). This takes O(n).", "quadratic", True),
        ("It takes $O(n \\cdot m)$ time.", "quadratic", False),
        ("It is fast.", "quadratic", False),
    ],
)
def test_a_claim_is_held_against_the_measurement(explanation, growth, is_contradicted):
    found = contradiction(explanation, Measured(seconds=0.05, memory_mb=3, growth=growth))
    assert bool(found) == is_contradicted
