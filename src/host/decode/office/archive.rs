//! Walks the XML parts of a zip file as they are unpacked, within one budget for them all.

use std::{
    collections::HashMap,
    io::{self, BufReader, Read, Seek},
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
/// A workbook's rows take far more XML than text, and only their start is read.
const MAX_UNPACKED_WORKBOOK: u64 = 256 << 20;

/// The zip file of an office document.
pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    budget: u64,
}

/// A part that another refers to.
pub(super) struct Link {
    id: String,
    /// The last word of its type, such as `footnotes`.
    pub kind: String,
    pub part: String,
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

    /// Passes every node of a part to `visit`, unless the file has no such part.
    pub fn walk_if_present(&mut self, part: &str, mut visit: impl FnMut(Node)) -> Result<(), Unreadable> {
        if !self.has(part) {
            return Ok(());
        }
        self.walk(part, |node| {
            visit(node);
            true
        })
    }

    /// Unpacks every part once and keeps nothing, for a file that goes to a library with no limit of its own.
    pub fn check_unpacked_size(&mut self) -> Result<(), Unreadable> {
        let mut budget = MAX_UNPACKED_WORKBOOK;
        for index in 0..self.zip.len() {
            let mut part = self.zip.by_index(index).map_err(|_| Unreadable::Damaged)?.take(budget);
            budget -= io::copy(&mut part, &mut io::sink()).map_err(|_| Unreadable::Damaged)?;
            if budget == 0 {
                return Err(Unreadable::TooLarge);
            }
        }
        Ok(())
    }

    /// The parts of this file that a part refers to.
    pub fn links(&mut self, part: &str) -> Result<Vec<Link>, Unreadable> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let mut links = Vec::new();
        self.walk_if_present(&resolve(folder, &format!("_rels/{name}.rels")), |node| {
            if let Node::Open("Relationship", tag) = node {
                let [id, kind, target] = ["Id", "Type", "Target"].map(|name| attribute(tag, name).unwrap_or_default());
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                links.push(Link { id, kind, part: resolve(folder, &target) });
            }
        })?;
        links.retain(|link| self.has(&link.part));
        Ok(links)
    }

    /// The name and part of each `element` that `index` lists, in the order in which a reader sees them.
    pub fn listed(&mut self, index: &str, element: &str) -> Result<Vec<(String, String)>, Unreadable> {
        let mut parts: HashMap<_, _> = self.links(index)?.into_iter().map(|link| (link.id, link.part)).collect();
        let mut listed = Vec::new();
        self.walk_if_present(index, |node| {
            if let Node::Open(name, tag) = node
                && name == element
                && let Some(part) = attribute(tag, ":id").and_then(|id| parts.remove(&id))
            {
                listed.push((attribute(tag, "name").unwrap_or_default(), part));
            }
        })?;
        Ok(listed)
    }
}

/// The name of the part that a link in this folder leads to.
fn resolve(folder: &str, target: &str) -> String {
    let mut steps = Vec::new();
    for step in (if target.starts_with('/') { "" } else { folder }).split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            name => steps.push(name),
        }
    }
    steps.join("/")
}

/// A name that starts with a colon matches behind any prefix.
pub(super) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let is_it = |key: &str| key == name || name.starts_with(':') && key.ends_with(name);
    let found = tag.attributes().flatten().find(|attribute| is_it(attribute.key.into_inner()))?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
