//! Flattens a rich message into marked text.
//!
//! It goes by the fields that a node has rather than by its type, so that a new kind of block keeps its text.

use serde_json::Value;

use crate::text::{Mark, Marked};

/// The fields that hold content, in reading order.
const CONTENT_FIELDS: [&str; 9] =
    ["summary", "text", "alternative_text", "expression", "blocks", "items", "cells", "caption", "credit"];

pub(crate) fn flatten(message: &Value) -> Marked {
    let mut marked = Marked::default();
    write(message, &mut marked);
    marked
}

fn write(node: &Value, out: &mut Marked) {
    match node {
        Value::String(text) => out.text.push_str(text),
        Value::Array(nodes) => nodes.iter().for_each(|node| write(node, out)),
        Value::Object(_) => write_object(node, out),
        _ => {}
    }
}

fn write_object(node: &Value, out: &mut Marked) {
    let start = out.text.len();
    if let Some(label) = node["label"].as_str() {
        out.text.extend([label, " "]);
    }
    if node["has_checkbox"] == true {
        out.text.push_str(if node["is_checked"] == true { "[x] " } else { "[ ] " });
    }
    let body = out.text.len();
    let new_line = |out: &mut Marked| {
        if out.text.len() > body && !out.text.ends_with('\n') {
            out.text.push('\n');
        }
    };
    for field in CONTENT_FIELDS {
        match (field, node.get(field)) {
            ("blocks" | "items" | "cells", Some(Value::Array(lines))) => {
                for line in lines {
                    new_line(out);
                    write_line(line, out);
                }
            }
            (_, Some(inline)) => {
                new_line(out);
                write(inline, out);
            }
            (_, None) => {}
        }
    }
    let kind = node["type"].as_str().unwrap_or_default();
    let mark = Mark::new(kind, node["url"].as_str(), node["language"].as_str(), node["user"]["id"].as_i64());
    out.marks.extend(mark.map(|mark| (start..out.text.len(), mark)));
}

/// Writes a block, a list item or a table row.
fn write_line(line: &Value, out: &mut Marked) {
    let Value::Array(cells) = line else { return write(line, out) };
    for cell in cells {
        out.text.push_str("| ");
        write(cell, out);
        out.text.push(' ');
    }
    out.text.push('|');
}
