//! Walks the XML parts of a zip file as they are unpacked, within one budget for them all.

use std::{
    collections::HashMap,
    io::{BufReader, Read, Seek},
};

use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};
use zip::ZipArchive;

use crate::decode::Unreadable;

/// The bytes are counted while they are unpacked, since the sizes that a zip file declares may be false.
const MAX_UNPACKED: u64 = 64 << 20;

/// The zip file of an office document.
pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    budget: u64,
}

/// An event in an XML part. Names come without their namespace.
pub(super) enum Node<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Close(&'a str),
    Text(&'a str),
}

impl<R: Read + Seek> Archive<R> {
    pub fn open(source: R) -> Result<Self, Unreadable> {
        Ok(Self { zip: ZipArchive::new(source).map_err(|_| Unreadable::Damaged)?, budget: MAX_UNPACKED })
    }

    pub fn has(&self, part: &str) -> bool {
        self.zip.index_for_name(part).is_some()
    }

    /// Passes each node of a part to `visit`, for as long as that returns true.
    pub fn walk(&mut self, part: &str, mut visit: impl FnMut(Node) -> bool) -> Result<(), Unreadable> {
        let mut unpacked = self.zip.by_name(part).map_err(|_| Unreadable::Damaged)?.take(self.budget);
        let mut reader = Reader::from_reader(BufReader::new(&mut unpacked));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        let outcome = loop {
            buffer.clear();
            let goes_on = match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => visit(Node::Open(tag.local_name().into_inner(), &tag)),
                Ok(Event::End(tag)) => visit(Node::Close(tag.local_name().into_inner())),
                Ok(Event::Text(text)) => visit(Node::Text(&text)),
                // Entities that the document defines are never expanded.
                Ok(Event::GeneralRef(name)) => {
                    visit(Node::Text(&unescape(&format!("&{};", &*name)).unwrap_or_default()))
                }
                Ok(Event::Eof) => false,
                Ok(_) => true,
                Err(_) => break Err(Unreadable::Damaged),
            };
            if !goes_on {
                break Ok(());
            }
        };
        self.budget = unpacked.limit();
        if self.budget == 0 { Err(Unreadable::TooLarge) } else { outcome }
    }

    /// The name and part of each `element` that `index` lists, in the order in which a reader sees them.
    pub fn listed(&mut self, folder: &str, index: &str, element: &str) -> Result<Vec<(String, String)>, Unreadable> {
        let mut targets = HashMap::new();
        let mut listed = Vec::new();
        self.walk(&format!("{folder}/_rels/{index}.rels"), |node| {
            if let Node::Open("Relationship", tag) = node {
                targets.extend(attribute(tag, "Id").zip(attribute(tag, "Target")));
            }
            true
        })?;
        self.walk(&format!("{folder}/{index}"), |node| {
            if let Node::Open(name, tag) = node
                && name == element
                && let Some(target) = attribute(tag, ":id").and_then(|id| targets.remove(&id))
            {
                let part = target.strip_prefix('/').map_or_else(|| format!("{folder}/{target}"), str::to_owned);
                listed.push((attribute(tag, "name").unwrap_or_default(), part));
            }
            true
        })?;
        Ok(listed)
    }
}

/// A name that starts with a colon matches behind any prefix.
pub(super) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let is_it = |key: &str| key == name || name.starts_with(':') && key.ends_with(name);
    let found = tag.attributes().flatten().find(|attribute| is_it(attribute.key.into_inner()))?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
