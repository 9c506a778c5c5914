//! HEARTBEAT.md and BOOT.md cost a model call only when there is something on them.

use crate::text::without_comments;

/// Whether a checklist holds more than headings, comments, rules, empty fences, empty boxes and ticked ones.
pub fn has_tasks(markdown: &str) -> bool {
    without_comments(markdown).lines().map(str::trim).any(|line| {
        let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
        let is_heading =
            line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace);
        !is_heading
            && !line.starts_with("```")
            && !item.to_lowercase().starts_with("[x]")
            && item.chars().any(char::is_alphanumeric)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_headings_comments_and_empty_boxes_has_no_tasks() {
        assert!(!has_tasks("# Checks\r\n\r\n<!-- water\nthe beans -->\n- [ ]\n1.\n---\n```md\n```\n- [x] done"));
        assert!(["- [ ] water", "#ops: is it quiet?", "浇花"].into_iter().all(has_tasks));
    }
}
