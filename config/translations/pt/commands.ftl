### Model-translated from the English.

hello_from = Olá, eu sou { $name }. Como posso ajudar?
hello = Olá. Como posso ajudar?
fresh = Começando de novo, com `{ $model }`.
stopped = Interrompido.
nothing_to_stop = Não há nada seu em andamento.
no_subagents = Nenhum subagente está em execução.
subagents_usage = Você não tem esse subagente em execução. Use `/subagents`, `/subagents stop NÚMERO` ou `/subagents steer NÚMERO TEXTO`.
steered = Repassado.
not_a_command = O Pinchbot não tem `/{ $name }`. /help lista os comandos.
skills_heading = Habilidades:
no_such_skill = Essa habilidade não existe aqui. /help mostra a lista.

setting_is = `/{ $name }` agora é `{ $value }`.
setting_usage = `/{ $name }` é `{ $value }`. Pode ser { $choices }.
only_in_groups = Esse ajuste é para grupos.
models_heading = Escolha com `/model NÚMERO`, ou volte ao padrão com `/model default`:
model_in_use = Este chat usa `{ $model }`.
models_are_listed_in_private = Este chat usa `{ $model }`. Troque com `/model NOME`. /models no nosso chat direto lista as opções.
model_not_allowed = Esse modelo não está na lista deste chat.
model_not_listed = Esse modelo não está na lista. /models a mostra.

forget_room = Isto apaga para sempre tudo o que tenho deste chat: o histórico, a memória, os arquivos, as tarefas, os pedidos de aprovação e as respostas não enviadas. Envie `/forget yes` em até cinco minutos para prosseguir.
forget_private = Isto apaga para sempre: o histórico do nosso chat, as imagens, os arquivos em `received/`, as páginas do canvas, os pedidos de aprovação, as respostas não enviadas, o registro de tarefas passadas e as versões anteriores dos meus arquivos, de modo que nenhuma alteração feita até agora poderá ser desfeita. MEMORY.md, as notas diárias, o resto do espaço de trabalho e as tarefas agendadas ficam. Envie `/forget yes` em até cinco minutos para prosseguir.
not_forgotten = Não consegui apagar tudo: { $why }. Envie /forget para tentar de novo.
forgotten = Esquecido.

status_model = Modelo: `{ $model }`, raciocínio { $thinking }
status_context = Contexto: cerca de { $used } de { $window } tokens, com { $messages } { $messages ->
        [one] mensagem
       *[other] mensagens
    }
status_queue = Em espera: { $waiting }, modo da fila { $mode }
status_no_jobs = Tarefas: nenhuma
status_jobs = Tarefas: { $all }, sendo { $in_rooms } de outros chats. Peça-me a lista, ou execute `{ $command }`.
status_private = Este chat é privado: aqui tenho todos os meus arquivos.
status_shared = Este chat é compartilhado: aqui não tenho nenhum arquivo privado.
skills_left_out = { $count } { $count ->
        [one] habilidade não cabe
       *[other] habilidades não cabem
    } no prompt.
context_heading = Para onde vai, aproximadamente, a janela de { $window } tokens:

usage_here = Este chat
usage_everywhere = Todos os chats
usage_today = hoje
usage_month = 30 dias
usage_calls = { $calls } { $calls ->
        [one] chamada
       *[other] chamadas
    }

you_are = Você é `{ $id }`
in_chat = no chat `{ $id }`
in_thread = tópico `{ $id }`
on_server = no servidor `{ $id }`
comma = ,{" "}
full_stop = .

context_instructions = instruções
context_tools = ferramentas
context_not_whole = { $file } (incompleto)
context_conversation = conversa
context_free = livre antes de compactar

usage_by_model = Hoje, por modelo
usage_by_cause = Hoje, por causa
usage_by_chat = Hoje, por chat

usage_cause = { $cause ->
        [chat] chat
        [compaction] compactação
        [boot] inicialização
        [heartbeat] verificação periódica
        [job] tarefa
        [subagent] subagente
        [upkeep] manutenção da memória
        [webhook] webhook
       *[other] { $cause }
    }
