### Model-translated from the English.

in_quotes = “{ $name }”
channel_in_server = { $server } 的 { $channel }
direct_chat_with = 与{ $name }的私聊
private_chat_of = { $agent } 的主人私聊
named_with_id = { $name }（ID `{ $id }`）
