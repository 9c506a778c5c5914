//! What a turn's model has been shown, as far as the guards on its tools need to know.

use pinchbot_base::provenance::{Provenance, Source, address_of, addresses_in};
use url::Url;

/// The provenance of all that is in a turn's prompt and history.
#[derive(Default)]
pub struct Inputs<'a> {
    /// One for each message in the history.
    pub history: &'a [Provenance],
    /// The end of `history` that this turn has added.
    pub own: &'a [Provenance],
    /// The texts of the prompt's files that carry no mark.
    pub trusted_files: Vec<&'a str>,
}

impl Inputs<'_> {
    /// Whether the address stands in trusted text.
    pub fn were_given(&self, url: &Url) -> bool {
        let address = address_of(url);
        self.history.iter().any(|message| message.given.contains(&address))
            || self.trusted_files.iter().any(|text| addresses_in(text).contains(&address))
    }

    /// The site that first offered the address as a link, if any did.
    pub fn supplier_of(&self, url: &Url) -> Option<&str> {
        let address = address_of(url);
        let mut offers = self.history.iter().flat_map(|message| &message.links);
        offers.find(|(_, links)| links.contains(&address)).map(|(supplier, _)| supplier.as_str())
    }

    /// Whether the owner wrote just this for this turn, in whatever letter case. Earlier words may be a secret.
    pub fn were_typed(&self, words: &str) -> bool {
        let words = words.to_lowercase();
        self.own.iter().any(|message| message.typed.to_lowercase().contains(&words))
    }

    /// Whether this very turn has taken in outside text.
    pub fn have_new_outside_text(&self) -> bool {
        self.own.iter().any(|message| message.source == Source::Outside)
    }
}
