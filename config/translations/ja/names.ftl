### Model-translated from the English.

in_quotes = 「{ $name }」
channel_in_server = { $server } の { $channel }
direct_chat_with = { $name }との個別チャット
private_chat_of = { $agent } のプライベートチャット
named_with_id = { $name }（ID `{ $id }`）
