in_quotes = “{ $name }”
channel_in_server = { $channel } in { $server }
direct_chat_with = the direct chat with { $name }
private_chat_of = the private chat of { $agent }
named_with_id = { $name } (id `{ $id }`)
