//! The `docctl` program.

fn main() {}
