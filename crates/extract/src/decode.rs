//! Bytes to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::Error;
use crate::text::lines;

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark. The mark is dropped and line ends are kept.
///
/// Other encodings are refused rather than guessed, since a wrong guess would be quoted as the document's words.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, encoding, malformed): (_, &Encoding, _) = UTF_8.decode(bytes);
    let line_at = |offset: usize| lines(&text).take_while(|line| line.start <= offset).count();
    if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        return Err(Error::Nul { line: line_at(offset) });
    }
    if malformed {
        let offset = match std::str::from_utf8(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)) {
            Err(error) if encoding == UTF_8 => error.valid_up_to(),
            _ => text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        };
        return Err(Error::Encoding { encoding: encoding.name().into(), line: line_at(offset) });
    }
    Ok(text)
}
