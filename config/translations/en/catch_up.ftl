catch_up_usage = Send `/catchup` alone, or with how far back to go, as in `/catchup 2d` or `/catchup yesterday`.
nothing_new = Nothing new. To look further back, give a period of up to a week, as in `/catchup 2d`.
at_most_a_week = *(This goes back a week, which is the most.)*
messages_left_out = *({ $count } of the { $all } messages { $count ->
        [one] is
       *[other] are
    } not in this summary.)*
rooms_left_out = *({ $count } { $count ->
        [one] more room has
       *[other] more rooms have
    } news. `/catchup` alone goes on to those that you have not caught up on.)*
