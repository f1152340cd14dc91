//! Stand-ins for the printing macros. They evaluate their arguments and print nothing, so that
//! debugging output costs a right solution neither time nor room.

#[macro_export]
macro_rules! print {
    ($($arguments:tt)+) => {{
        ::std::hint::black_box(::std::format_args!($($arguments)+));
    }};
}

#[macro_export]
macro_rules! println {
    () => {{}};
    ($($arguments:tt)+) => { $crate::print!($($arguments)+) };
}

#[macro_export]
macro_rules! eprint {
    ($($arguments:tt)+) => { $crate::print!($($arguments)+) };
}

#[macro_export]
macro_rules! eprintln {
    ($($arguments:tt)*) => { $crate::println!($($arguments)*) };
}

#[macro_export]
macro_rules! dbg {
    () => {{}};
    ($value:expr $(,)?) => { ::std::convert::identity($value) };
    ($($value:expr),+ $(,)?) => { ($($value),+) };
}
