### Model-translated from the English.

watch_changed = La tarea { $id } ({ $subject }) ha encontrado un cambio:
watch_is_empty = La tarea { $id } ({ $subject }) ya no encuentra nada.
watch_fails = La comprobación de la tarea { $id } ({ $subject }) falla. Seguiré intentándolo y te avisaré cuando vuelva a funcionar.
watch_works_again = La tarea { $id } vuelve a funcionar.
watch_is_offline = La tarea { $id } ({ $subject }) ahora se ejecuta sin red, porque { $file } cambió después de un texto externo. Si necesita la red, revísalo y envía `/marks clear` con su ruta.
ask_to_watch = ¿Vigilo este comando? Se ejecutará en el entorno aislado en cada comprobación, sin volver a preguntar.
ask_to_watch_for = ¿Vigilo este comando para { $room }? Se ejecutará en el entorno aislado de esa sala en cada comprobación, sin volver a preguntar.
ask_to_set_job_in = ¿Creo esta tarea en { $chat }? Todos allí podrán leerla, y no tendrá ninguno de tus archivos privados.
