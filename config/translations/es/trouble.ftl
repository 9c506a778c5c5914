### Model-translated from the English.

set_aside = Lo siento, ese mensaje me hace fallar una y otra vez, así que lo he apartado.
set_aside_in = Un mensaje en { $chat } me hizo fallar tres veces, así que lo he apartado. Es el número { $id } en `pinchbot why`.
unreadable_event = Fallé tres veces al recibir algo que envió { $account }, así que lo he omitido. El registro tiene más detalles.
step_failed = Lo siento, algo salió mal por mi parte, así que he apartado ese mensaje.
message_given_up = Un mensaje me fallaba una y otra vez, así que lo he apartado. Es el número { $id } en `pinchbot why`: { $why }
part_given_up = Un mensaje para { $chat } me fallaba una y otra vez, así que lo he apartado sin enviarlo: { $why }
job_given_up = He pausado la tarea { $id }, que no puedo iniciar: { $why }
message_damaged = Lo siento, un mensaje de este chat se dañó en mi almacenamiento, así que falta una respuesta o está incompleta.
rows_damaged = No puedo leer estas filas de mi base de datos, así que las he apartado y sigo sin ellas: { $rows }. `pinchbot doctor` tiene más detalles.
more_rows = y { $count } más
grant_damaged = Una fila de `grants` es una de tus decisiones sobre quién o qué está permitido, y ya no se aplica. Si habías denegado el acceso a alguien, vuelve a hacerlo.
a_message = un mensaje
parts_left_out = Esto es demasiado largo, así que { $count ->
        [one] no se envió su última parte
       *[other] no se enviaron sus últimas { $count } partes
    }.
too_many_reminders = Cada persona puede tener { $max } { $max ->
        [one] recordatorio
       *[other] recordatorios
    } al día, así que el resto de los suyos se omiten hasta mañana.
store_failing = No puedo escribir en mi base de datos, así que no acepto mensajes. Seguiré por mi cuenta cuando funcione: { $why }
config_refused = La configuración ha cambiado, y mantengo la última que funcionó: { $why }
config_taken_back = La nueva configuración no funcionó, así que he restaurado la anterior: { $why }
barred = No puedo enviar a { $chat } en { $account }: { $why }. Lo que iba para allí se descarta.
no_thread = No puedo abrir hilos en { $chat }, así que respondo en el canal: { $why }.

token_in_config_refused = { $account } rechazó el token del bot de { $file }. Consigue uno { $source }.
token_refused = { $account } rechazó el token del bot. Consigue uno { $source }, y define { $variable } en el entorno o en { $file }.
account_stopped = { $account } se ha detenido: { $why }
