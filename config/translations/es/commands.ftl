### Model-translated from the English.

hello_from = Hola, soy { $name }. ¿En qué puedo ayudarte?
hello = Hola. ¿En qué puedo ayudarte?
fresh = Empezamos de nuevo, con `{ $model }`.
stopped = Detenido.
nothing_to_stop = No hay nada tuyo en marcha.
no_subagents = No hay ningún subagente en marcha.
subagents_usage = No tienes en marcha ese subagente. Usa `/subagents`, `/subagents stop NÚMERO` o `/subagents steer NÚMERO TEXTO`.
steered = Transmitido.
not_a_command = Pinchbot no tiene `/{ $name }`. /help enumera sus comandos.
skills_heading = Habilidades:
no_such_skill = Esa habilidad no existe aquí. /help las enumera.

setting_is = `/{ $name }` ahora es `{ $value }`.
setting_usage = `/{ $name }` es `{ $value }`. Puede ser { $choices }.
only_in_groups = Ese ajuste es para grupos.
models_heading = Elige con `/model NÚMERO`, o vuelve al habitual con `/model default`:
model_in_use = Este chat usa `{ $model }`.
models_are_listed_in_private = Este chat usa `{ $model }`. Cámbialo con `/model NOMBRE`. /models en nuestro chat directo enumera las opciones.
model_not_allowed = Ese modelo no está en la lista de este chat.
model_not_listed = Ese modelo no está en la lista. /models la muestra.

forget_room = Esto borra para siempre todo lo que tengo de este chat: su historial, su memoria, sus archivos, sus tareas, sus solicitudes de aprobación y las respuestas sin enviar. Envía `/forget yes` antes de cinco minutos para continuar.
forget_private = Esto borra para siempre: el historial de nuestro chat, sus imágenes, los archivos de `received/`, las páginas del lienzo, las solicitudes de aprobación, las respuestas sin enviar, el registro de tareas pasadas y las versiones anteriores de mis archivos, por lo que no se podrá deshacer ningún cambio hecho hasta ahora. Se conservan MEMORY.md, las notas diarias, el resto del espacio de trabajo y las tareas programadas. Envía `/forget yes` antes de cinco minutos para continuar.
not_forgotten = No pude borrarlo todo: { $why }. Envía /forget para intentarlo de nuevo.
forgotten = Olvidado.

status_model = Modelo: `{ $model }`, razonamiento { $thinking }
status_context = Contexto: unos { $used } de { $window } tokens, con { $messages } { $messages ->
        [one] mensaje
       *[other] mensajes
    }
status_queue = En espera: { $waiting }, modo de cola { $mode }
status_no_jobs = Tareas: ninguna
status_jobs = Tareas: { $all }, con { $in_rooms } de otros chats. Pídeme la lista, o ejecuta `{ $command }`.
status_private = Este chat es privado: aquí tengo todos mis archivos.
status_shared = Este chat es compartido: aquí no tengo ningún archivo privado.
skills_left_out = { $count } { $count ->
        [one] habilidad no cabe
       *[other] habilidades no caben
    } en el prompt.
context_heading = En qué se usa, más o menos, la ventana de { $window } tokens:

usage_here = Este chat
usage_everywhere = Todos los chats
usage_today = hoy
usage_month = 30 días
usage_calls = { $calls } { $calls ->
        [one] llamada
       *[other] llamadas
    }

you_are = Eres `{ $id }`
in_chat = en el chat `{ $id }`
in_thread = hilo `{ $id }`
on_server = en el servidor `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = instrucciones
context_tools = herramientas
context_not_whole = { $file } (incompleto)
context_conversation = conversación
context_free = libre antes de compactar

usage_by_model = Hoy, por modelo
usage_by_cause = Hoy, por causa
usage_by_chat = Hoy, por chat

usage_cause = { $cause ->
        [chat] chat
        [compaction] compactación
        [boot] arranque
        [heartbeat] revisión periódica
        [job] tarea
        [subagent] subagente
        [upkeep] mantenimiento de la memoria
        [webhook] webhook
       *[other] { $cause }
    }
