### Model-translated from the English.

catch_up_usage = Sende `/catchup` allein oder mit einem Zeitraum, etwa `/catchup 2d` oder `/catchup 12h`.
nothing_new = Nichts Neues. Um weiter zurückzuschauen, gib einen Zeitraum von bis zu einer Woche an, etwa `/catchup 2d`.
at_most_a_week = *(Das reicht eine Woche zurück, mehr geht nicht.)*
messages_left_out = *({ $count } der { $all } Nachrichten { $count ->
        [one] fehlt
       *[other] fehlen
    } in dieser Zusammenfassung.)*
rooms_left_out = *(In { $count } weiteren { $count ->
        [one] Chat
       *[other] Chats
    } gibt es Neues. `/catchup` allein macht mit denen weiter, die du noch nicht gesehen hast.)*
