//! Makes a sender's name for a file into one that cannot leave its folder, hide, or mean anything to a shell.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// File systems allow 255 bytes, and callers add a prefix.
const MAX_STEM_LENGTH: usize = 100;
const MAX_EXTENSION_LENGTH: usize = 16;

pub fn safe_name(typed: &str) -> String {
    let last = typed.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
    let mut name = String::new();
    for c in last.nfc() {
        let is_kept = c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '.' | '-');
        let c = if is_kept { c } else { '_' };
        if !(matches!(c, '.' | '_') && name.ends_with(c)) {
            name.push(c);
        }
    }
    let name = name.trim_end_matches(is_filler);
    let (stem, extension) = match name.rfind('.').filter(|at| name.len() - at <= MAX_EXTENSION_LENGTH) {
        Some(at) => name.split_at(at),
        None => (name, ""),
    };
    let stem = stem.trim_start_matches(|c: char| !c.is_alphanumeric());
    let stem = stem.split_at(stem.floor_char_boundary(MAX_STEM_LENGTH)).0.trim_end_matches(is_filler);
    format!("{}{extension}", if stem.is_empty() { "file" } else { stem })
}

fn is_filler(c: char) -> bool {
    matches!(c, '.' | '_' | '-')
}
