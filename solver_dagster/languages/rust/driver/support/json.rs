//! Just enough JSON. The judge writes the input, compactly and already checked against its types.

use std::ffi::{c_int, c_long};
use std::fmt::{Display, Write};
use std::hint::black_box;

use crate::Value;

/// Also what ends the writing of a tree that contains itself.
const MAX_ANSWER_BYTES: usize = 16 << 20;

pub struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub fn read<T: Value>(&mut self) -> T {
        T::read(self)
    }

    pub fn open(&mut self) {
        assert!(self.take("["), "the judge's input lacks an array");
    }

    /// Steps over the end of an array, if it comes next.
    pub fn close(&mut self) -> bool {
        self.take("]")
    }

    pub(crate) fn take(&mut self, token: &str) -> bool {
        self.skip_comma();
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// A number, `true` or `false`.
    pub(crate) fn word(&mut self) -> &'a str {
        self.skip_comma();
        let end = self
            .rest
            .bytes()
            .position(|byte| matches!(byte, b',' | b']'));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    pub(crate) fn string(&mut self) -> String {
        assert!(self.take("\""), "the judge's input lacks a string");
        let mut text = String::new();
        loop {
            let end = self.rest.find(['"', '\\']).expect("a closing quote");
            text.push_str(self.advance(end));
            if self.advance(1) == "\"" {
                return text;
            }
            text.push(self.escaped());
        }
    }

    /// Only control characters are written as `\u`, so there are no surrogate pairs.
    fn escaped(&mut self) -> char {
        match self.advance(1).as_bytes()[0] {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => u8::from_str_radix(self.advance(4), 16)
                .expect("a control character")
                .into(),
            itself => itself.into(),
        }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        passed
    }

    fn skip_comma(&mut self) {
        self.rest = self.rest.strip_prefix(',').unwrap_or(self.rest);
    }
}

/// Under a CPU limit, the clock of the whole process moves only once in some milliseconds.
fn cpu_microseconds() -> u64 {
    const CLOCK_THREAD_CPUTIME_ID: c_int = 3;
    unsafe extern "C" {
        fn clock_gettime(clock: c_int, time: *mut [c_long; 2]) -> c_int;
    }
    let mut time = [0; 2];
    // SAFETY: two longs have the layout of C's `struct timespec`.
    unsafe { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time[0] as u64 * 1_000_000 + time[1] as u64 / 1000
}

pub struct Writer {
    text: String,
    wanted: bool,
    /// The CPU time between `start` and `stop`.
    pub microseconds: u64,
}

impl Writer {
    /// An answer that is not `wanted` is still computed, but not written.
    pub fn new(wanted: bool) -> Self {
        Self {
            text: String::new(),
            wanted,
            microseconds: 0,
        }
    }

    /// Reading the input takes time that grows with it, which is not the solution's.
    pub fn start(&mut self) {
        self.microseconds = cpu_microseconds();
    }

    pub fn stop(&mut self) {
        self.microseconds = cpu_microseconds() - self.microseconds;
    }

    pub fn finish(self) -> String {
        if self.wanted {
            self.text
        } else {
            "null".into()
        }
    }

    pub fn write<T: Value>(&mut self, value: &T) {
        if self.wanted {
            value.write(self);
        } else {
            black_box(value);
        }
    }

    pub fn open(&mut self) {
        self.word('[');
    }

    pub fn close(&mut self) {
        self.text.push(']');
    }

    pub(crate) fn word(&mut self, word: impl Display) {
        self.check_room(0);
        if !self.text.is_empty() && !self.text.ends_with('[') {
            self.text.push(',');
        }
        let _ = write!(self.text, "{word}");
    }

    pub(crate) fn string(&mut self, text: &str) {
        self.check_room(text.len());
        self.word('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => self.text.extend(['\\', character]),
                ..' ' => self.text += &format!("\\u{:04x}", u32::from(character)),
                _ => self.text.push(character),
            }
        }
        self.text.push('"');
    }

    fn check_room(&self, bytes: usize) {
        if self.text.len() + bytes > MAX_ANSWER_BYTES {
            panic!("the answer is larger than 16 MB, or endless");
        }
    }
}
