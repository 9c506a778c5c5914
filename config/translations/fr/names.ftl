### Model-translated from the English.

in_quotes = « { $name } »
channel_in_server = { $channel } sur { $server }
direct_chat_with = la discussion privée avec { $name }
private_chat_of = la discussion privée de { $agent }
named_with_id = { $name } (id `{ $id }`)
