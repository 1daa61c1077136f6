//! A quick estimate of how many WordPiece tokens a text has.

/// Sizes are in sixteenths of a token.
pub(super) const TOKEN: u32 = 16;

/// The range of passage sizes, in tokens, that the chunker's arithmetic is made for.
pub(super) const SMALLEST_LIMIT: usize = 16;
pub(super) const LARGEST_LIMIT: usize = 1 << 16;

pub(super) fn estimate(text: &str) -> u32 {
    let mut previous = b' ';
    let mut total = 0_u32;
    for &byte in text.as_bytes() {
        total = total.saturating_add(match byte {
            0..=b' ' | 0x80..=0xBF => 0,
            _ if byte.is_ascii_alphanumeric() && previous.is_ascii_alphanumeric() => 2,
            _ => TOKEN,
        });
        previous = byte;
    }
    total
}
