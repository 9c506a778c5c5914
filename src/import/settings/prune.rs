//! Takes out what our settings' types refuse. Where that was a limit, what it limited is switched off instead.

use anyhow::{Result, bail};
use pinchbot_base::{env::Env, ids::Id};
use pinchbot_engine::{
    config::{Misfit, misfit},
    tool_policy::{Layer, Policies, Policy},
    tools,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, NO_SUCH_SETTING};
use crate::import::tree::{Key, Tree, fields, items, text_of};

/// A key with one of these in its name is taken for a limit, since new releases bring keys that are not known here.
const LIMIT_KEYWORDS: &str = "allow deny policy only require filter tools security exclude restrict permission agentid";
/// These keys look like limits, but on something that Pinchbot does not have or never does.
const NOT_LIMITS: &str = "errorPolicy execApprovals capabilities commands voice threadBindings agentComponents \
    heartbeat fs links media agentToAgent loopDetection codeMode toolSearch inlineButtons mentionPatterns sessionToolsVisibility";
/// The tools that each section under `tools` is about.
const SECTIONS: [(&str, &str); 5] = [
    ("subagents", "sessions_spawn"),
    ("sessions_spawn", "sessions_spawn"),
    ("message", "message"),
    ("sessions", "group:sessions"),
    ("web", "group:web"),
];
const SANDBOX_DENY: &str = "sandbox.tools.deny";

impl Draft<'_> {
    pub(super) fn prune(&mut self, env: &Env) -> Result<()> {
        while let Some(Misfit { key, problem, is_unknown }) = misfit(&self.tree.0, env) {
            let key = Key(key);
            let is_about_access = matches!(key.parts()[..], [] | ["channels" | "commands", ..]) || key.0.len() == 1;
            let value = self.tree.take(&key).filter(|_| is_unknown || !is_about_access || is_tool_name(&key));
            let Some(value) = value else { bail!("OpenClaw's config is damaged at {key}: {problem}") };
            let why = if is_unknown { NO_SUCH_SETTING } else { &problem };
            let is_limit = if is_unknown { is_limit(key.name(), &value) } else { !is_tool_name(&key) };
            let is_in_match = matches!(key.parts()[..], ["bindings", _, "match" | "type" | "acp", ..]);
            let done = if is_limit || is_in_match { self.disable(&key, &value) } else { None };
            match done {
                Some(done) => self.report.check.add(key, format!("{why}, so {done}")),
                None => self.report.left.add(key, why),
            }
        }
        Ok(())
    }

    /// Switches off whatever the dropped key restricted, and says what was done. Returns `None` if it restricted
    /// nothing.
    fn disable(&mut self, key: &Key, value: &Value) -> Option<String> {
        if let Some(rule) = self.tree.rules().into_iter().rfind(|rule| key.is_under(rule)) {
            if key.name() == "toolsBySender" {
                return self.deny(&rule.and("tools.deny"), fields(value).map(|(_, policy)| policy));
            }
            self.tree.put(rule.and("enabled"), false);
            return Some(format!("{rule} is switched off"));
        }
        if let Some(account) = self.tree.accounts().into_iter().rfind(|account| key.is_under(account)) {
            let policies = if key.name() == "direct" { &["dmPolicy"][..] } else { &["dmPolicy", "groupPolicy"] };
            self.disable_account(&account, policies);
            return Some(format!("{account} has {} \"disabled\"", policies.join(" and ")));
        }
        let (place, setting) = match key.parts()[..] {
            ["tools", ..] => return self.disable_tools(&key.first(1), key, value),
            ["agents", "list", _, "tools", ..] => return self.disable_tools(&key.first(4), key, value),
            ["browser", ..] => (Key::from("browser.enabled"), json!(false)),
            ["agents", "defaults", "sandbox", name, ..] if name != "mode" => {
                return Some(self.deny_in_sandbox(&Key::from("tools"), limited_by(name)));
            }
            ["agents", "list", _, "sandbox", name, ..] if name != "mode" => {
                return Some(self.deny_in_sandbox(&key.first(3).and("tools"), limited_by(name)));
            }
            ["agents", "defaults", "sandbox", ..] => (Key::from("tools.exec.security"), json!("deny")),
            ["agents", "list", _, "sandbox", ..] => (key.first(3).and("tools.exec.security"), json!("deny")),
            ["mcp", "servers", _, _, ..] => (key.first(3).and("enabled"), json!(false)),
            ["bindings", _, _, ..] => return self.tree.take(key.first(2)).map(|_| "the binding is left out".into()),
            ["agents", .., "heartbeat", "directPolicy"] if value != "allow" => {
                (key.parent().and("target"), json!("none"))
            }
            _ => return None,
        };
        let done = format!("{place} is {setting}");
        self.tree.put(place, setting);
        Some(done)
    }

    fn disable_tools(&mut self, tools: &Key, key: &Key, value: &Value) -> Option<String> {
        let (place, setting) = match key.parts()[tools.0.len()..] {
            ["exec", "allowlist", ..] | ["media", ..] | ["web", "search", ..] => return None,
            ["exec", ..] => (tools.and("exec.security"), json!("deny")),
            ["elevated", ..] => (tools.and("elevated.enabled"), json!(false)),
            ["toolsBySender"] => return self.deny_by_sender(tools, value),
            ["sandbox", ..] => return Some(self.deny_in_sandbox(tools, "*")),
            ref parts => match SECTIONS.iter().find(|(section, _)| parts.first() == Some(section)) {
                Some((_, tool)) => return self.deny(&tools.and("deny"), [&json!({"deny": [tool]})]),
                None => (tools.and("deny"), json!(["*"])),
            },
        };
        let done = format!("{place} is {setting}");
        self.tree.put(place, setting);
        Some(done)
    }

    /// Denies a tool in the sessions that `sandbox.mode` names. An agent's list takes the place of the global one.
    fn deny_in_sandbox(&mut self, tools: &Key, tool: &str) -> String {
        let list = tools.and(SANDBOX_DENY);
        let global = Key::from("tools").and(SANDBOX_DENY);
        if list == global {
            for own in self.tree.find(&format!("agents.list.*.tools.{SANDBOX_DENY}")) {
                self.tree.add(own, [tool]);
            }
        } else if !self.tree.has(&list) {
            self.tree.add(&list, items(self.tree.get(global)).to_vec());
        }
        self.tree.add(&list, [tool]);
        format!("{list} has {tool}")
    }

    /// Rooms lose what was withheld from any sender. The owner loses only what was withheld from them.
    fn deny_by_sender(&mut self, tools: &Key, by_sender: &Value) -> Option<String> {
        let owners = items(self.tree.get("commands.ownerAllowFrom")).iter().filter_map(text_of);
        let mut of_owner: Vec<_> = owners.filter_map(|id| policy_naming(&Id::parse(&id), by_sender)).collect();
        if of_owner.is_empty() {
            of_owner.extend(by_sender.get("*"));
        }
        let everywhere = self.deny(&tools.and("deny"), of_owner);
        let in_rooms = self.deny(&tools.and("rooms.deny"), fields(by_sender).map(|(_, policy)| policy));
        everywhere.into_iter().chain(in_rooms).reduce(|one, other| format!("{one}, and {other}"))
    }

    /// Adds to a list of denied tools what any of these policies withheld.
    fn deny<'a>(&mut self, list: &Key, policies: impl IntoIterator<Item = &'a Value>) -> Option<String> {
        let mut denied = Tree(Value::Null);
        policies.into_iter().for_each(|policy| denied.add("names", withheld_by(policy)));
        let names: Vec<_> = denied.get("names").as_array()?.iter().filter_map(Value::as_str).collect();
        self.tree.add(list, names.iter().copied());
        Some(format!("{list} has {}", names.join(", ")))
    }
}

