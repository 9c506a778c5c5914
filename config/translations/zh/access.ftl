### Model-translated from the English.

claimed = 你现在是我的主人了。想在群里用我，就把我加进群，再在群里发送 /allow。
pairing_code = 我只和主人允许的人聊天。你的配对码是 `{ $code }`，一小时内有效；你的 ID 是 `{ $person }`。
claim_hint = 如果这个机器人是你的，请发送它启动时显示的认领码。
paired = 已经通过了。想聊点什么？
grant_usage = 在群里发送 /allow 允许群内所有人，`/allow server` 允许整个服务器，`/allow ID` 按 ID 允许某个人或群。/deny 用法相同，也可以用来回复某人的消息。
room_allowed = 这里的所有人现在都可以和我聊天了。
room_denied = 我不再回应这里的任何人。
server_allowed = 这个服务器的所有人现在都可以和我聊天了。
server_denied = 我不再回应这个服务器的任何人。
id_allowed = 已允许 { $who }。
id_allowed_in_groups = 已允许 { $who }。私聊仍以配置中的 dmPolicy 为准。
id_denied = 已屏蔽 { $who }。发送 `/allow { $id }` 可以撤销。
off_in_config = 配置中的 `{ $setting }` 不允许我在这里发言。
owner_stays = 这是你自己的 ID，主人始终可以使用我。
only_in_private = 请在私聊里发给我。

yes_button = 允许
no_button = 拒绝
no_such_code = 这个代码不存在或已过期。
too_many_requests = 等待批准的人或群太多，新的请求我暂时不再询问。发送 /approve 查看列表。
ask_about_person = { $who } 想和我聊天，允许吗？
ask_about_room = 我在 { $room } 里保持沉默。允许那里的所有人使用我吗？
ask_about_edit = 群聊能看到这个文件。同意{ $change }吗？
ask_about_tasks = 我会按这个文件自行行动，而我刚读过外部内容。同意{ $change }吗？
lapsed = 关于 { $what } 的请求已失效，因为我在询问之后改动了文件。什么也没有执行。
answered_before = 这件事之前已有结果，这次没有任何改变。{ $outcome }
how_to_reverse = 仍可以使用 `/allow { $id }` 和 `/deny { $id }`。
ask_about_relay = 别人会看到这些内容。同意发送{ $what }吗？
message_for = 给 { $chat } 的消息
how_to_answer = `/approve { $code }` 或 `/approve { $code } deny`
change_to = 对 { $file } 的修改
allowed = 已允许：{ $what }。
denied = 已拒绝：{ $what }。
could_not = 没能完成{ $what }：{ $why }。
nothing_to_approve = 没有等待你批准的请求。
how_to_approve = 用 `/approve 代码` 或 `/approve 代码 deny` 答复：
