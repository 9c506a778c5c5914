### Model-translated from the English.

in_quotes = «{ $name }»
channel_in_server = { $channel } на сервере { $server }
direct_chat_with = { $name }, личный чат
private_chat_of = личный чат агента { $agent }
named_with_id = { $name } (id `{ $id }`)
