//! A page's accessibility tree as an outline: its text, its structure, and a ref on all that can be used.

use std::{collections::HashMap, fmt, iter, num::ParseIntError};

use pinchbot_base::text::clip;
use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};
use serde_json::Value;

const INTERACTIVE: &[&str] = &[
    "link",
    "button",
    "textbox",
    "searchbox",
    "combobox",
    "checkbox",
    "radio",
    "switch",
    "slider",
    "spinbutton",
    "option",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "tab",
    "treeitem",
    "DisclosureTriangle",
];
/// These roles get a line of their own, and their content is indented.
const GROUPS: &[&str] =
    &["navigation", "main", "form", "search", "dialog", "alertdialog", "alert", "table", "grid", "menu", "tablist"];
/// The text of these roles continues the current line.
const INLINE: &[&str] =
    &["StaticText", "strong", "emphasis", "code", "mark", "time", "subscript", "superscript", "insertion", "deletion"];
const CELLS: &[&str] = &["cell", "gridcell", "columnheader", "rowheader"];
const STATES: &[&str] = &["checked", "selected", "pressed", "expanded", "disabled"];
const MAX_INDENT: usize = 8;

/// A node of the accessibility tree.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Node {
    node_id: Id,
    child_ids: Vec<Id>,
    #[serde(rename = "backendDOMNodeId")]
    element: Option<u64>,
    ignored: bool,
    #[serde(deserialize_with = "text")]
    role: String,
    #[serde(deserialize_with = "text")]
    name: String,
    #[serde(deserialize_with = "text")]
    value: String,
    /// The names of the properties that are true.
    #[serde(deserialize_with = "properties")]
    properties: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
struct Id(i64);

impl TryFrom<String> for Id {
    type Error = ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse().map(Self)
    }
}

/// Leaves out bullets, and the boxes that repeat each text a line at a time, which are half of a tree.
pub(super) fn nodes<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Node>, D::Error> {
    struct Kept;
    impl<'de> Visitor<'de> for Kept {
        type Value = Vec<Node>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list of nodes")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<Vec<Node>, A::Error> {
            let is_repeat = |node: &Node| matches!(node.role.as_str(), "InlineTextBox" | "ListMarker");
            iter::from_fn(|| all.next_element().transpose())
                .filter(|node| !node.as_ref().is_ok_and(is_repeat))
                .collect()
        }
    }
    source.deserialize_seq(Kept)
}

fn text<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Wrapped {
        #[serde(default)]
        value: Value,
    }
    Ok(match Wrapped::deserialize(source)?.value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

fn properties<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<&'static str>, D::Error> {
    #[derive(Deserialize)]
    struct Property {
        name: String,
        #[serde(deserialize_with = "text")]
        value: String,
    }
    let all = Vec::<Property>::deserialize(source)?;
    let holds = |name: &&str| all.iter().any(|it| it.name == *name && it.value != "false");
    Ok(STATES.iter().chain(&["focusable", "editable"]).copied().filter(holds).collect())
}

/// The numbers by which the model names elements. An element keeps its ref while its page is open, and no ref is given
/// twice, so an old one cannot hit another element.
#[derive(Default)]
pub(super) struct Refs {
    document: String,
    by_element: HashMap<u64, u32>,
    last: u32,
}

impl Refs {
    pub fn for_document(self, document: String) -> Self {
        if document == self.document { self } else { Self { document, by_element: HashMap::new(), last: self.last } }
    }

    pub fn node(&self, document: &str, wanted: u32) -> Option<u64> {
        let found = self.by_element.iter().find(|(_, given)| **given == wanted);
        found.filter(|_| document == self.document).map(|(element, _)| *element)
    }

    fn of(&mut self, element: u64) -> u32 {
        *self.by_element.entry(element).or_insert_with(|| {
            self.last += 1;
            self.last
        })
    }
}

#[derive(Default)]
struct Outline {
    text: String,
    /// Text that is waiting for the end of its line.
    running: String,
}

enum Step {
    /// `is_text_shown` is set if an earlier line has shown the node's text already.
    Enter {
        id: Id,
        depth: usize,
        is_text_shown: bool,
    },
    EndLine {
        depth: usize,
    },
    EndCell,
}

