### Model-translated from the English.

queue_full = Hay { $max } { $max ->
        [one] mensaje
       *[other] mensajes
    } en espera aquí, así que omito los nuevos hasta ponerme al día.
too_fast = Eso es más de { $max } { $max ->
        [one] petición
       *[other] peticiones
    } en un minuto. Espera un poco y vuelve a preguntar.
too_many_steps = Me detuve tras { $max } { $max ->
        [one] paso
       *[other] pasos
    } sin terminar. Dime si debo seguir.
going_in_circles = Repetía los mismos pasos, así que me detuve. Dime cómo seguir.
calls_cut_short = Mis pasos superaban una y otra vez el límite del modelo para una respuesta, así que me detuve. Prueba a pedir menos cada vez.
cut_short = *(Cortado en el límite del modelo para una respuesta.)*
parked = Ahora no puedo conectar con mi modelo, pero seguiré intentándolo y responderé cuando vuelva.
no_answer = Lo siento, no obtuve respuesta de mi modelo.
it_said = { $model } { $diagnosis }. Dijo: { $detail }
file_cut = `{ $name }` es demasiado largo para el prompt, así que se omite su parte central.
file_unreadable = `{ $name }` se queda fuera del prompt: { $why }.
room_memory_refused = El proveedor de mi modelo rechaza las notas de este chat, así que sigo sin ROOM.md.
history_refused = El proveedor de mi modelo rechaza nuestra conversación anterior, así que sigo sin ella.
changed_itself = Cambié `{ $file }`. `pinchbot workspace undo { $revision }` lo deshace.
renamed = Ahora me llamo { $name }. `pinchbot workspace undo { $revision }` lo deshace.
wakes_on = En los grupos ahora respondo a: { $words }
compacted = He compactado la conversación de unos { $before } tokens a { $after }.
job_paused = He pausado la tarea { $id }, que falló { $failures } { $failures ->
        [one] vez
       *[other] veces seguidas
    }: { $why }. `pinchbot cron update { $id } --enabled true` la reanuda.
reminder_is_late = *(Llega con retraso. Estaba previsto para: { $due }.)*
private_reminder_refused = Es la hora de tu recordatorio, pero no puedo escribirte en privado. Envíame un mensaje directo para que pueda la próxima vez.
heartbeat_failed = Falló una revisión periódica, así que lo intentaré con menos frecuencia hasta que una funcione. { $why }
listening_rests = Se ha usado la mitad del presupuesto de hoy, así que hasta mañana solo respondo si me hablan.
timed_out = Se agotó el tiempo.
nothing_to_compact = Aún no hay nada que compactar.
not_compacted = No obtuve un resumen, así que la conversación sigue como estaba.
tokens_used = { $input } tokens de entrada ({ $cached } en caché), { $output } de salida

speaker_user = Usuario
speaker_me = Yo

guest_budget_spent = Has agotado tu presupuesto de hoy. Se renueva mañana.
chat_budget_spent = El presupuesto de hoy para este chat se ha agotado. Se renueva mañana.
unattended_budget_spent = Las tareas, las revisiones periódicas y los subagentes han agotado su presupuesto diario y descansan hasta mañana. `pinchbot usage` muestra en qué se fue, y lo fija `unattended` en `limits.dailyTokens` o `limits.dailyDollars`.
owner_budget_spent = Tu presupuesto diario se ha agotado. Se renueva mañana, o puedes subir `owner` en `limits.dailyTokens` o `limits.dailyDollars`.
guests_refused = Hoy ya no atiendo a los invitados de { $chat }: el presupuesto diario `{ $key }` de `limits` se ha agotado.

model_bad_key = rechazó la clave de API, así que pon una nueva y reiníciame
model_no_credit = se quedó sin crédito o superó su límite de gasto
model_overflow = no tiene sitio para el prompt; pon en `agents.defaults.contextTokens` el tamaño de su ventana
model_out_of_reach = siguió inaccesible, así que he desistido de ese mensaje
model_output_limit = llegó a su límite para una respuesta antes de tenerla; puede ayudar un nivel de /think más bajo, o un `maxTokens` más alto para ese modelo
model_gave_nothing = no dio respuesta; si sigue así, /new puede ayudar
