### Model-translated from the English.

in_quotes = “{ $name }”
channel_in_server = { $channel } em { $server }
direct_chat_with = chat direto com { $name }
private_chat_of = chat privado de { $agent }
named_with_id = { $name } (id `{ $id }`)
