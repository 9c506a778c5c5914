### Model-translated from the English.

watch_changed = A tarefa { $id } ({ $subject }) encontrou uma mudança:
watch_is_empty = A tarefa { $id } ({ $subject }) agora não encontra nada.
watch_fails = A verificação da tarefa { $id } ({ $subject }) está falhando. Vou continuar tentando e aviso quando voltar a funcionar.
watch_works_again = A tarefa { $id } voltou a funcionar.
watch_is_offline = A tarefa { $id } ({ $subject }) agora roda sem rede, porque { $file } foi alterado depois de um texto externo. Se ela precisa da rede, confira e envie `/marks clear` com o caminho.
ask_to_watch = Monitorar este comando? Ele será executado na sandbox a cada verificação, sem perguntar de novo.
ask_to_watch_for = Monitorar este comando para { $room }? Ele será executado na sandbox dessa sala a cada verificação, sem perguntar de novo.
ask_to_set_job_in = Criar esta tarefa em { $chat }? Todos lá poderão lê-la, e ela não terá nenhum dos seus arquivos privados.
