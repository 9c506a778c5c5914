### Model-translated from the English.

changed_while_exposed = Cambié { $file } en una conversación que contiene texto de desconocidos. `pinchbot workspace undo { $revision }` lo deshace.
diff_is_cut = **Esto es solo una parte.** `pinchbot workspace log { $revision }` lo muestra entero.
added_job_while_exposed = Añadí la tarea { $id } en una conversación que contiene texto de desconocidos. `pinchbot cron remove { $id }` lo deshace.
changed_job_while_exposed = Cambié la tarea { $id } en una conversación que contiene texto de desconocidos. Para deshacerlo, déjala como estaba con `pinchbot cron`.
nothing_is_marked = No hay nada marcado.
marks_heading = Escribí esto tras leer texto de desconocidos, así que voy con cautela cada vez que lo leo:
marked_job = tarea { $id }
marked_changes = cambios { $numbers }
marked_workspace = todo el espacio de trabajo, hasta que termine un comando
more_marks = y { $count } más
how_to_clear_marks = Revísalo y envía `/marks clear` con una ruta, el número de una tarea o `all`.
marks_cleared = Marca quitada. Esta conversación aún puede contener texto de desconocidos, y /new empieza sin él.
no_such_mark = Eso no tiene marca. /marks enumera lo que la tiene.
