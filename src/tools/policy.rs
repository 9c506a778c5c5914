//! `tools`: which tools an agent has. One that is denied is neither offered nor run.

use serde::Deserialize;

use super::Tool;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    pub profile: Option<Profile>,
    pub allow: Option<Vec<String>>,
    pub also_allow: Vec<String>,
    pub deny: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    Minimal,
    Coding,
    Messaging,
    Full,
}

impl Policy {
    /// The agent's policy may choose another profile, and can otherwise only narrow this one.
    pub fn allows(&self, tool: Tool, agent: &Self) -> bool {
        let in_profile: &[&str] = match agent.profile.or(self.profile) {
            Some(Profile::Minimal) => &["session_status"],
            Some(Profile::Coding) => &["group:fs", "group:runtime", "group:sessions", "group:memory", "cron"],
            Some(Profile::Messaging) => {
                &["message", "sessions_list", "sessions_history", "sessions_send", "session_status"]
            }
            Some(Profile::Full) | None => &["*"],
        };
        let is_added = lists(&self.also_allow, tool) || lists(&agent.also_allow, tool);
        (lists(in_profile, tool) || is_added) && self.passes(tool) && agent.passes(tool)
    }

    fn passes(&self, tool: Tool) -> bool {
        let is_allowed = self.allow.as_ref().is_none_or(|allow| lists(allow, tool) || lists(&self.also_allow, tool));
        is_allowed && !lists(&self.deny, tool)
    }
}

fn lists(entries: &[impl AsRef<str>], tool: Tool) -> bool {
    entries.iter().map(|entry| entry.as_ref().trim().to_lowercase()).any(|entry| match entry.strip_prefix("group:") {
        Some(group) => group == "openclaw" || group == tool.group(),
        None => fits(&entry, tool.spec().name),
    })
}

/// With `*` for any run of characters.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(head)
        .is_some_and(|rest| (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|it| fits(tail, it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deny_wins_and_an_agent_cannot_undo_it() {
        let cases = [
            ("{}", "{}", "edit memory_get read write"),
            ("{deny: ['group:fs']}", "{alsoAllow: ['read']}", "memory_get"),
            ("{allow: ['READ', 'mem*_g*']}", "{}", "memory_get read"),
            ("{allow: []}", "{}", ""),
            ("{profile: 'minimal'}", "{alsoAllow: ['read']}", "read"),
            ("{profile: 'minimal'}", "{profile: 'coding', deny: ['write', 'edit']}", "memory_get read"),
        ];
        for (global, agent, expected) in cases {
            let [global, agent]: [Policy; 2] = [global, agent].map(|text| json5::from_str(text).unwrap());
            let tools = [Tool::Edit, Tool::MemoryGet, Tool::Read, Tool::Write].into_iter();
            let names: Vec<_> =
                tools.filter(|tool| global.allows(*tool, &agent)).map(|tool| tool.spec().name).collect();
            assert_eq!(names.join(" "), expected, "{global:?} {agent:?}");
        }
    }
}
