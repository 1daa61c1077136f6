//! Child processes that run the parsers.

mod child;
mod pool;
mod protocol;

pub use child::serve_worker;
pub(crate) use pool::{Patience, Pool};
pub(crate) use protocol::{Request, Task};
