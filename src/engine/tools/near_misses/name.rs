//! Finds the tool that a name stands for. A misspelling is not guessed at, since the wrong tool could do harm.

use super::only_match;

/// What templates put before a tool's name.
const PREFIXES: [&str; 6] = ["functions", "function", "tools", "tool", "default_api", "call"];
/// What other programs call our tools.
const ALIASES: [(&str, &str); 4] =
    [("bash", "exec"), ("read_file", "read"), ("write_file", "write"), ("edit_file", "edit")];

pub(super) fn meant<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    if let Some(exact) = known.iter().find(|name| **name == written) {
        return Some(exact);
    }
    // gpt-oss runs on into its next token, and Kimi adds the call's number.
    let mut name = written.split("<|").next()?.trim();
    if let Some((before, _)) = name.rsplit_once(':').filter(|(_, number)| number.parse::<u32>().is_ok()) {
        name = before;
    }
    while let Some((_, rest)) = name.split_once(['.', ':', '/']).filter(|(prefix, _)| PREFIXES.contains(prefix)) {
        name = rest;
    }
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
    only_match(alias.map_or(name, |(_, ours)| ours), known.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_leaves_no_doubt_is_taken() {
        let known = ["read", "web_search", "github__list_issues", "a__b_c", "a_b__c"];
        let cases = [
            ("functions.read:0", Some("read")),
            ("call:default_api.read", Some("read")),
            ("read<|channel|>commentary", Some("read")),
            ("read_file", Some("read")),
            (" WebSearch", Some("web_search")),
            ("github.list-issues", Some("github__list_issues")),
            ("a_b__c", Some("a_b__c")),
            ("a.b.c", None),
            ("github.read", None),
            ("reed", None),
        ];
        for (written, expected) in cases {
            assert_eq!(meant(written, &known), expected, "{written}");
        }
    }
}
