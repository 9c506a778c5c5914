//! Signs a bot in to an MCP server, as its owner would.

use pinchbot_fakes::mcp::approve;
use url::Url;

use super::{Bot, pty::Terminal};

impl Bot {
    /// Starts `pinchbot mcp login`, and approves the sign-in. Returns where the browser is sent.
    pub async fn begin_mcp_login(&self, server: &str) -> (Terminal, Url) {
        let mut terminal = self.at_terminal(&["mcp", "login", server]);
        terminal.expect("press Enter:").await;
        let shown = terminal.text();
        let address = shown.split_whitespace().find(|word| word.starts_with("http://")).unwrap();
        (terminal, approve(address).await)
    }

    /// The browser is on another machine, so its last address is pasted.
    pub async fn mcp_login(&self, server: &str) {
        let (mut terminal, redirect) = self.begin_mcp_login(server).await;
        terminal.type_line(redirect.as_str());
        assert!(terminal.wait_for_exit().await.success(), "{}", terminal.text());
    }
}
