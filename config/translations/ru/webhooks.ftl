### Model-translated from the English.

from_webhook = От вебхука **{ $name }**:
webhook_unanswered = Не удалось обработать это событие от вебхука **{ $name }**, поэтому вот оно как есть:
webhook_has_no_chat = Я отклоняю события вебхука **{ $name }**: его чат мне неизвестен или не разрешён. Проверьте его `to` и отправьте /allow в том чате.
