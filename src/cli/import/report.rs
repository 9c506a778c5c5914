//! An import's report, in words.

use console::{Style, style};

use crate::{
    import::{Counts, Notes, Report},
    terminal::sanitize,
};

/// How many names are listed under one reason. `--json` has them all.
const MAX_NAMED: usize = 40;

pub fn describe(report: &Report) -> String {
    let source = report.source.display();
    let home = report.home.display();
    let Counts { files, skills, variables, pairings, jobs, chats, messages } = report.imported;
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    let owner = if report.owners.is_empty() { "whoever sends the claim code".into() } else { report.owners.join(", ") };
    let mut lines = vec![
        style(format!("{verb} {source} into {home}")).green().bold().to_string(),
        format!("  Owner: {owner}"),
        format!(
            "  Files: {files}. Skills: {skills}. Keys and variables: {variables}. Pairings: {pairings}. Jobs: {jobs}."
        ),
        format!("  Conversations: {chats}, with {messages} messages."),
    ];
    lines.extend(section("Changed on the way", Style::new(), &report.changed));
    lines.extend(section("Left behind", Style::new(), &report.left));
    lines.push(format!("\n{}", style("What groups and guests will see").cyan().bold()));
    lines.extend(report.groups_see.iter().map(|it| sanitize(&format!("  {}: {}", it.what, it.holds))));
    lines.push("  Never MEMORY.md, memory/, USER.md or TOOLS.md. `pinchbot prompt --as group` shows it all.".into());
    lines.extend(section("Check before you start", Style::new().yellow(), &report.check));
    lines.push(match report.dry_run {
        true => "\nNothing was changed. Run it again without --dry-run to import.".into(),
        false => "\nStop OpenClaw, since two programs cannot share a bot's token. Then run `pinchbot`.".into(),
    });
    lines.join("\n")
}

fn section(title: &str, colour: Style, notes: &Notes) -> Vec<String> {
    let mut lines = Vec::new();
    for (why, names) in notes.by_reason() {
        let (shown, more) = names.split_at(names.len().min(MAX_NAMED));
        let mut named = shown.join(", ");
        if !more.is_empty() {
            named += &format!(", and {} more (see --json)", more.len());
        }
        lines.push(format!("  {}\n    {}", sanitize(&named), style(sanitize(why)).dim()));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("\n{}", colour.bold().apply_to(title)));
    }
    lines
}
