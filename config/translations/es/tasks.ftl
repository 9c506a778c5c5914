### Model-translated from the English.

task_button = Permitir en esta tarea
task_hint = `/approve { $code } task` permite además el resto de los comandos de esta tarea, en el entorno aislado y sin red.
task_hint_online = `/approve { $code } task` permite además el resto de los comandos de esta tarea, en el entorno aislado y con red, muestren lo que muestren.
allowed_for_task = Permitido en esta tarea: { $what } y los comandos que le sigan.
always_script = `/approve { $code } always` permite además { $script } con cualquier argumento simple, hasta que cambien los archivos de la habilidad.
always_script_online = `/approve { $code } always` permite además { $script } con cualquier argumento simple y con red, haya leído lo que haya leído, hasta que cambien los archivos de la habilidad.
only_this_time = Solo por esta vez: { $what }. Aquí esa respuesta no puede abarcar más, así que volveré a preguntar la próxima vez.
