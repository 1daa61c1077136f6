//! Nearest neighbours by cosine, over 8-bit vectors with a coarse first pass for large indexes.

mod coarse;
mod kernels;
mod quantized;
mod scan;
mod segment;

pub use quantized::Quantized;
pub use scan::VectorQuery;
pub use segment::{VectorBuilder, VectorSegment};
