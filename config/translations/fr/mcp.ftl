### Model-translated from the English.

mcp_sign_in_needed = Le serveur MCP { $name } demande que vous vous connectiez. Lancez `{ $command }` sur la machine où je tourne.
mcp_sign_in_lapsed = La connexion au serveur MCP { $name } a expiré, ses outils ne fonctionnent donc plus. Lancez `{ $command }` sur la machine où je tourne.
