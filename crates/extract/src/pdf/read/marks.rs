//! What is drawn over a page's characters: lines that strike them out, and links.

use std::rc::Rc;

use pdfrum::{Affine, CharBox, LinkTarget, Page, PageObject, Rect, Subtype, TextPage};

use crate::inline::Style;

/// A thicker path is a shape rather than a line, in points.
const THICKEST_RULE: f64 = 2.0;

/// The style of each of the page's characters, without its script.
pub(super) fn styles(page: &Page, objects: &[PageObject], text: &TextPage) -> Vec<Style> {
    let mut styles = vec![Style::default(); text.chars.len()];
    let (mut rules, links) = (Vec::new(), links(page, text));
    collect_rules(objects, Affine::IDENTITY, &mut rules);
    let strike_outs = page.annotations().filter(|mark| mark.subtype() == Subtype::StrikeOut && !mark.is_hidden());
    let struck_areas: Vec<Rect> = strike_outs.flat_map(|mark| mark.quad_points().collect::<Vec<_>>()).collect();
    if rules.is_empty() && links.is_empty() && struck_areas.is_empty() {
        return styles;
    }
    let glyphs = Glyphs::of(text);
    let struck = rules.iter().flat_map(|rule| glyphs.struck_by(rule));
    for index in struck.chain(struck_areas.iter().flat_map(|area| glyphs.within(area))) {
        styles[index].is_struck = true;
    }
    for (area, address) in links {
        glyphs.within(&area).into_iter().for_each(|index| styles[index].link = Some(address.clone()));
    }
    styles
}

/// The links whose address the page does not print. Of one that wraps, only the last line.
fn links(page: &Page, text: &TextPage) -> Vec<(Rect, Rc<str>)> {
    let mut links: Vec<(Rect, Rc<str>)> = Vec::new();
    for link in page.page_links() {
        if let LinkTarget::Uri(address) = link.target {
            links.pop_if(|(_, last)| **last == *address);
            links.push((link.rect.abs(), address.into()));
        }
    }
    if !links.is_empty() {
        let printed: String = text.search_text.iter().filter(|c| c.is_alphanumeric()).collect();
        links.retain(|(_, address)| {
            let place = address.split_once(':').map_or(&**address, |(_, place)| place);
            !printed.contains(&place.replace(|c: char| !c.is_alphanumeric(), ""))
        });
    }
    links
}

fn collect_rules(objects: &[PageObject], to_page: Affine, rules: &mut Vec<Rect>) {
    for object in objects {
        match object {
            PageObject::Path(path) => {
                let bounds = (to_page * path.object.matrix).transform_rect_bbox(path.object.path.control_box());
                rules.extend((bounds.height() <= THICKEST_RULE && bounds.width() > THICKEST_RULE).then_some(bounds));
            }
            PageObject::Form(form) => collect_rules(&form.object.objects, to_page, rules),
            _ => {}
        }
    }
}

/// The size of a character's type on the page.
pub(super) fn type_size(glyph: &CharBox) -> f64 {
    let [a, b, ..] = glyph.matrix.as_coeffs();
    f64::from(glyph.font_size).abs() * glyph.matrix.determinant().abs() / a.hypot(b).max(f64::EPSILON)
}

/// The drawn characters with their indexes, by the height of their baseline.
struct Glyphs<'a>(Vec<(usize, &'a CharBox)>);

impl<'a> Glyphs<'a> {
    fn of(text: &'a TextPage) -> Glyphs<'a> {
        let mut glyphs: Vec<_> = text.chars.iter().enumerate().filter(|(_, glyph)| glyph.object.is_some()).collect();
        glyphs.sort_by(|(_, a), (_, b)| a.origin.y.total_cmp(&b.origin.y));
        Glyphs(glyphs)
    }

    /// Those between an area's sides whose baseline is at most `reach` below it.
    fn near(&self, area: &Rect, reach: f64) -> impl Iterator<Item = &(usize, &'a CharBox)> {
        let first = self.0.partition_point(|(_, glyph)| glyph.origin.y < area.y0 - reach);
        let at_height = self.0[first..].iter().take_while(|(_, glyph)| glyph.origin.y <= area.y1);
        at_height.filter(|(_, glyph)| (area.x0..=area.x1).contains(&glyph.loose_char_box.center().x))
    }

    fn within(&self, area: &Rect) -> Vec<usize> {
        let is_inside = |glyph: &CharBox| (area.y0..=area.y1).contains(&(glyph.origin.y + 0.3 * type_size(glyph)));
        self.near(area, 12.0).filter(|(_, glyph)| is_inside(glyph)).map(|(index, _)| *index).collect()
    }

    /// Those that a rule runs through, if it begins and ends with them, as a grid line or a border does not.
    fn struck_by(&self, rule: &Rect) -> Vec<usize> {
        let is_crossed =
            |glyph: &CharBox| (0.17..0.45).contains(&((rule.center().y - glyph.origin.y) / type_size(glyph)));
        let crossed: Vec<_> = self.near(rule, 24.0).filter(|(_, glyph)| is_crossed(glyph)).collect();
        let boxes = || crossed.iter().map(|(_, glyph)| glyph.loose_char_box);
        let Some(extent) = boxes().reduce(|all, one| all.union(one)) else { return Vec::new() };
        let slack = 0.5 * type_size(crossed[0].1);
        let is_filled = boxes().map(|one| one.width()).sum::<f64>() > 0.6 * rule.width();
        let fits = is_filled && (extent.x0 - rule.x0).abs() < slack && (extent.x1 - rule.x1).abs() < slack;
        crossed.iter().filter(|_| fits).map(|(index, _)| *index).collect()
    }
}
