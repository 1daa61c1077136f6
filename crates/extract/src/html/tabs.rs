//! Tabs. A page lists their labels first and their panels after, and each label is moved to its panel.

use std::collections::VecDeque;
use std::rc::Rc;

use super::tree::Node;

/// The classes of panels without a role, in Bootstrap, Material for MkDocs and the W3Schools pattern.
const PANEL_CLASSES: &[&str] = &["tab-pane", "tab-panel", "tabbed-block", "tabcontent"];

pub(super) fn is_panel(node: &Node) -> bool {
    node.attribute("role") == Some("tabpanel") || node.has_class(PANEL_CLASSES)
}

pub(super) fn is_label(node: &Node) -> bool {
    node.attribute("role") == Some("tab")
        || node.has_class(&["tablinks"])
        || node.name() == "label" && node.parent().is_some_and(|parent| parent.has_class(&["tabbed-labels"]))
}

/// The labels whose panels are still to come.
#[derive(Default)]
pub(super) struct Labels(pub VecDeque<Rc<Node>>);

impl Labels {
    /// The one that names this panel or is named by it, or else the first.
    pub fn take_for(&mut self, panel: &Node) -> Option<Rc<Node>> {
        let refers = |from: &Node, by: &str, to: &Node| {
            from.attribute(by).is_some_and(|id| Some(id.trim_start_matches('#')) == to.attribute("id"))
        };
        let named = self.0.iter().position(|label| {
            refers(label, "aria-controls", panel)
                || refers(label, "href", panel)
                || refers(panel, "aria-labelledby", label)
        });
        self.0.remove(named.unwrap_or(0))
    }
}
