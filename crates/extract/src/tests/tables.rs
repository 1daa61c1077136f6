//! Each row of a long table comes with its header, in every format.

use super::chunks;
use super::fixtures::{docx, docx_paragraph, pdf_drawn, pdf_text, xlsx};
use crate::{Chunk, Format};

type Cells = [String; 3];

fn header() -> Cells {
    ["Part", "Price", "Reorder"].map(String::from)
}

fn body() -> Vec<Cells> {
    (100..180).map(|part| [format!("P{part}"), format!("{part}.5"), format!("R{part}")]).collect()
}

/// The table as text, where `row` has `A`, `B` and `C` for the cells.
fn typed(top: &str, row: &str, rule: &str, bottom: &str) -> String {
    let fill = |[a, b, c]: &Cells| row.replace('A', "\0").replace('B', b).replace('C', c).replace('\0', a);
    format!(
        "Stock.\n\n{top}{}{rule}{}{bottom}\n\n{}",
        fill(&header()),
        body().iter().map(fill).collect::<String>(),
        "And so on. ".repeat(90)
    )
}

fn assert_rows_have_their_header(chunks: &[Chunk], name: &str) {
    assert!(chunks.len() > 2, "{name}");
    for [part, _, reorder] in body() {
        let chunk = chunks.iter().find(|chunk| chunk.text.contains(&part)).unwrap();
        let names = chunk.context.as_deref().unwrap_or(&chunk.text);
        assert!(
            chunk.text.contains(&reorder) && header().iter().all(|column| names.contains(column)),
            "{name}: {chunk:?}"
        );
    }
    assert!(chunks.iter().filter_map(|chunk| chunk.context.as_ref()).all(|context| !context.contains("P1")), "{name}");
}

#[test]
fn in_text_and_html() {
    let rule = "+-----+-----+-----+\n";
    for (format, text) in [
        (Format::Markdown, typed("", "| A | B | C |\n", "|-|-|-|\n", "")),
        (Format::Markdown, typed("", "> A | B | C\n", "> --|--|--\n", "")),
        (Format::Markdown, typed("<table>\n", "<tr>\n<td>A</td><td>B</td><td>C</td>\n</tr>\n", "", "</table>")),
        (Format::Markdown, typed("```csv\n", "A,B,C\n", "", "```")),
        (Format::Text, typed(rule, &format!("| A | B. | C |\n{rule}"), "", "")),
        (Format::Text, typed("====  =====  ====\n", "A  B  C\n", "====  =====  ====\n", "====  =====  ====")),
        (Format::Text, typed(".. list-table::\n   :header-rows: 1\n\n", "   * - A\n     - B\n     - C\n", "", "")),
        (Format::Text, typed("", "A   B   C\n", "---- ----- ----\n", "")),
        (Format::Text, typed("", "A\tB\tC\n", "", "")),
        (Format::AsciiDoc, typed("|===\n", "|A |B |C\n", "\n", "|===")),
        (Format::AsciiDoc, typed("[%header]\n|===\n", "|A\n|B\n|C\n\n", "", "|===")),
        (Format::Html, typed("<table>", "<tr><td>A<td>B<td>C", "", "</table>")),
    ] {
        let found = chunks(format, &text);
        assert_rows_have_their_header(&found, &text[..80]);
        assert_eq!(found.last().unwrap().context, None);
    }
}

#[test]
fn in_word_and_excel() {
    let rows = || [header()].into_iter().chain(body());
    let cells = |row: Cells| row.map(|cell| format!("<w:tc>{}</w:tc>", docx_paragraph(&cell))).concat();
    let table: String = rows().map(|row| format!("<w:tr>{}</w:tr>", cells(row))).collect();
    assert_rows_have_their_header(&chunks(Format::Docx, docx(&format!("<w:tbl>{table}</w:tbl>"))), "Word");
    let sheet = rows().map(|row| row.join(",")).collect::<Vec<_>>().join("\n").replace("P140", "\nP140");
    for above in
        ["", "Stock report\n", "Stock report\n\nMade by,Stores\n\n", "Year,Sales,Staff\n2023,1,2\n2024,3,4\n\n"]
    {
        let found = chunks(Format::Xlsx, xlsx(&[("A", &format!("{above}{sheet}"))]));
        assert_rows_have_their_header(&found, above);
        assert_eq!(found.last().unwrap().context.as_deref(), Some("Part | Price | Reorder"));
    }
}

#[test]
fn in_a_pdf_over_several_pages() {
    for repeats_header in [false, true] {
        let mut pages = Vec::new();
        for (page, rows) in body().chunks(30).enumerate() {
            let rows = (page == 0 || repeats_header).then(header).into_iter().chain(rows.iter().cloned());
            let row = |(line, cells): (i32, Cells)| -> String {
                (1..)
                    .zip(cells)
                    .map(|(column, text)| pdf_text((100 * column).into(), (700 - 16 * line).into(), &text))
                    .collect()
            };
            pages.push((0..).zip(rows).map(row).collect());
        }
        assert_rows_have_their_header(&chunks(Format::Pdf, pdf_drawn(&pages, "")), "PDF");
    }
}

#[test]
fn a_header_of_two_rows_is_whole_and_a_divided_row_keeps_its_start() {
    let long = "Some more words. ".repeat(80);
    let html =
        format!("<table><tr><td rowspan=2>Part<td colspan=2>2024<tr><td>Plan<td>Note<tr><td>P1<td>5<td>{long}</table>");
    let context = chunks(Format::Html, html).pop().unwrap().context.unwrap();
    assert!(context.starts_with("Part | 2024 | 2024\nPart | Plan | Note\nP1 | 5 | Some"), "{context}");
}
