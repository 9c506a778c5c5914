### Model-translated from the English.

from_webhook = Du webhook **{ $name }** :
webhook_unanswered = Je n’ai pas pu traiter cet événement du webhook **{ $name }**, le voici donc tel quel :
webhook_has_no_chat = Je refuse les événements du webhook **{ $name }**, car je ne connais pas sa discussion ou n’y suis pas autorisé. Vérifie son `to` et envoie /allow dans cette discussion.
