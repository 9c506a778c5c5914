### Model-translated from the English.

in_quotes = „{ $name }“
channel_in_server = { $channel } in { $server }
direct_chat_with = { $name }, Direktchat
private_chat_of = privater Chat von { $agent }
named_with_id = { $name } (ID `{ $id }`)
