//! MCP servers and plugins.

use pinchbot_host::mcp::login_command;

use super::Draft;
use crate::import::tree::text_of;

impl Draft<'_> {
    /// Switches off the servers that Pinchbot cannot talk to, and names those that need the owner.
    pub(super) fn import_mcp_servers(&mut self) {
        for server in self.tree.find("mcp.servers.*") {
            if let Some(milliseconds) = self.tree.take(server.and("requestTimeoutMs")).and_then(|it| it.as_f64()) {
                self.tree.fill(server.and("timeoutSeconds"), milliseconds / 1000.0);
            }
            if self.tree.get(server.and("auth")) != "oauth" {
                // OpenClaw ignores the block then, and Pinchbot refuses it.
                self.tree.take(server.and("oauth"));
            }
            let block = self.tree.get(&server).clone();
            let transport = text_of(&block["transport"]).or(text_of(&block["type"]));
            let Some(url) = text_of(&block["url"]).filter(|_| block["enabled"] != false) else { continue };
            let is_sse = transport.as_ref().map_or(url.trim_end_matches('/').ends_with("/sse"), |it| it == "sse");
            if block["auth"] == "oauth" && !is_sse {
                let why = format!("its OAuth sign-in is not imported; run `{}`", login_command(server.name()));
                self.report.check.add(server.and("auth"), why);
            }
            if is_sse {
                let why = "Pinchbot lacks the old SSE transport; give the server's streamable HTTP address, often /mcp";
                self.switch_off(server.and("enabled"), false, why);
            } else if transport.is_none() {
                let why = "OpenClaw spoke SSE to it, and Pinchbot speaks streamable HTTP; `pinchbot tools` tries it";
                self.report.check.add(server, why);
            }
        }
    }

    /// Names each plugin, since one of them may have been the assistant's memory or its search.
    pub(super) fn leave_plugins(&mut self) {
        for plugin in self.tree.find("plugins.entries.*") {
            let is_in_use_here = self.tree.get("tools.web.search.provider") == plugin.name();
            if self.tree.get(plugin.and("enabled")) != false && !is_in_use_here {
                self.report.left.add(format!("plugin {}", plugin.name()), "Pinchbot runs no plugins");
            }
        }
        let memory = text_of(self.tree.get("plugins.slots.memory"));
        if let Some(name) = memory.filter(|name| !["memory-core", "none"].contains(&name.as_str())) {
            let why = "what it stored is not imported; only your Markdown notes and conversations are searched here";
            self.report.check.add(format!("the memory plugin {name}"), why);
        }
        self.tree.take("plugins");
    }
}
