//! The ways in which a list item's number is written.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Numeral {
    #[default]
    Decimal,
    /// `01`.
    TwoDigits,
    /// `1st`.
    Ordinal,
    /// `One`.
    Word,
    /// `First`.
    OrdinalWord,
    Roman,
    UpperRoman,
    /// `z`, `aa`, `ab`, as a browser counts.
    Letters,
    UpperLetters,
    /// `z`, `aa`, `bb`, as Office does.
    RepeatedLetter,
    UpperRepeatedLetter,
    /// `十二`.
    Chinese,
    /// The characters of this text, one for each number.
    Alphabet(&'static str),
}

/// Past this, or below 1, a number is written in digits.
const LARGEST: i64 = 3999;

impl Numeral {
    pub fn write(self, number: i64) -> String {
        let small = (1..=LARGEST).contains(&number).then_some(number as usize);
        match self {
            Numeral::TwoDigits => format!("{number:02}"),
            _ => small.and_then(|number| self.spell(number)).unwrap_or_else(|| number.to_string()),
        }
    }

    fn spell(self, number: usize) -> Option<String> {
        Some(match self {
            Numeral::Decimal | Numeral::TwoDigits => return None,
            Numeral::Ordinal => format!("{number}{}", ordinal_ending(number)),
            Numeral::Word => WORDS.split(' ').nth(number - 1)?.into(),
            Numeral::OrdinalWord => ORDINAL_WORDS.split(' ').nth(number - 1)?.into(),
            Numeral::Roman => roman(number),
            Numeral::UpperRoman => roman(number).to_uppercase(),
            Numeral::Letters => letters(number),
            Numeral::UpperLetters => letters(number).to_uppercase(),
            Numeral::RepeatedLetter => letters((number - 1) % 26 + 1).repeat(number.div_ceil(26)),
            Numeral::UpperRepeatedLetter => Numeral::RepeatedLetter.spell(number)?.to_uppercase(),
            Numeral::Chinese => chinese(number)?,
            Numeral::Alphabet(characters) => characters.chars().nth(number - 1)?.into(),
        })
    }
}

const WORDS: &str = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen \
                     Seventeen Eighteen Nineteen Twenty";
const ORDINAL_WORDS: &str = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth \
                             Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth";

fn ordinal_ending(number: usize) -> &'static str {
    match (number / 10 % 10, number % 10) {
        (1, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn roman(mut number: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, letters) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text += &letters.repeat(number / value);
        number %= value;
    }
    text
}

fn letters(number: usize) -> String {
    match number.checked_sub(1) {
        Some(index) => format!("{}{}", letters(index / 26), char::from(b'a' + (index % 26) as u8)),
        None => String::new(),
    }
}

fn chinese(number: usize) -> Option<String> {
    const DIGITS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    let units = DIGITS[number % 10];
    Some(match number / 10 {
        0 => units.into(),
        1 => format!("十{units}"),
        tens => format!("{}十{units}", DIGITS.get(tens)?),
    })
}
