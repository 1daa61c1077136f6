//! A chart as its titles and a table of its values.

use std::collections::BTreeMap;

use super::number_format::FormatCode;
use super::xml::Element;
use crate::BlockKind;
use crate::builder::Builder;
use crate::table::{self, Row};

pub(super) fn write_titles(chart: &Element, builder: &mut Builder) {
    for title in chart.find_all("title") {
        let paragraphs = title.find_all("p").into_iter();
        let typed = paragraphs.map(|paragraph| paragraph.find_all("t").iter().map(|run| &*run.text).collect());
        builder.push(BlockKind::Prose, &typed.chain(points(title, false).into_values()).collect::<Vec<_>>().join(" "));
    }
}

/// A row for each category, with a column for each series. Series with other categories get another table.
pub(super) fn write_values(chart: &Element, builder: &mut Builder) {
    let counts_from_1904 = chart.child("date1904").switch() == Some(true);
    let read = |series: &Element, names: [&str; 2]| {
        names.into_iter().flat_map(|name| points(series.child(name), counts_from_1904)).collect::<Points>()
    };
    let all_series: Vec<Series> = (chart.find_all("ser").into_iter())
        .map(|series| Series {
            name: series.child("tx").find_all("v").iter().map(|name| &*name.text).collect::<Vec<_>>().join(" "),
            categories: read(series, ["cat", "xVal"]),
            values: read(series, ["val", "yVal"]),
        })
        .collect();
    for group in all_series.chunk_by(|a, b| a.categories == b.categories) {
        let mut rows: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for (column, series) in group.iter().enumerate() {
            for (index, value) in &series.values {
                let row = rows.entry(*index).or_insert_with(|| vec![String::new(); group.len() + 1]);
                row[0] = series.categories.get(index).cloned().unwrap_or_default();
                row[column + 1] = value.clone();
            }
        }
        let names = Row::of([String::new()].into_iter().chain(group.iter().map(|series| series.name.clone())));
        table::write(builder, [names].into_iter().chain(rows.into_values().map(Row::of)).collect());
    }
}

type Points = BTreeMap<u32, String>;

struct Series {
    name: String,
    categories: Points,
    values: Points,
}

/// The saved values by their index. Of categories on several levels, the outer comes first.
fn points(source: &Element, counts_from_1904: bool) -> Points {
    let code = source.find_all("formatCode").first().map(|code| FormatCode::parse(&code.text, counts_from_1904));
    let mut points = Points::new();
    for point in source.find_all("pt").into_iter().rev() {
        let text = &point.child("v").text;
        let shown =
            code.as_ref().zip(text.parse().ok()).map_or_else(|| text.clone(), |(code, number)| code.show(number));
        let known = points.entry(point.number("idx").unwrap_or(0)).or_default();
        *known = format!("{known} {shown}").trim().to_owned();
    }
    points
}
