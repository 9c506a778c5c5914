### Model-translated from the English.

once_button = Uma vez
always_button = Sempre
ask_to_run = Executo isto no ambiente isolado?
ask_to_run_for = Executo isto para { $room }, no ambiente isolado desse chat?
ask_to_run_unconfined = Executo isto **sem isolamento**? Assim ele pode ler e alterar tudo o que eu posso, inclusive minhas chaves.
takes_input = Ele roda em segundo plano, onde posso digitar nele sem perguntar de novo.
ask_to_run_on = Executo isto em **{ $node }**?
ask_to_open = Abro este endereço? Eu o montei depois de ler texto de desconhecidos, então confira se ele não leva nada privado.
ask_to_type = Digito isto em uma página de { $host }? Confira se não contém nada privado.
ask_to_follow = Continuo por aqui? Segui vários links de um desconhecido, e minha escolha entre muitos pode revelar algo.
ask_to_go_on_alone = Continuo por aqui? Li texto de desconhecidos, e este turno não começou com uma mensagem sua.
ask_to_act_signed_in = Posso clicar e digitar em { $host } pelo resto desta tarefa? Meu navegador pode estar conectado a uma conta lá.
ask_to_call = Chamo { $tool } com isto? Li texto de desconhecidos, então confira se é o que você quer.
ask_to_change_job = Faço esta alteração nas minhas tarefas? Acabei de ler texto de desconhecidos, então confira se é o que você quer.
needs_network = Ele terá acesso à rede, então confira se não envia nada privado.
always_online = `/approve { $code } always` também permite { $program } de agora em diante, com quaisquer argumentos simples e com rede, seja o que for que eu tenha lido.
ask_to_configure = Altero minha configuração assim?
ask_to_restart = Devo reiniciar? Os comandos em segundo plano serão encerrados.
ask_to_update = Devo me atualizar com este comando e reiniciar?
always_program = `/approve { $code } always` também permite { $program } de agora em diante, com quaisquer argumentos simples.
always_named = `/approve { $code } always` também permite { $name } de agora em diante.
too_late = Tarde demais para { $what }: a tarefa que pediu já terminou.
owner_is_asked = Isso precisa da aprovação do meu dono, e eu já pedi.
elevated = Meu próximo comando dentro de dez minutos rodará fora do ambiente isolado, depois que você o aprovar.
not_elevated = Os comandos ficam no ambiente isolado.
elevation_is_off = `tools.elevated`, na configuração, mantém seus comandos no ambiente isolado.

a_job_change = uma alteração nas tarefas
a_restart = uma reinicialização
an_update = uma atualização
