### Model-translated from the English.

in_quotes = «{ $name }»
channel_in_server = { $channel } en { $server }
direct_chat_with = el chat directo con { $name }
private_chat_of = el chat privado de { $agent }
named_with_id = { $name } (id `{ $id }`)
