//! Excel's ways of showing text and numbers.

use super::fixtures::{office, xlsx};
use super::{extract, text_of};
use crate::{Extracted, Format};

/// A workbook with this sheet and a hidden one. Style 1 has the format `code`, 2 is struck, and 3 is the built-in date.
fn workbook(settings: &str, code: &str, sheet: &str) -> Extracted {
    let sheets = format!(
        r#"{settings}<sheets><sheet name="A" r:id="worksheet"/><sheet name="B" state="hidden" r:id="worksheet"/></sheets>"#
    );
    let styles = format!(
        r#"<numFmts><numFmt numFmtId="164" formatCode='{}'/></numFmts><fonts><font/><font><strike/></font></fonts>
           <cellXfs><xf/><xf numFmtId="164"/><xf fontId="1"/><xf numFmtId="14"/></cellXfs>"#,
        code.replace('<', "&lt;")
    );
    let strings =
        r#"<si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><rPh><t>no</t></rPh></si>"#;
    let notes = r#"<commentList><comment ref="A1"><text><t>Checked</t></text></comment></commentList>"#;
    let parts = [
        ("book", "workbook", &*sheets),
        ("one", "worksheet", sheet),
        ("styles", "styleSheet", &styles),
        ("strings", "sst", strings),
        ("notes", "comments", notes),
    ];
    let mut links = vec![
        ("book", "worksheet", "one"),
        ("book", "styles", "styles"),
        ("book", "sharedStrings", "strings"),
        ("one", "hyperlink", "https://a.org/x"),
    ];
    links.extend(sheet.contains("legacyDrawing").then_some(("one", "comments", "notes")));
    extract(Format::Xlsx, office(&parts, &links)).unwrap()
}

fn row(cells: &str) -> String {
    format!("<sheetData><row>{cells}</row></sheetData>")
}

#[test]
fn numbers_are_shown_by_their_format() {
    for (value, code, expected) in [
        ("1.5", "[h]:mm", "36:00"),
        ("0.25", "[mm]:ss", "360:00"),
        ("0.256", "0.0%", "25.6%"),
        ("1234567", r#"#,##0.0,,"M""#, "1.2M"),
        ("-1234.5", "[$€-407] #,##0.00;([$€-407] #,##0.00)", "(€ 1,234.50)"),
        ("-5", "0;[Red]0", "-5"),
        ("2.25", "# ?/?", "2 1/4"),
        ("501", "00000", "00501"),
        ("12345", "0.00E+00", "1.23E+04"),
        ("45352.75", "d mmm yyyy h:mm AM/PM", "1 Mar 2024 6:00 PM"),
        ("0.30000000000000004", "General", "0.3"),
        ("4006381333931", "General", "4006381333931"),
        ("-2.5", r#"General" kg""#, "-2.5 kg"),
        ("7", r#""No. "General"#, "No. 7"),
        ("1.005", "0.00", "1.01"),
        ("-0.004", "0.00", "0.00"),
        ("99.999", r#"0.0E+0" m""#, "1.0E+2 m"),
        ("1999.5", "#,##0,", "2"),
        ("100", r#"[<=100]"low";"high""#, "low"),
        ("0", r#"0;-0;"none""#, "none"),
    ] {
        assert_eq!(workbook("", code, &row(&format!(r#"<c s="1"><v>{value}</v></c>"#))).text, expected, "{code}");
    }
    let date = row(r#"<c s="3"><v>1</v></c>"#);
    assert_eq!(workbook(r#"<workbookPr date1904="1"/>"#, "0", &date).text, "1904-01-02");
}

#[test]
fn each_type_of_cell_shows_what_excel_does() {
    let cells = r#"<c t="s"><v>0</v></c><c s="2"><v>30</v></c><c t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c>
        <c t="d" s="3"><v>2024-03-01T00:00:00Z</v></c><c t="str"><v>a_x000D_b_x</v></c><c><f>SUM(B1:B2)</f></c>"#;
    let rest = r#"<hyperlinks><hyperlink ref="C1" r:id="hyperlink"/></hyperlinks><legacyDrawing/>"#;
    let document = workbook("", "0", &(row(cells) + rest));
    assert_eq!(
        document.text,
        "10^6 | ~~30~~ | [TRUE](https://a.org/x) | #DIV/0! | 2024-03-01 | a b_x | =SUM(B1:B2)\n\nA1: Comment: Checked"
    );
    assert!(document.warnings[0].contains("formulas without a saved result"), "{:?}", document.warnings);
}

#[test]
fn what_is_hidden_is_left_out_and_named_but_filtered_rows_stay() {
    let line = |hidden: u8, first: u8| format!(r#"<row hidden="{hidden}"><c><v>{first}</v></c><c><v>0</v></c></row>"#);
    let sheet = format!(
        r#"<cols><col min="2" max="2" hidden="1"/></cols><sheetData>{}</sheetData><autoFilter ref="A1:B2"><filterColumn/></autoFilter>"#,
        [line(0, 1), line(1, 2), line(1, 3)].concat()
    );
    let document = workbook("", "0", &sheet);
    assert_eq!(document.text, "1\n2");
    assert_eq!(
        document.warnings,
        ["the hidden rows and columns of sheet A are left out (values: 4)", "the hidden sheet B is left out"]
    );
}

#[test]
fn values_stay_in_their_columns() {
    let wide = format!("a{}b\n,1{}2", ",".repeat(20), ",".repeat(19));
    let text = text_of(Format::Xlsx, xlsx(&[("A", &wide)]));
    assert_eq!(text.lines().map(|line| line.matches('|').count()).collect::<Vec<_>>(), [10, 10], "{text}");
    let sheet = r#"<sheetData><row><c><v>1</v></c><c><v>2</v></c></row><row><c r="B2"><v>3</v></c></row></sheetData>
        <mergeCells><mergeCell ref="A1:A1048576"/></mergeCells>"#;
    assert_eq!(workbook("", "0", sheet).text, "1 | 2\n1 | 3");
}