/// The tools that a key under `sandbox` is about.
fn limited_by(name: &str) -> &'static str {
    if name == "browser" { "browser" } else { "group:runtime" }
}

/// The entry of `toolsBySender` for this id. The keys are tried in OpenClaw's order.
fn policy_naming<'a>(id: &Id, by_sender: &'a Value) -> Option<&'a Value> {
    let on_platform = id.platform.as_ref().map(|platform| format!("channel:{platform}:{}", id.value));
    let mut keys = on_platform.into_iter().chain([format!("id:{}", id.value), id.value.clone()]);
    keys.find_map(|key| by_sender.get(key))
}

fn withheld_by(written: &Value) -> Vec<Value> {
    let mut names = written["deny"].as_array().cloned().unwrap_or_default();
    if written["allow"].as_array().is_some_and(|allow| !allow.is_empty() && !allow.contains(&"*".into())) {
        let Ok(policy) = Policy::deserialize(written) else { return vec!["*".into()] };
        let policies = Policies { layers: vec![(Layer::Global, policy)], ..Policies::default() };
        let withheld = tools::ALL.iter().filter(|tool| policies.check(tool.subject()).is_err());
        names.extend(withheld.map(|tool| tool.name).chain(["group:plugins"]).map(Value::from));
    }
    names
}

/// Whether the key is an entry in a list of tools. An unknown name there neither grants nor withholds anything.
fn is_tool_name(key: &Key) -> bool {
    matches!(key.parts()[..], [.., "allow" | "alsoAllow" | "deny", _])
}

fn is_limit(name: &str, value: &Value) -> bool {
    let lower = name.to_lowercase();
    let is_off = |(_, chat): (&String, &Value)| chat["enabled"] == false;
    !NOT_LIMITS.split_whitespace().any(|known| known == name)
        && !lower.starts_with("dangerously")
        && (LIMIT_KEYWORDS.split(' ').any(|sign| lower.contains(sign))
            || fields(value).any(|(name, value)| is_limit(name, value))
            || (name == "direct" && fields(value).any(is_off)))
}
