//! Pictures and other files that are pasted into text as base64 or as a `data:` address. They are not words.

use std::ops::Range;

use memchr::memmem;

use crate::Extracted;

/// A shorter `data:` address is an icon or an example, and costs no passage.
const SHORTEST_ADDRESS: usize = 256;

/// Shorter base64 may be a key or a certificate that someone wants to read.
const SHORTEST_BARE: usize = 4096;

/// Base64 is wrapped at 64 or 76 characters, and no word is that long.
const SHORTEST_LINE: usize = 60;

struct Encoded {
    range: Range<usize>,
    /// Whether a `data:` address calls it an image, so that no text is lost with it.
    is_picture: bool,
}

/// Takes encoded data out of the blocks. It stays in the text, so that lines and offsets hold.
pub(crate) fn leave_out(document: &mut Extracted) {
    let found = find(&document.text);
    document.cut_blocks(&found.iter().flat_map(|data| [data.range.start, data.range.end]).collect::<Vec<_>>());
    document.blocks.retain(|block| {
        let next = found.partition_point(|data| data.range.end <= block.range.start);
        found.get(next).is_none_or(|data| data.range.start > block.range.start)
    });
    let bytes: usize = found.iter().filter(|data| !data.is_picture).map(|data| data.range.len()).sum();
    if bytes > 0 {
        document.warnings.push(format!("{bytes} bytes of encoded data, such as base64, are left out"));
    }
}

/// In order, without overlap.
fn find(text: &str) -> Vec<Encoded> {
    let bytes = text.as_bytes();
    let (mut found, mut done) = (Vec::new(), 0);
    for start in memmem::find_iter(bytes, "data:") {
        if start >= done
            && let Some(range) = payload(bytes, start)
            && range.len() >= SHORTEST_ADDRESS
        {
            find_bare(bytes, done..start, &mut found);
            done = range.end;
            found.push(Encoded { range, is_picture: bytes[start..].starts_with(b"data:image/") });
        }
    }
    find_bare(bytes, done..bytes.len(), &mut found);
    found
}

/// The data of the address at `start`, with the bracket or quote that closes it.
fn payload(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    const LONGEST_TYPE: usize = 100;
    let is_type = |byte: &&u8| byte.is_ascii_alphanumeric() || b":/+-.;=".contains(byte);
    let comma = start + bytes[start..].iter().take(LONGEST_TYPE).take_while(is_type).count();
    (bytes.get(comma) == Some(&b',') && bytes[start..comma].contains(&b'/')).then_some(())?;
    let is_data = |byte: &&u8| byte.is_ascii_graphic() && !b"\")>".contains(byte);
    let is_closing = |byte: &&u8| b"\"')>]".contains(byte);
    let mut end = match bytes[..comma].ends_with(b"base64") {
        true => run_end(bytes, comma + 1),
        false => comma + bytes[comma..].iter().take_while(is_data).count(),
    };
    end += bytes[end..].iter().take(2).take_while(is_closing).count();
    Some(comma + 1..end)
}

fn find_bare(bytes: &[u8], within: Range<usize>, found: &mut Vec<Encoded>) {
    let bytes = &bytes[..within.end];
    // A long run holds some of these probes, so the text between them need not be looked at.
    let mut probe = within.start;
    while probe < bytes.len() {
        let end = run_end(bytes, probe);
        if end - probe >= SHORTEST_BARE / 2 {
            let start = run_start(&bytes[within.start..probe]) + within.start;
            let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
            if end - start >= SHORTEST_BARE && kinds.iter().all(|kind| bytes[start..end].iter().any(kind)) {
                found.push(Encoded { range: start..end, is_picture: false });
            }
        }
        probe = end + SHORTEST_LINE + 1;
    }
}

fn is_base64(byte: &&u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=' | b'%')
}

/// Where the base64 at `start` ends. After a full line it goes on in the next, if that holds nothing else.
fn run_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start + bytes[start..].iter().take_while(is_base64).count();
    let mut is_full = end > start;
    while is_full {
        let next = end + line_break(bytes[end..].iter());
        let length = bytes[next..].iter().take_while(is_base64).count();
        let is_last =
            length.is_multiple_of(4) && end - start > 2 * SHORTEST_LINE && bytes.get(next + length) != Some(&b' ');
        if next == end || length == 0 || length < SHORTEST_LINE && (!is_last || bytes[..end].ends_with(b"=")) {
            break;
        }
        (end, is_full) = (next + length, length >= SHORTEST_LINE);
    }
    end
}

/// Where the base64 that reaches to the end of `bytes` starts.
fn run_start(bytes: &[u8]) -> usize {
    let mut start = bytes.len() - bytes.iter().rev().take_while(is_base64).count();
    loop {
        let previous = start - line_break(bytes[..start].iter().rev());
        let length = bytes[..previous].iter().rev().take_while(is_base64).count();
        if previous == start || length < SHORTEST_LINE {
            return start;
        }
        start = previous - length;
    }
}

/// The length of the white space that these bytes start with, if it holds exactly one line end.
fn line_break<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    let (mut length, mut feeds, mut returns) = (0, 0, 0);
    for byte in bytes.take(SHORTEST_LINE).take_while(|byte| byte.is_ascii_whitespace()) {
        length += 1;
        feeds += usize::from(*byte == b'\n');
        returns += usize::from(*byte == b'\r');
    }
    if feeds.max(returns) == 1 { length } else { 0 }
}
