### Model-translated from the English.

claimed = Ahora eres mi propietario. Para usarme en un grupo, añádeme y envía /allow allí.
pairing_code = Solo hablo con las personas a las que mi propietario ha dado acceso. Tu código de vinculación es `{ $code }`, válido durante una hora, y tu id es `{ $person }`.
claim_hint = {" "}Si este bot es tuyo, envía el código de propiedad que mostró al arrancar.
paired = Ya tienes acceso. ¿Qué quieres contarme?
grant_usage = En un grupo, /allow admite a todos sus miembros y `/allow server` a todo el servidor. `/allow ID` admite a una persona o un chat por su id. /deny se usa igual, o se envía como respuesta a alguien.
room_allowed = Ahora todos pueden hablar conmigo aquí.
room_denied = Ahora nadie puede hablar conmigo aquí.
server_allowed = Ahora todos pueden hablar conmigo en este servidor.
server_denied = Ahora nadie puede hablar conmigo en este servidor.
id_allowed = { $who } tiene acceso.
id_allowed_in_groups = { $who } tiene acceso. Los chats directos siguen el dmPolicy de la configuración.
id_denied = { $who } ya no tiene acceso. `/allow { $id }` lo deshace.
off_in_config = La configuración me excluye de aquí con `{ $setting }`.
owner_stays = Ese es tu propio id, y un propietario siempre tiene acceso.
only_in_private = Envíame eso en nuestro chat directo.

yes_button = Permitir
no_button = Denegar
no_such_code = Ese código no existe o ha caducado.
too_many_requests = Hay muchas personas o grupos esperando acceso, así que he dejado de preguntar por más. /approve los enumera.
ask_about_person = { $who } quiere hablar conmigo. ¿Le doy acceso?
ask_about_room = Estoy en silencio en { $room }. ¿Pueden usarme todos allí?
ask_about_edit = Los grupos pueden leer este archivo. ¿Hago { $change }?
ask_about_tasks = Actúo por mi cuenta según este archivo, y acabo de leer texto de desconocidos. ¿Hago { $change }?
lapsed = La solicitud ({ $what }) ha quedado sin efecto, porque cambié mis archivos después de preguntar. No se ejecutó nada.
answered_before = Esto ya se resolvió antes, así que ahora no ha cambiado nada. { $outcome }
how_to_reverse = `/allow { $id }` y `/deny { $id }` siguen funcionando.
ask_about_relay = Otras personas lo verán. ¿Envío { $what }?
message_for = el mensaje para { $chat }
how_to_answer = `/approve { $code }` o `/approve { $code } deny`
change_to = el cambio en { $file }
allowed = Permitido: { $what }.
denied = Denegado: { $what }.
could_not = No pude hacer { $what }: { $why }.
nothing_to_approve = No hay nada esperando tu aprobación.
how_to_approve = Responde con `/approve CÓDIGO` o `/approve CÓDIGO deny`:
