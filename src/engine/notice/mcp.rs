//! Asks the owner to sign in to an MCP server.

notices! {
    area = "mcp";

    mcp_sign_in_needed(name: &str, command: &str);
    mcp_sign_in_lapsed(name: &str, command: &str);
}
