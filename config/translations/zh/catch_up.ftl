### Model-translated from the English.

catch_up_usage = 请单独发送 `/catchup`，或加上要回顾多久，例如 `/catchup 2d` 或 `/catchup 昨天`。
nothing_new = 没有新消息。想看更早的内容，可以加上不超过一周的时长，例如 `/catchup 2d`。
at_most_a_week = *（最多只回顾一周。）*
messages_left_out = *（{ $all } 条消息中有 { $count } 条没有包含在这份摘要里。）*
rooms_left_out = *（还有 { $count } 个聊天有新消息，单独发送 `/catchup` 可以接着看还没看过的。）*
