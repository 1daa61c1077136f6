//! Optical character recognition of one page, by Tesseract.

mod picture;
mod recognise;
pub(crate) mod tesseract;

pub(crate) use picture::Picture;
pub(crate) use recognise::{Recognised, recognise};
