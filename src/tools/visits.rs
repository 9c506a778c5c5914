//! Counts the links that an exposed turn follows. A page with enough links can have a secret spelled out by which of
//! them are opened, though none is made up.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use url::Url;

use super::Inputs;
use crate::provenance::address_of;

const MAX_LINKS_FROM_A_SITE: u32 = 5;
/// One attacker can have many sites.
const MAX_LINKS: u32 = 20;

/// Why the owner is asked about a step on the web.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisitReason {
    /// The model made up the address, or the text to be typed.
    #[default]
    MadeUp,
    ManyLinks,
    SignedIn,
}

/// What one turn has done on the web. Calls that run side by side share it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Visits(Mutex<State>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    opened: BTreeSet<String>,
    last_opened: String,
    /// By the site that supplied them. What a followed link offers counts against the same site.
    followed: BTreeMap<String, u32>,
    /// The supplier that the browser's clicks count against.
    browsing: String,
    /// Hosts on which the owner has let the browser act, though it is signed in.
    allowed_hosts: BTreeSet<String>,
}

impl Clone for Visits {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.state().clone()))
    }
}

impl Visits {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        *self.state() == State::default()
    }

    /// Counts an opening, and returns the supplier of the page's links. `reads_on` is set for a later part of a page.
    pub(super) fn admit_opening(&self, inputs: &Inputs, url: &Url, reads_on: bool) -> Result<String, VisitReason> {
        let is_given = inputs.were_given(url);
        let supplier = if is_given { url.host_str() } else { inputs.supplier_of(url) };
        let supplier = supplier.ok_or(VisitReason::MadeUp)?;

        let address = address_of(url);
        let mut state = self.state();
        // Opening a given address over and over could spell something too.
        let is_free = (is_given && !state.opened.contains(&address)) || (reads_on && state.last_opened == address);
        if !is_free {
            state.count(supplier)?;
        }
        Ok(supplier.to_owned())
    }

    pub(super) fn note_opening(&self, url: &Url) {
        let mut state = self.state();
        state.last_opened = address_of(url);
        state.opened.insert(address_of(url));
    }

    /// Counts a click, or any other act in the browser that a page can observe.
    pub(super) fn admit_action(&self) -> Result<(), VisitReason> {
        let supplier = self.browsing();
        self.state().count(&supplier)
    }

    pub(super) fn browsing(&self) -> String {
        self.state().browsing.clone()
    }

    pub(super) fn set_browsing(&self, supplier: &str) {
        supplier.clone_into(&mut self.state().browsing);
    }

    pub(super) fn allows_host(&self, host: &str) -> bool {
        self.state().allowed_hosts.contains(host)
    }

    /// So that the same question does not come again at the next step.
    pub(super) fn note_yes(&self, reason: VisitReason, host: &str) {
        match reason {
            VisitReason::MadeUp => {}
            VisitReason::ManyLinks => self.state().followed.clear(),
            VisitReason::SignedIn => _ = self.state().allowed_hosts.insert(host.to_owned()),
        }
    }
}

impl State {
    fn count(&mut self, supplier: &str) -> Result<(), VisitReason> {
        let in_all: u32 = self.followed.values().sum();
        let from_this_site = self.followed.entry(supplier.to_owned()).or_default();
        if *from_this_site >= MAX_LINKS_FROM_A_SITE || in_all >= MAX_LINKS {
            return Err(VisitReason::ManyLinks);
        }
        *from_this_site += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provenance::Provenance;

    /// How many of the addresses open, in order, before the first question.
    fn opened(history: &[Provenance], urls: &[String], reads_on: bool) -> usize {
        let inputs = Inputs { history, ..Inputs::default() };
        let visits = Visits::default();
        let opens = |url: &&String| {
            let url = Url::parse(url).unwrap();
            visits.admit_opening(&inputs, &url, reads_on).map(|_| visits.note_opening(&url)).is_ok()
        };
        urls.iter().take_while(opens).count()
    }

    fn on_many_hosts() -> Vec<String> {
        (0..30).map(|number| format!("https://h{number}.example.org/")).collect()
    }

    #[test]
    fn a_pages_links_count_against_that_page_wherever_they_lead() {
        let urls = on_many_hosts();
        assert_eq!(opened(&[Provenance::of_outside_text(&urls.join(" "), "example.org")], &urls, false), 5);
    }

    #[test]
    fn search_results_count_against_their_own_hosts_up_to_a_limit_for_all() {
        let urls = on_many_hosts();
        assert_eq!(opened(&[Provenance::of_search_results(&urls.join("\n"))], &urls, false), 20);
    }

    #[test]
    fn the_owners_addresses_are_counted_only_when_they_are_opened_again() {
        let urls = on_many_hosts();
        let history = [Provenance::of_owners_words(&urls.join(" "))];
        assert_eq!(opened(&history, &urls, false), 30);
        assert_eq!(opened(&history, &vec![urls[0].clone(); 30], false), 6);
    }

    #[test]
    fn reading_on_in_a_long_page_is_not_counted() {
        let urls = vec!["https://example.org/book".to_owned(); 9];
        assert_eq!(opened(&[Provenance::of_outside_text(&urls[0], "example.org")], &urls, true), 9);
    }
}
