//! Counts the links that an exposed turn follows. A page with enough links can have a secret spelled out by which of
//! them are opened, though none is made up.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pinchbot_base::provenance::address_of;
use pinchbot_store::{VisitLog, VisitReason};
use url::Url;

use super::Inputs;

const MAX_LINKS_FROM_A_SITE: u32 = 5;
/// All sites together have a limit too, since one attacker can have many.
const MAX_LINKS: u32 = 20;
/// Each part of a long page is a request, which its site can count. The longest page has eight.
const MAX_FREE_PARTS: u32 = 8;

/// What one turn has done on the web. Calls that run side by side share it.
#[derive(Default)]
pub struct Visits {
    log: Mutex<VisitLog>,
    /// Calls that run side by side hold this while they read the grants, so they are counted in the order of the calls.
    pub(super) in_order: tokio::sync::Mutex<()>,
}

impl Visits {
    pub fn new(log: VisitLog) -> Self {
        Self { log: Mutex::new(log), ..Self::default() }
    }

    pub fn log(&self) -> VisitLog {
        self.state().clone()
    }

    /// For a turn that the model can bring about as often as it likes, and that would each time have a fresh count.
    pub fn close(&self) {
        self.state().is_closed = true;
    }

    fn state(&self) -> MutexGuard<'_, VisitLog> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts an opening, and returns the supplier of the page's links. `asks_for_later_part` is set for a later part
    /// of a page.
    pub(super) fn admit_opening(
        &self,
        inputs: &Inputs,
        url: &Url,
        asks_for_later_part: bool,
    ) -> Result<String, VisitReason> {
        let is_given = inputs.were_given(url);
        let supplier = if is_given { url.host_str() } else { inputs.supplier_of(url) };
        let supplier = supplier.ok_or(VisitReason::MadeUp)?;

        let mut state = self.state();
        if asks_for_later_part && state.last_url == url.as_str() && state.later_parts < MAX_FREE_PARTS {
            state.later_parts += 1;
            return Ok(supplier.to_owned());
        }
        // Opening a given address over and over could spell something too.
        if !is_given || state.is_closed || state.opened.contains(&address_of(url)) {
            count(&mut state, supplier)?;
        }
        state.later_parts = 0;
        Ok(supplier.to_owned())
    }

    pub(super) fn note_opening(&self, url: &Url) {
        let mut state = self.state();
        state.last_url = url.to_string();
        state.opened.insert(address_of(url));
    }

    /// Counts a click, or any other act in the browser that a page can observe.
    pub(super) fn admit_action(&self) -> Result<(), VisitReason> {
        let supplier = self.browsing();
        count(&mut self.state(), &supplier)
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

    /// Records the owner's yes, so that the same question does not come again at the next step.
    pub(super) fn note_yes(&self, reason: VisitReason, host: &str) {
        match reason {
            VisitReason::MadeUp => {}
            VisitReason::ManyLinks => self.state().followed.clear(),
            VisitReason::NoOneAsked => self.state().is_closed = false,
            VisitReason::SignedIn => _ = self.state().allowed_hosts.insert(host.to_owned()),
        }
    }
}

fn count(log: &mut VisitLog, supplier: &str) -> Result<(), VisitReason> {
    if log.is_closed {
        return Err(VisitReason::NoOneAsked);
    }
    let in_all: u32 = log.followed.values().sum();
    let from_this_site = log.followed.entry(supplier.to_owned()).or_default();
    if *from_this_site >= MAX_LINKS_FROM_A_SITE || in_all >= MAX_LINKS {
        return Err(VisitReason::ManyLinks);
    }
    *from_this_site += 1;
    Ok(())
}

#[cfg(test)]
mod tests {
    use pinchbot_base::provenance::Provenance;

    use super::*;

    /// How many of the addresses open, in order, before the first question.
    fn opened(history: &[Provenance], urls: &[String], asks_for_later_part: bool) -> usize {
        let inputs = Inputs { history, ..Inputs::default() };
        let visits = Visits::default();
        let opens = |url: &&String| {
            let url = Url::parse(url).unwrap();
            visits.admit_opening(&inputs, &url, asks_for_later_part).map(|_| visits.note_opening(&url)).is_ok()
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

    #[test]
    fn reading_on_is_counted_in_another_spelling_and_past_the_longest_page() {
        let history = [Provenance::of_owners_words("https://example.org/book")];
        let spellings = ["https://example.org/book", "https://example.org/book/"].map(String::from);
        assert_eq!(opened(&history, &Vec::from_iter(spellings.iter().cycle().take(99).cloned()), true), 6);
        assert_eq!(opened(&history, &vec![spellings[0].clone(); 99], true), 6 * 9);
    }
}
