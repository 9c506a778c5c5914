mcp_sign_in_needed = The MCP server { $name } needs you to sign in. Run `{ $command }` on the machine that I run on.
mcp_sign_in_lapsed = The sign-in to the MCP server { $name } has lapsed, so its tools do not work. Run `{ $command }` on the machine that I run on.
