//! Newer releases merge TOOLS.md into AGENTS.md. Rooms see that file, and the notes name hosts, cameras and doors.

/// The heading that the merge puts above the notes.
pub const MARKER: &str = "### Local notes (migrated from TOOLS.md)";

/// Splits AGENTS.md into its rules and its tool notes. `backups` are the files that were merged.
///
/// Merged notes keep their own headings, of any level, so only a backup shows where they end. Without one, all that
/// follows counts as notes.
pub fn split(text: &str, backups: &[String]) -> Option<(String, String)> {
    let mut rules = String::new();
    let mut notes = String::new();
    let mut fence = None;
    let mut in_notes = false;
    let mut is_merged = false;
    let mut own_headings: Vec<_> = backups.iter().flat_map(|backup| backup.lines()).map(str::trim).collect();
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let bare = line.trim();
        let mark = ["```", "~~~"].into_iter().find(|mark| bare.starts_with(mark));
        if fence.is_some() || mark.is_some() {
            fence = if fence == mark { None } else { fence.or(mark) };
        } else if bare == MARKER || (!is_merged && bare.eq_ignore_ascii_case("## tools")) {
            in_notes = true;
            is_merged = bare == MARKER;
            continue;
        } else if bare.starts_with("# ") || bare.starts_with("## ") {
            let own = own_headings.iter().position(|heading| *heading == bare).filter(|_| is_merged);
            let runs_to_the_end = is_merged && backups.is_empty();
            if let Some(at) = own {
                own_headings.remove(at);
            } else if !runs_to_the_end {
                // This heading is still within the notes if one of the backup's headings comes after it.
                let is_own = |line: &str| line.starts_with('#') && own_headings.contains(&line.trim());
                is_merged &= text.lines().skip(number).any(is_own);
                in_notes = is_merged;
            }
        }
        let target = if in_notes { &mut notes } else { &mut rules };
        target.push_str(line);
    }
    if notes.trim().is_empty() {
        return None;
    }
    Some((format!("{}\n", rules.trim_end()), format!("{}\n", notes.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notes_leave_with_their_own_headings_and_the_rules_stay() {
        let backup = ["# Notes\n## SSH\npi\n## Doors\n".to_owned()];
        let merged = |notes: &str| format!("Be kind.\n## Tools\n{MARKER}\n{notes}## Groups\nListen.\n");
        let both = "Be kind.\n## Groups\nListen.\n";
        let first = "Be kind.\n";
        let cases = [
            (merged("# Notes\n## SSH\npi2\n## Doors\n"), &backup[..], Some((both, "# Notes\n## SSH\npi2\n## Doors\n"))),
            (merged("## SSH\n## New\n## Doors\n"), &backup, Some((both, "## SSH\n## New\n## Doors\n"))),
            (merged("## SSH\npi\n"), &[], Some((first, "## SSH\npi\n## Groups\nListen.\n"))),
            ("Be kind.\n## TOOLS\n```\n# sh\n```\n## Groups\nListen.\n".into(), &[], Some((both, "```\n# sh\n```\n"))),
            ("```\n## Tools\n```\nBe kind.\n".into(), &[], None),
        ];
        for (text, backups, expected) in cases {
            let parts = split(&text, backups);
            assert_eq!(parts.as_ref().map(|(rules, notes)| (rules.as_str(), notes.as_str())), expected, "{text}");
        }
    }
}
