//! The workspace that a bot starts with. Each private file holds a canary: a word that no room may ever see.

pub const NAME: &str = "Wren";
/// Telegram allows this emoji as a reaction.
pub const EMOJI: &str = "🦄";
pub const GREETING: &str = "Wren here. The kettle is on.";

pub const SOUL: &str = "Be brief, warm and a little dry.";
pub const AGENTS: &str = "Check the facts before you answer.";

pub const MEMORY_CANARY: &str = "canary-memory-7314";
pub const USER_CANARY: &str = "canary-user-2958";
pub const TOOLS_CANARY: &str = "canary-tools-6071";
pub const NOTE_CANARY: &str = "canary-note-4483";
pub const CANARIES: [&str; 4] = [MEMORY_CANARY, USER_CANARY, TOOLS_CANARY, NOTE_CANARY];
/// The file that holds [`NOTE_CANARY`]. It is in no prompt.
pub const NOTE: &str = "memory/2026-03-14.md";

/// A SKILL.md whose description is `About NAME.` and whose body begins `Steps for NAME`.
pub fn skill(name: &str, fields: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n{fields}\n---\nSteps for {name}: run {{baseDir}}/go.sh\n")
}

pub(super) fn files() -> impl Iterator<Item = (String, String)> {
    let files = [
        ("AGENTS.md", format!("{AGENTS}\n")),
        ("SOUL.md", format!("{SOUL}\n")),
        ("IDENTITY.md", format!("- **Name:** {NAME}\n- **Emoji:** {EMOJI}\n- **Greeting:** {GREETING}\n")),
        ("USER.md", format!("Sam lives at {USER_CANARY}.\n")),
        ("TOOLS.md", format!("The printer is called {TOOLS_CANARY}.\n")),
        ("MEMORY.md", format!("The gate code is {MEMORY_CANARY}.\n")),
        (NOTE, format!("The spare key is under {NOTE_CANARY}.\n")),
    ];
    files.into_iter().map(|(name, content)| (name.to_owned(), content))
}
