//! Settings that read the same in both programs, but would let more people in or more tools run here.

use anyhow::Result;
use pinchbot_base::ids::Id;
use pinchbot_common::is_number;
use pinchbot_engine::config::DEFAULT_ACCOUNT;
use serde_json::Value;

use super::{Draft, NO_SUCH_SETTING};
use crate::import::{
    Owners,
    disk::read_json,
    tree::{Key, fields, items, text_of},
};

/// The settings that limit commands, each with its values from the strictest to the loosest.
const EXEC_LIMITS: [(&str, [&str; 3]); 2] =
    [("security", ["deny", "allowlist", "full"]), ("ask", ["always", "on-miss", "off"])];
/// The index, among those values, of the one that applies if the config has none.
const DEFAULT_RANK: usize = 1;

const WITHHELD_IN_A_CONTAINER: [&str; 4] = ["browser", "cron", "web_fetch", "web_search"];
const SANDBOX_GRANTS: &str = "tools.sandbox.tools.allow.* tools.sandbox.tools.alsoAllow.*";

impl Draft<'_> {
    pub(super) fn name_owners(&mut self, owners: &Owners) {
        let before = self.tree.take("commands.ownerAllowFrom").unwrap_or_default();
        for id in items(&before).iter().filter_map(text_of).filter(|id| !owners.may_include(&Id::parse(id))) {
            self.report
                .left
                .add(format!("commands.ownerAllowFrom {id}"), "only the ids that you named are the owner's");
        }
        self.tree.add("commands.ownerAllowFrom", owners.written());
    }

    pub(super) fn narrow_rooms(&mut self) {
        let accounts = self.tree.accounts();
        let rules = self.tree.rules();
        let lists = "allowFrom.* groupAllowFrom.* dm.allowFrom.* users.* roles.*";
        for key in self.tree.find_in(&[accounts, rules.clone()].concat(), lists) {
            if let Some(name) = text_of(self.tree.get(&key)).filter(|id| Id::parse(id).is_name(is_number)) {
                let why = "a name admits no one here: put the id in its place, which /whoami shows";
                self.report.check.add(format!("{} {name}", key.parent()), why);
            }
        }
        for rule in rules.iter().filter(|rule| Id::parse(rule.name()).is_name(is_number)) {
            self.report.check.add(rule, "a rule under a name covers no room here: put the id in its place");
            let wildcard = rule.parent().child("*");
            if self.tree.has(&wildcard) {
                self.tree.put(wildcard.and("enabled"), false);
                self.report.check.add(wildcard, "switched off, or it would cover the rooms whose rules go by name");
            }
        }
        if self.source.is_february_release {
            self.keep_listed_groups_closed();
        }
        self.apply_send_policy();
    }

    /// Keeps a bot quiet whose plain answers OpenClaw did not post in groups.
    pub(super) fn keep_lurking(&mut self) {
        let setting = "messages.groupChat.unmentionedInbound";
        let modes = self.tree.find("messages.groupChat.visibleReplies messages.visibleReplies");
        if modes.first().is_some_and(|key| self.tree.get(key) == "message_tool") {
            self.tree.put(setting, "room_event");
        }
        let blocks = self.tree.find(&format!("{setting} agents.list.*.groupChat.unmentionedInbound"));
        for key in blocks.into_iter().filter(|key| self.tree.get(key) != "user_request").collect::<Vec<_>>() {
            self.tree.put(&key, "room_event");
            let why = "where no mention is required, the bot looks at the talk after each lull, and speaks unasked \
                only through the message tool, up to six times an hour; `requireMention: true` keeps it silent";
            self.report.check.add(key, why);
        }
    }

    /// Disables the chats in which `sendPolicy` forbade answers. Only a rule's platform and kind of chat are
    /// considered.
    fn apply_send_policy(&mut self) {
        let Some(policy) = self.tree.take("session.sendPolicy") else { return };
        self.report.left.add("session.sendPolicy", NO_SUCH_SETTING);
        let denials =
            items(&policy["rules"]).iter().filter(|rule| rule["action"] != "allow").map(|rule| &rule["match"]);
        for wanted in denials.chain((policy["default"] == "deny").then_some(&Value::Null)) {
            let policies: &[&str] = match wanted["chatType"].as_str() {
                Some("direct" | "dm") => &["dmPolicy"],
                Some(_) => &["groupPolicy"],
                None if wanted["keyPrefix"].as_str().is_some_and(|start| start.starts_with("cron:")) => continue,
                None => &["dmPolicy", "groupPolicy"],
            };
            let is_meant = |key: &Key| text_of(&wanted["channel"]).is_none_or(|it| it.eq_ignore_ascii_case(key.name()));
            for platform in self.tree.accounts().into_iter().filter(|key| key.0.len() == 2 && is_meant(key)) {
                self.disable_account(&platform, policies);
                let why = format!("sendPolicy denied chats there, so it has {} \"disabled\"", policies.join(" and "));
                self.report.check.add(platform, why);
            }
        }
    }

    /// With no list of senders, a group that is listed by id admits everyone in Pinchbot. In OpenClaw's releases of
    /// February 2026 it admitted no one.
    fn keep_listed_groups_closed(&mut self) {
        for account in self.tree.accounts() {
            let tree = &self.tree;
            let platform = account.first(2);
            let own = |name: &str| Some(tree.get(account.and(name))).filter(|it| !it.is_null());
            let setting = |name: &str| own(name).unwrap_or(tree.get(platform.and(name)));
            let policy = text_of(setting("groupPolicy")).or(text_of(tree.get("channels.defaults.groupPolicy")));
            let is_at_risk = policy.is_none_or(|policy| policy == "allowlist")
                && fields(setting("groups")).any(|(id, _)| id != "*")
                && setting("groupAllowFrom").is_null()
                && items(setting("allowFrom")).is_empty();
            // In the platform's block, the empty list would also apply to accounts that list senders of their own.
            let has_others = account == platform && tree.has(platform.and("accounts"));
            let place = if has_others { platform.and("accounts").child(DEFAULT_ACCOUNT) } else { account.clone() };
            if is_at_risk && !(has_others && tree.has(&place)) {
                self.tree.put(place.and("groupAllowFrom"), Vec::<Value>::new());
                let why = "no senders were listed, so only you are heard in its groups; /allow there admits everyone";
                self.report.check.add(account, why);
            }
        }
    }

    /// Sets these policies to "disabled" throughout an account. The owner's direct chat stays open regardless.
    pub(super) fn disable_account(&mut self, account: &Key, policies: &[&str]) {
        let within = [self.tree.accounts(), self.tree.rules()].concat();
        for policy in policies {
            let own = within.iter().filter(|key| key.is_under(account) && self.tree.has(key.child(policy)));
            for block in own.chain([account]).collect::<Vec<_>>() {
                self.tree.put(block.child(policy), "disabled");
            }
        }
    }

    pub(super) fn narrow_tools(&mut self) {
        let tree = &mut self.tree;
        let own = tree.find("tools agents.list.*.tools");
        let policies = [tree.find_in(&own, "byProvider.*"), tree.find_in(&tree.rules(), "tools"), own].concat();
        for policy in policies {
            // In OpenClaw, an empty list set no limit.
            if tree.get(policy.and("allow")).as_array().is_some_and(Vec::is_empty) {
                tree.take(policy.and("allow"));
            }
            let added = [tree.get("tools.alsoAllow"), tree.get(policy.and("alsoAllow"))].map(Value::to_string).concat();
            if self.source.is_february_release && tree.get(policy.and("profile")) == "coding" && !added.contains("web")
            {
                tree.add(policy.and("deny"), ["group:web"]);
                self.report.changed.add(policy.and("deny"), "has group:web, which your coding profile did not include");
            }
        }
    }

    /// Denies the tools that OpenClaw's container restricted, since Pinchbot's sandbox restricts only commands.
    pub(super) fn keep_containers_limits(&mut self) {
        for agent in self.tree.find("agents.list.*") {
            let blocks = [agent.and("sandbox"), Key::from("agents.defaults.sandbox")];
            let setting = |name| blocks.iter().find_map(|block| text_of(self.tree.get(block.child(name))));
            let has_lists = self.tree.has("tools.sandbox.tools") || self.tree.has(agent.and("tools.sandbox.tools"));
            if has_lists && setting("mode").is_some_and(|mode| mode == "non-main") {
                let why = "it limits rooms, subagents and all jobs, your own too, and leaves your chats alone";
                self.report.check.add("tools.sandbox", why);
            }
            if setting("mode").is_none_or(|mode| mode != "all") {
                continue;
            }
            let lists = self.tree.find_in(&[Key::default(), agent.clone()], SANDBOX_GRANTS);
            let is_granted = |tool: &str| lists.iter().any(|entry| self.tree.get(entry) == tool);
            let mut denied: Vec<_> = WITHHELD_IN_A_CONTAINER.into_iter().filter(|tool| !is_granted(tool)).collect();
            if setting("workspaceAccess").is_none_or(|access| access != "rw") {
                denied.extend(["write", "edit", "apply_patch"]);
            }
            let why = format!("has {}, as it ran in a container", denied.join(", "));
            self.report.check.add(agent.and("tools.deny"), why);
            self.tree.add(agent.and("tools.deny"), denied);
        }
    }

    /// Imports the approvals of commands. As in OpenClaw, the stricter of the config and the approvals file applies.
    pub(super) async fn import_exec_approvals(&mut self) -> Result<()> {
        let mut approvals = self.source.tables.json("SELECT raw_json FROM exec_approvals_config").await?;
        if approvals.is_null() {
            approvals = read_json(&self.source.folder.join("exec-approvals.json"))?;
        }
        for agent in self.tree.find("agents.list.*") {
            let exec = agent.and("tools.exec");
            let id = text_of(self.tree.get(agent.and("id"))).unwrap_or_default();
            let layers = [&approvals["agents"][&id], &approvals["agents"]["*"], &approvals["defaults"]];
            for (name, values) in EXEC_LIMITS {
                let rank = |value: &Value| values.iter().position(|it| value == it);
                let configured = [exec.child(name), Key::from("tools.exec").child(name)];
                let configured = configured.iter().find_map(|key| rank(self.tree.get(key))).unwrap_or(DEFAULT_RANK);
                if let Some(stricter) = layers.iter().find_map(|it| rank(&it[name])).filter(|it| *it < configured) {
                    self.tree.put(exec.child(name), values[stricter]);
                }
            }
            for entry in layers.iter().flat_map(|layer| items(&layer["allowlist"])) {
                let Some(program) = text_of(&entry["pattern"]).or(text_of(entry)) else { continue };
                if entry["argPattern"].is_null() && !program.starts_with('=') {
                    self.tree.add(exec.and("allowlist"), [program]);
                } else {
                    let why = "it was approved for some arguments only, and here a program is approved for all";
                    self.report.left.add(format!("approval of {program}"), why);
                }
            }
        }
        Ok(())
    }
}
