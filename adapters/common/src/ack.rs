//! Chooses the reaction that tells a sender that their message arrived.

/// Every platform has this emoji, so it is also used in place of one that a platform lacks.
pub const DEFAULT: &str = "👀";

/// Returns the configured reaction, else the identity's emoji, else [`DEFAULT`]. A configured `""` turns the ack off.
pub fn choose<'a>(configured: Option<&'a str>, identity_emoji: Option<&'a str>) -> Option<&'a str> {
    match configured.map(str::trim) {
        Some("") => None,
        Some(configured) => Some(configured),
        None => identity_emoji.map(str::trim).filter(|emoji| !emoji.is_empty()).or(Some(DEFAULT)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_setting_beats_the_identity_which_beats_the_default() {
        let cases = [
            (Some("🔥"), Some("🦄"), Some("🔥")),
            (None, Some(" 🦄 "), Some("🦄")),
            (None, Some(""), Some("👀")),
            (None, None, Some("👀")),
            (Some(""), Some("🦄"), None),
        ];
        for (configured, identity, expected) in cases {
            assert_eq!(choose(configured, identity), expected, "{configured:?}, {identity:?}");
        }
    }
}
