//! A quick estimate of how many WordPiece tokens a text has, without a vocabulary.
//!
//! A word, a number, a mark or a character of another script starts a token. How many more a word has is judged by its
//! pairs of letters: those common in English add next to nothing, and the rest, as in identifiers and other languages,
//! up to a token each. The parts of a text never add up to less than the whole.

/// Sizes are in eighths of a token.
pub(super) const TOKEN: u32 = 8;

/// The range of chunk sizes, in tokens, that the chunker's arithmetic is made for.
pub(super) const SMALLEST_LIMIT: usize = 16;
pub(super) const LARGEST_LIMIT: usize = 1 << 16;

/// What each letter from a to z adds after the row's letter. `scripts/fit_letter_pairs.py` fitted this to the tokenizer
/// of all-MiniLM-L6-v2 on Python's manual, scientific abstracts, identifiers, and program messages in 19 languages.
const LETTER_PAIRS: [&[u8; 26]; 26] = [
    b"80026308058000008000000008", // a
    b"28580888700082086700084708", // b
    b"08020860080025003000008708", // c
    b"81607800005000887007003706", // d
    b"08000088888502000000800008", // e
    b"08480085085031086080076708", // f
    b"88270180078000078008126703", // g
    b"08480634088704054000080507", // h
    b"00003008888000008200806082", // i
    b"87785888878888688786087678", // j
    b"86313200068880806878884688", // k
    b"16600088088088038400000803", // l
    b"01850610088428007008046638", // m
    b"08000400588008128800404208", // n
    b"00005008002000008070000068", // o
    b"14580880058008108000025008", // p
    b"66658888488065778865067756", // q
    b"06010038082500008000008808", // r
    b"88680480083305001000080708", // s
    b"31080480088007008007080008", // t
    b"00000808888004808000888808", // u
    b"26680887067458878885888837", // v
    b"05480760074030066000880885", // w
    b"08050870087506806850046088", // x
    b"85780888088768004800880583", // y
    b"88887680864888577868858888", // z
];

// The classes of characters, after the 26 letters.
const DIGIT: usize = 26;
const SPACE: usize = 27;
const ACCENTED: usize = 28;
const HANGUL: usize = 29;
const OTHER: usize = 30;

/// The size of a character by its class, after one of the row's class.
const SIZES: [[u8; 32]; 32] = {
    let mut sizes = [[TOKEN as u8; 32]; 32];
    let mut row = 0;
    while row < 32 {
        let mut letter = 0;
        while row < 26 && letter < 26 {
            sizes[row][letter] = LETTER_PAIRS[row][letter] - b'0';
            letter += 1;
        }
        sizes[row][SPACE] = 0;
        sizes[row][ACCENTED] = 3;
        // The tokenizer takes a syllable apart into its two or three letters.
        sizes[row][HANGUL] = 2 * TOKEN as u8;
        row += 1;
    }
    sizes[DIGIT][DIGIT] = 3;
    sizes
};

const ASCII_CLASSES: [u8; 128] = {
    let mut classes = [OTHER as u8; 128];
    let mut byte = 0_u8;
    while byte < 128 {
        match byte.to_ascii_lowercase() {
            letter @ b'a'..=b'z' => classes[byte as usize] = letter - b'a',
            b'0'..=b'9' => classes[byte as usize] = DIGIT as u8,
            b' ' | b'\t'..=b'\r' => classes[byte as usize] = SPACE as u8,
            _ => {}
        }
        byte += 1;
    }
    classes
};

/// [`SIZES`] for pairs of ASCII characters, which spares most text the classes.
static ASCII_SIZES: [[u8; 128]; 128] = {
    let mut sizes = [[0; 128]; 128];
    let mut pair = 0;
    while pair < 128 * 128 {
        let (previous, next) = (pair / 128, pair % 128);
        sizes[previous][next] = SIZES[ASCII_CLASSES[previous] as usize][ASCII_CLASSES[next] as usize];
        pair += 1;
    }
    sizes
};

pub(super) fn estimate(text: &str) -> u32 {
    let total: u64 = if text.is_ascii() {
        let size =
            |previous: u8, next: u8| u64::from(ASCII_SIZES[usize::from(previous) % 128][usize::from(next) % 128]);
        let bytes = text.as_bytes();
        let first = bytes.first().map_or(0, |&first| size(b' ', first));
        first + bytes.windows(2).map(|pair| size(pair[0], pair[1])).sum::<u64>()
    } else {
        let mut previous = SPACE;
        text.chars().map(class).map(|next| u64::from(SIZES[std::mem::replace(&mut previous, next)][next])).sum()
    };
    total.try_into().unwrap_or(u32::MAX)
}

fn class(character: char) -> usize {
    match character {
        '\0'..='\x7F' => ASCII_CLASSES[character as usize].into(),
        '\u{C0}'..='\u{24F}' => ACCENTED,
        '\u{AC00}'..='\u{D7A3}' => HANGUL,
        _ if character.is_whitespace() => SPACE,
        _ => OTHER,
    }
}
