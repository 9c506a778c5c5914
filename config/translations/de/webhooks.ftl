### Model-translated from the English.

from_webhook = Vom Webhook **{ $name }**:
webhook_unanswered = Ich konnte dieses Ereignis vom Webhook **{ $name }** nicht bearbeiten, deshalb hier unverändert:
webhook_has_no_chat = Ich lehne die Ereignisse des Webhooks **{ $name }** ab, weil ich seinen Chat nicht kenne oder dort nicht zugelassen bin. Prüfe sein `to` und sende /allow in diesem Chat.
