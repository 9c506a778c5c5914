### Model-translated from the English.

mcp_sign_in_needed = El servidor MCP { $name } necesita que inicies sesión. Ejecuta `{ $command }` en la máquina donde funciono.
mcp_sign_in_lapsed = La sesión en el servidor MCP { $name } ha caducado, así que sus herramientas no funcionan. Ejecuta `{ $command }` en la máquina donde funciono.
