//! Stands in for `as i32`, which drops high bits where no overflow check sees it.

use std::sync::Once;

pub trait Cast: Copy {
    fn cast(self) -> i32;

    fn loses_bits(self) -> bool {
        false
    }
}

macro_rules! casts {
    (harmless: $($harmless:ty),+; wide: $($wide:ty),+) => {
        $(impl Cast for $harmless {
            #[inline]
            fn cast(self) -> i32 {
                self as i32
            }
        })+
        $(impl Cast for $wide {
            #[inline]
            fn cast(self) -> i32 {
                self as i32
            }

            #[inline]
            fn loses_bits(self) -> bool {
                self as i32 as $wide != self
            }
        })+
    };
}

casts!(harmless: bool, char, i8, u8, i16, u16, i32, u32, f32, f64; wide: i64, u64, isize, usize, i128, u128);

/// Leaves the file `truncated` behind if it ever loses bits.
#[inline]
pub fn as_i32(value: impl Cast) -> i32 {
    static NOTED: Once = Once::new();
    if value.loses_bits() {
        NOTED.call_once(|| drop(std::fs::File::create("truncated")));
    }
    value.cast()
}
