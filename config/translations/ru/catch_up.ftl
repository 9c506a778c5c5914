### Model-translated from the English.

catch_up_usage = Отправьте просто `/catchup` или укажите период, например `/catchup 2d` или `/catchup 12h`.
nothing_new = Ничего нового. Чтобы заглянуть дальше, укажите период до недели, например `/catchup 2d`.
at_most_a_week = *(Здесь последняя неделя, больше нельзя.)*
messages_left_out = *(В эту сводку не { $count ->
        [one] вошло { $count } сообщение
        [few] вошли { $count } сообщения
       *[many] вошло { $count } сообщений
    } из { $all }.)*
rooms_left_out = *(Новости есть ещё в { $count } { $count ->
        [one] чате
        [few] чатах
       *[many] чатах
    }. Просто `/catchup` перейдёт к тем, которые вы ещё не видели.)*
