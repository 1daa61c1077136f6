//! Office's equations on one line.

use unicode_normalization::UnicodeNormalization;

use super::xml::Element;
use crate::formula::{self, Term};

pub(super) fn whole(equation: &Element) -> String {
    formula::join([term(equation)])
}

/// The terms inside of an element.
pub(super) fn line(element: &Element) -> String {
    formula::join(element.children.iter().map(term))
}

fn term(element: &Element) -> Term {
    let part = |name: &str| line(element.child(name));
    let properties = element.child(&format!("{}Pr", element.name));
    let property = |name: &str, default: &'static str| properties.child(name).value().unwrap_or(default);
    let list = |name: &str, separator: &str| element.all(name).map(line).collect::<Vec<_>>().join(separator);
    if properties.child("ctrlPr").child("del").exists() {
        return Term::Symbols(String::new());
    }
    match &*element.name {
        "t" => Term::Symbols(element.text.chars().flat_map(plain_letter).collect()),
        "del" | "moveFrom" => Term::Symbols(String::new()),
        "phant" if properties.child("show").switch() == Some(false) => Term::Symbols(String::new()),
        "f" if property("type", "bar") == "noBar" => Term::Built(format!("{} choose {}", part("num"), part("den"))),
        "f" => formula::fraction(&part("num"), &part("den")),
        "sSup" | "sSub" | "sSubSup" => formula::scripts(&part("e"), &part("sub"), &part("sup")),
        "sPre" => built([formula::scripts("", &part("sub"), &part("sup")), Term::Symbols(part("e"))]),
        "limLow" => formula::scripts(&part("e"), &part("lim"), ""),
        "limUpp" => formula::scripts(&part("e"), "", &part("lim")),
        "rad" => formula::root(&part("deg"), &part("e")),
        "nary" => {
            let operator = formula::join([formula::scripts(property("chr", "∫"), &part("sub"), &part("sup"))]);
            Term::Built(format!("{operator} {}", formula::grouped(&part("e"))))
        }
        "func" => Term::Built(format!("{} {}", part("fName"), formula::grouped(&part("e")))),
        "d" => Term::Symbols(
            [property("begChr", "("), &list("e", property("sepChr", "|")), property("endChr", ")")].concat(),
        ),
        "acc" => Term::Symbols(formula::grouped(&part("e")) + property("chr", "\u{302}")),
        "bar" => Term::Symbols(formula::grouped(&part("e")) + "\u{305}"),
        "m" => {
            let row = |row: &Element| row.all("e").map(line).collect::<Vec<_>>().join(", ");
            Term::Built(element.all("mr").map(row).collect::<Vec<_>>().join("; "))
        }
        "eqArr" => Term::Built(list("e", "; ").replace('&', "")),
        "oMathPara" => Term::Built(list("oMath", "\n")),
        _ => Term::Symbols(line(element)),
    }
}

fn built(terms: [Term; 2]) -> Term {
    Term::Built(formula::join(terms))
}

/// PowerPoint stores a variable as a mathematical italic letter, which nobody types into a search.
fn plain_letter(character: char) -> Vec<char> {
    match character {
        '\u{1D400}'..='\u{1D7FF}' | 'ℎ' => character.nfkc().collect(),
        _ => vec![character],
    }
}
