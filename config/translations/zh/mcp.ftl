### Model-translated from the English.

mcp_sign_in_needed = MCP 服务器 { $name } 需要你登录。请在运行我的机器上执行 `{ $command }`。
mcp_sign_in_lapsed = MCP 服务器 { $name } 的登录已失效，它的工具暂时无法使用。请在运行我的机器上执行 `{ $command }`。
