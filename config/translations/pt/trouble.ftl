### Model-translated from the English.

set_aside = Desculpe, essa mensagem sempre me faz travar, então a deixei de lado.
set_aside_in = Uma mensagem em { $chat } me fez travar três vezes, então a deixei de lado. É a número { $id } em `pinchbot why`.
unreadable_event = Falhei três vezes ao receber algo que { $account } enviou, então pulei. O log tem mais detalhes.
step_failed = Desculpe, algo deu errado do meu lado, então deixei essa mensagem de lado.
message_given_up = Falhei várias vezes com uma mensagem, então a deixei de lado. É a número { $id } em `pinchbot why`: { $why }
part_given_up = Falhei várias vezes com uma mensagem para { $chat }, então a deixei de lado sem enviar: { $why }
job_given_up = Pausei a tarefa { $id }, que não consigo iniciar: { $why }
message_damaged = Desculpe, uma mensagem deste chat foi danificada no meu armazenamento, então uma resposta está faltando ou incompleta.
rows_damaged = Não consigo ler estas linhas do meu banco de dados, então as deixei de lado e sigo sem elas: { $rows }. `pinchbot doctor` tem mais detalhes.
more_rows = e mais { $count }
grant_damaged = Uma linha de `grants` é uma das suas decisões sobre quem ou o que é permitido, e ela não vale mais. Se você bloqueou alguém, bloqueie de novo.
a_message = uma mensagem
parts_left_out = Isto é longo demais, então { $count ->
        [one] a última parte não foi enviada
       *[other] as últimas { $count } partes não foram enviadas
    }.
too_many_reminders = Cada pessoa pode ter { $max } { $max ->
        [one] lembrete
       *[other] lembretes
    } por dia, então os demais dela serão pulados até amanhã.
store_failing = Não consigo gravar no meu banco de dados, então não estou recebendo mensagens. Continuo por conta própria quando voltar a funcionar: { $why }
config_refused = A configuração mudou, e estou mantendo a última que funcionou: { $why }
config_taken_back = A nova configuração não funcionou, então restaurei a anterior: { $why }
barred = Não consigo enviar para { $chat } em { $account }: { $why }. O que iria para lá é descartado.
no_thread = Não consigo abrir tópicos em { $chat }, então respondo no canal: { $why }.

token_in_config_refused = { $account } recusou o token do bot em { $file }. Obtenha um { $source }.
token_refused = { $account } recusou o token do bot. Obtenha um { $source }, e defina { $variable } no ambiente ou em { $file }.
account_stopped = { $account } parou: { $why }
