//! Shows how two texts differ.

use std::time::Duration;

use similar::TextDiff;

/// The lines that differ, in the unified format, with one line of context around each change.
pub fn diff(before: &str, after: &str) -> String {
    let diff = TextDiff::configure().timeout(Duration::from_millis(100)).diff_lines(before, after);
    diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
}
