### Model-translated from the English.

catch_up_usage = Envía `/catchup` solo, o indica cuánto retroceder, como en `/catchup 2d` o `/catchup 12h`.
nothing_new = Nada nuevo. Para mirar más atrás, indica un periodo de hasta una semana, como en `/catchup 2d`.
at_most_a_week = *(Esto abarca una semana, que es el máximo.)*
messages_left_out = *({ $count } de los { $all } mensajes no { $count ->
        [one] está
       *[other] están
    } en este resumen.)*
rooms_left_out = *(Hay novedades en { $count } { $count ->
        [one] chat
       *[other] chats
    } más. `/catchup` solo continúa con los que aún no has visto.)*
