### Model-translated from the English.

from_webhook = Do webhook **{ $name }**:
webhook_unanswered = Não consegui processar este evento do webhook **{ $name }**, então aqui está como chegou:
webhook_has_no_chat = Estou recusando os eventos do webhook **{ $name }** porque não conheço o chat dele ou não tenho permissão lá. Confira o `to` dele e envie /allow nesse chat.
