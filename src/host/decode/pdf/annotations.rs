//! What people add to a finished PDF: the values of its form, and notes. Neither is part of a page's text.

use std::{collections::HashSet, ops::Range};

use pdf_extract::{Dictionary, Document, Object, ObjectId, decode_text_string};

use super::{inherited, layout::Layout, table::Cell, with_parents};

pub(super) struct Annotations<'a> {
    document: &'a Document,
    /// The fields that have been written, as they were written.
    written: HashSet<String>,
}

impl<'a> Annotations<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, written: HashSet::new() }
    }

    /// A field's own name may be as vague as `f1_07`, so each is put beside the words that label it.
    pub fn add_to(&mut self, layout: &mut Layout, page: ObjectId) {
        for annotation in self.document.get_page_annotations(page).unwrap_or_default() {
            let text = match annotation.get(b"Subtype").and_then(Object::as_name).unwrap_or_default() {
                b"Widget" => self.field(annotation).inspect(|field| _ = self.written.insert(field.clone())),
                b"Link" | b"Popup" => None,
                _ => self.note(annotation),
            };
            let [span, height] = self.place(annotation).unwrap_or_default();
            text.into_iter().for_each(|text| layout.insert(Cell { span: span.clone(), text }, height.clone()));
        }
    }

    /// The filled-in fields that were on none of the pages.
    pub fn other_fields(&mut self) -> Vec<String> {
        let dictionaries = self.document.objects.values().filter_map(|object| object.as_dict().ok());
        let fields = dictionaries.filter(|it| it.has(b"FT") && it.has(b"V"));
        let mut fields: Vec<_> = fields.filter_map(|field| self.field(field)).collect();
        fields.retain(|field| self.written.insert(field.clone()));
        fields
    }

    fn field(&self, widget: &Dictionary) -> Option<String> {
        let value = inherited(self.document, widget, b"V")?;
        let value = match value.as_name() {
            Ok(b"Off") => return None,
            // The buttons of a choice share one value, and each shows its own state.
            Ok(chosen) if widget.get(b"AS").and_then(Object::as_name).is_ok_and(|state| state != chosen) => {
                return None;
            }
            Ok(chosen) => format!("ticked ({})", String::from_utf8_lossy(chosen)),
            Err(_) => match value.as_array() {
                Ok(choices) => choices.iter().filter_map(text).collect::<Vec<_>>().join(", "),
                Err(_) => text(value)?,
            },
        };
        let own_name = |field| self.text_at(field, b"TU").or_else(|| self.text_at(field, b"T"));
        let name = with_parents(self.document, widget).find_map(own_name).unwrap_or_default();
        (!value.is_empty()).then(|| format!("[field {name}: {value}]"))
    }

    fn note(&self, annotation: &Dictionary) -> Option<String> {
        let author = self.text_at(annotation, b"T").map(|name| format!(" by {name}")).unwrap_or_default();
        Some(format!("[note{author}: {}]", self.text_at(annotation, b"Contents")?))
    }

    fn text_at(&self, dictionary: &Dictionary, key: &[u8]) -> Option<String> {
        text(dictionary.get_deref(key, self.document).ok()?)
    }

    /// How far it reaches across the page, and up it.
    fn place(&self, annotation: &Dictionary) -> Option<[Range<f64>; 2]> {
        let corners = annotation.get_deref(b"Rect", self.document).ok()?.as_array().ok()?;
        let number = |index: usize| corners.get(index)?.as_float().ok().map(f64::from);
        let side = |from, to| number(from).zip(number(to)).map(|(one, other)| one.min(other)..one.max(other));
        Some([side(0, 2)?, side(1, 3)?])
    }
}

/// A string's words on one line, unless it has none.
fn text(object: &Object) -> Option<String> {
    let bytes = object.as_str().ok()?;
    let text = if bytes.starts_with(b"\xFE\xFF") {
        decode_text_string(object)
    } else {
        // The library would drop a line break, and so join two words.
        let spaced = bytes.iter().map(|&byte| if byte.is_ascii_whitespace() { b' ' } else { byte });
        decode_text_string(&Object::string_literal(spaced.collect::<Vec<_>>()))
    };
    Some(text.ok()?.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
