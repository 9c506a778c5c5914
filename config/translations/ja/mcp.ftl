### Model-translated from the English.

mcp_sign_in_needed = MCP サーバー { $name } へのサインインが必要です。私が動いているマシンで `{ $command }` を実行してください。
mcp_sign_in_lapsed = MCP サーバー { $name } へのサインインが失効したため、そのツールは使えません。私が動いているマシンで `{ $command }` を実行してください。
