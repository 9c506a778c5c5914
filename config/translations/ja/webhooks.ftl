### Model-translated from the English.

from_webhook = Webhook **{ $name }** から：
webhook_unanswered = Webhook **{ $name }** のこのイベントを処理できなかったため、届いたままお送りします：
webhook_has_no_chat = Webhook **{ $name }** の送り先のチャットが不明か、許可されていないため、イベントを拒否しています。`to` を確認し、そのチャットで /allow を送ってください。