/// Writes the outline of a page. It takes one tree for each frame, with the main frame first.
pub(super) fn outline(trees: &[Vec<Node>], refs: &mut Refs) -> String {
    let mut outline = Outline::default();
    for (place, tree) in trees.iter().enumerate() {
        let Some(root) = tree.first() else { continue };
        outline.line(0, &format!("{} {}", if place == 0 { "page" } else { "frame" }, quoted(&root.name)));
        outline.walk(root, tree, refs);
    }
    outline.text
}

impl Outline {
    /// Walks the tree without recursion, since a page can be of any depth.
    fn walk(&mut self, root: &Node, tree: &[Node], refs: &mut Refs) {
        let mut unseen: HashMap<_, _> = tree.iter().map(|node| (node.node_id, node)).collect();
        let mut steps = vec![Step::EndLine { depth: 0 }];
        steps.extend(root.child_ids.iter().rev().map(|&id| Step::Enter { id, depth: 0, is_text_shown: false }));
        let mut open_cells = 0_usize;
        while let Some(step) = steps.pop() {
            let (node, mut depth, mut is_text_shown) = match step {
                Step::Enter { id, depth, is_text_shown } => match unseen.remove(&id) {
                    Some(node) => (node, depth, is_text_shown),
                    None => continue,
                },
                Step::EndLine { depth } => {
                    self.end_line(depth);
                    continue;
                }
                Step::EndCell => {
                    open_cells -= 1;
                    self.running.push_str(" | ");
                    continue;
                }
            };
            let role = node.role.as_str();
            if node.ignored {
                // An ignored node shows nothing itself, but its children count.
            } else if let Some(line) = node.line(is_text_shown, refs) {
                self.end_line(depth);
                self.line(depth, &line);
                is_text_shown |= node.shows_its_text();
                depth += 1;
                steps.push(Step::EndLine { depth });
            } else if role == "StaticText" && !is_text_shown {
                self.running.push_str(&node.name);
            } else if CELLS.contains(&role) {
                open_cells += 1;
                steps.push(Step::EndCell);
            } else if !INLINE.contains(&role) && open_cells == 0 {
                self.end_line(depth);
                steps.push(Step::EndLine { depth });
            } else if !INLINE.contains(&role) {
                self.running.push(' ');
            }
            steps.extend(node.child_ids.iter().rev().map(|&id| Step::Enter { id, depth, is_text_shown }));
        }
    }

    /// Text is quoted, so that it cannot pass for an element.
    fn end_line(&mut self, depth: usize) {
        let running = std::mem::take(&mut self.running);
        let lines = running.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '|'));
        for text in lines.filter(|text| !text.is_empty()) {
            self.line(depth, &quoted(text));
        }
    }

    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend([&" ".repeat(depth.min(MAX_INDENT)), line, "\n"]);
    }
}

impl Node {
    fn has(&self, property: &str) -> bool {
        self.properties.contains(&property)
    }

    /// Returns the node's line, or `None` if it is only a wrapper or text.
    fn line(&self, is_text_shown: bool, refs: &mut Refs) -> Option<String> {
        let role = self.role.as_str();
        let is_interactive = INTERACTIVE.contains(&role) || self.has("focusable") && role != "MenuListPopup";
        let is_named = matches!(role, "heading" | "image") && !self.name.is_empty() && !is_text_shown;
        if !(is_interactive || is_named || GROUPS.contains(&role)) {
            return None;
        }
        let mut words = vec![match role {
            "generic" if self.has("editable") => "textbox".into(),
            "DisclosureTriangle" => "button".into(),
            _ => role.to_lowercase(),
        }];
        words.extend((!self.name.is_empty()).then(|| quoted(&clip(&self.name, 300))));
        words.extend(self.element.filter(|_| is_interactive).map(|element| format!("[e{}]", refs.of(element))));
        words.extend((!self.value.is_empty()).then(|| format!("value={}", quoted(&clip(&self.value, 1000)))));
        words.extend(STATES.iter().filter(|state| self.has(state)).map(|state| (*state).to_owned()));
        Some(words.join(" "))
    }

    fn shows_its_text(&self) -> bool {
        let role = self.role.as_str();
        self.has("editable") || !self.name.is_empty() && (role == "heading" || INTERACTIVE.contains(&role))
    }
}

fn quoted(text: &str) -> String {
    Value::from(text.split_whitespace().collect::<Vec<_>>().join(" ")).to_string()
}
