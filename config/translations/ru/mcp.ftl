### Model-translated from the English.

mcp_sign_in_needed = Для MCP-сервера { $name } нужно войти в учётную запись. Выполните `{ $command }` на машине, где я работаю.
mcp_sign_in_lapsed = Срок входа на MCP-сервер { $name } истёк, поэтому его инструменты не работают. Выполните `{ $command }` на машине, где я работаю.
