### Model-translated from the English.

privacy_of_own_chat = Guardo nuestra conversación y mis notas hasta que las borres.
privacy_of_record = Guardo los mensajes que recibo aquí, con los nombres e ids de sus autores, durante { $days } { $days ->
        [one] día
       *[other] días
    }, y { $messages } como máximo. Lo último que se habló y su resumen se quedan hasta que la conversación empieza de nuevo.
privacy_of_notes = También tomo notas para este chat, que se quedan hasta que se eliminan.
privacy_of_files = Las imágenes, los archivos recibidos y los votos se guardan durante { $days } { $days ->
        [one] día
       *[other] días
    }.
privacy_read_by_no_room = Ningún grupo ni invitado puede consultar nada de ello.
privacy_read_by_owner = Tú y mi propietario podéis leerlo todo.
privacy_read_by_members = Quien pueda hablar conmigo aquí puede pedírmelo, y mi propietario puede leerlo todo.
privacy_read_by_server = Si todos en este servidor pueden leer este canal, también pueden pedirme sus mensajes en otros canales.
privacy_of_models = Para escribir una respuesta envío los últimos mensajes, con sus archivos y lo que consulto, a: { $providers }. Una herramienta que use, como una búsqueda web, recibe lo que yo le escriba.
privacy_of_speech = La voz la transcribe o la genera: { $providers }.
privacy_of_search = Una búsqueda envía las líneas que compara a: { $providers }.
privacy_forget = /forget borra nuestra conversación.
privacy_forget_me = `/forget me` borra tus mensajes, archivos, votos y tareas de aquí, al instante y para siempre.

person_forgotten = He borrado tus mensajes, archivos, votos y tareas de aquí, mis respuestas para ti y las notas que tomé para ti. No puedo borrar lo que muestra el propio chat, lo que otros repitieron o yo les conté, lo que se leyó desde otro chat, ni lo que tenga un proveedor o una copia de seguridad. Queda el recuento de los tokens que usaste.
person_not_forgotten = He borrado tus mensajes, pero no todos tus archivos: { $why }. Avisa a mi propietario, por favor.
