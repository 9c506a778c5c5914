### Model-translated from the English.

once_button = Una vez
always_button = Siempre
ask_to_run = ¿Ejecuto esto en el entorno aislado?
ask_to_run_for = ¿Ejecuto esto para { $room }, en el entorno aislado de ese chat?
ask_to_run_unconfined = ¿Ejecuto esto **sin aislamiento**? Así puede leer y cambiar todo lo que yo puedo, incluidas mis claves.
takes_input = Se ejecuta en segundo plano, donde puedo escribirle sin volver a preguntar.
ask_to_run_on = ¿Ejecuto esto en **{ $node }**?
ask_to_open = ¿Abro esta dirección? La compuse tras leer texto de desconocidos, así que comprueba que no lleve nada privado.
ask_to_type = ¿Escribo esto en una página de { $host }? Comprueba que no contenga nada privado.
ask_to_follow = ¿Sigo por aquí? He seguido varios enlaces de un desconocido, y mi elección entre muchos podría revelar algo.
ask_to_go_on_alone = ¿Sigo por aquí? He leído texto de desconocidos, y este turno no empezó con un mensaje tuyo.
ask_to_act_signed_in = ¿Puedo hacer clic y escribir en { $host } durante el resto de esta tarea? Mi navegador puede tener una sesión iniciada allí.
ask_to_call = ¿Llamo a { $tool } con esto? He leído texto de desconocidos, así que comprueba que es lo que quieres.
ask_to_change_job = ¿Hago este cambio en mis tareas? Acabo de leer texto de desconocidos, así que comprueba que es lo que quieres.
needs_network = Tendrá acceso a la red, así que comprueba que no envíe nada privado.
always_online = `/approve { $code } always` permite además { $program } de ahora en adelante, con cualquier argumento simple y con red, haya leído lo que haya leído.
ask_to_configure = ¿Cambio así mi configuración?
ask_to_restart = ¿Me reinicio? Los comandos en segundo plano terminarán.
ask_to_update = ¿Me actualizo con este comando y me reinicio?
always_program = `/approve { $code } always` permite además { $program } de ahora en adelante, con cualquier argumento simple.
always_named = `/approve { $code } always` permite además { $name } de ahora en adelante.
too_late = Demasiado tarde para { $what }: la tarea que lo pidió ha terminado.
owner_is_asked = Eso necesita la aprobación de mi propietario, y ya se la he pedido.
elevated = Mi próximo comando en los siguientes diez minutos se ejecutará fuera del entorno aislado, cuando lo apruebes.
not_elevated = Los comandos se quedan en el entorno aislado.
elevation_is_off = `tools.elevated`, en la configuración, mantiene tus comandos en el entorno aislado.

a_job_change = un cambio en las tareas
a_restart = un reinicio
an_update = una actualización
