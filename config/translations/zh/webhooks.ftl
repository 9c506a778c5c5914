### Model-translated from the English.

from_webhook = 来自 Webhook **{ $name }**：
webhook_unanswered = 我没能处理 Webhook **{ $name }** 的这个事件，原样转给你：
webhook_has_no_chat = 我正在拒收 Webhook **{ $name }** 的事件，因为我不认识它的聊天，或者在那里未获允许。请检查它的 `to`，并在那个聊天里发送 /allow。
