from_webhook = From the webhook **{ $name }**:
webhook_unanswered = I couldn't work on this event from the webhook **{ $name }**, so here it is as it came:
webhook_has_no_chat = I'm refusing the events of the webhook **{ $name }**, because I don't know its chat or am not allowed there. Check its `to`, and send /allow in that chat.
