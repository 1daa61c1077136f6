//! What texts give as tokens.

use super::tokens::for_each_token;

fn tokens(text: &str) -> String {
    let mut found = Vec::new();
    for_each_token(text, |token, _| found.push(token.to_owned()));
    found.join(" ")
}

#[test]
fn identifiers_come_whole_and_in_parts() {
    for (text, expected) in [
        ("ERR_CONN_4021", "err conn 4021 err_conn_4021 errconn4021"),
        ("getUserId", "getuserid get user id"),
        ("HTTPServer URLs utf8", "httpserver http server url urls utf8 utf 8"),
        ("(2026.4.10).", "2026 4 10 2026.4.10"),
        ("C++, C#", "c c++ c c#"),
        ("`--force` .env", "force --force env .env"),
        ("os.open(path)", "os open os.open open( path"),
        ("std::io a:b", "std io std::io a b"),
        ("user’s", "user s user's"),
        ("wait...what this--that", "wait what this that"),
        ("x := \" ======", "x := \""),
    ] {
        assert_eq!(tokens(text), expected, "{text}");
    }
}

#[test]
fn other_spellings_follow_what_they_stand_for() {
    for (text, expected) in [
        ("Wi-Fi node.js", "wi fi wi-fi wifi node js node.js nodejs"),
        ("GPUs getIDs", "gpu gpus getids get id ids"),
        ("1,000 2 500 000", "1 000 1000 2 500 000 2500000"),
        ("1,5 v1.2 007 10k", "1 5 1,5 1.5 v1 v 1 2 v1.2 1.2 007 7 10k 10000 10 k"),
        ("1-5 2019 300", "1 5 1-5 2019 300"),
        ("Łódź ๒๕", "łódź lodz 25"),
    ] {
        assert_eq!(tokens(text), expected, "{text}");
    }
}

#[test]
fn spellings_of_one_word_agree() {
    assert_eq!(
        tokens("Straße ﬁle ＡＢＣ cafe\u{301} hy\u{ad}phen a\u{a0}b İZMİR"),
        "strasse file abc café cafe hyphen a b izmir"
    );
}

#[test]
fn scripts_without_spaces_give_characters_and_pairs() {
    assert_eq!(tokens("Down下载器。好"), "down 下 载 下载 器 载器 好");
    assert_eq!(tokens("น้ำดี"), tokens("น้\u{e4d}\u{e32}ดี"));
    assert_eq!(tokens("แมวดำ ดี"), "แม แมว ดํา วดํา แมวดํา ดี");
    assert_eq!(tokens("हिन्दी"), "हिन्दी");
}

#[test]
fn any_text_gives_short_tokens_without_white_space() {
    let alphabet: Vec<char> = "aZs09,_-.:'+#($@[\u{1b} \n\u{a0}\u{301}\u{200b}ßİ下。น้ﷺ😀".chars().collect();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..std::env::var("DOCENT_FUZZ_CASES").map_or(20_000, |cases| cases.parse().unwrap()) {
        let text: String = (0..rng.usize(0..12)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
        for_each_token(&text, |token, _| {
            assert!(!token.is_empty() && !token.contains(char::is_whitespace), "{text:?} gave {token:?}");
        });
    }
    assert_eq!(tokens(&"x".repeat(10_000)).len(), 128);
}
