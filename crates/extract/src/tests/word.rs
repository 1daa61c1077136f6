//! Word's ways of showing text and numbers.

use super::fixtures::{docx, docx_paragraph, docx_with_parts, office};
use super::{extract, text_of};
use crate::Format;

fn run(properties: &str, text: &str) -> String {
    format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

fn line(content: &str) -> String {
    text_of(Format::Docx, docx(&format!("<w:p>{content}</w:p>")))
}

fn field(form: &str, instruction: &str, result: Option<&str>) -> String {
    let mark =
        |kind: &str, inside: &str| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>"#);
    let result = result.map(|result| mark("separate", "") + &run("", result)).unwrap_or_default();
    format!("{}<w:r><w:instrText>{instruction}</w:instrText></w:r>{result}{}", mark("begin", form), mark("end", ""))
}

#[test]
fn formatting_that_changes_a_value_is_spelt_out() {
    for (properties, text, expected) in [
        ("<w:strike/>", "3", "10~~3~~ g"),
        ("<w:dstrike/>", "3", "10~~3~~ g"),
        (r#"<w:strike w:val="0"/>"#, "3", "103 g"),
        (r#"<w:vertAlign w:val="superscript"/>"#, "3", "10^3 g"),
        (r#"<w:position w:val="8"/>"#, "3", "10^3 g"),
        (r#"<w:vertAlign w:val="subscript"/>"#, "3", "10_3 g"),
        ("<w:vanish/>", "3", "10 g"),
        (r#"<w:rFonts w:ascii="Symbol"/>"#, "m³~", "10μ≥∼ g"),
    ] {
        assert_eq!(line(&(run("", "10") + &run(properties, text) + &run("", " g"))), expected);
    }
    let marks = r#"<w:r><w:t>1</w:t><w:noBreakHyphen/><w:t>5</w:t><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>"#;
    assert_eq!(line(marks), "1-5✓");
}

#[test]
fn a_style_counts_as_formatting_does() {
    let styles = r#"<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>
                    <w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>"#;
    let body = format!("<w:body><w:p>{}{}</w:p></w:body>", run(r#"<w:rStyle w:val="Older"/>"#, "30"), run("", "14"));
    let file = office(&[("d", "w:document", &body), ("s", "w:styles", styles)], &[("d", "styles", "s")]);
    assert_eq!(text_of(Format::Docx, file), "~~30~~14");
}

#[test]
fn equations_keep_their_structure() {
    let tag = |name: &str, inside: &str| format!("<m:{name}>{inside}</m:{name}>");
    let part = |name: &str, text: &str| tag(name, &tag("r", &tag("t", text)));
    let quarter = tag("f", &(part("num", "1") + &part("den", "4")));
    for (equation, expected) in [
        (part("box", "2") + &quarter, "2 1/4"),
        (tag("f", &(part("num", "a+b") + &part("den", "2c"))), "(a+b)/(2c)"),
        (tag("d", &part("e", "a+b")) + &part("box", "c"), "(a+b)c"),
        (tag("sSup", &(part("e", "10") + &part("sup", "6"))) + &part("box", "5"), "10^6 5"),
        (tag("rad", &(part("deg", "3") + &part("e", "27"))), "27^(1/3)"),
        (
            tag(
                "nary",
                &(tag("naryPr", r#"<m:chr m:val="∑"/>"#) + &part("sub", "i=1") + &part("sup", "n") + &part("e", "i")),
            ),
            "∑_(i=1)^n i",
        ),
        (tag("m", &tag("mr", &(part("e", "1") + &part("e", "2"))).repeat(2)), "1, 2; 1, 2"),
    ] {
        assert_eq!(line(&tag("oMath", &equation)), expected);
    }
    assert_eq!(line(&(run("", "3") + &tag("oMath", &quarter) + &run("", "kg"))), "3 1/4 kg");
}

#[test]
fn fields_show_their_result_and_not_their_instruction() {
    for (field, expected) in [
        (field("", "REF a \\h", Some("Clause 7")), "Clause 7"),
        (field("", r#"HYPERLINK "https://a.org/" \l "b""#, Some("status")), "[status](https://a.org/#b)"),
        (field("<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>", "FORMCHECKBOX", None), "[x]"),
        (
            field(
                r#"<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="a"/><w:listEntry w:val="b"/></w:ddList></w:ffData>"#,
                "",
                None,
            ),
            "b",
        ),
        (field("", r"EQ \f(1,4)", None), "1/4"),
        (field("", r#"SYMBOL 177 \f "Symbol""#, None), "±"),
    ] {
        assert_eq!(line(&field), expected);
    }
}

#[test]
fn lists_count_as_word_counts_them() {
    let level = |depth: u8, start: u8, format: &str, text: &str| {
        format!(
            r#"<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/></w:lvl>"#
        )
    };
    let levels =
        level(0, 7, "upperRoman", "Article %1") + &level(1, 1, "lowerLetter", "%1(%2)") + &level(2, 1, "bullet", "o");
    let numbering = format!(
        r#"<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
           <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"#
    );
    let item = |(list, depth): (u8, u8)| {
        let properties = format!(r#"<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list}"/></w:numPr>"#);
        format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", run("", "x"))
    };
    let deleted = item((1, 0)).replace("</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>").replace(">x<", "><");
    let body = [(1, 0), (1, 1), (1, 2), (1, 1), (0, 0), (1, 0), (1, 1), (2, 0), (2, 0)].map(item).join(&deleted);
    let text = text_of(Format::Docx, docx_with_parts(&body, &[("numbering", &numbering)]));
    assert_eq!(
        text.replace("\n\n", ", "),
        "Article VII x, VII(a) x, x, VII(b) x, x, Article VIII x, VIII(a) x, Article I x, Article II x"
    );
}

#[test]
fn merged_and_skipped_cells_move_no_value_and_a_deleted_row_is_gone() {
    let cell =
        |properties: &str, text: &str| format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", docx_paragraph(text));
    let rows = [
        cell(r#"<w:vMerge w:val="restart"/>"#, "North") + &cell("", "Oslo") + &cell("", "4"),
        cell("<w:vMerge/>", "") + &cell("", "") + &cell("", "7"),
        cell(r#"<w:gridSpan w:val="2"/>"#, "Remote") + &cell("", "9"),
        format!("<w:trPr><w:del/></w:trPr>{}", cell("", "Gone")),
        format!(r#"<w:trPr><w:gridBefore w:val="2"/></w:trPr>{}"#, cell("", "20")),
    ];
    let table = format!("<w:tbl><w:tr>{}</w:tr></w:tbl>", rows.join("</w:tr><w:tr>"));
    assert_eq!(text_of(Format::Docx, docx(&table)), "North | Oslo | 4\nNorth |  | 7\nRemote |  | 9\n|  | 20");
}

#[test]
fn what_cannot_be_read_is_named_and_a_text_box_is_read_once() {
    let text_box = format!("<w:drawing><w:txbxContent>{}</w:txbxContent></w:drawing>", docx_paragraph("Box"));
    let body = format!(
        r#"<w:p><w:r><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback></mc:AlternateContent>
           <w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r></w:p>"#
    );
    let document = extract(Format::Docx, docx(&body)).unwrap();
    assert_eq!(document.text, "Box");
    assert_eq!(document.warnings, ["an embedded object (Excel.Sheet.12) is left out"]);
}
