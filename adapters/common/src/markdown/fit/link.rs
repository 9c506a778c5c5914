//! Links and images. Only a web address hides behind a label, and any other target is shown beside it.

use url::Url;

use super::Fitter;
use crate::markdown::{Leaf, Style};

/// A link whose label is being written.
pub(super) struct Link {
    target: String,
    title: String,
    label_start: usize,
    is_autolink: bool,
    is_styled: bool,
}

impl Fitter {
    pub(super) fn start_link(&mut self, target: &str, title: &str, is_autolink: bool) {
        let url = web_url(target).filter(|url| !is_autolink && url.len() <= self.max_markup_length);
        let depth = self.styles.len();
        if is_autolink && !target.contains("://") {
            // `<id:browse>` and `<std::io>` parse as links, but are meant as written.
            self.write("<", &Leaf::Text);
        }
        self.start_line(&Leaf::Text);
        self.open(url.map(|url| Style::Link(url.into())));
        let label_start = self.document.text.len();
        let is_styled = self.styles.len() > depth;
        self.links.push(Link {
            target: target.to_owned(),
            title: title.to_owned(),
            label_start,
            is_autolink,
            is_styled,
        });
    }

    pub(super) fn end_link(&mut self) {
        let Some(Link { target, title, label_start, is_autolink, is_styled }) = self.links.pop() else { return };
        let label = self.document.slice(label_start..self.document.text.len());
        let has_label = !label.trim_start().is_empty();
        let shows_target = label == target;
        // Discord shows the markup of a link whose label is a URL, and such a label can mislead anywhere.
        let is_unlinked = is_styled && label.contains("://");
        if is_unlinked {
            self.document.unlink(label_start);
        }
        self.close();
        let is_in_link = self.is_in_link();
        if is_autolink && !target.contains("://") {
            self.write(">", &Leaf::Text);
        } else if !has_label {
            self.write(if is_in_link { "image" } else { &target }, &Leaf::Text);
        } else if (is_unlinked || !is_styled) && !shows_target && !is_in_link && !target.is_empty() {
            self.write(&format!(" ({target})"), &Leaf::Text);
        }
        if !title.is_empty() {
            self.write(&format!(" ({title})"), &Leaf::Text);
        }
    }

    pub(super) fn is_in_link(&self) -> bool {
        self.styles.iter().any(|style| matches!(style, Style::Link(_)))
    }
}

/// Returns `target` if it is a web address, and encodes the characters that could end it in a platform's markup.
fn web_url(target: &str) -> Option<String> {
    let (scheme, rest) = target.split_once("://")?;
    let is_web = scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http");
    // Telegram drops a link without a word if it cannot parse it, or if its host has no dot, like `localhost`.
    let has_dotted_host = Url::parse(target).is_ok_and(|url| url.host_str().is_some_and(|host| host.contains('.')));
    if !is_web || !has_dotted_host || !rest.starts_with(char::is_alphanumeric) {
        return None;
    }
    let mut url = String::with_capacity(target.len());
    for c in target.chars() {
        match c {
            '\0'..=' ' | '"' | '<' | '>' | '\\' | '`' => url.push_str(&format!("%{:02X}", u32::from(c))),
            _ => url.push(c),
        }
    }
    Some(url)
}
