//! Plain values, and vectors of any value.

use crate::{Reader, Writer};

pub trait Value: Sized {
    fn read(input: &mut Reader) -> Self;
    fn write(&self, output: &mut Writer);
}

macro_rules! written_as_in_rust {
    ($($name:ty),+) => {$(
        impl Value for $name {
            fn read(input: &mut Reader) -> Self {
                input.word().parse().expect(stringify!($name))
            }

            fn write(&self, output: &mut Writer) {
                output.word(self);
            }
        }
    )+};
}

written_as_in_rust!(i32, i64, u32, u64, bool);

impl Value for f64 {
    fn read(input: &mut Reader) -> Self {
        input.word().parse().expect("f64")
    }

    /// JSON has no NaN or infinity. As strings they can be shown, and they match no number.
    fn write(&self, output: &mut Writer) {
        if self.is_finite() {
            output.word(format_args!("{self:?}"));
        } else {
            output.string(&self.to_string());
        }
    }
}

impl Value for String {
    fn read(input: &mut Reader) -> Self {
        input.string()
    }

    fn write(&self, output: &mut Writer) {
        output.string(self);
    }
}

impl Value for char {
    fn read(input: &mut Reader) -> Self {
        input.string().parse().expect("char")
    }

    fn write(&self, output: &mut Writer) {
        output.string(self.encode_utf8(&mut [0; 4]));
    }
}

impl Value for () {
    fn read(input: &mut Reader) -> Self {
        input.take("null");
    }

    fn write(&self, output: &mut Writer) {
        output.word("null");
    }
}

impl<T: Value> Value for Vec<T> {
    fn read(input: &mut Reader) -> Self {
        let mut items = Vec::new();
        input.open();
        while !input.close() {
            items.push(input.read());
        }
        items
    }

    fn write(&self, output: &mut Writer) {
        output.open();
        for item in self {
            item.write(output);
        }
        output.close();
    }
}

/// The part of a changed argument that counts, where the solution returns its length.
pub fn first_k<T>(mut items: Vec<T>, length: i32) -> Vec<T> {
    match usize::try_from(length) {
        Ok(length) if length <= items.len() => items.truncate(length),
        _ => panic!(
            "the solution returned the length {length} for {} elements",
            items.len()
        ),
    }
    items
}
