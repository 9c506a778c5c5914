### Model-translated from the English.

mcp_sign_in_needed = Der MCP-Server { $name } braucht deine Anmeldung. Führe `{ $command }` auf dem Rechner aus, auf dem ich laufe.
mcp_sign_in_lapsed = Die Anmeldung beim MCP-Server { $name } ist abgelaufen, daher funktionieren seine Werkzeuge nicht. Führe `{ $command }` auf dem Rechner aus, auf dem ich laufe.
