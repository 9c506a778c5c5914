### Model-translated from the English.

task_button = Permitir nesta tarefa
task_hint = `/approve { $code } task` também permite os demais comandos desta tarefa, no ambiente isolado e sem rede.
task_hint_online = `/approve { $code } task` também permite os demais comandos desta tarefa, no ambiente isolado e com rede, seja qual for a saída deles.
allowed_for_task = Permitido nesta tarefa: { $what } e os comandos seguintes.
always_script = `/approve { $code } always` também permite { $script } com quaisquer argumentos simples, até que os arquivos da habilidade mudem.
always_script_online = `/approve { $code } always` também permite { $script } com quaisquer argumentos simples e com rede, seja o que for que eu tenha lido, até que os arquivos da habilidade mudem.
only_this_time = Só desta vez: { $what }. Aqui essa resposta não pode valer para mais nada, então vou perguntar de novo na próxima vez.
