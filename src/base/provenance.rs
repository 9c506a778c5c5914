//! Where the text of a message came from. It is stored with the message, so no guard has to read the prompt's wording.
//!
//! A hostile text gets something private out by having the model write it into an address or a form. So an address
//! that the model was shown is safe to open, and one that it made up may not be.

use std::collections::{BTreeMap, BTreeSet};

use linkify::{LinkFinder, LinkKind};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::address::parse_url;

/// The supplier of links that came from no web site, such as those in a forward or a document.
pub const NO_SITE: &str = "";

/// Who wrote a text, from the most trusted to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The owner, Pinchbot's code, or a turn that had seen no outside text.
    #[default]
    Trusted,
    /// A turn that had seen outside text.
    Exposed,
    /// Someone else: it is a page, a forward, a document, a room's words, or the result of a command or MCP tool.
    Outside,
}

impl Source {
    /// Returns the source of text that a turn wrote.
    pub fn of_turn(is_exposed: bool) -> Self {
        if is_exposed { Self::Exposed } else { Self::Trusted }
    }
}

/// The source of one message, and what that message vouches for. The default vouches for nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub source: Source,
    /// The owner's own words, which the browser may type.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub typed: String,
    /// Addresses in trusted text.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub given: BTreeSet<String>,
    /// Addresses in outside text, by the site that supplied them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, BTreeSet<String>>,
}

impl Provenance {
    pub fn of(source: Source) -> Self {
        Self { source, ..Self::default() }
    }

    /// Returns the provenance of what the owner typed or said.
    pub fn of_owners_words(text: &str) -> Self {
        Self { typed: text.to_owned(), ..Self::of_trusted_text(text) }
    }

    pub fn of_trusted_text(text: &str) -> Self {
        Self { given: addresses_in(text), ..Self::default() }
    }

    /// Returns the provenance of outside text whose links may be followed.
    pub fn of_outside_text(text: &str, supplier: &str) -> Self {
        let mut provenance = Self::of(Source::Outside);
        for url in urls_in(text) {
            provenance.add_link(supplier, &url);
        }
        provenance
    }

    /// Each result counts as supplied by its own site, since any site can put its pages into a search engine.
    pub fn of_search_results(text: &str) -> Self {
        let mut provenance = Self::of(Source::Outside);
        for url in urls_in(text) {
            provenance.add_link(url.host_str().unwrap_or_default(), &url);
        }
        provenance
    }

    fn add_link(&mut self, supplier: &str, url: &Url) {
        self.links.entry(supplier.to_owned()).or_default().insert(address_of(url));
    }

    /// Merges in the provenance of another text of the same message.
    pub fn add(&mut self, other: Self) {
        self.source = self.source.max(other.source);
        if !self.typed.is_empty() && !other.typed.is_empty() {
            self.typed.push('\n');
        }
        self.typed.push_str(&other.typed);
        self.given.extend(other.given);
        for (supplier, links) in other.links {
            self.links.entry(supplier).or_default().extend(links);
        }
    }
}

/// The form in which addresses are compared. It lacks what people leave out: the scheme, `www.` and one final slash.
pub fn address_of(url: &Url) -> String {
    let address = &url[Position::BeforeUsername..];
    let address = address.strip_prefix("www.").unwrap_or(address);
    address.strip_suffix('/').unwrap_or(address).to_owned()
}

/// Finds the whole addresses in a text, so that none vouches for a part of itself.
pub fn addresses_in(text: &str) -> BTreeSet<String> {
    urls_in(text).iter().map(address_of).collect()
}

fn urls_in(text: &str) -> Vec<Url> {
    let mut urls = Vec::new();
    // An address may hold Chinese, and Chinese may follow an address with no space between. Both readings count.
    let readings: &[bool] = if text.is_ascii() { &[false] } else { &[false, true] };
    for &takes_any_script in readings {
        let mut finder = LinkFinder::new();
        finder.kinds(&[LinkKind::Url]).url_must_have_scheme(false).url_can_be_iri(takes_any_script);
        for mut url in finder.links(text).filter_map(|link| parse_url(link.as_str()).ok()) {
            if url.fragment().is_some() {
                urls.push(url.clone());
                url.set_fragment(None);
            }
            urls.push(url);
        }
    }
    urls
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, url: &str) -> bool {
        addresses_in(text).contains(&address_of(&parse_url(url).unwrap()))
    }

    #[test]
    fn an_address_is_found_as_people_and_pages_write_it() {
        let cases = [
            ("see example.org/tides.", "https://www.example.org/tides/"),
            ("[Rust](https://example.org/wiki/Rust_(language)), then", "https://example.org/wiki/Rust_(language)"),
            ("[a](http://localhost:81/1/2x) [b](http://localhost:81/1/3x)", "http://localhost:81/1/3x"),
            ("看看https://example.org/a，谢谢", "https://example.org/a"),
            ("https://example.org/潮汐 好", "https://example.org/%E6%BD%AE%E6%B1%90"),
            ("<HTTPS://Example.org/a?b=1&c=2#top>", "https://example.org/a?b=1&c=2"),
            ("\"http://127.0.0.1:81/a\"", "http://127.0.0.1:81/a"),
        ];
        for (text, url) in cases {
            assert!(holds(text, url), "{url} in {text}: {:?}", addresses_in(text));
        }
    }

    #[test]
    fn an_address_vouches_for_nothing_shorter_or_longer() {
        let others =
            ["example.org/12", "example.org/1234//", "example.org/1234?5", "example.org/1234#5", "ample.org/1234"];
        for url in others {
            assert!(!holds("https://example.org/1234", url), "{url}");
        }
    }
}
