### Model-translated from the English.

mcp_sign_in_needed = O servidor MCP { $name } precisa que você faça login. Execute `{ $command }` na máquina em que estou rodando.
mcp_sign_in_lapsed = O login no servidor MCP { $name } expirou, por isso as ferramentas dele não funcionam. Execute `{ $command }` na máquina em que estou rodando.
