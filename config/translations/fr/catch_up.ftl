### Model-translated from the English.

catch_up_usage = Envoyez `/catchup` seul, ou avec une période, comme `/catchup 2d` ou `/catchup 12h`.
nothing_new = Rien de nouveau. Pour remonter plus loin, indiquez une période d’une semaine au plus, comme `/catchup 2d`.
at_most_a_week = *(Ceci remonte à une semaine, le maximum.)*
messages_left_out = *({ $count } des { $all } messages ne { $count ->
        [one] figure
       *[other] figurent
    } pas dans ce résumé.)*
rooms_left_out = *(Il y a du nouveau dans { $count } { $count ->
        [one] autre discussion
       *[other] autres discussions
    }. `/catchup` seul passe à celles que vous n’avez pas encore vues.)*
