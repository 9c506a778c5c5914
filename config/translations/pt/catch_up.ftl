### Model-translated from the English.

catch_up_usage = Envie `/catchup` sozinho, ou diga quanto voltar, como em `/catchup 2d` ou `/catchup 12h`.
nothing_new = Nada de novo. Para olhar mais para trás, informe um período de até uma semana, como em `/catchup 2d`.
at_most_a_week = *(Isto cobre uma semana, que é o máximo.)*
messages_left_out = *({ $count } das { $all } mensagens não { $count ->
        [one] está
       *[other] estão
    } neste resumo.)*
rooms_left_out = *(Há novidades em mais { $count } { $count ->
        [one] chat
       *[other] chats
    }. `/catchup` sozinho continua com os que você ainda não viu.)*
