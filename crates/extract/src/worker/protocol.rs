//! What passes between a worker and its parent.
//!
//! Both are the same program, so the protocol needs no version. A frame is its length in eight bytes, then its content.
//! A request is two frames, a [`Request`] as JSON and the file; the reply is one, the result as JSON.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use crate::Format;
use crate::limits::WORKER_MEMORY_BYTES;
use crate::ocr::Recognised;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub format: Format,
    pub task: Task,
}

/// Each is the function of that name in [`crate::reading`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Extract,
    Divide,
    DivideScanned { pages: BTreeMap<u32, Recognised> },
    ListScans,
    Recognise { page: u32, languages: String },
}

pub(super) fn write_frame(output: &mut impl Write, content: &[u8]) -> io::Result<()> {
    output.write_all(&(content.len() as u64).to_le_bytes())?;
    output.write_all(content)?;
    output.flush()
}

pub(super) fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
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
