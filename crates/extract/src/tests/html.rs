use super::{blocks, extract};
use crate::BlockKind::{Code, Heading, Prose, Row};
use crate::Format;

fn text(html: &str) -> String {
    extract(Format::Html, html).unwrap().text
}

#[test]
fn a_page_has_headings_listings_and_rows() {
    let html = "<!doctype html><H1>Install<a class=headerlink>¶</a></H1><p>Fish &amp;\r\n <b>ch</b>ips<br>daily\
                <h2><div>Linux</div></h2><pre>a\n  b</pre><table><tr><th>x<th><p>y<p>z<tr><td>1<td><td>3</table>End";
    assert_eq!(
        blocks(&extract(Format::Html, html).unwrap()),
        [
            (Heading, "Install", "Install"),
            (Prose, "Install", "Fish & chips\ndaily"),
            (Heading, "Install > Linux", "Linux"),
            (Code, "Install > Linux", "a\n  b"),
            (Row, "Install > Linux", "x | y z"),
            (Row, "Install > Linux", "1 |  | 3"),
            (Prose, "Install > Linux", "End"),
        ]
    );
}

#[test]
fn only_what_a_reader_sees_is_kept() {
    let html = "<title>no</title><style>p{}</style><script>if (a<b) '<p>no'</script><!-- no --><nav><nav>no</nav>no</nav>\
                <div style='display: none'><div>no</div>no</div><svg/><input hidden>yes\u{1B}";
    assert_eq!(text(html), "yes");
    assert!(extract(Format::Html, "<script>app()</script>").unwrap_err().is_no_text());
}

#[test]
fn a_hidden_element_without_an_end_tag_hides_no_more_than_itself() {
    assert_eq!(text("<p hidden>no<p>one<ul><li hidden>no</ul>two<div><p hidden>no</div>three"), "one\n\ntwo\n\nthree");
    assert_eq!(text("<p hidden>no<h2>one</h2><table><tr><td hidden>no<tr><td>two</table>"), "one\n\ntwo");
}

#[test]
fn deep_nesting_is_read() {
    assert_eq!(text(&("<div>".repeat(20_000) + "deep")), "deep");
}
