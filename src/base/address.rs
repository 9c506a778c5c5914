//! Web addresses as people and models write them.

use anyhow::{Context, Result, ensure};
use url::Url;

const MAX_URL_LENGTH: usize = 8192;

/// Parses a web address from the model or from a redirect. Models often leave out the scheme.
pub fn parse_url(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let starts_with_port = |url: &Url| url.cannot_be_a_base() && url.path().starts_with(|c: char| c.is_ascii_digit());
    let url = match Url::parse(typed) {
        Ok(url) if !starts_with_port(&url) => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) if !typed.starts_with(['/', '.', '~']) => {
            Url::parse(&format!("https://{typed}"))
        }
        other => other,
    };
    let url = url.ok().context("that is not a valid URL")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "only http and https URLs can be opened");
    ensure!(url.as_str().len() <= MAX_URL_LENGTH, "the URL is longer than {MAX_URL_LENGTH} characters");
    Ok(url)
}
