//! Which language a text is in.

use std::borrow::Cow;
use std::fmt;

use super::stemming::Stemming;
use super::stop_words::StopWords;

/// The detector's ISO 639-3 codes, each followed by its ISO 639-1 code.
const CODES: &str = "afr=af aka=ak amh=am ara=ar aze=az bel=be ben=bn bul=bg cat=ca ces=cs cmn=zh cym=cy dan=da deu=de \
    ell=el eng=en epo=eo est=et fin=fi fra=fr guj=gu heb=he hin=hi hrv=hr hun=hu hye=hy ind=id ita=it jav=jv jpn=ja \
    kan=kn kat=ka khm=km kor=ko lat=la lav=lv lit=lt mal=ml mar=mr mkd=mk mya=my nep=ne nld=nl nob=no ori=or pan=pa \
    pes=fa pol=pl por=pt ron=ro rus=ru sin=si slk=sk slv=sl sna=sn spa=es srp=sr swe=sv tam=ta tel=te tgl=tl tha=th \
    tuk=tk tur=tr ukr=uk urd=ur uzb=uz vie=vi yid=yi zul=zu";

/// Detection costs about as much per byte as all the rest of indexing, so a long text is sampled.
const SAMPLES: usize = 5;
const SAMPLE_BYTES: usize = 240;

/// A language that can be detected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language {
    code: &'static str,
    detector_code: &'static str,
}

impl Language {
    /// English.
    pub const ENGLISH: Self = Self { code: "en", detector_code: "eng" };

    /// The language of `text`, where the detector is sure of it.
    pub fn detect(text: &str) -> Option<Self> {
        Self::detected_as(whatlang::detect(&sample(text)).filter(whatlang::Info::is_reliable)?.lang())
    }

    /// A guess at the language of a question, which is mostly too short for [`Language::detect`].
    ///
    /// Its stop words decide. Where they cannot, English and the `expected` languages are preferred, in that order.
    pub fn guess(question: &str, expected: &[Self]) -> Option<Self> {
        let question = sample(question);
        if whatlang::detect_script(&question)? != whatlang::Script::Latin {
            return Self::detected_as(whatlang::detect_lang(&question)?);
        }
        let preferred = [&[Self::ENGLISH], expected].concat();
        Self::by_stop_words(&question, &preferred).or_else(|| Self::by_letters(&question, &preferred))
    }

    fn by_stop_words(question: &str, preferred: &[Self]) -> Option<Self> {
        let lower = question.to_lowercase();
        let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let others = Stemming::all().filter_map(|stemming| Self::from_code(stemming.code()));
        let (mut best, mut most) = (None, 0);
        for language in preferred.iter().copied().chain(others) {
            let votes = StopWords::of(language.code).map_or(0, |stop_words| stop_words.count_in(&words));
            // One short word of a language that nobody expects is a coincidence.
            if votes > most && (votes > 1 || preferred.contains(&language)) {
                (best, most) = (Some(language), votes);
            }
        }
        best
    }

    /// `preferred` has English, and then the expected languages.
    fn by_letters(question: &str, preferred: &[Self]) -> Option<Self> {
        let allowed = preferred.iter().filter_map(|language| whatlang::Lang::from_code(language.detector_code));
        let found = whatlang::Detector::with_allowlist(allowed.collect()).detect(question)?;
        let language = Self::detected_as(found.lang());
        // A few words are too few for trigrams, and one list of names can pass for Latin.
        let is_doubtful = preferred.get(1) != language.as_ref() && question.is_ascii() && !found.is_reliable();
        if is_doubtful { Some(Self::ENGLISH) } else { language }
    }

    fn detected_as(found: whatlang::Lang) -> Option<Self> {
        Self::find(|language| language.detector_code == found.code())
    }

    /// The language with this ISO 639-1 code.
    pub fn from_code(code: &str) -> Option<Self> {
        Self::find(|language| language.code == code)
    }

    /// Its ISO 639-1 code.
    pub fn code(self) -> &'static str {
        self.code
    }

    /// English stands in for languages without a stemmer: their texts quote it, and it does their own words no harm.
    pub(crate) fn stemming(language: Option<Self>) -> Stemming {
        language.and_then(|language| Stemming::from_code(language.code)).unwrap_or(Stemming::ENGLISH)
    }

    fn find(wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        let starts = (0..CODES.len()).step_by("eng=en ".len());
        starts.map(|at| Self { code: &CODES[at + 4..at + 6], detector_code: &CODES[at..at + 3] }).find(wanted)
    }
}

/// The language's English name.
impl fmt::Display for Language {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match whatlang::Lang::from_code(self.detector_code) {
            Some(whatlang::Lang::Cmn) => "Chinese",
            Some(language) => language.eng_name(),
            None => self.code,
        })
    }
}

fn sample(text: &str) -> Cow<'_, str> {
    if text.len() <= SAMPLES * SAMPLE_BYTES {
        return text.into();
    }
    let stride = text.len() / SAMPLES;
    let piece = |index: usize| {
        let start = index * stride + (stride - SAMPLE_BYTES) / 2;
        &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + SAMPLE_BYTES)]
    };
    (0..SAMPLES).map(piece).collect::<Vec<_>>().join(" ").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_of_the_detector_has_a_code() {
        for known in whatlang::Lang::all() {
            let language = Language::find(|language| language.detector_code == known.code());
            assert_eq!(language.map(|language| language.code.len()), Some(2), "{known:?}");
        }
    }

    #[test]
    fn every_stemmer_has_a_language() {
        for code in Stemming::all().map(Stemming::code) {
            assert!(Language::from_code(code).is_some(), "{code}");
        }
    }

    #[test]
    fn guesses_the_language_of_a_short_question() {
        let german = Language::from_code("de").unwrap();
        let guess = |question, expected: &[Language]| Language::guess(question, expected).map(Language::code);
        assert_eq!(guess("how long are backups kept?", &[german]), Some("en"));
        assert_eq!(guess("Wie lange werden die Sicherungen aufbewahrt?", &[]), Some("de"));
        assert_eq!(guess("Aufbewahrung Sicherungen", &[german]), Some("de"));
        assert_eq!(guess("备份保留多久", &[]), Some("zh"));
        assert_eq!(guess("4021", &[]), None);
    }

    #[test]
    fn detects_prose_and_abstains_on_a_scrap() {
        let german =
            "Die Sicherungen werden jede Nacht erstellt und dreißig Tage lang im zweiten Rechenzentrum aufbewahrt. ";
        assert_eq!(Language::detect(&german.repeat(40)).map(Language::code), Some("de"));
        assert_eq!(Language::detect("备份每天晚上创建并保留三十天").map(Language::code), Some("zh"));
        assert_eq!(Language::detect("ok 42"), None);
    }
}
