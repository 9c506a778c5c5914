### Model-translated from the English.

purpose_start = Saludar
purpose_help = Ver los comandos
purpose_new = Empezar una conversación nueva
purpose_stop = Detener la respuesta en curso
purpose_catch_up = Resumir lo que te has perdido
purpose_status = Ver el modelo, el contexto y los problemas
purpose_context = Ver en qué se usa la ventana del modelo
purpose_compact = Resumir la conversación para hacer sitio
purpose_model = Elegir el modelo
purpose_models = Ver los modelos
purpose_think = Ajustar cuánto piensa el modelo
purpose_reasoning = Mostrar el razonamiento del modelo
purpose_verbose = Mostrar las llamadas a herramientas
purpose_usage = Ver el consumo, o añadirlo a cada respuesta
purpose_queue = Ajustar qué hace un mensaje con un turno en curso
purpose_activation = Responder solo si me hablan, participar a veces o siempre
purpose_rules = Ver o fijar las reglas que sigo aquí
purpose_welcome = Dar la bienvenida a quien se une
purpose_skill = Usar una habilidad
purpose_subagents = Ver, detener o dirigir subagentes
purpose_why = Explicar qué pasó con los últimos mensajes
purpose_whoami = Ver tu id y el de este chat
purpose_privacy = Decir qué se guarda de este chat y quién lo recibe
purpose_forget = Borrar el historial y la memoria de este chat
purpose_allow = Dar acceso a este chat, a su servidor o a una persona
purpose_deny = Quitar el acceso a este chat, a su servidor o a una persona
purpose_elevated = Dejar que el próximo comando salga del entorno aislado, si lo apruebas
purpose_marks = Ver o desmarcar lo escrito tras leer texto externo
purpose_approve = Responder o ver las solicitudes que te esperan

menu_choice = Cuál
menu_text = Lo que sigue al comando
menu_ask = Preguntar delante de este chat
menu_question = Lo que quieres saber
menu_ask_about = Preguntar sobre esto
