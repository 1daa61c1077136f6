//! Child processes that run the third-party parsers.
//!
//! Parent and child are the same program, so the protocol needs no version. A frame is its length in eight bytes,
//! then its content. A request is two frames, the format as JSON and the file; the reply is one, the result as JSON.

mod child;
mod pool;

use std::io::{self, Read, Write};

pub use child::serve_worker;
pub(crate) use pool::Pool;

use crate::limits::WORKER_MEMORY_BYTES;

fn write_frame(output: &mut impl Write, content: &[u8]) -> io::Result<()> {
    output.write_all(&(content.len() as u64).to_le_bytes())?;
    output.write_all(content)?;
    output.flush()
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > WORKER_MEMORY_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "not a message between Docent and its worker"));
    }
    let mut content = vec![0; length as usize];
    input.read_exact(&mut content)?;
    Ok(content)
}
