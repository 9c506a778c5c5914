//! Fits text to Discord's limits.

/// Cuts a text to `length` characters, which is the unit of Discord's limits.
pub(crate) fn truncate(text: &str, length: usize) -> String {
    text.chars().take(length).collect()
}
