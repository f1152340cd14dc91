"""The Rust toolchain and syntax trees."""
