### Model-translated from the English.

from_webhook = Del webhook **{ $name }**:
webhook_unanswered = No pude procesar este evento del webhook **{ $name }**, así que aquí está tal como llegó:
webhook_has_no_chat = Estoy rechazando los eventos del webhook **{ $name }** porque no conozco su chat o no tengo permiso allí. Revisa su `to` y envía /allow en ese chat.
