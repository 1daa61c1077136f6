//! PowerPoint: each slide's title, its shapes from the top down, its notes and its comments.

use std::collections::{HashMap, HashSet};

use super::drawing::{self, Drawings};
use super::package::{Links, Package};
use super::xml::{ABSENT, Element};
use crate::builder::Builder;
use crate::inline::{self, Inline};
use crate::{BlockKind, Place};

/// Returns the root of the main part.
pub(super) fn write(package: &Package, main: &str, builder: &mut Builder) -> Element {
    let (presentation, links) = (package.read(Some(main)), package.links(main));
    let mut deck = Deck { package, authors: HashMap::new(), layouts: HashMap::new(), footers: HashSet::new() };
    for list in links.parts("commentAuthors").chain(links.parts("authors")) {
        for author in &package.read(Some(list)).children {
            let [id, name] = ["id", "name"].map(|key| author.attribute(key).unwrap_or_default().to_owned());
            deck.authors.insert(id, name);
        }
    }
    for (number, entry) in (1..).zip(presentation.child("sldIdLst").all("sldId")) {
        let before = builder.document.blocks.len();
        builder.place = Place::Slide(number);
        builder.enter(0, "");
        match links.part(entry.relationship()) {
            Some(path) => deck.write_slide(path, builder),
            None => package.warn(format!("slide {number} is missing")),
        }
        builder.document.units += usize::from(builder.document.blocks.len() > before);
    }
    presentation
}

struct Deck<'a> {
    package: &'a Package<'a>,
    /// The names of those who commented, by id.
    authors: HashMap<String, String>,
    layouts: HashMap<Option<String>, Layout>,
    /// A footer is read where it first appears.
    footers: HashSet<String>,
}

impl Deck<'_> {
    fn write_slide(&mut self, path: &str, builder: &mut Builder) {
        let package = self.package;
        let (slide, links) = (package.read(Some(path)), package.links(path));
        let drawings = Drawings { package, links: &links };
        let layout_path = links.first("slideLayout");
        let layout =
            self.layouts.entry(layout_path.map(Into::into)).or_insert_with(|| Layout::of(package, layout_path));
        let mut shapes = Vec::new();
        layout.collect_shapes(slide.child("cSld").child("spTree"), &mut shapes);
        if let Some(index) = shapes.iter().position(|shape| matches!(role(shape), "title" | "ctrTitle")) {
            let lines = drawings.paragraphs(shapes.remove(index).child("txBody"), &[]);
            let join = |spell: fn(&Inline) -> String| lines.iter().map(spell).collect::<Vec<_>>().join("\n");
            builder.push_heading(1, &join(Inline::words), &join(Inline::text));
        }
        if matches!(slide.attribute("show"), Some("0" | "false")) {
            builder.push(BlockKind::Prose, "[Hidden slide]");
        }
        for shape in shapes {
            let body = shape.child("txBody");
            match role(shape) {
                "sldNum" => {}
                "ftr" | "dt" if !self.footers.insert(plain_text(body)) => {}
                _ if body.exists() => drawings.write_text(body, &layout.list_styles(shape), builder),
                _ => drawings.write(shape, builder),
            }
        }
        self.write_notes(&links, builder);
        self.write_comments(&links, builder);
    }

    fn write_notes(&self, slide_links: &Links, builder: &mut Builder) {
        for path in slide_links.parts("notesSlide") {
            let drawings = Drawings { package: self.package, links: &self.package.links(path) };
            for shape in self.package.read(Some(path)).find_all("sp") {
                if matches!(role(shape), "body" | "") {
                    drawings.write_text(shape.child("txBody"), &[], builder);
                }
            }
        }
    }

    fn write_comments(&self, slide_links: &Links, builder: &mut Builder) {
        for path in slide_links.parts("comments") {
            for first in self.package.read(Some(path)).all("cm") {
                for comment in [first].into_iter().chain(first.child("replyLst").all("reply")) {
                    let author = comment.attribute("authorId").and_then(|id| self.authors.get(id));
                    let text = comment.child("text").text.clone() + &plain_text(comment.child("txBody"));
                    builder.push(BlockKind::Prose, &inline::comment(author.map(String::as_str), &text));
                }
            }
        }
    }
}

/// What a slide's placeholders take their place and their numbering from.
struct Layout {
    layout: Element,
    master: Element,
}

impl Layout {
    fn of(package: &Package, path: Option<&str>) -> Layout {
        let links = path.map(|path| package.links(path)).unwrap_or_default();
        Layout { layout: package.read(path), master: package.read(links.first("slideMaster")) }
    }

    /// The shapes that this one inherits from, in the layout and in the master.
    fn models(&self, shape: &Element) -> [&Element; 2] {
        if !placeholder(shape).exists() {
            return [&ABSENT; 2];
        }
        let index = placeholder(shape).attribute("idx");
        let is_same = |model: &Element| match index {
            Some(_) => placeholder(model).attribute("idx") == index,
            None => role(model) == role(shape),
        };
        let [layout, master] = [&self.layout, &self.master].map(|part| part.child("cSld").child("spTree").all("sp"));
        let in_layout = layout.into_iter().find(|model| is_same(model));
        [in_layout, master.into_iter().find(|model| role(model) == role(shape))].map(|model| model.unwrap_or(&ABSENT))
    }

    fn list_styles(&self, shape: &Element) -> Vec<&Element> {
        let mut styles = self.models(shape).map(|model| model.child("txBody").child("lstStyle")).to_vec();
        styles.extend((role(shape) == "body").then(|| self.master.child("txStyles").child("bodyStyle")));
        styles
    }

    /// The shapes that are shown, by their top and then their left edge. Those of a group stay together.
    fn collect_shapes<'a>(&self, group: &'a Element, found: &mut Vec<&'a Element>) {
        let is_shown = |shape: &&Element| drawing::identity(shape).exists() && !drawing::is_hidden(shape);
        let mut shapes: Vec<&Element> = group.children.iter().filter(is_shown).collect();
        shapes.sort_by_cached_key(|shape| {
            corner(shape).or_else(|| self.models(shape).into_iter().find_map(corner)).unwrap_or((i64::MAX, 0))
        });
        for shape in shapes {
            if shape.name == "grpSp" { self.collect_shapes(shape, found) } else { found.push(shape) }
        }
    }
}

fn corner(shape: &Element) -> Option<(i64, i64)> {
    [shape.child("spPr"), shape.child("grpSpPr"), shape].into_iter().find_map(|properties| {
        let offset = properties.child("xfrm").child("off");
        offset.number("y").zip(offset.number("x"))
    })
}

fn placeholder(shape: &Element) -> &Element {
    drawing::identity(shape).child("nvPr").child("ph")
}

/// A placeholder's type, or nothing for any other shape.
fn role(shape: &Element) -> &str {
    let placeholder = placeholder(shape);
    placeholder.attribute("type").unwrap_or(if placeholder.exists() { "body" } else { "" })
}

fn plain_text(body: &Element) -> String {
    let line = |paragraph: &Element| paragraph.find_all("t").iter().map(|run| &*run.text).collect::<String>();
    body.all("p").map(line).collect::<Vec<_>>().join("\n")
}
