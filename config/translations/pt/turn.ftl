### Model-translated from the English.

queue_full = Há { $max } { $max ->
        [one] mensagem
       *[other] mensagens
    } esperando aqui, então vou pular as novas até ficar em dia.
too_fast = Isso é mais de { $max } { $max ->
        [one] pedido
       *[other] pedidos
    } em um minuto. Espere um pouco e pergunte de novo.
too_many_steps = Parei depois de { $max } { $max ->
        [one] passo
       *[other] passos
    } sem terminar. Diga se devo continuar.
going_in_circles = Fiquei repetindo os mesmos passos, então parei. Diga como continuar.
calls_cut_short = Meus passos ficavam passando do limite do modelo para uma resposta, então parei. Tente pedir menos de cada vez.
cut_short = *(Cortado no limite do modelo para uma resposta.)*
parked = Não consigo acessar meu modelo agora, mas vou continuar tentando e respondo quando ele voltar.
no_answer = Desculpe, não consegui uma resposta do meu modelo.
it_said = { $model } { $diagnosis }. Ele disse: { $detail }
file_cut = `{ $name }` é longo demais para o prompt, então o meio foi omitido.
file_unreadable = `{ $name }` ficou fora do prompt: { $why }.
room_memory_refused = O provedor do meu modelo recusa as notas deste chat, então sigo sem ROOM.md.
history_refused = O provedor do meu modelo recusa nossa conversa anterior, então sigo sem ela.
changed_itself = Alterei `{ $file }`. `pinchbot workspace undo { $revision }` desfaz isso.
renamed = Meu nome agora é { $name }. `pinchbot workspace undo { $revision }` desfaz isso.
wakes_on = Nos grupos, agora atendo por: { $words }
compacted = Compactei a conversa de cerca de { $before } tokens para { $after }.
job_paused = Pausei a tarefa { $id }, que falhou { $failures } { $failures ->
        [one] vez
       *[other] vezes seguidas
    }: { $why }. `pinchbot cron update { $id } --enabled true` a retoma.
reminder_is_late = *(Isto está atrasado. Era para: { $due }.)*
private_reminder_refused = Chegou a hora do seu lembrete, mas não consigo escrever para você em privado. Envie-me uma mensagem direta para que eu consiga da próxima vez.
heartbeat_failed = Uma verificação periódica falhou, então vou tentar com menos frequência até uma funcionar. { $why }
listening_rests = Metade do orçamento de hoje foi usada, então até amanhã só respondo quando me chamarem.
timed_out = O tempo acabou.
nothing_to_compact = Ainda não há nada para compactar.
not_compacted = Não consegui um resumo, então a conversa ficou como estava.
tokens_used = { $input } tokens de entrada ({ $cached } em cache), { $output } de saída

speaker_user = Usuário
speaker_me = Eu

guest_budget_spent = Você usou o orçamento de hoje. Ele recomeça amanhã.
chat_budget_spent = O orçamento de hoje deste chat acabou. Ele recomeça amanhã.
unattended_budget_spent = Tarefas, verificações periódicas e subagentes usaram o orçamento diário e descansam até amanhã. `pinchbot usage` mostra para onde ele foi, e `unattended` em `limits.dailyTokens` ou `limits.dailyDollars` o define.
owner_budget_spent = Seu orçamento diário acabou. Ele recomeça amanhã, ou aumente `owner` em `limits.dailyTokens` ou `limits.dailyDollars`.
guests_refused = Os convidados em { $chat } não serão mais atendidos hoje: o orçamento diário `{ $key }` em `limits` acabou.

model_bad_key = recusou a chave de API, então defina uma nova e me reinicie
model_no_credit = está sem crédito ou passou do limite de gastos
model_overflow = não comporta o prompt; defina `agents.defaults.contextTokens` com o tamanho da janela dele
model_out_of_reach = continuou inacessível, então desisti dessa mensagem
model_output_limit = chegou ao limite de uma resposta antes de ter uma; um nível de /think mais baixo, ou um `maxTokens` mais alto para esse modelo, pode ajudar
model_gave_nothing = não deu resposta; se isso continuar, /new pode ajudar
