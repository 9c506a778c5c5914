//! HEARTBEAT.md and BOOT.md cost a model call only when there is something on them. What is in doubt counts as a task.

use pinchbot_base::text::without_comments;

/// Beside the usual two, those that word processors and phones write.
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
/// What an empty item or a rule is made of, beside ASCII's punctuation.
const DECORATIONS: &str = "•◦▪‣·–—―−─━…☐□、。．）［］【】\u{200b}\u{feff}";

/// Whether a checklist holds more than headings, comments, rules, empty fences, empty boxes and ticked ones.
pub fn has_tasks(markdown: &str) -> bool {
    without_comments(markdown).split(LINE_ENDS).map(str::trim).any(is_task)
}

fn is_task(line: &str) -> bool {
    let is_heading =
        line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace);
    let is_fence = line.strip_prefix("```").is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric()));
    let item = without_number(line).trim_start_matches(|c| c != '[' && is_decoration(c));
    // `[x](…)` is a link.
    let is_ticked = item.to_lowercase().strip_prefix("[x]").is_some_and(|rest| !rest.starts_with('('));
    !is_heading && !is_fence && !is_ticked && !item.chars().all(is_decoration)
}

fn without_number(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')', '、', '．', '）']).unwrap_or(line)
}

fn is_decoration(character: char) -> bool {
    character.is_whitespace() || character.is_ascii_punctuation() || DECORATIONS.contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_headings_comments_and_empty_boxes_has_no_tasks() {
        let lists = [
            "# Checks\r\n\r\n<!-- water\nthe beans -->\n- [ ]\n1.\n---\n```md\n```\n- [x] done",
            "# Checks\r\r- [X] done\r2. [x] done\r",
            "<!-- none yet —>\n<!— none –>\n<!-- none →\n<!-- a → b -> c\nd -->",
            "•\u{a0}[x] done\n– ☐\n———\n1、",
        ];
        for list in lists {
            assert!(!has_tasks(list), "{list:?}");
        }
    }

    #[test]
    fn a_task_counts_however_it_was_typed() {
        let lists = [
            "- [ ] water",
            "#ops: is it quiet?",
            "浇花",
            "- 🌱💧",
            "- 112",
            "```water the beans```",
            "- [x](https://example.com/feed)",
            "<!-- never closed\n- water",
            "<!-- never closed\n- water\n<!-- closed -->",
            "<!-- a —>\n- water\n<!— b -->",
        ];
        for list in lists {
            assert!(has_tasks(list), "{list:?}");
        }
    }

    #[test]
    fn a_task_counts_after_any_line_end_and_any_end_of_a_comment() {
        for line_end in ["\n", "\r\n", "\r", "\u{b}", "\u{85}", "\u{2028}"] {
            for comment_end in ["-->", "—>", "–>", "→", "-- >", "->", ""] {
                let list =
                    ["# Checks", &format!("<!-- one a line {comment_end}"), "- [x] sow", "- water"].join(line_end);
                assert!(has_tasks(&list), "{list:?}");
            }
        }
    }
}
