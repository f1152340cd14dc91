"""What was only there for a solution's author is taken out with no request."""

import pytest

from solver_dagster.languages.rust.gates.cleaning import cleaned
from solver_dagster.problems import samples
from tests.judge.made_up import count_lit

LAMPS = samples.problem("count-lit-lamps")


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
