//! Reads a safetensors file a piece at a time. Mapping it would count all that was touched as our memory.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::tensor::{Dtype, Metadata};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Where a tensor lies in its file. A vector is one row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Tensor {
    offset: u64,
    precision: Precision,
    pub rows: usize,
    pub columns: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Precision {
    Single,
    Half,
    Brain,
}

/// An open weights file.
pub(crate) struct TensorFile {
    file: File,
    path: PathBuf,
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<TensorFile, Error> {
        Ok(TensorFile { file: File::open(path).map_err(Error::io(path))?, path: path.to_owned() })
    }

    /// Fills `values` from the tensor, starting at `row`.
    pub fn read(&self, tensor: Tensor, row: usize, values: &mut [f32]) -> Result<(), Error> {
        let first = row * tensor.columns;
        if first + values.len() > tensor.rows * tensor.columns {
            return Err(Error::damaged(&self.path, format!("a table of {} rows has no row {row}", tensor.rows)));
        }
        let widen: fn(u16) -> f32 = match tensor.precision {
            Precision::Single => return self.fill(bytemuck::cast_slice_mut(values), tensor.offset + 4 * first as u64),
            Precision::Half => |bits| f16::from_bits(bits).to_f32(),
            Precision::Brain => |bits| bf16::from_bits(bits).to_f32(),
        };
        let mut narrow = vec![0u16; values.len()];
        self.fill(bytemuck::cast_slice_mut(&mut narrow), tensor.offset + 2 * first as u64)?;
        values.iter_mut().zip(narrow).for_each(|(value, bits)| *value = widen(bits));
        Ok(())
    }

    fn fill(&self, bytes: &mut [u8], offset: u64) -> Result<(), Error> {
        read_exact_at(&self.file, bytes, offset).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::damaged(&self.path, "it is cut short"),
            _ => Error::io(&self.path)(error),
        })
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// A weights file with its table of contents.
pub(crate) struct Tensors {
    file: TensorFile,
    contents: Metadata,
    data_start: u64,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Tensors, Error> {
        let file = TensorFile::open(path)?;
        let mut length = [0; 8];
        file.fill(&mut length, 0)?;
        let length = u64::from_le_bytes(length);
        if length > 16 << 20 {
            return Err(Error::damaged(path, "it is not in the safetensors format"));
        }
        let mut header = vec![0; length as usize];
        file.fill(&mut header, 8)?;
        let contents: Metadata = serde_json::from_slice(&header).map_err(|error| Error::damaged(path, error))?;
        let data_start = 8 + length;
        if file.file.metadata().map_err(Error::io(path))?.len() < data_start.saturating_add(contents.data_len() as u64)
        {
            return Err(Error::damaged(path, "it is cut short"));
        }
        Ok(Tensors { file, contents, data_start })
    }

    pub fn has(&self, name: &str) -> bool {
        self.contents.info(name).is_some()
    }

    /// Finds a tensor with that many columns, under any of the names that transformers has saved it by.
    pub fn find(&self, name: &str, columns: usize) -> Result<Tensor, Error> {
        let damaged = |reason: String| Error::damaged(&self.file.path, reason);
        let older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let spellings =
            ["", "bert.", "roberta."].into_iter().flat_map(|model| [name, &older].map(|name| format!("{model}{name}")));
        let info = spellings.into_iter().find_map(|name| self.contents.info(&name));
        let info = info.ok_or_else(|| damaged(format!("it lacks {name}")))?;
        let precision = match info.dtype {
            Dtype::F32 => Precision::Single,
            Dtype::F16 => Precision::Half,
            Dtype::BF16 => Precision::Brain,
            other => return Err(damaged(format!("{name} holds {other:?}, not F32, F16 or BF16"))),
        };
        let rows = match info.shape[..] {
            [found] if found == columns => 1,
            [rows @ (1..), found] if found == columns => rows,
            _ => return Err(damaged(format!("{name} has the shape {:?}, unlike config.json", info.shape))),
        };
        Ok(Tensor { offset: self.data_start + info.data_offsets.0 as u64, precision, rows, columns })
    }

    /// A whole tensor, of at least that many rows; the rest are left out.
    pub fn read(&self, name: &str, rows: usize, columns: usize) -> Result<Vec<f32>, Error> {
        let tensor = self.find(name, columns)?;
        if tensor.rows < rows {
            return Err(Error::damaged(&self.file.path, format!("{name} has fewer rows than config.json says")));
        }
        let mut values = vec![0.0; rows * columns];
        self.file.read(tensor, 0, &mut values)?;
        if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Err(Error::damaged(&self.file.path, format!("{name} holds values that are not numbers")));
        }
        Ok(values)
    }
}
