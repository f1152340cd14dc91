import pytest

from solver_dagster.languages.rust.banned import find_banned, find_unlisted
from solver_dagster.problems import samples

FORBIDDEN = [
    "fn f() { unsafe { g() } }",
    "unsafe fn f() {}",
    "unsafe impl Send for A {}",
    "#[unsafe(no_mangle)] fn f() {}",
    'extern "C" { fn system(); }',
    "extern crate std as s;",
    "use std::fs;",
    "use ::std::fs::File;",
    "use std::{fs as f};",
    "use std::{collections::{HashMap, HashSet}, net::{self, TcpStream}};",
    "use {std::{{env}}};",
    "use std as s;",
    "use std::{self as s};",
    "use std::*; fn f() { process::exit(0) }",
    "fn f() { self::fs::read(1); } use std::*;",
    "use std::*; use fs as f;",
    "use r#std::r#fs;",
    "fn f() { std /* */ :: // \n process::exit(0) }",
    "fn f() { std\u200e::fs::read(1); }",
    'fn f() { std::path::Path::new("/").exists(); }',
    "fn f(file: <std::fs::File as A>::B) {}",
    "use std::os::unix::net::UnixStream;",
    "fn f() { std::thread::sleep(d) }",
    "use std::thread; fn f() { thread::park() }",
    "use std::thread as t; fn f() { t::sleep(d) }",
    "use std::thread::*; fn f() { sleep(d) }",
    "use std::io::{self, Read}; fn f() { io::stdin(); }",
    'const A: &str = env!("KEY");',
    'const A: Option<&str> = core::option_env!["KEY"];',
    'const A: &str = r#include_str! { "a" };',
    'include!("a.rs");',
    '#[doc = include_str!("a")] fn f() {}',
    "use std::include_str as text;",
    "use env as vec;",
    "use std::prelude::v1::{env as format};",
    'core::arch::global_asm!("nop");',
    '#[path = "a.rs"] mod a {}',
    '#[cfg_attr(all(), path = "a.rs")] mod a {}',
    '#![debugger_visualizer(natvis_file = "a")]',
    "mod other;",
    'fn f() { println!("{:?}", vec![std::env::var("KEY")]); }',
    "macro_rules! m { () => { std::fs::read(1) } }",
    "macro_rules! m { ($name:ident) => { std::$name::read(1) } }",
    "macro_rules! m { ($root:ident) => { $root::fs::read(1) } } fn f() { m!(std); }",
    "macro_rules! m { ($($part:ident)*) => { $($part)::*(1) } } fn f() { m!(std fs read); }",
    'macro_rules! m { ($name:ident) => { $name!("KEY") } } fn f() { m!(env); }',
    'macro_rules! m { ($a:tt $b:tt) => { $b $a ("KEY") } } fn f() { m!(! env); }',
    "fn f( { std::process::exit(0)",
]

UNLISTED = [
    "use std::collection::HashMap;",
    "use std::*;",
    "extern crate rand;",
    "fn f() { hashmap!{} }",
    "#[cfg(not(test))] fn f() {}",
    "fn f() -> bool { cfg!(test) }",
    "#[cfg_attr(clippy, allow(warnings))] fn f() {}",
    '#[doc = "```\\nloop {}\\n```"] fn f() {}',
    "macro_rules! assert_eq { ($a:expr, $b:expr) => {} }",
    "#!/usr/bin/env rust\nfn f() {}",
    "fn f() { let x = ; }",
    'fn f() { let cut = "it is unsafe to',
    "impl Solution { pub fn f(env: i32) -> i32 { env +",
]

ORDINARY = [
    "",
    "fn f(env: i32, fs: Vec<i32>, process: bool, net: i32, path: Vec<i32>) { let os = env; }",
    "fn f(std: i32, core: i32) -> f64 { std as f64 * core as f64 }",
    "fn f(env: i32) -> bool { assert!(env != (1)); if !(env > 0) { return !(true); } true }",
    "fn f() { assert!(if a { b } else { !(c) }); }",
    "impl A { fn process<T>() { Self::process::<T>(); Self::alloc(1); sleep(); a.park(); } }",
    "mod fs { pub fn read() {} } fn f() { fs::read() }",
    "// unsafe { std::fs::read }\n/* env!(1) /* nested */ std::net */ /// #[path]\nfn f() {}",
    'fn f() { ("unsafe { std::fs }", r#"" env!("A")"#, b"std::env", \'"\', "std::net"); }',
    'fn f() { println!("std::process::exit"); dbg!(1); eprintln!("{}", 1); }',
    "fn f() { let r#unsafe = 1; let r#extern = r#unsafe; }",
    "fn f() { std::thread::Builder::new().stack_size(1 << 28).spawn(g).unwrap().join(); }",
    "use std::thread; fn f() { let thread = thread::spawn(g); thread.join(); }",
    "use std::{cell::RefCell, cmp::{self, Ordering::*}, collections::*, fmt::Write as _};",
    "fn f() { std::mem::swap(a, b); std::i32::MAX; core::cmp::max(1, 2); std::ptr::eq(a, b); }",
    "#[derive(Default)] enum A { #[default] B } #[cfg(test)] mod t { #[test] fn f() {} }",
    "macro_rules! twice { ($e:expr) => { $e + $e } } fn f(env: i32) { twice!(env); }",
    "macro_rules! all { ($($x:tt),* $(,)?) => { vec![$(std::cmp::max($x, 0)),*] } }",
    "fn f<'a>(std: &'a i32) -> impl Sized + use<'a> { *std as u8 }",
]


@pytest.mark.parametrize("source", FORBIDDEN)
def test_forbidden(source):
    assert find_banned(source)


@pytest.mark.parametrize("source", UNLISTED)
def test_a_slip_is_kept_from_publication_without_being_forbidden(source):
    assert find_banned(source) == []
    assert find_unlisted(source)


@pytest.mark.parametrize("source", ORDINARY)
def test_ordinary_code_raises_no_alarm(source):
    assert find_banned(source) + find_unlisted(source) == []


def test_a_finding_names_the_line_and_the_construct():
    assert find_banned("\n// é\nuse std::{cmp, fs};") == ["line 3: `std::fs` is forbidden"]


@pytest.mark.parametrize("name", samples.names()[:4])
def test_a_solution_cut_short_anywhere_is_not_forbidden(name):
    source = samples.solution(name)
    assert not any(find_banned(source[:length]) for length in range(0, len(source), 7))


def test_deep_nesting_does_not_hide_anything():
    assert find_banned("use std::" + "{" * 5000 + "fs" + "}" * 5000 + ";")
