//! PowerPoint's ways of showing text and numbers.

use super::fixtures::office;
use super::text_of;
use crate::Format;

/// The text of one slide with these shapes, and with parts that are named by their kind.
fn slide(shapes: &str, parts: &[(&str, &str)]) -> String {
    let content = format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>");
    let mut members = vec![
        ("deck", "p:presentation", r#"<p:sldIdLst><p:sldId id="1" r:id="slide"/></p:sldIdLst>"#),
        ("one", "p:sld", &content),
    ];
    let mut links = vec![("deck", "slide", "one"), ("one", "hyperlink", "https://a.org/x")];
    members.extend(parts.iter().map(|&(kind, content)| (kind, "root", content)));
    links.extend(parts.iter().map(|&(kind, _)| ("one", kind, kind)));
    text_of(Format::Pptx, office(&members, &links))
}

fn shape(top: u32, paragraphs: &str) -> String {
    format!(
        r#"<p:sp><p:nvSpPr/><p:spPr><a:xfrm><a:off x="0" y="{top}"/></a:xfrm></p:spPr><p:txBody>{paragraphs}</p:txBody></p:sp>"#
    )
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<a:p>{properties}<a:r><a:t>{text}</a:t></a:r></a:p>")
}

fn frame(content: &str) -> String {
    format!("<p:graphicFrame><p:nvGraphicFramePr/><a:graphic>{content}</a:graphic></p:graphicFrame>")
}

#[test]
fn runs_keep_their_meaning_and_shapes_are_read_from_the_top() {
    let runs = r#"<a:p><a:r><a:rPr strike="sngStrike"/><a:t>30</a:t></a:r><a:r><a:t>10</a:t></a:r>
        <a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r><a:r><a:rPr><a:hlinkClick r:id="hyperlink"/></a:rPr><a:t> see</a:t></a:r></a:p>"#;
    let hidden = shape(0, &paragraph("", "no")).replace("<p:nvSpPr/>", r#"<p:nvSpPr><p:cNvPr hidden="1"/></p:nvSpPr>"#);
    let shapes = shape(9, runs) + &hidden + &shape(1, &paragraph("", "Top"));
    assert_eq!(slide(&shapes, &[]), "Top\n\n~~30~~10^6 [see](https://a.org/x)");
}

#[test]
fn numbered_paragraphs_have_their_numbers() {
    let outer = paragraph(r#"<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>"#, "x");
    let inner = paragraph(r#"<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>"#, "y");
    let list = [&*outer, &inner, &inner, &outer, &inner].concat();
    assert_eq!(slide(&shape(0, &list), &[]), "3. x\n\na) y\n\nb) y\n\n4. x\n\na) y");
}

#[test]
fn tables_charts_diagrams_notes_and_comments_are_read() {
    let cell = |merge: &str, text: &str| format!("<a:tc {merge}><a:txBody>{}</a:txBody></a:tc>", paragraph("", text));
    let rows = [cell("", "North"), cell("", "4"), "</a:tr><a:tr>".into(), cell(r#"vMerge="1""#, ""), cell("", "7")];
    let shapes = frame(&format!("<a:tbl><a:tr>{}</a:tr></a:tbl>", rows.concat()))
        + &frame(r#"<c:chart r:id="chart"/>"#)
        + &frame(r#"<dgm:relIds r:dm="diagramData"/>"#);
    let chart = r#"<c:ser><c:tx><c:v>Share</c:v></c:tx><c:cat><c:pt idx="0"><c:v>Tea</c:v></c:pt></c:cat>
        <c:val><c:formatCode>0%</c:formatCode><c:pt idx="0"><c:v>0.25</c:v></c:pt></c:val></c:ser>"#;
    let diagram = format!("<dgm:ptLst><dgm:pt><dgm:t>{}</dgm:t></dgm:pt></dgm:ptLst>", paragraph("", "Step"));
    let notes = shape(0, &paragraph("", "Say it"));
    let parts = [
        ("chart", chart),
        ("diagramData", &diagram),
        ("notesSlide", &notes),
        ("comments", "<p:cm><p:text>Why?</p:text></p:cm>"),
    ];
    assert_eq!(slide(&shapes, &parts), "North | 4\nNorth | 7\n| Share\nTea | 25%\n\nStep\n\nSay it\n\nComment: Why?");
}
