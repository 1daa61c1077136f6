//! JSON as JavaScript writes it.

/// Turns each escape of half a character, such as the `\ud83d` of an emoji that was cut, into `\ufffd`.
///
/// JSON allows them and Rust's strings do not. The text keeps its length, so a parser's positions stay true.
pub fn mend_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match (code_unit(json, at), code_unit(json, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                json[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_halves_are_replaced() {
        for (json, mended) in [
            (r"a\ud83d", r"a\ufffd"),
            (r"\uDE80\ud83d\ud83d\uDE80\n", r"\ufffd\ufffd\ud83d\uDE80\n"),
            (r"\\ud83d \\\ud83d\u0041", r"\\ud83d \\\ufffd\u0041"),
            (r"\ud8", r"\ud8"),
            (r"\", r"\"),
        ] {
            let mut bytes = json.as_bytes().to_vec();
            super::mend_surrogates(&mut bytes);
            assert_eq!(str::from_utf8(&bytes).unwrap(), mended);
        }
    }
}
